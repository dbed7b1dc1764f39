package adapt

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Marched is the axis t if the problem is an initial-value problem, and else -1: nothing may tie the solution down at
// a later time.
func Marched(s *system.System) int {
	t, starts := s.Time(), false
	if t < 0 || s.Axes[t].Periodic || s.HasData() {
		return -1
	}
	for _, site := range s.Sites {
		for _, place := range site.Places {
			at, fixed := place.At[t]
			if starts = starts || fixed; fixed && at != s.Axes[t].Min {
				return -1
			}
		}
	}
	residuals := expr.WithIntegrands(s.Residuals(-1)...)
	for _, in := range expr.Integrals(residuals...) {
		if slices.ContainsFunc(in.Places, func(p expr.Place) bool { return p.Fixes(t) }) {
			return -1
		}
	}
	if !starts || !slices.ContainsFunc(expr.Jets(residuals...), func(j expr.Jet) bool { return j.Order[t] > 0 }) {
		return -1
	}
	return t
}

// Pass is a march through time under way. No later time can pull an earlier one towards a wrong solution.
type Pass struct {
	// Goal is the relative error that each window may add.
	Goal float64 `json:"goal"`
	// Gain is the factor by which that is below the last pass's, whose work was EarlierWork. Between two passes it is
	// the most that the next may gain.
	Gain        float64 `json:"gain,omitempty"`
	EarlierWork float64 `json:"earlier_work,omitempty"`
	// The windows so far, each with its error, inherited and its own, and with the sum of squares of that.
	Windows     []*patch.Cell  `json:"windows,omitempty"`
	Corrections []*patch.Cell  `json:"corrections,omitempty"`
	Squares     [][]float64    `json:"squares,omitempty"`
	Volumes     []float64      `json:"volumes,omitempty"`
	Moments     newton.Moments `json:"moments"`
	Units       []float64      `json:"units,omitempty"`
	Last        newton.Moments `json:"last"`
	// Tree is the next to solve on, and Length the time that it should span.
	Tree   *patch.Cell `json:"tree,omitempty"`
	Length float64     `json:"length"`
	// Tries counts those on the present window that brought the error no lower than Least.
	Tries int     `json:"tries,omitempty"`
	Least float64 `json:"least,omitempty"`
	// Shortenings counts those of the present window, and Attempts all that the pass has made.
	Shortenings int `json:"shortenings,omitempty"`
	Attempts    int `json:"attempts,omitempty"`
	// Errors are relative to the sizes that the fields have had so far, since a growing solution magnifies them. But a
	// start that is rough looks the same however short the window, and then they are relative to Floor: the sizes
	// that Longest, the first attempt at that window, has shown the fields to reach.
	Floor   []float64 `json:"floor,omitempty"`
	Longest []float64 `json:"longest,omitempty"`

	// Credit is what the last windows have left of their squared allowances, and InTime the error of their length.
	Credit float64 `json:"credit,omitempty"`
	InTime float64 `json:"in_time,omitempty"`
	// Crowded is set once memory has kept the pass from its goal.
	Crowded bool `json:"crowded,omitempty"`

	Contradictions int         `json:"contradictions,omitempty"` // hints of one, in a row
	Suspicions     int         `json:"suspicions,omitempty"`
	Free           *patch.Cell `json:"free,omitempty"`
	Unseen         bool        `json:"unseen,omitempty"`
	Unmet          float64     `json:"unmet,omitempty"`
	// Work is that before the pass, Dearest the most that a window has spent on factoring, and Upkeep what the last
	// one has spent on all else.
	Work    float64 `json:"work"`
	Dearest float64 `json:"dearest"`
	Upkeep  float64 `json:"upkeep"`
}

const (
	// firstGoal gives an answer early. Each later pass lowers the goal, down to leastGoal.
	firstGoal, leastGoal = 1e-4, 2e-14
	// It does so by a factor between these two, which should take passWork times the work of the pass before.
	leastPassGain, mostPassGain, passWork = 10.0, 1e4, 10
	// A first pass that has taken roughWork on roughLeaves without nearing its end eases its goal, up to easiestGoal.
	roughWork, roughLeaves, easiestGoal = 1e10, 150, 1e-2
	// windowFactorisations bounds Newton's method in a window. A shorter window is the better remedy.
	windowFactorisations = 5
	// shortestWindow is relative to the coordinates of time. Geometry cannot tell the two ends of a much shorter one
	// apart, and it would lose its initial conditions.
	shortestWindow = 2e-12
	// Within shortestMargin times that, a window counts as the shortest. Equal windows can come out a little longer
	// than was asked, and would be shortened for ever.
	shortestMargin = 1.5
	// mostTries is how often a window may be refined to no effect before it is taken as it is.
	mostTries = 6
	// blownUp is the growth of a field, over its mean size so far, that a vanishing window is blamed on.
	blownUp = 10
)

