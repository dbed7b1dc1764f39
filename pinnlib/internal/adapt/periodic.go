package adapt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/fourier"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// Periodic is the state of the passes that package fourier makes. Their windows gather in the solver's Pass.
type Periodic struct {
	Period fourier.Period `json:"period"`
	Pass   *fourier.Pass  `json:"pass,omitempty"`
	// Goal is that of the pass under way, or of the next. It is lower by Gain than that of the pass before, which has
	// stored so many coefficients.
	Goal   float64 `json:"goal"`
	Gain   float64 `json:"gain,omitempty"`
	Stored float64 `json:"stored,omitempty"`
	// Over is set once the patches have taken over.
	Over bool `json:"over,omitempty"`
}

const (
	// mostStored bounds the coefficients of an answer. A pass is planned for plannedStored.
	mostStored, plannedStored = 36e6, 24e6
	// A pass is given up at overrun times the work of the last, but may always take that of a first.
	overrun = 50
	// leastPeriodicGain is the least that a pass is worth making for.
	leastPeriodicGain = 1.5
	// A pass that does not halve the error has met with rounding if its goal is under roundedBelow. Over that the
	// method is at fault, as it is if the first window has a larger error.
	roundedBelow = 1e-9
)

// firstPeriodic is the goal of a first pass, the work that it may take, and the gain of the second. With one axis of
// space digits are cheap, and patches are quick enough to take over early.
func (s *Solver) firstPeriodic() (goal, work, gain float64) {
	if len(s.System.Space()) == 1 {
		return firstGoal, 9e10, mostPassGain
	}
	return 0.1, 2e12, 3
}

var errTooLarge = errors.New("the answer has too many coefficients")

// orPeriodic returns the step for a periodic problem, which hands over to another if it does not converge. For any other
// problem it returns that other.
func (s *Solver) orPeriodic(other func(context.Context) error) func(context.Context) error {
	if s.Basis != nil || s.Periodic == nil && (s.Steps > 0 || s.Pass != nil) {
		return other
	}
	solver := fourier.New(s.System, s.featureBoxes)
	if solver == nil {
		return other
	}
	return func(ctx context.Context) error {
		if s.Periodic != nil && s.Periodic.Over {
			return other(ctx)
		}
		return s.marchPeriodic(ctx, solver)
	}
}

// featureBoxes halves the domain, in time too, until every feature would get points. It returns nil if it cannot.
func (s *Solver) featureBoxes() (boxes []region.Box) {
	tree, complete := s.grow(&patch.Cell{Box: s.System.Domain.Box, Basis: s.firstBasis()}, func(leaf *patch.Cell) *patch.Cell {
		if axis, _ := s.unresolved(leaf); axis >= 0 {
			return leaf.Cut(axis, (leaf.Box.Low[axis]+leaf.Box.High[axis])/2)
		}
		return nil
	})
	for leaf := range tree.Leaves() {
		if complete {
			boxes = append(boxes, leaf.Box)
		}
	}
	return boxes
}

// marchPeriodic solves one window, and ends the step if that completes the pass.
func (s *Solver) marchPeriodic(ctx context.Context, solver *fourier.Solver) error {
	budget, axis := s.Budget, s.System.Axes[s.time]
	goal, work, _ := s.firstPeriodic()
	p, state := Pass{Work: s.Budget.Work}, Periodic{Goal: max(goal, solver.LeastGoal())}
	if s.Pass != nil {
		p = *s.Pass
	}
	allowed := max(work, overrun*s.LastWork) * (1 + 2*(axis.Unit(s.reached(&p))+0.5)) / 3
	spend := func(work float64) error {
		switch budget.Work += work; {
		case budget.MaxWork > 0 && budget.Work > budget.MaxWork:
			return ErrLimit
		case budget.Work-p.Work > allowed:
			return fourier.ErrUnsuited
		}
		return ctx.Err()
	}
	var err error
	if s.Periodic != nil {
		state = *s.Periodic
	} else {
		state.Period, err = solver.Period(spend)
		p.Work = budget.Work
	}
	if err == nil && state.Pass == nil {
		state.Pass, err = solver.Begin(state.Period, state.Goal)
	}
	var w *fourier.Window
	if err == nil {
		w, state.Pass, err = solver.Next(*state.Pass, spend)
	}
	if err == nil {
		if p.addPeriodic(w); stored(p.Windows, p.Corrections) > mostStored {
			err = errTooLarge
		}
	}
	progress := Progress{Stage: fmt.Sprintf("t = %.4g", s.reached(&p)), Error: s.Best.Worst()}
	switch {
	case errors.Is(err, errTooLarge) && s.Best.Worst() < unresolvedAbove:
		s.Pass, s.Periodic, s.Halted = nil, nil, NoMemory
	case errors.Is(err, errTooLarge) || errors.Is(err, fourier.ErrUnsuited):
		s.handOver()
	case err != nil:
		return err
	case s.reached(&p) < axis.Max:
		s.Pass, s.Periodic, progress.Error = &p, &state, p.errorIn(len(p.Windows)-1, p.Units)
	default:
		progress.Improved = s.endPeriodic(&p, state, budget.Work-p.Work, solver.LeastGoal())
		progress.Error = s.Best.Worst()
	}
	return s.commit(budget, progress)
}

