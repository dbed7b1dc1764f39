package adapt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// limits bound the basis of one patch. A factorisation costs the cube of its size, so beyond them two patches are
// cheaper than one.
type limits struct {
	first, highest int // degrees along an axis
	coefficients   int // of all fields
}

// patchAxes is the number along which a patch has features.
func (s *Solver) patchAxes() int {
	if s.Stepping != nil {
		return len(s.System.Space())
	}
	return len(s.System.Axes)
}

func (s *Solver) chooseLimits() limits {
	switch axes := s.patchAxes(); {
	case axes == 1:
		return limits{first: 14, highest: 32, coefficients: math.MaxInt}
	case axes == 2:
		return limits{first: 8, highest: 32, coefficients: max(420, 230*len(s.System.Fields))}
	case axes < newton.ManyAxes:
		return limits{first: 6, highest: 32, coefficients: 2200}
	}
	return limits{first: 4, highest: 24, coefficients: 5000}
}

func (l limits) allow(b patch.Basis, fields int) bool {
	return !slices.ContainsFunc(b.Lines, func(line patch.Line) bool { return line.Degree() > l.highest }) && b.Size() <= l.coefficients/fields
}

const (
	// markedShare is the share of the error, relative to the largest, from which a leaf is refined.
	markedShare = 1e-4
	// markedAxis is the share of a leaf's unresolved part, relative to the largest, from which an axis is refined.
	markedAxis = 0.1
	// fastDecay is the factor, from one degree to the next, below which raising the degree beats splitting.
	// Above flatDecay the spectrum is that of a wave that is still to be resolved.
	fastDecay, flatDecay = 0.62, 0.93
	// In two axes a split is cheap, and once a patch has had its degree raised, its spectrum must fall faster still.
	fasterDecay = 0.53
	// A split lowers a leaf's error by about these factors, where its spectrum falls fast and where it does not.
	smoothGain, singularGain = 0.01, 0.25
	// A patch that is still rough at smallPatch of the domain holds a singularity, and is split twice in one step.
	smallPatch = 0.13
	// smallestPatch is the least length of a patch, relative to the coordinates, that rounding leaves room for.
	smallestPatch = 1e-9
)

// diagnosis is what a leaf's spectrum says of it.
type diagnosis struct {
	// directions splits among the axes the squares of what the leaf's own basis leaves out; tail is their root.
	directions []float64
	tail       float64
	// decay is the factor by which the spectrum falls from one degree to the next.
	decay float64
	// peak is where the correction is largest.
	peak []float64
}

// diagnose reads the spectrum of the corrected solution, by each product's distance from the origin of the degrees.
func diagnose(ctx context.Context, a *attempt, index int, leaf *patch.Cell) diagnosis {
	rich, axes := richer(leaf.Basis), len(leaf.Basis.Lines)
	fractions := make([][]float64, axes)
	for axis, line := range leaf.Basis.Lines {
		fractions[axis] = line.Fractions(rich.Lines[axis])
	}
	var rank, parts []float64
	rich.Each(func(_ int, features []int) {
		var sum, waves float64
		for axis, k := range features {
			part := fractions[axis][k]
			if leaf.Basis.Truncation == patch.Ball {
				part *= part
			}
			if leaf.Basis.Lines[axis].IsPolynomial() {
				sum += part
			} else { // Such lines are not truncated.
				waves = max(waves, part)
			}
			parts = append(parts, part)
		}
		rank = append(rank, max(sum, waves))
	})
	d := diagnosis{directions: make([]float64, axes), peak: a.rich.Peak(index, a.correction, a.units)}
	var inner float64 // the same as tail, for a shell further in
	const innerFrom, innerTo = 0.55, 0.8
	for i, size := range a.rich.Spectrum(ctx, index, a.better, a.units, rank) {
		if radius := math.Pow(rank[i], 1/float64(leaf.Basis.Truncation)); radius > 1 {
			own := parts[i*axes:][:axes]
			floats.AddScaled(d.directions, size*size/floats.Sum(own), own)
		} else if radius > innerFrom && radius <= innerTo {
			inner = math.Hypot(inner, size)
		}
	}
	d.tail = math.Sqrt(floats.Sum(d.directions))
	degree := float64(leaf.Basis.Lines[floats.MaxIdx(d.directions)].Degree())
	d.decay = math.Pow(d.tail/max(inner, math.SmallestNonzeroFloat32), 1/((1-innerFrom)*degree))
	return d
}

