package adapt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// Time may go step by step, on a tree that only ever grows (the method of lines).
// The Pass holds what it would hold of any windows, and its goal is for a single step.

// Stepping is what a pass by steps needs beside that.
type Stepping struct {
	// Recent is the last few snapshots, Spacing apart, in the plain space and in the rich one. It is nil at the start.
	Recent  [2][]*patch.Cell `json:"recent"`
	Spacing float64          `json:"spacing,omitempty"`
	// Jitter is the error in space of a single step. Differences in time are no smoother, however short the steps.
	Jitter float64 `json:"jitter,omitempty"`
}

// opening reports whether the next steps have no past to go by.
func (st *Stepping) opening() bool { return len(st.Recent[0]) <= 1 }

// order is that of the next steps. The snapshots are two more, but for an opening.
func (st *Stepping) order() int { return max(1, len(st.Recent[0])-2) }

const (
	// firstStepGoal is the error that a step of the first pass may add.
	firstStepGoal = 3e-3
	// A window has windowSteps, or openingSteps at a start.
	windowSteps, openingSteps = 32, 12
	// inSpace is how many times its error in time a step's error in space may be, as that costs more to lower.
	inSpace = 10
	// mostRefinements bounds those of one window.
	mostRefinements = 4
	// mostStretch bounds the growth of the steps from one window to the next.
	mostStretch = 5
	// mostGrowth bounds a step times the rate at which a change may grow. A longer step would damp it instead.
	mostGrowth = 2
)

