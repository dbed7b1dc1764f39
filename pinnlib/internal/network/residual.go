package network

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// leaves gives an expression its inputs in a graph. Known parts come from the host, in float64.
type leaves struct {
	jets      map[expr.Jet]node
	nodes     map[*expr.Expr]node // known parts, and whatever has been built
	integrals map[*expr.Integral]node
	unknowns  []node
	like      node
}

// reader cuts one flat input into pieces.
type reader struct {
	input node
	at    int
}

func (r *reader) next(count int) node {
	r.at += count
	return span(r.input, r.at-count, count)
}

func (r *reader) column(rows int) node { return graph.Reshape(r.next(rows), rows, 1) }

func knownsOf(residuals ...*expr.Expr) (knowns []*expr.Expr) {
	for _, r := range residuals {
		knowns = append(knowns, r.Knowns()...)
	}
	return knowns
}

func (r *reader) knowns(knowns []*expr.Expr, points int) map[*expr.Expr]node {
	nodes := map[*expr.Expr]node{}
	for _, k := range knowns {
		nodes[k] = r.next(points)
	}
	return nodes
}

func appendUnit(input []float64, axis system.Axis, coordinates []float64) []float64 {
	for _, x := range coordinates {
		input = append(input, axis.Unit(x))
	}
	return input
}

func appendKnowns(input []float64, knowns []*expr.Expr, points system.Points) []float64 {
	for _, k := range knowns {
		input = append(input, k.Eval(expr.Env{Columns: points})...)
	}
	return input
}

// unknownValues turns the raw unknowns, which lie along the first axis, into the user's units.
func unknownValues(unknowns []system.Unknown, raw node) (values []node) {
	for i, u := range unknowns {
		if value := graph.Reshape(span(raw, i, 1), -1); u.Positive {
			values = append(values, graph.Exp(value))
		} else {
			values = append(values, times(value, u.Unit()))
		}
	}
	return values
}

var (
	unary = map[expr.Op]func(node) node{
		expr.OpNeg: graph.Neg, expr.OpSign: graph.Sign, expr.OpSin: graph.Sin, expr.OpCos: graph.Cos, expr.OpExp: graph.Exp,
		expr.OpLog: graph.Log, expr.OpSqrt: graph.Sqrt, expr.OpAbs: graph.Abs, expr.OpTanh: graph.Tanh, expr.OpErf: graph.Erf,
		expr.OpErfc: func(x node) node { return graph.OneMinus(graph.Erf(x)) },
		expr.OpAtan: func(x node) node { return atan2(x, graph.OnesLike(x)) },
		expr.OpAsin: func(x node) node { return atan2(x, graph.Sqrt(graph.OneMinus(graph.Square(x)))) },
		expr.OpAcos: func(x node) node { return atan2(graph.Sqrt(graph.OneMinus(graph.Square(x))), x) },
		expr.OpSech: sech,
		expr.OpTan:  func(x node) node { return graph.Div(graph.Sin(x), graph.Cos(x)) },
		expr.OpCosh: func(x node) node { return times(graph.Add(graph.Exp(x), graph.Exp(graph.Neg(x))), 0.5) },
		expr.OpSinh: func(x node) node { return times(graph.Sub(graph.Exp(x), graph.Exp(graph.Neg(x))), 0.5) },
	}
	binary = map[expr.Op]func(a, b node) node{
		expr.OpAdd: graph.Add, expr.OpSub: graph.Sub, expr.OpMul: graph.Mul, expr.OpDiv: graph.Div,
		expr.OpPow: graph.Pow, expr.OpMin: graph.Min, expr.OpMax: graph.Max, expr.OpAtan2: atan2,
	}
)

// build gives the value of e at each of the points.
func (l leaves) build(e *expr.Expr, points int) (value node) {
	if value = l.nodes[e]; value != nil {
		return value
	}
	switch {
	case e.Op == expr.OpNumber:
		value = graph.BroadcastToDims(graph.ConstAs(l.like, e.Value), points)
	case e.Op == expr.OpJet:
		value = l.jets[e.Jet]
	case e.Op == expr.OpUnknown:
		value = graph.BroadcastToDims(l.unknowns[e.Index], points)
	case e.Op == expr.OpIntegral:
		value = l.integrals[e.Integral]
	case e.Op == expr.OpIf:
		value = l.branch(e, points)
	case e.Op == expr.OpTable:
		var inputs []node
		for _, input := range e.Args {
			inputs = append(inputs, l.build(input, points))
		}
		value = lookUp(e.Table, inputs)
	case e.Op == expr.OpGegenbauer:
		value = polynomial(e, l.build(e.Args[0], points))
	case e.Op == expr.OpBesselJ:
		value = besselJ(e.Index, l.build(e.Args[0], points))
	case len(e.Args) == 1:
		value = unary[e.Op](l.build(e.Args[0], points))
	case e.Op == expr.OpPow && e.Args[1].SmallWhole():
		base := l.build(e.Args[0], points)
		value = base
		for _, factor := range slices.Repeat([]node{base}, int(math.Abs(e.Args[1].Value))-1) {
			value = graph.Mul(value, factor)
		}
		if e.Args[1].Value < 0 {
			value = graph.Reciprocal(value)
		}
	default:
		value = binary[e.Op](l.build(e.Args[0], points), l.build(e.Args[1], points))
	}
	l.nodes[e] = value
	return value
}

// branch builds if(condition, a, b). Each side sees what is learned only where it is taken, so that a side which is
// undefined elsewhere sends no NaN into the gradient.
func (l leaves) branch(e *expr.Expr, points int) node {
	holds := l.build(e.Args[0], points)
	taken := graph.GreaterThan(holds, graph.ZerosLike(holds))
	side := func(e *expr.Expr, taken node) node {
		own := l
		own.nodes = map[*expr.Expr]node{}
		e.Walk(func(part *expr.Expr) bool {
			if part.Known() {
				own.nodes[part] = l.build(part, points)
			} else if len(part.Args) == 0 {
				own.nodes[part] = graph.Where(taken, l.build(part, points), graph.ZerosLike(holds))
			}
			return !part.Known()
		})
		return own.build(e, points)
	}
	return graph.Where(taken, side(e.Args[1], taken), side(e.Args[2], graph.LogicalNot(taken)))
}
