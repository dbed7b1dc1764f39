package expr

import (
	"strconv"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spline"
)

// Numbering gives the same number to expressions that are written alike. The zero value is ready for use.
type Numbering struct {
	distinct []*Expr // by number; each comes after its arguments
	seen     map[*Expr]int
	numbers  map[signature]int
}

// signature is all that tells one node from another.
type signature struct {
	op       Op
	value    float64
	index    int
	jet      Jet
	function *Function
	integral *Integral
	table    *spline.Spline
	polygon  *[2]float64
	args     string
}

// Of is the number of e.
func (n *Numbering) Of(e *Expr) int {
	if number, ok := n.seen[e]; ok {
		return number
	}
	if n.seen == nil {
		n.seen, n.numbers = map[*Expr]int{}, map[signature]int{}
	}
	var args []byte
	for _, a := range e.Args {
		args = append(strconv.AppendInt(args, int64(n.Of(a)), 36), ' ')
	}
	s := signature{
		op: e.Op, value: e.Value, index: e.Index, jet: e.Jet, function: e.Func, integral: e.Integral, table: e.Table,
		args: string(args),
	}
	if e.Op == OpPolygon {
		s.polygon = &e.Polygon[0]
	}
	number, ok := n.numbers[s]
	if !ok {
		number = len(n.distinct)
		n.numbers[s], n.distinct = number, append(n.distinct, e)
	}
	n.seen[e] = number
	return number
}

// Equal reports whether two expressions, either of which may be nil, are written alike.
func Equal(a, b *Expr) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	var n Numbering
	return n.Of(a) == n.Of(b)
}
