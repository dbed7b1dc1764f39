package adapt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// Steady is how far the solve of a problem as a whole has come.
type Steady struct {
	// Tree is the next one to solve on, and Guess and Unknowns where a nonlinear solve starts.
	Tree     *patch.Cell `json:"tree"`
	Guess    *patch.Cell `json:"guess,omitempty"`
	Unknowns []float64   `json:"unknowns,omitempty"`
	Sizes    []float64   `json:"sizes,omitempty"`
	// Estimates are those of the last step, before they were multiplied by Calibration.
	Estimates   []float64 `json:"estimates,omitempty"`
	Calibration []float64 `json:"calibration,omitempty"`
	Accuracy    float64   `json:"accuracy"`
	// Blind is set if the last tree was too coarse for the modes of the equations.
	Blind  bool `json:"blind,omitempty"`
	Unseen bool `json:"unseen,omitempty"`
	// Load is the share of the sources and boundary values being solved for, and Reached the last that had a solution.
	Load    float64 `json:"load"`
	Reached float64 `json:"reached"`
	// Suspicions counts the steps in a row that hinted at a free change, and Free is one that has been found.
	Suspicions int         `json:"suspicions,omitempty"`
	Free       *patch.Cell `json:"free,omitempty"`
	// Unmet counts the steps in a row that hinted at a contradiction.
	Unmet     int `json:"unmet,omitempty"`
	FreeSince int `json:"free_since,omitempty"`
	// DataWeight is that of the data's rows, and Misfit theirs in the last step.
	DataWeight float64 `json:"data_weight,omitempty"`
	Misfit     float64 `json:"misfit,omitempty"`
}

// pending reports whether the last step has left something open, whatever its error.
func (st *Steady) pending() bool { return st.Load < 1 || st.Suspicions > 0 || st.Blind || st.Unmet > 0 }

const (
	// steadyFactorisations bounds Newton's method on one tree.
	steadyFactorisations = 25
	// looseAccuracy is that of the first solve, and of those on the way to the full load.
	looseAccuracy = 3e-2
	// leastLoadStep is the rise in the load at which continuation gives up.
	leastLoadStep = 1.0 / 1024
	// mostSuspicions is the number of them that makes a free change certain.
	mostSuspicions = 5
	// stepsWhenFree bounds the work on a problem whose solution is not unique.
	stepsWhenFree = 8
	// Refinement may go so many steps without progress: near rounding, against noise, and elsewhere.
	roundingPatience, noisePatience, patience = 3, 2, longestPatience
)

// refine takes one step on the problem as a whole.
func (s *Solver) refine(ctx context.Context) error {
	budget := s.Budget
	st, err := s.steadyState(ctx, &budget)
	if err != nil {
		return err
	}
	a, err := s.attempt(ctx, st.task(s), &budget)
	progress := Progress{Stage: "patches", Error: s.Best.Worst()}
	switch {
	case errors.Is(err, newton.ErrMemory):
		s.Halted = NoMemory
	case errors.Is(err, newton.ErrNotFinite) && st.Reached == 0:
		s.Halted = NotFinite
	case errors.Is(err, newton.ErrNotFinite) || err == nil && a.diverged:
		progress.Improved = s.retreat(&st, a)
	case err != nil:
		return err
	case a.rich == nil:
		if s.Halted = NoMemory; s.Best == nil {
			progress.Improved = s.offer(a.unestimated())
		}
	case s.overshoots(&st, a):
		s.Halted = Stalled
		s.Steps++
	default:
		plan := s.refined(ctx, a, s.nextGoal(a))
		if ctx.Err() != nil {
			return ctx.Err()
		}
		progress = Progress{Stage: fmt.Sprint(len(a.shares), " patches"), Error: a.worst(), Improved: s.advance(&st, a, plan.tree)}
		if plan.crowded && a.worst() > s.aim() && (s.Halted == Stalled || s.stalled(1)) {
			s.Halted = NoMemory
		}
	}
	s.Steady, s.LastWork = &st, budget.Work-s.Budget.Work
	return s.commit(budget, progress)
}

// overshoots reports whether refining a settled answer near rounding has only made the space ill-conditioned, which
// would be mistaken for a free change.
func (s *Solver) overshoots(st *Steady, a *attempt) bool {
	return a.suspect() && !st.pending() && s.Best.Worst() < min(noiseBelow, a.worst())
}

// steadyState returns a copy of the state, or the first.
func (s *Solver) steadyState(ctx context.Context, budget *newton.Budget) (Steady, error) {
	if s.Steady != nil {
		return *s.Steady, nil
	}
	st := Steady{Load: 1, Accuracy: looseAccuracy, DataWeight: s.firstDataWeight()}
	st.Tree, _, st.Unseen = s.resolveFeatures(s.firstTree())
	if s.Basis != nil {
		st.Accuracy = roundingError
	}
	if s.equations.Linear() {
		return st, nil
	}
	guess, err := s.firstGuess(ctx, st.Tree, budget)
	if err == nil {
		st.Guess, st.Unknowns = guess.Windows[0], guess.Unknowns
	}
	return st, err
}

func (st *Steady) task(s *Solver) task {
	t := task{tree: st.Tree, accuracy: st.Accuracy, factorisations: steadyFactorisations, probed: st.Free == nil && !Regression(s.System)}
	t.inDoubt = s.Steps < doubtedTries || st.Suspicions > 0
	t.Settings = newton.Settings{Sizes: st.Sizes, DataWeight: st.DataWeight, Relief: 1 - st.Load}
	if t.guess = (patch.Model{System: s.System, Windows: []*patch.Cell{st.Guess}, Unknowns: st.Unknowns}); st.Free != nil {
		t.Damping = freeDamping
	}
	return t
}

