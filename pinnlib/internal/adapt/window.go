package adapt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// valueRounding is the error, relative to a field's own size, that rounding alone causes in a window.
const valueRounding = 1e-14

// blindMargin is how much shorter a window is made than its modes call for.
const blindMargin = 1.2

// allowance is the error that a window may add. A rough start is short-lived, and so may have more.
func (s *Solver) allowance(p *Pass, a *attempt, window region.Box) float64 {
	axis := s.System.Axes[s.time]
	goal := p.Goal / math.Pow((window.High[s.time]-axis.Min)/axis.Length(), 0.25)
	for f, size := range a.moments.RMS() {
		goal = max(goal, valueRounding*size/a.units[f])
	}
	return min(goal, unresolvedAbove)
}

// judgeWindow takes a window or asks for a better one. It returns a cause if the pass cannot go on.
func (s *Solver) judgeWindow(ctx context.Context, p *Pass, t task, a *attempt) Cause {
	if blind := a.blind(); blind > 1 && s.shorten(p, t.tree, blindMargin*blind) {
		return ""
	}
	if p.Suspicions++; !a.suspect() {
		p.Suspicions = 0
	}
	if t.probed && a.provesFree(p.Suspicions) {
		if p.Free = a.mode; s.Basis == nil {
			p.Tree, p.Length = s.firstTree(), s.System.Axes[s.time].Length()
			return ""
		}
	}
	goal, worst := s.allowance(p, a, t.tree.Box), a.worst()
	if p.Tries++; p.Least == 0 || worst < 0.7*p.Least || worst > unresolvedAbove && p.Free == nil {
		p.Tries, p.Least = 0, worst
	}
	if p.Attempts++; p.Shortenings == 0 {
		p.Longest = a.moments.Sizes()
	} else if p.Tries > 0 || worst > unresolvedAbove && p.Shortenings > 2 {
		p.Floor = larger(slices.Clone(p.Longest), p.Floor)
	}
	if p.Contradictions++; a.unmet() == 0 {
		p.Contradictions = 0
	} else if p.Contradictions >= mostUnmet && a.unmet() > goal {
		s.accept(p, a)
		return Contradicts
	}
	futile := p.Tries >= mostTries || a.atRounding() || p.Free != nil
	if worst > goal && !futile && s.Basis == nil && !s.excused(p, worst/goal) {
		if again, halted := s.improveWindow(ctx, p, a, goal); again || halted != "" {
			return halted
		}
	}
	if p.Suspicions > 0 && p.Suspicions < 2*mostSuspicions && p.Free == nil && s.Basis == nil {
		p.Tree = a.rich.Root.Map(bare)
		return ""
	}
	s.accept(p, a)
	if p.Credit = min(max(0, p.Credit+1-math.Pow(worst/goal, 2)), mostCredit); s.Basis == nil {
		s.prepareNext(ctx, p, a, s.allowance(p, a, t.tree.Box))
	}
	return ""
}

// improveWindow refines the tree of a window whose error is too large, or shortens it, or both. Where there is no
// memory or no work to spare for a finer tree, the pass makes do with the error that this one has.
func (s *Solver) improveWindow(ctx context.Context, p *Pass, a *attempt, goal float64) (again bool, _ Cause) {
	plan, worst := s.refined(ctx, a, goal/2), a.worst()
	inTime := worst * math.Sqrt(plan.inTime)
	if crowded := plan.tree == nil && plan.crowded; crowded || plan.tree != nil && s.overdue(p) {
		if plan.tree, p.Crowded = nil, p.Crowded || crowded; plan.inTime < mostlyInTime {
			p.Goal = max(p.Goal, min(2*p.Goal*worst/goal, easiestGoal))
			return false, ""
		}
		goal = max(goal, worst*math.Sqrt(1-plan.inTime))
	}
	// A window that is far too long blurs the spectrum in space, and in three axes a needless split is dear.
	if len(s.System.Axes) > 2 && worst > unresolvedAbove && plan.inTime > mostlyInTime && p.Shortenings == 0 {
		plan.tree = nil
	}
	if plan.tree != nil {
		p.Tree = plan.tree
	}
	marked := markedAxis
	if len(s.System.Axes) >= newton.ManyAxes && p.Shortenings > 0 { // A higher total degree serves time too.
		marked = mostlyInTime
	}
	if plan.tree == nil || inTime > goal/2 && plan.inTime > marked {
		if p.Shortenings++; s.shorten(p, a.rich.Root, s.shortening(p, inTime/goal)) {
			return true, ""
		}
		if p.blowsUp() {
			return false, BlewUp
		}
	}
	return plan.tree != nil, ""
}