// march tries one window, and ends the step if that completes the pass.
func (s *Solver) march(ctx context.Context) error {
	if s.Stepping != nil {
		return s.stepOn(ctx)
	}
	budget, p := s.Budget, s.passState()
	t, err := s.windowTask(ctx, &p, &budget)
	if err != nil {
		return err
	}
	if s.maySwitch(&p) && s.dear(&p, t.tree) {
		return s.switchToSteps(ctx)
	}
	a, err := s.attempt(ctx, t, &budget)
	progress := Progress{Stage: fmt.Sprintf("t = %.4g", t.tree.Box.High[s.time]), Error: s.Best.Worst()}
	factoring := budget.Factoring - s.Budget.Factoring
	p.Dearest, p.Upkeep = max(p.Dearest, factoring), budget.Work-s.Budget.Work-factoring
	var halted Cause
	switch {
	case errors.Is(err, newton.ErrMemory) || err == nil && !a.diverged && a.rich == nil && s.Basis == nil:
		halted = NoMemory
	case errors.Is(err, newton.ErrNotFinite) || err == nil && a.diverged:
		if s.shorten(&p, t.tree, 4) {
			break
		}
		if halted = Diverged; p.blowsUp() {
			halted = BlewUp
		}
	case err != nil:
		return err
	case a.rich == nil:
		p.Windows, p.Last = append(slices.Clip(p.Windows), a.model.Windows[0]), a.moments
	default:
		if halted = s.judgeWindow(ctx, &p, t, a); ctx.Err() != nil {
			return ctx.Err()
		}
		progress.Error = a.worst()
	}
	if halted == NoMemory && s.maySwitch(&p) {
		return s.switchToSteps(ctx)
	}
	if s.Pass = &p; halted != "" || s.reached(&p) == s.System.Axes[s.time].Max || s.lost(&p) {
		s.LastWork = budget.Work - p.Work
		progress.Improved = s.endPass(halted)
	} else {
		s.ease(&p, budget.Work)
	}
	return s.commit(budget, progress)
}

const (
	// lostFrom is the relative error from which a pass follows another solution, and lostGrowth how many times the
	// goal of a window it must be for that to be the equations' doing.
	lostFrom, lostGrowth = 0.3, 1e3
)

// lost reports whether errors have grown so far that only a stricter pass, if there can be one, is of any use.
func (s *Solver) lost(p *Pass) bool {
	n := len(p.Squares) - 1
	if n < 0 || p.Goal <= leastGoal || s.Basis != nil || p.Free != nil {
		return false
	}
	return p.errorIn(n, p.Units) > max(lostFrom, lostGrowth*p.Goal)
}

// blowsUp reports whether a field has grown far beyond its mean size.
func (p *Pass) blowsUp() bool {
	sizes := p.Moments.RMS()
	for f, last := range p.Last.RMS() {
		if last > blownUp*sizes[f] {
			return true
		}
	}
	return false
}

// errorIn is the worst relative error in a window.
func (p *Pass) errorIn(window int, units []float64) (worst float64) {
	for f, unit := range units {
		worst = max(worst, math.Sqrt(p.Squares[window][f]/p.Volumes[window])/unit)
	}
	return min(worst, math.MaxFloat32)
}

// passState returns a copy of the pass under way, or a new one.
func (s *Solver) passState() Pass {
	if s.Pass != nil && (s.Pass.Tree != nil || len(s.Pass.Windows) > 0) {
		return *s.Pass
	}
	p := Pass{Goal: max(firstGoal, s.Tolerance/3), Length: s.System.Axes[s.time].Length(), Work: s.Budget.Work}
	if s.repeats() && s.Tolerance >= roughError { // A rough pass would cost nearly as much.
		p.Goal = s.Tolerance / 3
	}
	if s.Pass != nil {
		// The error follows the goal, so the last pass tells which goal will do.
		if s.Pass.Floor != nil {
			p.Floor = s.Best.Units
		}
		p.Goal = max(leastGoal, s.Pass.Goal*min(1/leastPassGain, max(1/s.Pass.Gain, s.aim()/s.Best.Worst()/2)))
		p.Gain, p.EarlierWork = s.Pass.Goal/p.Goal, s.LastWork
	}
	if p.Tree = s.firstTree(); s.Best != nil && len(s.Best.Growth) > 0 && (s.Periodic == nil || s.Best.Windows[0].IsPolynomial()) {
		first := s.Best.Windows[0]
		p.Tree, p.Length = first.Map(bare), first.Box.High[s.time]-first.Box.Low[s.time]
	}
	if s.Basis != nil {
		p.Goal, p.Length = roundingError, p.Length/float64(max(1, s.Windows))
	}
	return p
}

