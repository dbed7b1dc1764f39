package ntk

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/bad"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
)

// headJacobians visits each time window of a linear head with the Jacobian of the rows that lie in it.
// Windows share no parameter, so the kernel between two of them is zero.
func (p parts) headJacobians(blocks []network.Block, visit func(rows []int, jacobian *mat.Dense)) {
	h := p.Solution.(head.Head)
	for w, window := range h.Windows {
		var rows []int
		var values []float64
		size, first := len(window.Params), 0
		for _, b := range blocks {
			if network.Nonlocal(b.Expr) {
				panic(bad.Input("a linear head has no kernel for an integral; use a network"))
			}
			members, at := h.Members(b.Points)[w], len(values)
			for _, i := range members {
				rows = append(rows, first+i)
			}
			values, first = append(values, make([]float64, len(members)*size)...), first+b.Points.Len()
			env := p.System.Env(window, b.Points.Pick(members), b.Expr)
			window.AddJacobian(func(i int) []float64 { return values[at+i*size:][:size] }, p.System, b.Expr, env, slices.Repeat([]float64{1}, len(members)))
		}
		if rows != nil {
			visit(rows, mat.NewDense(len(rows), size, values))
		}
	}
}

func (p parts) headKernel(blocks []network.Block) []float64 {
	n := 0
	for _, b := range blocks {
		n += b.Points.Len()
	}
	kernel := make([]float64, n*n)
	p.headJacobians(blocks, func(rows []int, jacobian *mat.Dense) {
		var part mat.SymDense
		part.SymOuterK(1, jacobian)
		for i, r := range rows {
			for j, c := range rows {
				kernel[r*n+c] = part.At(i, j)
			}
		}
	})
	return kernel
}

func (p parts) headDiagonal(b network.Block) []float64 {
	const chunk = 256
	diagonal := make([]float64, b.Points.Len())
	for from := 0; from < len(diagonal); from += chunk {
		some := network.Block{Expr: b.Expr, Points: b.Points.Slice(from, min(from+chunk, len(diagonal)))}
		p.headJacobians([]network.Block{some}, func(rows []int, jacobian *mat.Dense) {
			for i, r := range rows {
				diagonal[from+r] = floats.Dot(jacobian.RawRowView(i), jacobian.RawRowView(i))
			}
		})
	}
	return diagonal
}
