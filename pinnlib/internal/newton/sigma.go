package newton

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// dataWeights are those of a site's observations: 1/sigma² where that is given, with a sum of 1.
func (e *Equations) dataWeights(site int) []float64 {
	rows := e.Sites[site].Rows
	weights := slices.Repeat([]float64{1}, rows.Len())
	for _, t := range e.Terms {
		if t.Site == site && t.Sigma != nil {
			sigmas := t.Sigma.Eval(expr.Env{Columns: rows})
			least := floats.Min(sigmas)
			for i, sigma := range sigmas {
				weights[i] = (least / sigma) * (least / sigma)
			}
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
