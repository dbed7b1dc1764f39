package levenberg

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Linearisation is the least-squares problem about a fit, from which standard errors follow.
type Linearisation struct {
	// Points are each site's. The rows are each term at its site's points, term after term, times Weights[term]/√points.
	Points  []system.Points
	Weights []float64
	// Unabsorbed is the part of a vector of rows that no change of the fields can match. It is nil if that cannot be told.
	Unabsorbed func(v []float64) []float64
}

// Linearise draws rows for a fit, and factors their Jacobian by the network's weights alone.
func Linearise(sys *system.System, fit network.Fit, seed uint64) Linearisation {
	const largeRows = 1500 // for a network that no affordable number of rows determines
	total := rowsPerParameter * fit.Size()
	if fit.Size() > maxSide {
		total = largeRows
	}
	l := Linearisation{Weights: weigh(sys, (&Trainer{System: sys, Seed: seed}).Check(fit, nil), conditionBoost)}
	r := sample(sys, fit, l.Weights, shareOut(sys, total), system.Stream(seed, system.ForChecking, 2))
	l.Points = r.points

	m := newMachine(fit.Runner, sys, func() bool { return false })
	m.holdUnknowns = true
	defer m.close()
	matrix, n := m.smallerMatrix(fit.Params, r)
	shift := 1e-12 * mat.Trace(mat.NewDense(n, n, matrix))
	factor := m.factor(matrix, n, shift)
	switch {
	case factor == nil:
	case m.inRows(r): // I - K(K + μ)⁻¹ = μ(K + μ)⁻¹
		l.Unabsorbed = func(v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), shift, factor.Solve(v)) }
	default:
		jacobian := m.jacobian(fit.Params, r)
		l.Unabsorbed = func(v []float64) []float64 {
			var pulled, matched mat.VecDense
			pulled.MulVec(jacobian.T(), mat.NewVecDense(len(v), v))
			matched.MulVec(jacobian, mat.NewVecDense(n, factor.Solve(pulled.RawVector().Data)))
			return moved(v, -1, matched.RawVector().Data)
		}
	}
	return l
}

// Distance is the largest difference between two solutions' fields, relative to the fields' sizes and at most 1.
func (t *Trainer) Distance(u, v system.Solution, sizes system.Sizes) (worst float64) {
	points := t.System.Jittered(system.Everywhere, checkPoints, system.Stream(t.Seed, system.ForChecking, 0))
	others := v.Jets(points, t.System.FieldJets())
	for jet, values := range u.Jets(points, t.System.FieldJets()) {
		if d := norm(moved(values, -1, others[jet])) / math.Sqrt(float64(len(values))); d != 0 {
			worst = max(worst, min(norm([]float64{d / sizes[jet]}), 1))
		}
	}
	return worst
}