// stepOn tries one window of steps, and ends the solver's step if that completes the pass.
func (s *Solver) stepOn(ctx context.Context) error {
	budget, p, st := s.Budget, *s.Pass, *s.Stepping
	axis, steps := s.System.Axes[s.time], windowSteps
	if st.opening() {
		if steps = openingSteps; p.Shortenings == 0 {
			p.Length = axis.Length() * math.Sqrt(p.Goal) / 3
		}
	}
	take := s.takeSteps
	if s.swings() {
		steps, take = swingSteps, s.takeSwings
	}
	window := s.window(&p)
	if err := s.setStage(ctx, p.Tree, s.reached(&p)); err != nil {
		return err
	}
	w, err := s.newStride(ctx, &st, window.Box, steps, p.sizes(), &budget)
	var halted Cause
	switch {
	case errors.Is(err, newton.ErrMemory):
		halted = NoMemory
	case errors.Is(err, newton.ErrNotFinite):
		halted = s.retry(&p, window, mostStretch)
	case err != nil:
		return err
	default:
		if halted = take(ctx, w, &p, &st); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	progress := Progress{Stage: fmt.Sprintf("t = %.4g", s.reached(&p)), Error: s.Best.Worst()}
	if s.Pass, s.Stepping = &p, &st; halted != "" || s.reached(&p) == axis.Max {
		s.LastWork = budget.Work - p.Work
		progress.Improved = s.endSteps(halted, budget.Work)
	}
	return s.commit(budget, progress)
}

// sizes are those of the fields so far, or their floor. They are nil if neither is known.
func (p *Pass) sizes() []float64 {
	if len(p.Windows) == 0 {
		return p.Floor
	}
	return larger(p.Moments.Sizes(), p.Floor)
}

// retry shortens a window that has failed, or returns the cause if it cannot.
func (s *Solver) retry(p *Pass, window *patch.Cell, by float64) Cause {
	switch p.Shortenings++; {
	case s.shorten(p, window, by):
		return ""
	case p.blowsUp():
		return BlewUp
	}
	return Diverged
}

// takeSteps goes as far through a window as the error allows. It keeps that part, or asks for a finer tree or shorter steps.
func (s *Solver) takeSteps(ctx context.Context, w *stride, p *Pass, st *Stepping) Cause {
	window, axis, growth := &patch.Cell{Box: w.box}, s.System.Axes[s.time], w.growth()
	if w.plain.spacing*growth > 2*mostGrowth {
		return s.retry(p, window, w.plain.spacing*growth/mostGrowth)
	}
	if growth*axis.Length() > mostGrowth && len(p.Windows) > 0 { // An error that is made early may be magnified.
		p.Floor = nil
	}
	goal := p.Goal / math.Pow((w.box.High[s.time]-axis.Min)/axis.Length(), 0.25)
	allowance := min(unresolvedAbove, max(goal, st.Jitter/inSpace))
	if p.sizes() == nil { // Fields that start from rest look alike however short the steps.
		allowance = unresolvedAbove
	}
	excess, ok := 0.0, true
	for ok && len(w.moments) < w.steps && ctx.Err() == nil {
		excess, ok = w.advance(ctx, allowance)
	}
	if ctx.Err() != nil {
		return ""
	}
	if len(w.moments) == 0 {
		return s.retry(p, window, mostStretch)
	}
	a := w.roughestStep(w.rich.Floored(larger(p.Moments.Join(w.total()).Sizes(), p.Floor)))
	if goal *= inSpace; a.worst() > goal && p.Tries < mostRefinements && !a.atRounding() {
		if plan := s.refined(ctx, a, goal/2); plan.tree != nil {
			p.Tree, p.Tries = plan.tree, p.Tries+1
			return ""
		} else if plan.crowded && s.Best.Worst() < 1 {
			return NoMemory
		}
	}
	st.Jitter = relativeSize(w.rich.Linear, a.correction, w.evolving(slices.Clone(a.units)))
	if len(w.moments) <= w.settling() && (st.opening() || slices.Max(w.errors) > tooLarge) {
		return s.retry(p, window, min(3, max(1.5, 1/w.stretchFor(excess))))
	}
	s.keep(w, a, p, st.opening())
	stretch := w.stretchFor(excess)
	if ok {
		stretch = w.stretchFor(slices.Max(w.errors[max(w.settling(), w.steps/2):]))
	} else if math.IsInf(excess, 1) {
		stretch = 0.5
	}
	s.planSteps(w, p, st, min(stretch, mostGrowth/growth/w.plain.spacing))
	return ""
}

// stretchFor is the factor on the steps that takes their error from a share of its allowance to a half.
func (w *stride) stretchFor(share float64) float64 {
	return math.Pow(2*share, -1/float64(w.plain.order+1))
}

// planSteps sets the order and the length of the next steps, and gives them their past.
func (s *Solver) planSteps(w *stride, p *Pass, st *Stepping, stretch float64) {
	// Higher orders are less stable for waves, and above five for anything.
	order := min(w.plain.order+1, 5, max(3, int(0.5-math.Log10(p.Goal))))
	stretch = min(max(stretch, 1.0/mostStretch), mostStretch, float64(len(w.plain.vectors)-2)/float64(order+1))
	if s.equations.Linear() && stretch > 1 && stretch < 1+worthwhile {
		stretch = 1
	}
	count := order + 2
	if w.now() == s.stage.end() { // Something switches, so the past says nothing.
		count = 1
	}
	for k, tr := range []*trajectory{&w.plain, &w.rich} {
		st.Recent[k] = nil
		for _, x := range respaced(tr.vectors, stretch, count) {
			st.Recent[k] = append(st.Recent[k], tr.Model(x).Windows[0])
		}
	}
	st.Spacing = stretch * w.plain.spacing
	p.Length = windowSteps * st.Spacing
}

// keep adds a stride to the pass.
func (s *Solver) keep(w *stride, a *attempt, p *Pass, opening bool) {
	moments := w.total()
	model, correction, squares := w.window(a.units, p.Goal/4, opening)
	// The rich space leaves saturation − 1 times what it has corrected.
	floats.Scale(moments.Volume*math.Pow(max(1, a.saturation()-1), 2), squares)
	p.add(model, correction, squares, moments, a.units)
	p.Unmet = math.Hypot(p.Unmet, a.unmet()*math.Sqrt((w.now()-w.from())/s.System.Axes[s.time].Length()))
}

const (
	// A pass lowers the goal by a factor between these two, which should take steppingWork times the work of the last.
	leastStepGain, mostStepGain, steppingWork = 3, 100, 4
	// steppingPatience is the most passes that may go by without progress.
	steppingPatience = 3
)

// endSteps offers the pass's answer, and reports whether that is now the best.
func (s *Solver) endSteps(halted Cause, work float64) (improved bool) {
	p := s.Pass
	if improved = s.offerPass(halted); halted == "" && s.stalled(steppingPatience) {
		halted = Stalled
	}
	gain := 10.0
	if p.Gain > 0 {
		gain = math.Pow(p.Gain, math.Log(steppingWork)/math.Log(max(s.LastWork/p.EarlierWork, 1.1)))
	}
	gain = max(leastStepGain, min(gain, mostStepGain, 2*s.Best.Worst()/s.aim()))
	s.Halted, s.Stepping = halted, &Stepping{}
	s.Pass = &Pass{Goal: p.Goal / gain, Gain: gain, EarlierWork: s.LastWork, Tree: p.Tree, Unseen: p.Unseen, Work: work}
	if s.Best != nil {
		s.Pass.Floor = s.Best.Units
	}
	return improved
}
