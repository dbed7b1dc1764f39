package adapt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// The backward differentiation formula of order k is h·u_t = Σ ∇ʲu/j for j up to k, with ∇ the backward difference.
// Its first omitted term, ∇ᵏ⁺¹u/(k + 1), is the error of a step, and ∇ᵏ⁺¹u is how far u falls from its prediction.

// trajectory is a space's vectors at equal steps in time.
type trajectory struct {
	*newton.Linear
	vectors [][]float64
	order   int
	spacing float64
	// contraction is that of Newton's method, as far as it is known, and fresh is set until the factors have served a step.
	contraction float64
	swing       *swing // nil unless the steps are Runge-Kutta's
	fresh       bool
}

// back is the vector so many steps before the last.
func (tr *trajectory) back(steps int) []float64 { return tr.vectors[len(tr.vectors)-1-steps] }

// harmonic is Σ 1/j up to k: the weight of the newest value in the formula.
func harmonic(k int) (sum float64) {
	for j := range k {
		sum += 1 / float64(j+1)
	}
	return sum
}

func (tr *trajectory) rate() float64 {
	if tr.swing != nil {
		return float64(tr.swing.parts) / ownWeight / tr.spacing
	}
	return harmonic(tr.order) / tr.spacing
}

// past is the w for which the next step has u_t = rate × (u − w).
func (tr *trajectory) past() []float64 {
	w := make([]float64, len(tr.back(0)))
	for i := 1; i <= tr.order; i++ {
		weight := math.Pow(-1, float64(i+1)) * float64(combin.Binomial(tr.order, i)) / float64(i)
		floats.AddScaled(w, weight/harmonic(tr.order), tr.back(i-1))
	}
	return w
}

// predicted extrapolates one step.
func (tr *trajectory) predicted() []float64 {
	return interpolated(tr.vectors, float64(len(tr.vectors)), tr.order+1)
}

const (
	// mostIterations of Newton's method show that the factors are out of date, or that the step is too long.
	mostIterations = 4
	// settledBelow is the share of a step's allowance at which Newton's method ends.
	settledBelow = 0.1
)

// solved is the next vector, to a tolerance in the given units. It factors anew if that is all that is wrong.
func (tr *trajectory) solved(ctx context.Context, guess, units []float64, tolerance float64, budget *newton.Budget) (_ []float64, ok bool) {
	x, ok := tr.iterated(guess, units, tolerance)
	if !ok && !tr.fresh {
		l, err := tr.Linearise(ctx, guess, budget, nil)
		if err != nil { // The next window meets the same cause.
			return nil, false
		}
		tr.Linear, tr.contraction = l, 1
		x, ok = tr.iterated(guess, units, tolerance)
	}
	tr.fresh = false
	return x, ok && !slices.ContainsFunc(x, system.NotFinite)
}

func (tr *trajectory) iterated(guess, units []float64, tolerance float64) (_ []float64, ok bool) {
	// Extrapolation would let those coefficients of a cut patch grow that the rows do not feel. So there the first
	// step goes from the last vector.
	from := tr.back(0)
	if tr.Equations.Linear() {
		x := tr.Step(tr.Defect(from))
		return floats.AddTo(x, x, from), true
	}
	defect := tr.Defect(guess)
	if tr.Uncut() {
		from = guess
	} else {
		floats.Add(defect, tr.Effect(difference(guess, from)))
	}
	x := tr.Step(defect)
	floats.Add(x, from)
	size := relativeSize(tr.Linear, difference(x, guess), units)
	for i := 1; !(size*min(1, tr.contraction) <= tolerance); i++ {
		step, before := tr.Step(tr.Defect(x)), size
		floats.Add(x, step)
		if size = relativeSize(tr.Linear, step, units); size > tolerance && !(size*math.Pow(size/before, float64(mostIterations-i)) <= tolerance) || math.IsNaN(size) {
			return x, false
		}
		tr.contraction = max(tr.contraction/3, size/before)
	}
	tr.contraction = min(1, 1.5*tr.contraction) // What was measured grows stale.
	return x, true
}

func difference(x, y []float64) []float64 { return floats.SubTo(make([]float64, len(x)), x, y) }

// interpolated is the polynomial through the nearest few vectors, at a fractional index.
func interpolated(vectors [][]float64, at float64, few int) []float64 {
	few = min(few, len(vectors))
	first := min(max(int(math.Round(at-float64(few-1)/2)), 0), len(vectors)-few)
	sum := make([]float64, len(vectors[0]))
	for i := first; i < first+few; i++ {
		weight := 1.0
		for j := first; j < first+few; j++ {
			if j != i {
				weight *= (at - float64(j)) / float64(i-j)
			}
		}
		floats.AddScaled(sum, weight, vectors[i])
	}
	return sum
}

// respaced gives so many vectors, up to the same last one, whose spacing is a stretch times as long.
func respaced(vectors [][]float64, stretch float64, count int) (others [][]float64) {
	for i := range count {
		others = append(others, interpolated(vectors, float64(len(vectors)-1)-stretch*float64(i), count))
	}
	slices.Reverse(others)
	return others
}
