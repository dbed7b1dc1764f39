package levenberg

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/linalg"
)

const (
	// firstDamping suits rows that are free of units. After a step it falls by dampingFactor, and after a failure it rises.
	firstDamping, dampingFactor, maxDamping = 1e-2, 3, 1e6
	// trials bounds the dampings that are tried on one matrix.
	trials = 8
)

// outcome is a step's parameters and damping, with the weighted rows before and after it.
type outcome struct {
	params        []float64
	damping       float64
	before, after []float64
}

// step lowers the residual on the rows if it can. It adds the second-order term of the path along which the residual
// falls straight (geodesic acceleration), which costs no new factorisation and lets steps follow a curved valley.
// If the machine is stopped meanwhile, the outcome means nothing.
func (m *machine) step(params []float64, r rows, damping float64) outcome {
	residual := m.residual(params, r)
	matrix, n := m.smallerMatrix(params, r)
	for trial := 0; trial < trials && !m.stop(); trial++ {
		factor := m.factor(matrix, n, damping)
		if factor == nil {
			damping *= dampingFactor * dampingFactor
			continue
		}
		const h = 0.1 // of a step, for the second difference
		velocity := m.solve(factor, params, r, residual)
		curvature := moved(m.residual(moved(params, h, velocity), r), -2, residual)
		floats.Add(curvature, m.residual(moved(params, -h, velocity), r))
		next := moved(moved(params, -1, velocity), -0.5/(h*h), m.solve(factor, params, r, curvature))
		if after := m.residual(next, r); norm(after) < norm(residual) {
			return outcome{next, damping / dampingFactor, residual, after}
		}
		damping *= dampingFactor
	}
	return outcome{params, min(damping, maxDamping), residual, residual}
}

// inRows reports whether there are fewer rows than parameters.
func (m *machine) inRows(r rows) bool { return len(r.weights) < m.Size() }

// smallerMatrix is JJᵀ or JᵀJ, with its side.
func (m *machine) smallerMatrix(params []float64, r rows) ([]float64, int) {
	switch {
	case m.sys.Integrals() != nil:
		return m.outright(params, r)
	case m.inRows(r):
		return m.kernel(params, r), len(r.weights)
	}
	return m.gram(params, r), m.Size()
}

func (m *machine) factor(matrix []float64, n int, damping float64) *linalg.Cholesky {
	m.work += math.Pow(float64(n), 3) / 3
	return linalg.NewCholesky(m.Engine, matrix, n, damping, m.stop)
}

// solve is Jᵀ(JJᵀ + μ)⁻¹v, which equals (JᵀJ + μ)⁻¹Jᵀv.
func (m *machine) solve(factor *linalg.Cholesky, params []float64, r rows, v []float64) []float64 {
	if m.inRows(r) {
		return m.pullBack(params, r, factor.Solve(v))
	}
	return factor.Solve(m.pullBack(params, r, v))
}

func moved(from []float64, by float64, direction []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(from)), from, by, direction)
}

// norm is infinite for a vector that holds NaN, so that it loses every comparison.
func norm(values []float64) float64 {
	if n := floats.Norm(values, 2); !math.IsNaN(n) {
		return n
	}
	return math.Inf(1)
}