// stepGain is the factor by which one step of refinement tries to lower the error.
const stepGain = 300

func (s *Solver) nextGoal(a *attempt) float64 { return max(s.aim()/2, a.worst()/stepGain) }

// advance takes the attempt's answer and the next tree. It reports whether the answer is the best so far.
func (s *Solver) advance(st *Steady, a *attempt, tree *patch.Cell) bool {
	if st.Suspicions++; !a.suspect() {
		st.Suspicions = 0
	}
	if st.Free == nil && a.provesFree(st.Suspicions) {
		st.Free, st.FreeSince, st.Suspicions = a.mode, s.Steps, 0
		if s.Basis == nil {
			st.Suspicions = 1
			return false // The same tree again, now damped.
		}
	}
	answer := a.answer(s)
	answer.Free, answer.Unseen, answer.DataWeight = st.Free, st.Unseen, st.DataWeight
	s.calibrate(st, a, answer)
	better := a.rich.Model(a.better)
	st.Sizes, st.Accuracy, st.Reached = a.moments.Sizes(), min(looseAccuracy, s.nextGoal(a)), st.Load
	st.DataWeight, st.Misfit = s.nextDataWeight(st, a), a.before.Data
	if a.worst() > 1 {
		better = a.model
	}
	if !s.equations.Linear() {
		st.Guess, st.Unknowns = better.Windows[0], better.Unknowns
	}
	if st.Blind = a.blind() > 1; st.Blind && answer.Worst() < 1 {
		answer.Errors = nil
	}
	if st.Load < 1 {
		answer.Load, answer.Errors, st.Accuracy = st.Load, nil, looseAccuracy/10
		if a.typical() < looseAccuracy || tree == nil {
			st.Load, tree = min(1, 2*st.Load), st.Tree
		}
	} else if tree == nil && st.DataWeight < answer.DataWeight/2 {
		tree = st.Tree
	} else if tree == nil && (st.Suspicions > 0 || answer.Unmet > 0) && s.Basis == nil {
		tree = a.rich.Root.Map(bare)
	}
	improved := s.offer(answer)
	if tree != nil && !st.Tree.IsPolynomial() && tree.IsPolynomial() {
		st.Tree, _, st.Unseen = s.resolveFeatures(tree)
		s.Trail = nil
	} else if tree != nil {
		st.Tree = tree
	}
	if tree == nil && (a.worst() > s.aim() || st.Blind) && s.Basis == nil || !st.Blind && s.givesUp(st, a) {
		s.Halted = Stalled
	}
	if st.Unmet++; answer.Unmet == 0 || st.Blind {
		st.Unmet = 0
	} else if st.Unmet >= mostUnmet && st.Reached == 1 {
		s.Halted = Contradicts
	}
	return improved
}

func (s *Solver) givesUp(st *Steady, a *attempt) bool {
	if st.Free != nil && s.Steps >= st.FreeSince+stepsWhenFree {
		return true
	}
	// Where conditions are missing, finer patches let the fields follow the noise, and the error grows.
	if a.noisy && st.DataWeight < leadingWeight && s.Steps-s.Best.Step >= noisePatience {
		return true
	}
	nearRounding := a.worst() < 10*noiseBelow && s.stalled(roundingPatience)
	return a.worst() > s.aim() && (s.stalled(patience) || st.Suspicions == 0 && (a.atRounding() || nearRounding))
}

// retreat answers a failure of Newton's method with a smaller load. It reports whether it has set a first answer.
func (s *Solver) retreat(st *Steady, a *attempt) bool {
	first := s.Best == nil && a != nil
	if first {
		s.offer(a.unestimated())
	} else {
		s.Steps++
	}
	if st.Reached >= st.Load { // A finer tree has lost a solution that a coarser one only seemed to have.
		st.Reached = 0
	}
	if st.Reached == 0 {
		st.Guess, st.Sizes = constant(s.System.Domain.Box, make([]float64, len(s.System.Fields))), nil
	}
	if st.Load = (st.Reached + st.Load) / 2; st.Load-st.Reached < leastLoadStep || s.Held == nil && len(s.System.Unknowns) > 0 || s.System.HasData() {
		s.Halted = Diverged
	}
	return first
}

// unestimated is the answer of an attempt that has no correction.
func (a *attempt) unestimated() *Answer {
	return &Answer{Windows: a.model.Windows, Unknowns: a.model.Unknowns, Moments: a.moments}
}

// tinyPatch is the share of the domain's length below which a patch marks a spot.
const tinyPatch = 1.0 / 500

func (a *attempt) answer(s *Solver) *Answer {
	correction := a.rich.Model(a.total)
	answer := &Answer{
		Windows: a.model.Windows, Unknowns: a.model.Unknowns, Corrections: correction.Windows, Shifts: correction.Unknowns,
		Units: a.units, Moments: a.moments, Unmet: a.unmet(), Noisy: a.noisy, Rounding: a.rounding,
	}
	for _, e := range a.errors {
		answer.Errors = append(answer.Errors, min(max(e*a.saturation(), leastError), math.MaxFloat32))
	}
	box, whole := slices.Collect(a.rich.Root.Leaves())[slices.Index(a.shares, slices.Max(a.shares))].Box, s.System.Domain.Box
	for axis, low := range box.Low {
		if box.High[axis]-low > tinyPatch*(whole.High[axis]-whole.Low[axis]) {
			answer.Spot = nil
			break
		}
		at := (low + box.High[axis]) / 2
		for _, end := range []float64{low, box.High[axis]} {
			if end == whole.Low[axis] || end == whole.High[axis] || slices.Contains(s.landmarks.planes[axis], end) {
				at = end
			}
		}
		answer.Spot = append(answer.Spot, at)
	}
	return answer
}

// leastError is the rounding of a model's values.
const leastError = 2e-16
