// Package expr is the language of equations: it parses text into trees, differentiates them
// symbolically and evaluates them on the host.
package expr

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spline"
)

// MaxAxes is the number of axes that a derivative can name.
const MaxAxes = 8

// Op is the operation at a node.
type Op uint8

// Leaves come first, then arithmetic, then the functions that users can name, then conditions.
const (
	OpNumber Op = iota
	OpColumn
	OpUnknown
	OpJet
	OpIntegral
	OpDerivative // d() as it was stated, along the axis in Index; see Expanded
	OpCall
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpPow
	OpNeg
	OpSign
	OpSin
	OpCos
	OpTan
	OpExp
	OpLog
	OpSqrt
	OpAbs
	OpSinh
	OpCosh
	OpTanh
	OpErf
	OpErfc
	OpSech
	OpAtan
	OpAsin
	OpAcos
	OpGegenbauer // of the degree in Index and the parameter in Value
	OpTable
	OpBesselJ // of the order in Index
	OpMin
	OpMax
	OpAtan2 // of y, then x

	// Conditions are worth 1 or 0.
	OpLess
	OpLessEqual
	OpAnd
	OpOr
	OpNot
	OpPolygon // whether the point of its two arguments is inside Polygon, by the even-odd rule; see HoldsOnSurface

	OpIf // of a condition and two branches; the one not taken may be NaN

	opCount
)

// Order counts the derivatives taken along each axis.
type Order [MaxAxes]int8

// Total is the order of the derivative as a whole.
func (o Order) Total() (n int) {
	for _, k := range o {
		n += int(k)
	}
	return n
}

// Compare sorts lower derivatives first.
func (o Order) Compare(p Order) int {
	return cmp.Or(cmp.Compare(o.Total(), p.Total()), slices.Compare(p[:], o[:]))
}

// Jet is a field or one of its derivatives.
type Jet struct {
	Field int
	Order Order
}

// Function is host code that an expression calls, with one slice of values an argument, which it only reads.
type Function struct {
	Name string
	Call func(args [][]float64) []float64
}

// Expr is an immutable expression tree.
type Expr struct {
	Op       Op
	Args     []*Expr
	Value    float64   // of a number
	Index    int       // of a column or an unknown; the order of a Bessel function
	Jet      Jet       // of a jet
	Func     *Function // of a call
	Integral *Integral
	Table    *spline.Spline
	Polygon  [][2]float64 // the vertices, with the first not repeated

	expansion *Expr                   // of a stated derivative
	learned   bool                    // holds a jet, an unknown or an integral
	size      int                     // nodes below this one
	program   atomic.Pointer[Program] // compiled by the first Eval
}

// Number is a constant.
func Number(v float64) *Expr { return &Expr{Op: OpNumber, Value: v} }

// Column is a coordinate or, past the axes, a component of the normal or an observed value.
func Column(i int) *Expr { return &Expr{Op: OpColumn, Index: i} }

// Unknown is a scalar that is learned.
func Unknown(i int) *Expr { return &Expr{Op: OpUnknown, Index: i, learned: true} }

// Field is the value of a jet.
func Field(j Jet) *Expr { return &Expr{Op: OpJet, Jet: j, learned: true} }

// Call applies a host function.
func Call(f *Function, args ...*Expr) *Expr {
	e := node(OpCall, args)
	e.Func = f
	return e
}

// BesselJ is the Bessel function of the first kind.
func BesselJ(order int, x *Expr) *Expr {
	if x.Op == OpNumber {
		return Number(math.Jn(order, x.Value))
	}
	e := node(OpBesselJ, []*Expr{x})
	e.Index = order
	return e
}

// Polygon is the condition that (x, y) lies inside the vertices.
func Polygon(vertices [][2]float64, x, y *Expr) *Expr {
	e := node(OpPolygon, []*Expr{x, y})
	e.Polygon = vertices
	return e
}

// With is the operation of e on other arguments.
func (e *Expr) With(args ...*Expr) *Expr {
	switch {
	case slices.Equal(args, e.Args):
		return e
	case e.Op == OpCall:
		return Call(e.Func, args...)
	case e.Op == OpBesselJ:
		return BesselJ(e.Index, args[0])
	case e.Op == OpGegenbauer:
		return gegenbauer(e.Index, e.Value, args[0])
	case e.Op == OpTable:
		return Table(e.Table, args...)
	case e.Op == OpPolygon:
		return Polygon(e.Polygon, args[0], args[1])
	}
	return New(e.Op, args...)
}

func node(op Op, args []*Expr) *Expr {
	e := &Expr{Op: op, Args: args}
	for _, a := range args {
		e.learned = e.learned || a.learned
		e.size += a.size + 1
	}
	return e
}

