package adapt

import (
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// A pass gives up some of its goal where that saves much work, or where it would otherwise not reach its end.

const (
	// mostCredit bounds what windows may save of their squared allowances for later ones.
	mostCredit = 16
	// overdueWork is that after which a first pass refines no further.
	overdueWork = 1e12
)

// repeats reports whether a window costs far less if it is like the one before.
func (s *Solver) repeats() bool {
	return s.time >= 0 && s.equations.Linear() && len(s.System.Axes) > 2
}

// excused reports whether the windows before have left enough for one that exceeds its allowance by a ratio. The error
// of a wave comes and goes with its phase, which is no reason to factor again.
func (s *Solver) excused(p *Pass, ratio float64) bool {
	return s.repeats() && ratio*ratio <= 1+p.Credit
}

// ease doubles the goal of a first pass that is slow to give any answer.
func (s *Solver) ease(p *Pass, work float64) {
	leaves := len(patch.Model{Windows: p.Windows}.Cells())
	if s.repeats() { // Windows that share their factors count as one.
		leaves /= max(1, len(p.Windows))
	}
	if s.Best == nil && s.Basis == nil && p.Tries == 0 && leaves > roughLeaves && s.behind(p, work, roughWork) {
		p.Goal = max(p.Goal, min(2*p.Goal, easiestGoal))
	}
}

// overdue reports whether a first pass must get to its end on the tree that it has.
func (s *Solver) overdue(p *Pass) bool {
	return s.Best == nil && s.behind(p, s.Budget.Work, overdueWork)
}

// behind reports whether work exceeds an allowance that grows fourfold in the course of a pass.
func (s *Solver) behind(p *Pass, work, allowed float64) bool {
	return work > allowed*(1+3*(s.System.Axes[s.time].Unit(s.reached(p))+0.5))
}

// corrected adds the corrections to the windows. Where memory rules out a richer space to judge that by, it is still
// the better solution. The estimate stays, and is then too large.
func (a *Answer) corrected() *Answer {
	sum := *a
	sum.Windows = nil
	for w, window := range a.Windows {
		correction := a.Corrections[w]
		if window.Basis.Equal(correction.Basis) || len(window.Patches) != 1 || len(correction.Patches) != 1 {
			return a
		}
		own := *correction.Patches[0]
		own.Coefficients = make([]float64, len(own.Coefficients))
		patch.Transfer(window.Basis, window.Patches[0].Coefficients, correction.Basis, own.Coefficients)
		floats.Add(own.Coefficients, correction.Patches[0].Coefficients)
		sum.Windows = append(sum.Windows, &patch.Cell{Box: window.Box, Basis: correction.Basis, Patches: []*patch.Patch{&own}})
	}
	return &sum
}