func (s *Solver) reached(p *Pass) float64 {
	if len(p.Windows) == 0 {
		return s.System.Axes[s.time].Min
	}
	return p.Windows[len(p.Windows)-1].Box.High[s.time]
}

// degreeInTime suits the digits of the goal. A patch costs the cube of its size, so more axes take shorter windows.
func (s *Solver) degreeInTime(goal float64) int {
	digits, order := -math.Log10(goal), int8(0)
	for _, orders := range s.equations.Orders {
		order = max(order, orders[s.time])
	}
	perDigit := []float64{1.3, 0.8, 0.42}[min(len(s.System.Axes), 3)-1]
	if s.equations.Linear() && len(s.System.Axes) == 2 { // Windows share their factorisation, so long ones pay.
		perDigit = 1.3
	} else if s.repeats() && len(s.System.Axes) == 3 && order > 1 { // A wave takes many of them.
		perDigit = 0.7
	}
	return 3 + int(order) + int(perDigit*digits)
}

// window moves a tree to the next window, which ends where something switches, and is short enough for the features.
func (s *Solver) window(p *Pass) *patch.Cell {
	axis, from := s.System.Axes[s.time], s.reached(p)
	for {
		rest := patch.Narrowed(s.System.Domain.Box, s.time, from, axis.Max)
		end := append(slices.Clone(s.planesWithin(rest, s.time)), axis.Max)[0]
		if s.Basis != nil {
			end = axis.Max
		}
		to := end // Equal windows share their factorisation.
		if windows := math.Ceil((end-from)/max(p.Length, s.shortest(from)) - 1.0/16); windows > 1 {
			to = from + (end-from)/windows
		}
		tree, tooLong, unseen := s.resolveFeatures(s.retimed(p.Tree, from, to, s.degreeInTime(p.Goal)))
		if !tooLong || !s.shorten(p, tree, 2) {
			p.Unseen = p.Unseen || unseen || tooLong
			return tree
		}
	}
}

func (s *Solver) retimed(c *patch.Cell, from, to float64, degree int) *patch.Cell {
	moved := &patch.Cell{Box: patch.Narrowed(c.Box, s.time, from, to), Axis: c.Axis, Basis: c.Basis}
	for _, child := range c.Children {
		moved.Children = append(moved.Children, s.retimed(child, from, to, degree))
	}
	if c.Children == nil && s.Basis == nil && !c.Basis.IsSnapshot() {
		moved.Basis.Lines = slices.Clone(c.Basis.Lines)
		moved.Basis.Lines[s.time] = patch.Polynomials(degree)
	}
	return moved
}

// shortest is the least length of a window that starts at a time.
func (s *Solver) shortest(from float64) float64 {
	return shortestWindow * max(s.System.Axes[s.time].Length(), math.Abs(from))
}

// shorten divides the length of a window, if it may.
func (s *Solver) shorten(p *Pass, window *patch.Cell, by float64) bool {
	from, to := window.Box.Low[s.time], window.Box.High[s.time]
	if s.Basis != nil || to-from < shortestMargin*s.shortest(from) {
		return false
	}
	p.Length = (to - from) / by
	return true
}

func (s *Solver) windowTask(ctx context.Context, p *Pass, budget *newton.Budget) (t task, err error) {
	t = task{tree: s.window(p), accuracy: p.Goal, factorisations: windowFactorisations, before: p.Moments, marched: true}
	t.Sizes, t.inDoubt = p.Floor, s.Steps == 0 && p.Attempts < doubtedTries || p.Suspicions > 0
	if s.Basis != nil {
		t.factorisations = steadyFactorisations
	}
	if p.Free != nil {
		t.Damping = freeDamping
	}
	n := len(p.Windows)
	if t.probed = n == 0 && p.Free == nil; n > 0 {
		t.Start, t.Sizes = patch.Model{System: s.System, Windows: p.Windows[n-1:]}, larger(p.Moments.Sizes(), p.Floor)
		t.guess = frozen{t.Start, s.time, s.reached(p)}
	}
	if n > 0 && len(p.Corrections) == n {
		t.inherited = patch.Model{System: s.System, Windows: p.Corrections[n-1:]}
	}
	switch {
	case s.equations.Linear():
	case s.Best != nil && s.Best.errorAt(s.System, t.tree.Box.High) < guideBelow:
		t.guess = s.Best.Model(s.System)
	case n == 0:
		t.guess, err = s.firstGuess(ctx, t.tree, budget)
	}
	return t, err
}

