// Package adapt is the automatic path. It solves on a tree of patches, estimates the error by a correction in a
// richer space, and refines where the error comes from. An initial-value problem goes window by window.
//
// Every decision rests on estimated errors and counted work, so a problem always takes the same course. The
// context only stops it.
package adapt

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// MaxBytes bounds the factorisations that are held at once, which keeps a solve under 4 GB.
	MaxBytes = 2500 << 20
	// roundingError is the relative error below which there is nothing to gain.
	roundingError = 1e-13
	// With no tolerance a solve goes on whatever it costs while its error is above roughError. From there to fineError
	// it may spend fairWork, or more as the cube root of how far it is above fairError, and below that cheapWork.
	// Two cores do about 6e10 in a second.
	roughError, fairError, fineError = 1e-6, 1e-8, 3e-11
	fairWork, cheapWork              = 1.5e12, 6e10
)

// Solver runs the automatic path on one problem.
type Solver struct {
	System  *system.System
	Weights []float64 // of the terms' mean squares, or nil
	// Tolerance is the relative error to stop at. With zero it goes on while digits are cheap.
	Tolerance float64
	// MaxSteps and MaxWork are zero for no limit. A step is a solve of the whole problem.
	MaxSteps int
	MaxWork  float64
	MaxBytes int // zero for the usual
	// Basis, if not nil, is that of the only patch in each of Windows equal windows.
	Basis   *patch.Basis
	Windows int
	// Guide, if not nil, is where a nonlinear solve starts.
	Guide system.Solution
	// Held, if not nil, fixes the raw unknowns.
	Held []float64
	// Report is called whenever the state is one to go on from. An error stops the solve.
	Report func(Progress) error

	State
	equations *newton.Equations
	time      int // the axis that is marched along, or -1
	limits    limits
	features  []feature
	landmarks landmarks
	stage     stage
	canStep   bool
	start     [2]system.Formulas // of the fields and their rates, if so
	caches    [2]lsq.Cache       // of the solve and of its correction
}

// Progress tells of a solve under way.
type Progress struct {
	Stage string
	// Error is the worst relative one, of the last window if a pass is under way.
	Error float64
	// Improved is set if Best has just changed, and Final if nothing but its error is then left to work on.
	Improved, Final bool
}

// State is all that a solve needs to go on exactly where it stopped.
type State struct {
	Steps  int           `json:"steps"`
	Budget newton.Budget `json:"budget"`
	Caches [2]lsq.Cache  `json:"caches"`
	Best   *Answer       `json:"best,omitempty"`
	// Trail is the errors of the last steps, and LastWork the work of the last one.
	Trail    [][]float64 `json:"trail,omitempty"`
	LastWork float64     `json:"last_work"`
	// Halted says why no further step can help.
	Halted Cause `json:"halted,omitempty"`

	Steady *Steady `json:"steady,omitempty"`
	Pass   *Pass   `json:"pass,omitempty"`

	Periodic *Periodic `json:"periodic,omitempty"`
	// Stepping is set once time goes step by step, and WindowsOnly if that has been ruled out.
	Stepping    *Stepping `json:"stepping,omitempty"`
	WindowsOnly bool      `json:"windows_only,omitempty"`
}

// Cause is why a solve ended short of its aim.
type Cause string

// The causes.
const (
	Stalled     Cause = "stalled"       // refinement no longer lowers the error
	NoMemory    Cause = "memory"        // a finer tree would not fit
	Diverged    Cause = "diverged"      // Newton's method finds no solution
	Contradicts Cause = "contradiction" // a residual stays, however fine the tree
	BlewUp      Cause = "blow-up"       // the solution grows without bound
	NotFinite   Cause = "not-finite"    // the equations are undefined at every start that was tried
)