// plan is what refinement asks for.
type plan struct {
	// tree is nil if no leaf can or need change.
	tree *patch.Cell
	// inTime is the share of the error that is due to the length of a window.
	inTime float64
	// crowded is set if memory has kept a leaf from being refined.
	crowded bool
}

// refined raises the degree of the leaves that cause most error where their spectra fall fast, and splits the others.
func (s *Solver) refined(ctx context.Context, a *attempt, goal float64) (p plan) {
	if s.Basis != nil {
		return p
	}
	leaves := slices.Collect(a.model.Windows[0].Leaves())
	// Each leaf may keep an equal share of the goal.
	allowed := math.Pow(goal/a.worst(), 2) / float64(len(leaves))
	threshold := max(allowed, markedShare*slices.Max(a.shares))
	refined := make([]*patch.Cell, len(leaves))
	inSpace, inTime, left := make([]float64, len(leaves)), make([]float64, len(leaves)), make([]float64, len(leaves))
	diagnoses, shares := make([]diagnosis, len(leaves)), a.shares
	parallel.For(len(leaves), func(i int) {
		if shares[i] > threshold && len(leaves[i].Patches) > 0 {
			diagnoses[i] = diagnose(ctx, a, i, leaves[i])
		}
	})
	if s.time < 0 {
		shares = blamed(leaves, diagnoses, shares)
	}
	parallel.For(len(leaves), func(i int) {
		d := diagnoses[i]
		if d.directions == nil {
			return
		}
		if s.time >= 0 && d.tail > 0 {
			inTime[i] = shares[i] * d.directions[s.time] / (d.tail * d.tail)
		}
		var gain float64
		if inSpace[i] = shares[i] - inTime[i]; inSpace[i] > threshold {
			refined[i], gain = s.refineLeaf(leaves[i], d, math.Sqrt(allowed/shares[i]))
		}
		left[i] = inSpace[i] * gain * gain
	})
	// It is no use to bring a leaf far below what another will keep, as one at a singularity does.
	kept := slices.Max(left)
	for i := range refined {
		if inSpace[i] < kept {
			refined[i] = nil
		}
		if e := a.excesses[i]; e.factor > 1 && e.axis != s.time && (refined[i] == nil || refined[i].Children == nil) {
			refined[i] = s.forModes(leaves[i], e)
		}
	}
	p.crowded = s.trim(a, shares, leaves, refined)
	if p.inTime = floats.Sum(inTime); !slices.ContainsFunc(refined, func(c *patch.Cell) bool { return c != nil }) {
		return p
	}
	next := -1
	p.tree = s.evenAtCorners(a.model.Windows[0].Map(func(leaf *patch.Cell) *patch.Cell {
		if next++; refined[next] != nil {
			return refined[next]
		}
		return bare(leaf)
	}))
	return p
}

const (
	// A step that takes largeBytes or more may grow by largestGrowth, since much of a larger one would go to waste.
	largeBytes, largestGrowth = 200 << 20, 1.7
	// memoryUse is the share of the memory that a step is planned to take.
	memoryUse = 0.85
)

// trim drops the refinements that matter least, as far as the next step would be too large. Memory goes about as the
// sum of the squares of the leaves' sizes. It reports whether that was the bound.
func (s *Solver) trim(a *attempt, shares []float64, leaves, refined []*patch.Cell) (crowded bool) {
	now, order := cost(a.model.Windows[0]), make([]int, len(leaves))
	bytes := float64(a.bytes)
	fits, fair := now*(memoryUse*float64(s.Budget.MaxBytes)/bytes-1), now*(max(largestGrowth, 2*largeBytes/bytes)-1)
	floats.ArgsortStable(slices.Clone(shares), order)
	var added float64
	for _, i := range slices.Backward(order) {
		if refined[i] == nil {
			continue
		}
		if more := cost(refined[i]) - cost(leaves[i]); added+more > fits || added > fair {
			refined[i], crowded = nil, crowded || added <= fair
		} else {
			added += more
		}
	}
	return crowded
}

func cost(tree *patch.Cell) (sum float64) {
	for leaf := range tree.Leaves() {
		sum += math.Pow(float64(leaf.Basis.Size()), 2)
	}
	return sum
}

