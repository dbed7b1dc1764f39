package network

import (
	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Probe is an expression on a fixed number of points, one row a point.
type Probe struct {
	Expr   *expr.Expr
	Points int
}

// InputSize is the length of the probe's input.
func (n *Net) InputSize(p Probe) int {
	size := p.Points * (len(n.Axes) + len(p.Expr.Knowns()))
	for _, in := range expr.Integrals(p.Expr) {
		size += n.InputSize(nodesProbe(in, p.Points)) + len(in.Rule().Weights)
	}
	return size
}

// Input lays the points out for a probe of e.
func (n *Net) Input(e *expr.Expr, points system.Points) (input []float64) {
	for a, axis := range n.Axes {
		input = appendUnit(input, axis, points[a])
	}
	return n.appendIntegrals(appendKnowns(input, e.Knowns(), points), expr.Integrals(e), points)
}

// Values builds the probe's value at each point.
func (n *Net) Values(w Weights, unknowns []system.Unknown, p Probe, input *graph.Node) *graph.Node {
	return (&pass{Net: n, weights: w}).probe(unknownValues(unknowns, w[len(w)-1]), p, input)
}

func (p *pass) probe(unknowns []node, probe Probe, input node) node {
	in := reader{input: input}
	q := query{jets: expr.Jets(probe.Expr)}
	for range p.Axes {
		q.coordinates = append(q.coordinates, in.column(probe.Points))
	}
	l := leaves{nodes: in.knowns(probe.Expr.Knowns(), probe.Points), unknowns: unknowns, like: input}
	l.integrals = p.integrals(&in, unknowns, expr.Integrals(probe.Expr), probe.Points)
	if q.jets == nil {
		q.jets = []expr.Jet{{}} // The factors of an expression with no field are zeros of the usual shape.
	}
	l.jets = p.run([]query{q})[0]
	return l.build(probe.Expr, probe.Points)
}

// Factors hold the Jacobian of a probe without forming it. At point n, the derivative by a layer's
// weights is Σ_c In[n, c, :] ⊗ Adjoint[n, c, :], where c runs over the jet components and towers that use
// the layer. The biases are the last column of In, and the unknowns are a last layer whose In is 1.
type Factors []struct{ In, Adjoint *graph.Node }

// Factors builds the probe's values and the factors of their Jacobian. Points do not interact, so one
// gradient of the sum gives every point's adjoints. The probe must not be Nonlocal.
func (n *Net) Factors(w Weights, unknowns []system.Unknown, probe Probe, input *graph.Node) (*graph.Node, Factors) {
	p := &pass{Net: n, weights: w, taps: make([][]tap, n.Depth+1)}
	var raw node // a copy of the unknowns for each point
	var wanted []node
	if n.Unknowns > 0 {
		raw = graph.BroadcastToDims(graph.Reshape(w[len(w)-1], -1, 1), n.Unknowns, probe.Points)
	}
	values := p.probe(unknownValues(unknowns, raw), probe, input)
	for _, taps := range p.taps {
		for _, t := range taps {
			wanted = append(wanted, t.z)
		}
	}
	if raw != nil {
		wanted = append(wanted, raw)
	}
	adjoints := graph.Gradient(graph.ReduceAllSum(values), wanted...)
	byPoint := func(blocks []node) node {
		all := graph.Concatenate(blocks, 0)
		return graph.Transpose(graph.Reshape(all, -1, probe.Points, all.Shape().Dimensions[1]), 0, 1)
	}
	factors := make(Factors, len(p.taps), len(p.taps)+1)
	for layer, taps := range p.taps {
		var ins []node
		for _, t := range taps {
			bias := graph.ZerosLike(graph.SliceAxis(t.in, 1, graph.AxisElem(0)))
			if t.biased {
				bias = graph.OnesLike(bias)
			}
			ins = append(ins, graph.Concatenate([]node{t.in, bias}, 1))
		}
		factors[layer].In, factors[layer].Adjoint = byPoint(ins), byPoint(adjoints[:len(taps)])
		adjoints = adjoints[len(taps):]
	}
	if raw != nil {
		factors = factors[:len(factors)+1]
		factors[len(p.taps)].In = graph.OnesLike(graph.Reshape(values, -1, 1, 1))
		factors[len(p.taps)].Adjoint = graph.InsertAxes(graph.Transpose(adjoints[0], 0, 1), 1)
	}
	return values, factors
}

// Scaled multiplies each point's row of the Jacobian by its weight.
func (f Factors) Scaled(weights *graph.Node) Factors {
	out := append(Factors(nil), f...)
	for i := range out {
		out[i].Adjoint = graph.Mul(f[i].Adjoint, graph.Reshape(weights, -1, 1, 1))
	}
	return out
}

// Jacobian forms the Jacobian, as one block [points, parameters] a layer.
func (f Factors) Jacobian() (blocks []*graph.Node) {
	for _, l := range f {
		var sum node
		for c := range l.In.Shape().Dimensions[1] {
			in, adjoint := graph.SliceAxis(l.In, 1, graph.AxisElem(c)), graph.SliceAxis(l.Adjoint, 1, graph.AxisElem(c))
			sum = plus(sum, graph.Mul(graph.Reshape(in, rowsOf(in), -1, 1), adjoint))
		}
		blocks = append(blocks, graph.Reshape(sum, rowsOf(sum), -1))
	}
	return blocks
}

// Kernel is J·Jᵀ between the points of f and of g: each layer adds (A Aᵀ)∘(D Dᵀ), summed over pairs of components.
func (f Factors) Kernel(g Factors) (kernel *graph.Node) {
	flat := func(x node) node { return graph.Reshape(graph.Transpose(x, 0, 1), -1, x.Shape().Dimensions[2]) }
	for i, l := range f {
		pairs := graph.Mul(product(flat(l.In), 1, flat(g[i].In), 1), product(flat(l.Adjoint), 1, flat(g[i].Adjoint), 1))
		rows, columns := rowsOf(l.In), rowsOf(g[i].In)
		for r := 0; r < rowsOf(pairs); r += rows {
			for c := 0; c < pairs.Shape().Dimensions[1]; c += columns {
				kernel = plus(kernel, graph.Slice(pairs, graph.AxisRange(r, r+rows), graph.AxisRange(c, c+columns)))
			}
		}
	}
	return kernel
}

// Diagonal is the diagonal of the kernel, at a cost linear in the points.
func (f Factors) Diagonal() (diagonal *graph.Node) {
	gram := func(x node) node { return graph.DotGeneral(x, []int{2}, []int{0}, x, []int{2}, []int{0}) }
	for _, l := range f {
		diagonal = plus(diagonal, graph.ReduceSum(graph.Mul(gram(l.In), gram(l.Adjoint)), 1, 2))
	}
	return diagonal
}

// Nodes flattens the factors, to pass them between programs; FactorsOf is its inverse.
func (f Factors) Nodes() (nodes []*graph.Node) {
	for _, l := range f {
		nodes = append(nodes, l.In, l.Adjoint)
	}
	return nodes
}

// FactorsOf is the inverse of Nodes.
func FactorsOf(nodes []*graph.Node) Factors {
	f := make(Factors, len(nodes)/2)
	for i := range f {
		f[i].In, f[i].Adjoint = nodes[2*i], nodes[2*i+1]
	}
	return f
}
