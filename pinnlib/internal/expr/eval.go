package expr

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Env gives the leaves their values at a set of points.
type Env struct {
	Columns   [][]float64
	Jets      map[Jet][]float64
	Unknowns  []float64
	Integrals map[*Integral][]float64
}

// Eval returns a new slice with the value of e at each point. The first call compiles e, so an expression that is
// evaluated often is worth keeping. It is safe for concurrent use.
func (e *Expr) Eval(env Env) []float64 {
	p := e.program.Load()
	if p == nil {
		p = Compile(e)
		e.program.Store(p)
	}
	return p.Eval(env)[0]
}

// Program is some expressions as one list of steps, in which equal parts stand once. It pays where they share much,
// as a residual and its partial derivatives do.
type Program struct {
	steps     []step
	results   []int // the step of each expression
	registers int
}

type step struct {
	*Expr
	args     []int // earlier steps
	register int   // where its values go; a leaf that Env holds needs none
}

// Compile prepares expressions to be evaluated together.
func Compile(exprs ...*Expr) *Program {
	p, numbering := &Program{}, Numbering{}
	for _, e := range exprs {
		p.results = append(p.results, numbering.Of(e))
	}
	lastUse := make([]int, len(numbering.distinct))
	for i, part := range numbering.distinct {
		s := step{Expr: part, register: -1}
		for _, a := range part.Args {
			arg := numbering.Of(a)
			s.args, lastUse[arg] = append(s.args, arg), i
		}
		p.steps = append(p.steps, s)
	}
	for _, result := range p.results {
		lastUse[result] = len(p.steps)
	}
	var free []int
	for i := range p.steps {
		s := &p.steps[i]
		if s.Op == OpColumn || s.Op == OpJet || s.Op == OpIntegral {
			continue
		}
		if len(free) == 0 {
			free = append(free, p.registers)
			p.registers++
		}
		s.register, free = free[len(free)-1], free[:len(free)-1]
		for _, arg := range s.args {
			if r := p.steps[arg].register; lastUse[arg] == i && r >= 0 && !slices.Contains(free, r) {
				free = append(free, r)
			}
		}
	}
	return p
}

type workspace struct {
	registers []float64
	values    [][]float64 // by step
	args      [][]float64
}

var workspaces = sync.Pool{New: func() any { return &workspace{} }}

// Eval returns new slices with the value of each expression at each point. It is safe for concurrent use.
func (p *Program) Eval(env Env) [][]float64 {
	results := make([][]float64, len(p.results))
	p.EvalTo(results, env)
	return results
}

// EvalTo is Eval that reuses the room in the results.
func (p *Program) EvalTo(results [][]float64, env Env) {
	n := len(env.Columns[0])
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.registers = slices.Grow(w.registers[:0], p.registers*n)[:p.registers*n]
	w.values = w.values[:0]
	for i := range p.steps {
		var out []float64
		switch s := &p.steps[i]; s.Op {
		case OpColumn:
			out = env.Columns[s.Index]
		case OpJet:
			out = env.Jets[s.Jet]
		case OpIntegral:
			out = env.Integrals[s.Integral]
		default:
			w.args = w.args[:0]
			for _, arg := range s.args {
				w.args = append(w.args, w.values[arg])
			}
			out = w.registers[s.register*n:][:n]
			s.operate(out, w.args, env)
		}
		w.values = append(w.values, out)
	}
	for i, result := range p.results {
		results[i] = append(results[i][:0], w.values[result]...)
	}
}

