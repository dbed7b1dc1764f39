package newton

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
)

const (
	// keepFactorsBelow is the contraction at which a factorisation still serves for the next step.
	keepFactorsBelow = 0.3
	// shortestStep is the fraction of a step at which damping gives up.
	shortestStep = 1.0 / 512
	// roundingBelow is the size under which a step that does not contract is taken for rounding.
	roundingBelow = 1e-9
	// nearTolerance is the same, in tolerances. The next tree starts from there anyway.
	nearTolerance = 100
	// widestMove bounds the change of a positive unknown's logarithm in one step.
	widestMove = 2
)

// ErrDiverged is returned, with the last vector, by an iteration that does not settle.
var ErrDiverged = errors.New("the Gauss-Newton steps do not converge")

// Solve takes steps from x until one is below the tolerance, relative to the fields' deviations, or down to
// rounding. It may factor so many times, and returns the last factors; linear equations need it once, and further steps remove the rounding.
//
// A step counts as progress if the next one, by the same factors, is shorter (Deuflhard's natural monotonicity).
// Unlike the norm of the residual, that does not depend on how the rows are weighted.
func (s *Space) Solve(ctx context.Context, x []float64, tolerance float64, factorisations int, budget *Budget, cache *lsq.Cache) ([]float64, *Linear, error) {
	for range factorisations {
		l, err := s.Linearise(ctx, x, budget, cache)
		if err != nil {
			return x, nil, err
		}
		var settled bool
		if x, settled, err = l.iterate(ctx, x, tolerance); settled || err != nil {
			return x, l, err
		}
	}
	return x, nil, ErrDiverged
}

// iterate takes the steps that one factorisation is good for.
func (l *Linear) iterate(ctx context.Context, x []float64, tolerance float64) (_ []float64, settled bool, _ error) {
	step := l.Step(l.Defect(x))
	units := l.Units(moved(x, 1, step))
	size := l.norm(step, units)
	if math.IsInf(size, 1) {
		return x, false, ErrNotFinite
	}
	for fresh := true; size > tolerance; fresh = false {
		length := l.trusted(step)
		for {
			trial := moved(x, length, step)
			next := l.Step(l.Defect(trial))
			contraction := l.norm(next, units) / size
			if err := ctx.Err(); err != nil {
				return x, false, err
			}
			if contraction > keepFactorsBelow && (l.Linear() || size < max(roundingBelow, nearTolerance*tolerance) && contraction < math.Inf(1)) {
				return trial, true, nil
			}
			if contraction < 1-length/4 {
				if x, step, size = trial, next, contraction*size; length < 1 || contraction > keepFactorsBelow {
					return x, false, nil
				}
				break
			}
			if fresh && length == 1 && l.awakens(step, next, units) {
				return trial, false, nil
			}
			if !fresh {
				return x, false, nil
			}
			if length /= 2; length < shortestStep*l.trusted(step) {
				return x, false, ErrDiverged
			}
		}
	}
	return moved(x, 1, step), true, nil
}

func moved(x []float64, by float64, step []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(x)), x, by, step)
}

// trusted is the fraction of a step that moves no positive unknown too far.
func (s *Space) trusted(step []float64) float64 {
	length := 1.0
	for k, change := range s.unknowns(step) {
		if s.Unknowns[k].Positive {
			length = min(length, widestMove/math.Abs(change))
		}
	}
	return length
}

// norm measures a step against the fields' units. What is not finite has an infinite norm.
func (s *Space) norm(step, units []float64) float64 {
	sizes := s.Measure(step).RMS()
	floats.Div(sizes, units)
	if norm := math.Hypot(floats.Norm(sizes, 2), floats.Norm(s.unknowns(step), 2)); !math.IsNaN(norm) {
		return norm
	}
	return math.Inf(1)
}

// awakens reports whether a step is good but for fields that had next to no size before it, such as the product of a
// reaction whose reactant the step has only just brought about.
func (s *Space) awakens(step, next, units []float64) bool {
	const asleepBelow = 1e-2
	awake := slices.Clone(units)
	for f, size := range s.Measure(next).RMS() {
		if units[f] < asleepBelow*size && size < math.Inf(1) {
			awake[f] = math.Inf(1)
		}
	}
	return s.norm(next, awake) < s.norm(step, awake)/2
}