// mostlyInTime is the share of the error from which a window's length is what to mend first.
const mostlyInTime = 0.5

// shortening is the factor on a window's length that lowers its error by a ratio, with some to spare. If that
// has failed before, the solution is rough in time, and the error falls more slowly.
func (s *Solver) shortening(p *Pass, ratio float64) float64 {
	order := max(1, float64(s.degreeInTime(p.Goal)-2)/float64(p.Shortenings))
	return min(8, max(1.3, math.Pow(4*ratio, 1/order)))
}

func (s *Solver) accept(p *Pass, a *attempt) {
	squares := make([]float64, len(a.errors))
	for f, total := range a.rich.Measure(a.total).RMS() {
		own := a.errors[f] * a.units[f] * (a.saturation() - 1)
		squares[f] = min(math.Pow(math.Hypot(total, own), 2)*a.moments.Volume, math.MaxFloat64/1e9)
	}
	p.add(a.model.Windows[0], a.rich.Model(a.total).Windows[0], squares, a.moments, a.units)
	p.Unmet = max(p.Unmet, a.unmet())
	if len(s.System.Axes) >= newton.ManyAxes && s.Basis == nil { // Its one patch can only grow as a whole.
		growth := float64(richer(a.rich.Root.Basis).Size()) / float64(a.rich.Root.Basis.Size())
		p.Crowded = p.Crowded || growth*growth*float64(a.bytes) > float64(s.Budget.MaxBytes)
	}
}

func (p *Pass) add(window, correction *patch.Cell, squares []float64, moments newton.Moments, units []float64) {
	p.Windows, p.Corrections = append(slices.Clip(p.Windows), window), append(slices.Clip(p.Corrections), correction)
	p.Squares, p.Volumes = append(slices.Clip(p.Squares), squares), append(slices.Clip(p.Volumes), moments.Volume)
	p.Moments, p.Last, p.Units = p.Moments.Join(moments), moments, units
	p.Tries, p.Least, p.Suspicions, p.Shortenings = 0, 0, 0, 0
}

const (
	// spare is how far below the goal the error of a coarser tree or a longer window should be expected.
	spare = 10
	// A change of the tree or the length must save this share of the work, as it costs a new factorisation.
	worthwhile = 0.25
	// longestStride bounds the growth of a window over the one before.
	longestStride = 3
	// fading is the share of a window's error that the next is taken to have, however small its own happens to be.
	fading = 0.8
)

// prepareNext lengthens the window and coarsens the tree as far as the solution allows.
func (s *Solver) prepareNext(ctx context.Context, p *Pass, a *attempt, goal float64) {
	window := a.model.Windows[0]
	length := window.Box.High[s.time] - window.Box.Low[s.time]
	// A linear problem keeps its factorisation, unless a change saves more in the windows to come.
	upkeep := p.Upkeep * (s.System.Axes[s.time].Max - window.Box.High[s.time]) / length
	pays := func(share float64) bool {
		return !s.equations.Linear() || share < 1-worthwhile && (1-share)*upkeep > p.Dearest
	}
	if p.Tree = window.Map(bare); !pays(0) {
		return
	}
	leaves := slices.Collect(window.Leaves())
	inTime := make([]float64, len(leaves))
	threshold := markedShare * slices.Max(a.shares)
	parallel.For(len(leaves), func(i int) {
		if a.shares[i] > threshold && len(leaves[i].Patches) > 0 {
			if d := diagnose(ctx, a, i, leaves[i]); d.tail > 0 {
				inTime[i] = a.shares[i] * d.directions[s.time] / (d.tail * d.tail)
			}
		}
	})
	if a.atRounding() {
		goal = max(goal, spare*a.worst())
	}
	earlier := p.InTime
	if p.InTime = a.worst() * math.Sqrt(floats.Sum(inTime)); s.repeats() {
		p.InTime = max(p.InTime, fading*earlier)
	}
	room := goal / max(p.InTime, math.SmallestNonzeroFloat32)
	stride := min(longestStride, math.Pow(room/2, 1/float64(s.degreeInTime(p.Goal))))
	stride = min(stride, 1/(blindMargin*a.blind()))
	if pays(1/stride) && (stride*length > p.Length || length > p.Length/2) { // A window that was cut short says little.
		p.Length = stride * length
		pays = func(float64) bool { return true }
	}
	c := coarsener{s, a, a.rich.Model(a.better), goal / spare, map[*patch.Cell]bool{}}
	for i, leaf := range leaves {
		c.calm[leaf] = a.worst()*math.Sqrt(a.shares[i]) < c.floor && len(leaf.Patches) == 1 && s.uncut(leaf.Box) && leaf.IsPolynomial()
	}
	if coarser := c.coarsened(window); pays(cost(coarser) / cost(window)) {
		p.Tree = coarser
	}
}