// Answer is a solution with what is known of its error.
type Answer struct {
	// Windows and Unknowns are the model, and Corrections and Shifts what a richer space would add to them.
	Windows     []*patch.Cell `json:"windows"`
	Unknowns    []float64     `json:"unknowns,omitempty"`
	Corrections []*patch.Cell `json:"corrections,omitempty"`
	Shifts      []float64     `json:"shifts,omitempty"`
	Step        int           `json:"step"`

	// Errors is each field's estimated L2 error relative to its unit, or nil if none can be given.
	Errors  []float64      `json:"errors,omitempty"`
	Units   []float64      `json:"units,omitempty"`
	Moments newton.Moments `json:"moments"`
	// Rounding is the relative error that the rounding of the equations' own terms may cause, which no correction sees.
	Rounding float64 `json:"rounding,omitempty"`
	// Growth is the worst relative error in each window that was solved. Any window beyond holds a constant.
	Growth []float64 `json:"growth,omitempty"`
	// Unmet is the part of the residual that no correction removes, if that outweighs the correction.
	Unmet float64 `json:"unmet,omitempty"`
	// Free is a change of the fields that the equations do not feel, if there is one.
	Free *patch.Cell `json:"free,omitempty"`
	// Unseen is set if a known function has features too narrow or too many to be given their points.
	Unseen bool `json:"unseen,omitempty"`
	// Spot is where a tiny patch lies that most of the error comes from, if there is one.
	Spot []float64 `json:"spot,omitempty"`
	// DataWeight is that of the data's rows, and Noisy is set if finer patches would fit only their noise.
	Noisy      bool    `json:"noisy,omitempty"`
	DataWeight float64 `json:"data_weight,omitempty"`
	// Load is the share of the sources and boundary values that was reached, if not all.
	Load float64 `json:"load,omitempty"`
}

// Model is the answer as a solution.
func (a *Answer) Model(s *system.System) patch.Model {
	return patch.Model{System: s, Windows: a.Windows, Unknowns: a.Unknowns}
}

// Correction is the estimate of the exact solution minus the model. Its windows may be fewer.
func (a *Answer) Correction(s *system.System) patch.Model {
	return patch.Model{System: s, Windows: a.Corrections, Unknowns: a.Shifts}
}

// Worst is the largest of the errors, or infinite if there are none.
func (a *Answer) Worst() float64 {
	if a == nil || a.Errors == nil {
		return math.Inf(1)
	}
	return slices.Max(a.Errors)
}

// Until is the time up to which the relative error of a marched answer stays below a bound.
func (a *Answer) Until(s *system.System, bound float64) float64 {
	t, good := s.Time(), slices.IndexFunc(a.Growth, func(e float64) bool { return e > bound })
	if good < 0 {
		good = len(a.Growth)
	}
	if good == 0 {
		return s.Axes[t].Min
	}
	return a.Windows[good-1].Box.High[t]
}

// ErrLimit is returned by a solve that has used up its steps or its work.
var ErrLimit = newton.ErrLimit

