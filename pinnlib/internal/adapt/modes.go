package adapt

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// A correction knows only the modes that its space can hold. If the equations have one that grows or oscillates too
// fast for a patch, least squares overlooks it in the solve and in the correction alike, and a tiny residual can hide
// any error. So patches must be short enough for those modes, whatever the estimate says. Modes that die away from the
// condition that starts them, as in a stiff system or a boundary layer, magnify nothing and need no such care.
const (
	// A patch holds a growth of growthReach, or a phase of phaseReach, for each degree.
	growthReach, phaseReach = 0.7, 1.3
	// narrowPatch is the share of the domain under which a patch's growth in time is a front's, and is carried away.
	narrowPatch = 1.0 / 50
)

// excess is how many times too long a leaf is for its modes, along the axis where that is most.
type excess struct {
	factor float64
	axis   int
}

func (s *Solver) excesses(l *newton.Linear, tree *patch.Cell) []excess {
	leaves := slices.Collect(tree.Leaves())
	all := make([]excess, len(leaves))
	parallel.For(len(leaves), func(i int) {
		for axis, line := range leaves[i].Basis.Lines {
			if !s.watches(leaves[i], axis) {
				continue
			}
			var most, sum, points float64
			l.Modes(i, axis, func(exponents []complex128) {
				degree := s.degreeFor(exponents, axis)
				most, sum, points = max(most, degree), sum+degree, points+1
			})
			// A mode that is fast at one point alone, as beside a singular corner, has no room to grow or turn.
			if len(s.System.Axes) > 1 && s.time < 0 {
				most = sum / max(1, points)
			}
			if factor := most / float64(line.Degree()); factor > all[i].factor {
				all[i] = excess{factor, axis}
			}
		}
	})
	return all
}

func (s *Solver) watches(leaf *patch.Cell, axis int) bool {
	if s.Basis != nil || s.System.HasData() || !leaf.Basis.Lines[axis].IsPolynomial() || s.time >= 0 && axis != s.time {
		return false
	}
	return s.time < 0 || !slices.ContainsFunc(s.System.Space(), func(a int) bool {
		return leaf.Box.High[a]-leaf.Box.Low[a] < narrowPatch*s.System.Axes[a].Length()
	})
}

// degreeFor is the degree that the modes along an axis call for. Each condition at an end holds one of those that grow
// towards it, the fastest first.
func (s *Solver) degreeFor(exponents []complex128, axis int) (degree float64) {
	var growths []float64
	for _, z := range exponents {
		if growths = append(growths, real(z)); axis != s.time && math.Abs(real(z)) < math.Abs(imag(z))/4 {
			degree = max(degree, math.Abs(imag(z))/phaseReach)
		}
	}
	slices.Sort(growths)
	own, n := s.System.Axes[axis], len(growths)
	if held := s.conditionsAt(axis, own.Max); held < n && !own.Periodic {
		degree = max(degree, growths[n-1-held]/growthReach)
	}
	if held := s.conditionsAt(axis, own.Min); held < n && !own.Periodic && axis != s.time {
		degree = max(degree, -growths[held]/growthReach)
	}
	return degree
}

func (s *Solver) conditionsAt(axis int, end float64) (n int) {
	for _, t := range s.System.Terms {
		if slices.ContainsFunc(s.System.Sites[t.Site].Places, func(p region.Place) bool {
			at, fixed := p.At[axis]
			return fixed && at == end || axis != s.System.Time() && (p.On != nil || p.Boundary || p.BoxOnly)
		}) {
			n++
		}
	}
	return n
}

// blind is how many times too long the worst leaf is for its modes. Above 1 the estimate cannot be believed.
func (a *attempt) blind() (factor float64) {
	for _, e := range a.excesses {
		factor = max(factor, e.factor)
	}
	return factor
}

// forModes gives a leaf that is too long for its modes a higher degree, or else cuts it. It returns nil if it cannot.
func (s *Solver) forModes(leaf *patch.Cell, e excess) *patch.Cell {
	raised := leaf.Basis.Raised(func(axis int) int {
		if axis != e.axis {
			return 0
		}
		return int(min(e.factor-1, 100)*float64(leaf.Basis.Lines[axis].Degree())) + 2
	})
	switch {
	case s.limits.allow(raised, len(s.System.Fields)):
		return &patch.Cell{Box: leaf.Box, Basis: raised}
	case !leaf.IsPolynomial():
		return s.polynomialTree(leaf.Box)
	case s.canSplit(leaf, e.axis):
		return s.split(bare(leaf), []int{e.axis})
	}
	return nil
}