// bare is a leaf without its patches.
func bare(leaf *patch.Cell) *patch.Cell { return &patch.Cell{Box: leaf.Box, Basis: leaf.Basis} }

// refineLeaf tries to lower a leaf's error by a factor. It also returns the factor to expect, or nil and zero if it cannot.
func (s *Solver) refineLeaf(leaf *patch.Cell, d diagnosis, factor float64) (*patch.Cell, float64) {
	var axes []int
	for axis, part := range d.directions {
		if axis != s.time && part >= markedAxis*floats.Max(d.directions) {
			axes = append(axes, axis)
		}
	}
	if axes == nil || d.tail == 0 {
		return nil, 0
	}
	splittable := slices.DeleteFunc(slices.Clone(axes), func(axis int) bool { return !s.canSplit(leaf, axis) })
	if tree, gain := s.towardsCorner(leaf, d, factor); tree != nil {
		return tree, gain
	}
	smooth := d.decay < fastDecay
	if len(s.System.Axes) == 2 && leaf.Basis.Lines[axes[0]].Degree() > s.firstBasis().Lines[axes[0]].Degree()+2 {
		smooth = d.decay < fasterDecay
	}
	if smooth || len(splittable) == 0 || !leaf.IsPolynomial() {
		decay := min(d.decay, fastDecay)
		for most := s.limits.highest / 2; most >= 2; most-- {
			gain := 0.0
			raised := leaf.Basis.Raised(func(axis int) int {
				part := math.Sqrt(d.directions[axis]) / d.tail
				if axis == s.time || part < factor && !slices.Contains(axes, axis) {
					return 0
				}
				wanted := math.Ceil(math.Log(factor/part) / math.Log(decay))
				by := max(2, min(wanted, float64(min(most, leaf.Basis.Lines[axis].Degree()*2/3))))
				gain = max(gain, part*math.Pow(decay, by))
				return int(by)
			})
			if s.limits.allow(raised, len(s.System.Fields)) {
				return &patch.Cell{Box: leaf.Box, Basis: raised}, gain
			}
		}
	}
	if !leaf.IsPolynomial() {
		return s.polynomialTree(leaf.Box), 0
	}
	if len(splittable) == 0 {
		return nil, 0
	}
	// Half the length needs a lower degree.
	tree := s.split(s.lowered(leaf, splittable, 0.2), splittable)
	if smooth {
		return tree, smoothGain
	}
	large := func(axis int) bool {
		return leaf.Box.High[axis]-leaf.Box.Low[axis] > smallPatch*s.System.Axes[axis].Length()
	}
	if slices.ContainsFunc(splittable, large) || d.decay > flatDecay || factor > singularGain || s.time >= 0 {
		return tree, singularGain
	}
	singular := tree.Find(d.peak)
	return tree.Map(func(c *patch.Cell) *patch.Cell {
		if c != singular {
			return c
		}
		return s.split(s.lowered(c, splittable, 0.5), splittable) // At a singularity a high degree is wasted.
	}), singularGain * singularGain
}

// lowered is a leaf without a share of the degrees that it has gained along some axes.
func (s *Solver) lowered(leaf *patch.Cell, axes []int, share float64) *patch.Cell {
	first := s.firstBasis()
	return &patch.Cell{Box: leaf.Box, Basis: leaf.Basis.Raised(func(axis int) int {
		if !slices.Contains(axes, axis) {
			return 0
		}
		return -int(share * float64(max(0, leaf.Basis.Lines[axis].Degree()-first.Lines[axis].Degree())))
	})}
}

// split cuts a leaf along those of the axes that allow it.
func (s *Solver) split(leaf *patch.Cell, axes []int) *patch.Cell {
	tree := leaf
	for _, axis := range axes {
		if at := s.splitPoint(leaf.Box, axis); s.canSplit(leaf, axis) {
			tree = tree.Map(func(c *patch.Cell) *patch.Cell { return c.Cut(axis, at) })
		}
	}
	return tree
}

func (s *Solver) canSplit(leaf *patch.Cell, axis int) bool {
	whole := s.System.Axes[axis]
	reach := max(whole.Length(), math.Abs(whole.Min), math.Abs(whole.Max))
	return len(s.System.Axes) < newton.ManyAxes && leaf.Box.High[axis]-leaf.Box.Low[axis] > 2*smallestPatch*reach &&
		(axis != s.System.Time() || !s.equations.WholeInTime())
}