// Solve takes steps until it meets its aim, a cause to halt or a limit. Whatever it returns, Result then has the
// best that it can give, and a later call goes on from the state.
func (s *Solver) Solve(ctx context.Context) error {
	s.prepare()
	defer func() { s.caches, s.stage = [2]lsq.Cache{}, stage{} }()
	step := s.refine
	if s.time >= 0 {
		step = s.orPeriodic(s.march)
	}
	for s.Halted == "" && !s.satisfied() {
		if s.MaxSteps > 0 && s.Steps >= s.MaxSteps {
			return ErrLimit
		}
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *Solver) prepare() {
	s.equations, s.time = newton.Prepare(s.System, s.Weights, s.Held), Marched(s.System)
	if s.Held == nil && len(s.System.Unknowns) > 0 {
		s.time = -1
	}
	s.Budget.MaxBytes, s.Budget.MaxWork = cmp.Or(s.MaxBytes, MaxBytes), s.MaxWork
	s.limits, s.caches = s.chooseLimits().forData(s.System, s.Budget.MaxBytes), s.Caches
	s.features, s.landmarks = findFeatures(s.System), s.findLandmarks()
	s.start, s.canStep = s.steppable()
}

// satisfied reports whether the best answer will do. A pass that is under way always goes on.
func (s *Solver) satisfied() bool {
	worst := s.Best.Worst()
	switch {
	case s.Best == nil, s.Pass != nil && len(s.Pass.Windows) > 0:
		return false
	case s.Basis != nil:
		return s.Best.Load == 0
	case s.Steady != nil && s.Steady.pending():
		return false
	case s.Tolerance > 0:
		return worst <= s.Tolerance
	}
	next := s.LastWork * roundGrowth
	if s.time >= 0 {
		next = s.LastWork * passGrowth
	}
	allowed := fairWork * math.Cbrt(max(1, worst/fairError))
	if worst < fineError {
		allowed = cheapWork
	}
	return worst <= roundingError || worst < roughError && s.Budget.Work+next > allowed
}

// What the next step costs, as a rule, beside the last.
const roundGrowth, passGrowth = 1.5, 3

// aim is the error that refinement should work towards.
func (s *Solver) aim() float64 {
	if s.Tolerance == 0 && s.Budget.Work > cheapWork {
		return fineError / 2
	}
	return max(s.Tolerance, roundingError)
}

// commit makes the work since the last commit part of the state, and reports it. Work that is cut short between
// two commits leaves no trace, so that a resumed solve counts what an unbroken one does.
func (s *Solver) commit(budget newton.Budget, p Progress) error {
	s.Budget, s.Caches = budget, [2]lsq.Cache{s.caches[0].Keys(), s.caches[1].Keys()}
	if p.Final = s.Steady == nil || !s.Steady.pending(); s.Report != nil {
		if err := s.Report(p); err != nil {
			return err
		}
	}
	return nil
}

// offer ends a step with an answer, and reports whether that is now the best.
func (s *Solver) offer(a *Answer) bool {
	s.Steps++
	if a.Step = s.Steps; s.Held != nil {
		a.Unknowns = s.Held
	}
	if a.Errors != nil {
		s.Trail = append(s.Trail[max(0, len(s.Trail)-longestPatience):], a.Errors)
	}
	if s.Best != nil && s.Best.outdoes(a, s.System) {
		return false
	}
	s.Best = a
	return true
}

const (
	// comparedPoints is the number at which two answers are compared.
	comparedPoints = 2048
	// consistent is how many times their estimated errors two answers may differ by.
	consistent = 3
)

// outdoes reports whether an answer has smaller errors than a later one, and agrees with it as far as those say. If
// it does not, the later one has found something that it overlooked.
func (a *Answer) outdoes(later *Answer, s *system.System) bool {
	if a.Worst() > unresolvedAbove || later.Errors == nil || later.Free != nil || later.Unmet > 0 {
		return false
	}
	if s.HasData() {
		return a.Noisy && later.Noisy && a.DataWeight < leadingWeight && a.Worst() < later.Worst()
	}
	ratio := 1.0
	for f, distance := range Distances(s, a.Model(s), later.Model(s)) {
		if !(distance <= consistent*(a.Errors[f]+later.Errors[f])*later.Units[f]) {
			return false
		}
		ratio *= a.Errors[f] / later.Errors[f]
	}
	return ratio < 1
}

// Distances is the root mean square of the difference of two solutions, field by field.
func Distances(s *system.System, u, v system.Solution) (distances []float64) {
	points := s.Jittered(system.Everywhere, comparedPoints, system.Stream(0, system.ForVerdict, 2))
	ours, theirs := u.Jets(points, s.FieldJets()), v.Jets(points, s.FieldJets())
	for _, jet := range s.FieldJets() {
		distances = append(distances, floats.Distance(ours[jet], theirs[jet], 2)/math.Sqrt(float64(points.Len())))
	}
	return distances
}

// longestPatience is the most steps that may pass without progress.
const longestPatience = 12

// stalled reports whether no field that is short of the aim has halved its error in so many steps. An error near
// 1 says nothing, as waves gain nothing until they are resolved.
func (s *Solver) stalled(patience int) bool {
	if len(s.Trail) <= patience {
		return false
	}
	recent := s.Trail[len(s.Trail)-patience-1:]
	for f, before := range recent[0] {
		for _, errors := range recent[1:] {
			if errors[f] < before/2 && recent[patience][f] > s.aim() {
				return false
			}
		}
	}
	return slices.Min(recent[patience]) < unresolvedAbove
}

// unresolvedAbove is the error above which a solution has nothing right.
const unresolvedAbove = 0.03

// Result is the best answer. Before there is one, it is what has been solved of the first pass, or zero fields.
func (s *Solver) Result() *Answer {
	switch {
	case s.Pass != nil && len(s.Pass.Windows) > 0 && s.Best.Worst() == math.Inf(1):
		a := s.Pass.answer(s.System)
		if a.Unknowns = s.Held; s.Best == nil || a.Until(s.System, unresolvedAbove) > s.Best.Until(s.System, unresolvedAbove) {
			return a
		}
		return s.Best
	case s.Best != nil:
		return s.Best
	}
	window := constant(s.System.Domain.Box, make([]float64, len(s.System.Fields)))
	a := &Answer{Windows: []*patch.Cell{window}, Unknowns: s.System.Starts()}
	copy(a.Unknowns, s.Held)
	return a
}