// New applies op, folding constants and dropping zeros and ones. An operation with more to it than its arguments
// has a function of its own, such as Call.
func New(op Op, args ...*Expr) *Expr {
	a, b := args[0], args[len(args)-1]
	switch {
	case op == OpIf && a.Is(0):
		return b
	case op == OpIf && (a.Op == OpNumber || b.Op == OpNumber && args[1].Is(b.Value)):
		return args[1]
	case a.Op == OpNumber && b.Op == OpNumber && len(args) == 1:
		return Number(unary[op](a.Value))
	case a.Op == OpNumber && b.Op == OpNumber:
		return Number(binary[op](a.Value, b.Value))
	case op == OpAdd && a.Is(0), op == OpMul && (a.Is(1) || b.Is(0)):
		return b
	case (op == OpAdd || op == OpSub) && b.Is(0), (op == OpMul || op == OpDiv) && a.Is(0),
		(op == OpMul || op == OpDiv || op == OpPow) && b.Is(1):
		return a
	case op == OpSub && a.Is(0):
		return New(OpNeg, b)
	case op == OpPow && b.Is(0):
		return Number(1)
	case op == OpDiv && b.Op == OpCosh: // Far from its peak cosh overflows, and a derivative would be Inf/Inf.
		return New(OpMul, a, New(OpSech, b.Args[0]))
	case op == OpDiv && b.Op == OpPow && b.Args[0].Op == OpCosh:
		return New(OpMul, a, New(OpPow, New(OpSech, b.Args[0].Args[0]), b.Args[1]))
	}
	return node(op, args)
}

// Is reports whether e is the number v.
func (e *Expr) Is(v float64) bool { return e.Op == OpNumber && e.Value == v }

// IsCondition reports whether e is a comparison, a polygon or a logical operation.
func (e *Expr) IsCondition() bool { return OpLess <= e.Op && e.Op <= OpPolygon }

// Known reports whether e depends on no field, unknown or integral.
func (e *Expr) Known() bool { return !e.learned }

// Walk visits e and, while visit returns true, what lies below it.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if visit(e) {
		for _, a := range e.Args {
			a.Walk(visit)
		}
	}
}

// Holds reports whether any part of e passes the test. An integral is a leaf.
func (e *Expr) Holds(test func(*Expr) bool) (found bool) {
	e.Walk(func(p *Expr) bool {
		found = found || test(p)
		return !found
	})
	return found
}

// Uses reports whether e reads any of the columns from one up to, and not including, another.
func (e *Expr) Uses(from, to int) bool {
	return e.Holds(func(p *Expr) bool { return p.Op == OpColumn && from <= p.Index && p.Index < to })
}

// CallsGo reports whether e holds a Go function.
func (e *Expr) CallsGo() bool { return e.Holds(func(p *Expr) bool { return p.Op == OpCall }) }

// Replaced is e with each part for which replacement returns an expression changed for that.
func (e *Expr) Replaced(replacement func(*Expr) *Expr) *Expr {
	done := map[*Expr]*Expr{}
	var replace func(*Expr) *Expr
	replace = func(p *Expr) *Expr {
		if done[p] == nil {
			done[p] = replacement(p)
		}
		if done[p] == nil {
			args := make([]*Expr, len(p.Args))
			for i, a := range p.Args {
				args[i] = replace(a)
			}
			done[p] = p.With(args...)
		}
		return done[p]
	}
	return replace(e)
}

// Knowns lists the largest parts of e that vary with the columns alone.
func (e *Expr) Knowns() (parts []*Expr) {
	e.Walk(func(p *Expr) bool {
		if p.Known() && p.Op != OpNumber && !slices.Contains(parts, p) {
			parts = append(parts, p)
		}
		return p.learned
	})
	return parts
}

// Jets lists the jets that the expressions use, each once, in a fixed order.
func Jets(exprs ...*Expr) (jets []Jet) {
	for _, e := range exprs {
		e.Walk(func(p *Expr) bool {
			if p.Op == OpJet && !slices.Contains(jets, p.Jet) {
				jets = append(jets, p.Jet)
			}
			return p.learned
		})
	}
	slices.SortFunc(jets, func(a, b Jet) int { return cmp.Or(cmp.Compare(a.Field, b.Field), a.Order.Compare(b.Order)) })
	return jets
}

// Shape is equal for expressions that differ at most in their Knowns.
func (e *Expr) Shape() string {
	var shape strings.Builder
	knowns := e.Knowns()
	e.Walk(func(p *Expr) bool {
		if i := slices.Index(knowns, p); i >= 0 {
			fmt.Fprint(&shape, "known", i, ";")
			return false
		}
		fmt.Fprint(&shape, p.Op, p.Value, p.Index, p.Jet, ";")
		if p.Op == OpIntegral || p.Op == OpTable {
			fmt.Fprintf(&shape, "%p %p;", p.Integral, p.Table)
		}
		return true
	})
	return shape.String()
}