func (p *Pass) addPeriodic(w *fourier.Window) {
	squares := make([]float64, len(w.Errors))
	for f, e := range w.Errors {
		squares[f] = min(e*e*w.Moments.Volume, math.MaxFloat64/1e9)
	}
	units := larger(p.Moments.Join(w.Moments).Sizes(), slices.Repeat([]float64{newton.SmallestUnit}, len(squares)))
	p.add(w.Model, w.Correction, squares, w.Moments, units)
}

// stored counts the coefficients of windows that are one patch each.
func stored(windows ...[]*patch.Cell) (n float64) {
	for _, window := range slices.Concat(windows...) {
		n += float64(len(window.Patches[0].Coefficients))
	}
	return n
}

// endPeriodic offers a pass's answer, and chooses the next goal. It reports whether the answer is now the best.
func (s *Solver) endPeriodic(p *Pass, state Periodic, work, leastGoal float64) (improved bool) {
	a, before := p.answer(s.System), s.Best.Worst()
	for f, size := range a.Moments.RMS() {
		a.Errors[f] = max(a.Errors[f], state.Period.Hidden*size/a.Units[f])
	}
	improved = s.offer(a)
	worst, size := s.Best.Worst(), stored(a.Windows, a.Corrections)
	// The work and the size are taken to grow as the same powers of the gain as they did last time.
	_, _, gain := s.firstPeriodic()
	gained, room := true, math.Cbrt(plannedStored/size)
	if state.Gain > 0 {
		allowing := func(growth, last float64) float64 {
			return math.Pow(state.Gain, math.Log(growth)/math.Log(max(last, 1.1)))
		}
		gain = max(leastPeriodicGain, allowing(max(passWork, roughWork/work), work/s.LastWork))
		gained, room = worst < before/min(2, math.Sqrt(state.Gain)) || worst > unresolvedAbove, allowing(plannedStored/size, size/state.Stored)
	}
	aim := max(s.Tolerance, roundingError)
	goal := max(leastGoal, state.Goal/max(leastPeriodicGain, min(gain, room, mostPassGain, 2*worst/aim)))
	s.Pass, s.LastWork = nil, work
	s.Periodic = &Periodic{Period: state.Period, Goal: goal, Gain: state.Goal / goal, Stored: size}
	switch lowest := state.Goal <= leastGoal; {
	case worst <= aim && !lowest:
	case room < leastPeriodicGain:
		s.Halted = NoMemory
	case gained && !lowest:
	case (lowest || state.Goal < roundedBelow) && a.Growth[0] < max(roundedBelow, mostPassGain*leastGoal):
		s.Halted = Stalled
	default:
		s.handOver()
	}
	return improved
}

// handOver leaves the problem to the windows of patches, unless little is left to gain. They start from the best answer
// if that has some digits.
func (s *Solver) handOver() {
	switch s.Pass, s.Periodic = nil, (&Periodic{Over: true}); {
	case s.Best.Worst() < roundedBelow:
		s.Halted = Stalled
	case s.Best.Worst() > unresolvedAbove:
		s.Best = nil
	}
}
