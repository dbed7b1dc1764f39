package ntk

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// headJacobians visits each patch with the Jacobian, by its own coefficients, of the rows that lie in it, and then
// all the rows with their Jacobian by the unknowns. No two share a parameter, so their kernels add up.
func (p parts) headJacobians(blocks []network.Block, visit func(rows []int, jacobian *mat.Dense)) {
	type part struct {
		rows    []int
		entries []float64
	}
	model, parts, byPatch, byUnknowns := p.Solution.(patch.Model), []*part{}, map[*patch.Patch]*part{}, &part{}
	for _, b := range blocks {
		if network.Nonlocal(b.Expr) {
			panic(usererror.Input("a linear head has no kernel for an integral; use a network"))
		}
		env, jets, first := p.System.Env(model, b.Points, b.Expr), expr.Jets(b.Expr), len(byUnknowns.rows)
		var slopes [][]float64
		for _, jet := range jets {
			slopes = append(slopes, b.Expr.Partial(expr.Field(jet)).Eval(env))
		}
		for k := range model.Unknowns {
			slopes = append(slopes, b.Expr.Partial(expr.Unknown(k)).Eval(env))
		}
		for i := range b.Points.Len() {
			byUnknowns.rows = append(byUnknowns.rows, first+i)
			for k, raw := range model.Unknowns {
				byUnknowns.entries = append(byUnknowns.entries, slopes[len(jets)+k][i]*p.System.Unknowns[k].Slope(raw))
			}
		}
		for _, members := range model.Locate(b.Points) {
			if byPatch[members.Patch] == nil {
				byPatch[members.Patch] = &part{}
				parts = append(parts, byPatch[members.Patch])
			}
			own, probe, size := byPatch[members.Patch], members.Basis.At(members.Local), members.Basis.Size()
			for at, i := range members.Indices {
				row := make([]float64, len(members.Patch.Coefficients))
				for j, jet := range jets {
					probe.AddRow(row[jet.Field*size:], at, jet.Order, slopes[j][i]*patch.Stretch(members.Patch.Span, jet.Order))
				}
				own.rows, own.entries = append(own.rows, first+i), append(own.entries, row...)
			}
		}
	}
	for _, own := range append(parts, byUnknowns) {
		if len(own.entries) > 0 {
			visit(own.rows, mat.NewDense(len(own.rows), len(own.entries)/len(own.rows), own.entries))
		}
	}
}

// headSize is the most parameters that a row of a linear head has.
func (p parts) headSize() (size int) {
	model := p.Solution.(patch.Model)
	for _, own := range model.Patches() {
		size = max(size, len(own.Coefficients))
	}
	return size + len(model.Unknowns)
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
				kernel[r*n+c] += part.At(i, j)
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
				diagonal[from+r] += floats.Dot(jacobian.RawRowView(i), jacobian.RawRowView(i))
			}
		})
	}
	return diagonal
}
