package network

import (
	"slices"

	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// A network takes an integral by its fixed rule. The rule's nodes are a probe of the integrand, whose input and
// weights follow the known parts of the expression that holds the integral.

// nodesProbe is the integrand at the nodes that so many points need.
func nodesProbe(in *expr.Integral, points int) Probe {
	if in.Time < 0 {
		points = 1
	}
	return Probe{in.Integrand, points * len(in.Rule().Weights)}
}

func (n *Net) appendIntegrals(input []float64, integrals []*expr.Integral, points system.Points) []float64 {
	for _, in := range integrals {
		input = append(input, n.Input(in.Integrand, system.Nodes(in, points))...)
		input = append(input, in.Rule().Weights...)
	}
	return input
}

// integrals builds each integral's value at each of the points, from what appendIntegrals laid out.
func (p *pass) integrals(r *reader, unknowns []node, integrals []*expr.Integral, points int) map[*expr.Integral]node {
	values := map[*expr.Integral]node{}
	for _, in := range integrals {
		probe, nodes := nodesProbe(in, points), len(in.Rule().Weights)
		integrand := (&pass{Net: p.Net, weights: p.weights}).probe(unknowns, probe, r.next(p.InputSize(probe)))
		terms := graph.Mul(graph.Reshape(integrand, -1, nodes), graph.Reshape(r.next(nodes), 1, nodes))
		values[in] = graph.BroadcastToDims(graph.ReduceSum(terms, 1), points)
	}
	return values
}

// Nonlocal reports whether any of the expressions holds an integral. Their rows then share points, so their Jacobian
// has no Factors, and is formed outright.
func Nonlocal(exprs ...*expr.Expr) bool { return expr.Integrals(exprs...) != nil }

// linearised is an integral's value, and its gradient by the parameters.
type linearised struct {
	value    float64
	gradient []float64
}

func (f Fit) linearise(unknowns []system.Unknown, in *expr.Integral, point system.Points) linearised {
	probe := Probe{in.Leaf(), 1}
	program := f.program("integral"+probe.Expr.Shape(), [][]int{{f.Size()}, {f.InputSize(probe)}}, func(in []node) []node {
		value := graph.ReduceAllSum(f.Values(f.Unpack(in[0]), unknowns, probe, in[1]))
		return []node{value, graph.Gradient(value, in[0])[0]}
	})
	out := program.Run(f.Params, f.Input(probe.Expr, point))
	return linearised{out[0][0], out[1]}
}

// nonlocalJacobian is J = J₀ + Σ (∂r/∂I) ∂I/∂θ, where J₀ holds each integral I fixed.
func (f Fit) nonlocalJacobian(unknowns []system.Unknown, b Block) []float64 {
	env := expr.Env{Columns: b.Points, Jets: f.Jets(b.Points, expr.Jets(b.Expr)), Integrals: map[*expr.Integral][]float64{}}
	for k, raw := range f.RawUnknowns() {
		env.Unknowns = append(env.Unknowns, unknowns[k].Value(raw))
	}
	local := Block{b.Expr, append(system.Points(nil), b.Points...)}
	rows := map[*expr.Integral][]linearised{}
	for _, in := range expr.Integrals(b.Expr) {
		rows[in] = system.ByTime(in, b.Points, func(point system.Points) linearised { return f.linearise(unknowns, in, point) })
		for _, row := range rows[in] {
			env.Integrals[in] = append(env.Integrals[in], row.value)
		}
		local.Expr = local.Expr.Replaced(func(e *expr.Expr) *expr.Expr {
			if e.Integral == in {
				return expr.Column(len(local.Points))
			}
			return nil
		})
		local.Points = append(local.Points, env.Integrals[in])
	}
	jacobian := f.Jacobian(unknowns, local)
	for _, in := range expr.Integrals(b.Expr) {
		for i, gain := range b.Expr.Partial(in.Leaf()).Eval(env) {
			floats.AddScaled(jacobian[i*f.Size():][:f.Size()], gain, rows[in][i].gradient)
		}
	}
	return jacobian
}

func (f Fit) nonlocalDiagonal(unknowns []system.Unknown, b Block) (diagonal []float64) {
	for from := 0; from < b.Points.Len(); from += kernelChunk {
		chunk := Block{b.Expr, b.Points.Slice(from, min(from+kernelChunk, b.Points.Len()))}
		for row := range slices.Chunk(f.Jacobian(unknowns, chunk), f.Size()) {
			diagonal = append(diagonal, floats.Dot(row, row))
		}
	}
	return diagonal
}

func (f Fit) nonlocalKernel(unknowns []system.Unknown, blocks []Block, withUnknowns bool) []float64 {
	var entries []float64
	for _, b := range blocks {
		entries = append(entries, f.Jacobian(unknowns, b)...)
	}
	rows, columns := len(entries)/f.Size(), f.Size()
	if !withUnknowns {
		columns -= f.Unknowns
	}
	var kernel mat.SymDense
	kernel.SymOuterK(1, mat.NewDense(rows, f.Size(), entries).Slice(0, rows, 0, columns))
	return mat.DenseCopyOf(&kernel).RawMatrix().Data
}