func (s *Solver) uncut(box region.Box) bool {
	if shape := s.System.Domain.Shape; shape != nil {
		if certain, _ := shape.Range(box.Low, box.High); certain == 0 {
			return false
		}
	}
	return len(region.Crossing(box, s.landmarks.surfaces)) == 0 && len(box.Low) < newton.ManyAxes
}

// coarsener merges leaves and lowers degrees where a solution would hardly notice.
type coarsener struct {
	*Solver
	attempt  *attempt
	solution patch.Model
	floor    float64
	calm     map[*patch.Cell]bool // the leaves that cause next to no error
}

func (c coarsener) coarsened(cell *patch.Cell) *patch.Cell {
	if cell.Children == nil {
		if c.calm[cell] {
			if basis, ok := c.fitted(cell.Box, cell.Basis); ok {
				return &patch.Cell{Box: cell.Box, Basis: basis}
			}
		}
		return bare(cell)
	}
	low, high := cell.Children[0], cell.Children[1]
	if c.calm[low] && c.calm[high] && c.uncut(cell.Box) {
		widest := low.Basis.Raised(func(a int) int { return max(0, high.Basis.Lines[a].Degree()-low.Basis.Lines[a].Degree()) })
		widest.Lines[cell.Axis] = widest.Lines[cell.Axis].Raised(widest.Lines[cell.Axis].Degree() / 3)
		if basis, ok := c.fitted(cell.Box, widest); ok && c.limits.allow(basis, len(c.System.Fields)) {
			return &patch.Cell{Box: cell.Box, Basis: basis}
		}
	}
	children := make([]*patch.Cell, 2)
	parallel.For(2, func(k int) { children[k] = c.coarsened(cell.Children[k]) })
	return &patch.Cell{Box: cell.Box, Axis: cell.Axis, Children: children}
}

// fitted lowers the degrees of a basis, in space, to what the solution needs on a box. It fails if they do not suffice.
func (c coarsener) fitted(box region.Box, basis patch.Basis) (_ patch.Basis, ok bool) {
	rich := richer(basis)
	coefficients, size := patch.Interpolate(c.solution, c.System.FieldJets(), rich, box), rich.Size()
	// omitted is the size of the products that a basis leaves out, but for those that time alone rules out.
	omitted := func(b patch.Basis) (squares float64) {
		rich.Each(func(index int, features []int) {
			var share float64
			for a, k := range features {
				share += b.Share(a, k)
			}
			for f := 0; f < len(c.attempt.units) && share > 1 && b.Share(c.time, features[c.time]) < 1; f++ {
				squares += math.Pow(coefficients[f*size+index]/c.attempt.units[f], 2)
			}
		})
		return math.Sqrt(squares)
	}
	if !(omitted(basis) < c.floor) {
		return basis, false
	}
	for a := range basis.Lines {
		for a != c.time && basis.Lines[a].Degree() >= c.limits.first+2 {
			lower := basis.Raised(func(int) int { return 0 })
			if lower.Lines[a] = lower.Lines[a].Raised(-2); omitted(lower) > c.floor/spare {
				break
			}
			basis = lower
		}
	}
	return basis, true
}