// larger takes the larger of each pair of sizes. The second list may be nil.
func larger(sizes, others []float64) []float64 {
	for f, other := range others {
		sizes[f] = max(sizes[f], other)
	}
	return sizes
}

// guideBelow is the error up to which the last pass is a better start than the end of the last window.
const guideBelow = 1e-2

// errorAt is the worst relative error in the window of a point.
func (a *Answer) errorAt(s *system.System, point []float64) float64 {
	if w := slices.Index(a.Windows, a.Model(s).Window(point)); w < len(a.Growth) {
		return a.Growth[w]
	}
	return math.Inf(1)
}

// offerPass ends a step with the pass's answer, if it has one of any use. It reports whether that is now the best.
func (s *Solver) offerPass(halted Cause) bool {
	if len(s.Pass.Windows) == 0 || halted == NoMemory && s.Best != nil && s.Best.Errors != nil {
		s.Steps++
		return false
	}
	return s.offer(s.Pass.answer(s.System))
}

// endPass offers the pass's answer, and reports whether that is now the best.
func (s *Solver) endPass(halted Cause) (improved bool) {
	p, before := s.Pass, s.Best.Worst()
	improved = s.offerPass(halted)
	// A goal may be met with much to spare, so only a strict one can show that nothing more is to be had.
	gained := s.Best.Worst() < before/2 || p.Goal > noiseBelow || s.Best.Worst() > unresolvedAbove
	if s.Halted = halted; halted == "" && s.Best.Worst() > s.aim() && (!gained || p.Goal <= leastGoal || p.Free != nil) && s.Basis == nil {
		s.Halted = Stalled
	}
	if halted == "" && p.Crowded && s.Best.Worst() > s.aim() {
		s.Halted = NoMemory
	}
	if s.Halted == NoMemory && len(s.System.Axes) >= newton.ManyAxes && s.Best.Worst() < unresolvedAbove {
		s.Best, improved = s.Best.corrected(), true
	}
	s.Pass = &Pass{Goal: p.Goal, Floor: p.Floor, Gain: p.nextGain(s.LastWork, s.Best.Worst())}
	return improved
}

// nextGain follows from how the work has grown with the gain. That is slowly for a smooth solution, but a kink
// that moves can take ten times the work for each digit.
func (p *Pass) nextGain(work, reached float64) float64 {
	const eased = 30
	switch {
	case p.Gain == 0 && p.Goal > firstGoal && work > roughWork:
		return eased
	case p.Gain == 0 || work < roughWork || math.IsInf(reached, 1):
		return mostPassGain
	}
	return min(mostPassGain, math.Pow(p.Gain, math.Log(passWork)/math.Log(max(work/p.EarlierWork, 1.1))))
}

// finalUnits are the deviations over all the windows, unless a field vanishes.
func (p *Pass) finalUnits() []float64 {
	units := slices.Clone(p.Units)
	for f, size := range p.Moments.Sizes() {
		if p.Floor != nil && size > units[f]/1e3 {
			units[f] = size
		}
	}
	return units
}

// answer sums up the windows so far. Any time beyond them holds the last means, and there is then no estimate.
func (p *Pass) answer(s *system.System) *Answer {
	a := &Answer{Windows: p.Windows, Corrections: p.Corrections, Units: p.finalUnits(), Moments: p.Moments}
	a.Free, a.Unseen, a.Unmet = p.Free, p.Unseen, p.Unmet
	sums := make([]float64, len(s.Fields))
	for w, squares := range p.Squares {
		floats.Add(sums, squares)
		a.Growth = append(a.Growth, p.errorIn(w, a.Units))
	}
	t, last := s.Time(), p.Windows[len(p.Windows)-1].Box
	if last.High[t] < s.Axes[t].Max {
		a.Windows = append(slices.Clip(a.Windows), constant(patch.Narrowed(last, t, last.High[t], s.Axes[t].Max), p.Last.Means))
		return a
	}
	for f := 0; f < len(p.Units) && len(p.Squares) == len(p.Windows); f++ {
		a.Errors = append(a.Errors, min(max(math.Sqrt(sums[f]/p.Moments.Volume)/a.Units[f], leastError), math.MaxFloat32))
	}
	return a
}