// operate writes the operation of e on the values of its arguments to out.
func (e *Expr) operate(out []float64, args [][]float64, env Env) {
	var a, b []float64
	if len(args) > 0 {
		a, b = args[0][:len(out)], args[len(args)-1][:len(out)]
	}
	switch {
	case e.Op == OpNumber:
		fill(out, e.Value)
	case e.Op == OpUnknown:
		fill(out, env.Unknowns[e.Index])
	case e.Op == OpCall:
		copy(out, e.Func.Call(args))
	case e.Op == OpAdd:
		floats.AddTo(out, a, b)
	case e.Op == OpSub:
		floats.SubTo(out, a, b)
	case e.Op == OpMul:
		floats.MulTo(out, a, b)
	case e.Op == OpDiv:
		floats.DivTo(out, a, b)
	case e.Op == OpNeg:
		floats.ScaleTo(out, -1, a)
	case e.Op == OpPow && e.Args[1].SmallWhole():
		wholePower(out, a, int(e.Args[1].Value))
	case e.Op == OpTable:
		e.lookUp(out, args)
	case e.Op == OpGegenbauer:
		e.polynomial(out, a)
	case e.Op == OpBesselJ:
		for i := range out {
			out[i] = math.Jn(e.Index, a[i])
		}
	case e.Op == OpPolygon:
		for i := range out {
			out[i] = truth(inPolygon(e.Polygon, a[i], b[i]))
		}
	case e.Op == OpIf:
		for i := range out {
			out[i] = b[i]
			if a[i] != 0 {
				out[i] = args[1][i]
			}
		}
	case len(args) == 1:
		f := unary[e.Op]
		for i := range out {
			out[i] = f(a[i])
		}
	default:
		f := binary[e.Op]
		for i := range out {
			out[i] = f(a[i], b[i])
		}
	}
}

func fill(out []float64, v float64) {
	for done := copy(out, []float64{v}); done < len(out); done *= 2 {
		copy(out[done:], out[:done])
	}
}

// SmallWhole picks the powers to multiply out, which is quick and has a gradient at any base.
func (e *Expr) SmallWhole() bool {
	const largest = 32
	return e.Op == OpNumber && e.Value == math.Round(e.Value) && math.Abs(e.Value) <= largest
}

// wholePower squares and multiplies in the order that math.Pow does, and so rounds as it does.
func wholePower(out, bases []float64, power int) {
	if power == 2 {
		floats.MulTo(out, bases, bases)
		return
	}
	for i, base := range bases {
		product := 1.0
		for k := max(power, -power); k > 0; k >>= 1 {
			if k&1 == 1 {
				product *= base
			}
			base *= base
		}
		if power < 0 {
			product = 1 / product
		}
		out[i] = product
	}
}

// inPolygon counts the edges that a ray from (x, y) towards larger x crosses.
func inPolygon(vertices [][2]float64, x, y float64) (inside bool) {
	p := vertices[len(vertices)-1]
	for _, q := range vertices {
		if (p[1] > y) != (q[1] > y) && x < p[0]+(y-p[1])/(q[1]-p[1])*(q[0]-p[0]) {
			inside = !inside
		}
		p = q
	}
	return inside
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var unary = [opCount]func(float64) float64{
	OpNeg: func(a float64) float64 { return -a },
	OpSign: func(a float64) float64 {
		if a == 0 {
			return 0
		}
		return math.Copysign(1, a)
	},
	OpSin: math.Sin, OpCos: math.Cos, OpTan: math.Tan, OpExp: math.Exp, OpLog: math.Log, OpSqrt: math.Sqrt,
	OpAbs: math.Abs, OpSinh: math.Sinh, OpCosh: math.Cosh, OpTanh: math.Tanh, OpErf: math.Erf, OpErfc: math.Erfc,
	OpAtan: math.Atan, OpAsin: math.Asin, OpAcos: math.Acos,
	OpSech: func(a float64) float64 { return 1 / math.Cosh(a) },
	OpNot:  func(a float64) float64 { return truth(a == 0) },
}

var binary = [opCount]func(a, b float64) float64{
	OpAdd: func(a, b float64) float64 { return a + b },
	OpSub: func(a, b float64) float64 { return a - b },
	OpMul: func(a, b float64) float64 { return a * b },
	OpDiv: func(a, b float64) float64 { return a / b },
	OpPow: math.Pow, OpMin: math.Min, OpMax: math.Max, OpAtan2: math.Atan2,
	OpLess:      func(a, b float64) float64 { return truth(a < b) },
	OpLessEqual: func(a, b float64) float64 { return truth(a <= b) },
	OpAnd:       func(a, b float64) float64 { return truth(a != 0 && b != 0) },
	OpOr:        func(a, b float64) float64 { return truth(a != 0 || b != 0) },
}
