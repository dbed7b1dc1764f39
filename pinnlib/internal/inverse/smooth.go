package inverse

import (
	"context"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Where so many conditions are missing that noisy data cannot settle the fields, finer patches only follow the noise.
// The fields are then held to one patch. Its polynomials meet the equations less well in a rough free change than in
// a smooth one, so a lower weight on the data admits only smoother changes. Degree and weight are chosen by
// generalised cross-validation.

// Smoothing is that patch's degree, and the weight of the data.
type Smoothing struct {
	Degree int     `json:"degree"`
	Weight float64 `json:"weight"`
}

const (
	// unsettledAbove is the error from which the data have not settled the fields.
	unsettledAbove = 0.03
	// mostSmoothed bounds the patch's coefficients, whose cube a solve costs.
	mostSmoothed = 1500
	// weightStep and degreeStep lead to the next candidates. A symmetry can empty every other degree.
	weightStep, degreeStep = 5, 2
	// freedomCost is what a degree of freedom counts for. Above 1, it keeps cross-validation from its occasional
	// far too rough choice (Kim and Gu, 2004).
	freedomCost = 1.4
)

// firstSmoothing lets the data bend the equations about as much as they hold, while the unknowns are far off.
var firstSmoothing = Smoothing{Degree: 8, Weight: 0.2}

func (m Smoothing) basis(s *system.System) patch.Basis {
	basis := patch.Basis{Truncation: patch.Ball}
	for range s.Axes {
		basis.Lines = append(basis.Lines, patch.Polynomials(m.Degree))
	}
	return basis
}

// smoothed solves with another smoothing. It returns nil if that is too large, or has no solution.
func (f *Fit) smoothed(ctx context.Context, e *Estimate, m Smoothing) (*Estimate, error) {
	if m.basis(f.system).Size()*len(f.system.Fields) > mostSmoothed {
		return nil, nil
	}
	way := *e
	way.Smoothing = &m
	return f.solve(ctx, &way, e.Answer.Unknowns, looseTolerance)
}

// tamed returns a smoothed estimate in place of one whose fields the data have not settled, if that is better.
func (f *Fit) tamed(ctx context.Context, e *Estimate) (*Estimate, error) {
	if e == nil || !e.Assimilated || e.Smoothing != nil || e.Answer.Worst() < unsettledAbove {
		return e, nil
	}
	smooth, err := f.smoothed(ctx, e, firstSmoothing)
	if err != nil || smooth != nil && smooth.Answer.Worst() < e.Answer.Worst() {
		return smooth, err
	}
	return e, nil
}

// resmoothed returns an estimate with a better smoothing, or nil. While the fields are far from meeting the equations,
// that is the next degree with a lower weight. From then on it is whichever predicts the data best.
func (f *Fit) resmoothed(ctx context.Context, e *Estimate, freedom float64) (best *Estimate, _ error) {
	n := float64(adapt.Observations(f.system))
	score := func(e *Estimate, freedom float64) float64 { return e.Misfit / max(0, 1-freedomCost*freedom/n) }
	m, least := *e.Smoothing, score(e, freedom)
	stricter := Smoothing{m.Degree + degreeStep, m.Weight / weightStep}
	if e.Answer.Worst() > unsettledAbove {
		if next, err := f.smoothed(ctx, e, stricter); err != nil || next != nil && next.Answer.Worst() < e.Answer.Worst() {
			return next, err
		}
	}
	for _, other := range []Smoothing{{m.Degree, stricter.Weight}, stricter, {stricter.Degree, m.Weight}} {
		next, err := f.smoothed(ctx, e, other)
		if next != nil {
			freedom, err = f.freedom(ctx, next)
		}
		if err != nil {
			return nil, err
		}
		// A gain of less than one degree of freedom is none.
		if next != nil && score(next, freedom+1) < least {
			best, least = next, score(next, freedom)
		}
	}
	return best, nil
}

// freedom is the degrees of freedom that the fields take from the data.
func (f *Fit) freedom(ctx context.Context, e *Estimate) (float64, error) {
	if !e.Assimilated {
		return 0, nil
	}
	solver := f.solver(e.Answer.Unknowns, e)
	freedom, err := solver.Freedom(ctx, e.Answer)
	f.Work += solver.Budget.Work
	return freedom, err
}
