package adapt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// In a plane a steady solution is singular, as a rule, where two edges meet: of the box, of a condition's place or of
// a material. Patches that shrink geometrically towards such a corner gain more for their cost than halves do.
const (
	// cornerRatio is the size of each ring of patches beside that of the ring around it.
	cornerRatio = 0.25
	// ringGain is about the factor by which a ring lowers the error.
	ringGain = 0.125
	// cornerDecay is fasterDecay for a small patch, which would not have become so small at a harmless corner.
	cornerDecay = 0.35
	// bothAxes is the least share of a leaf's unresolved part that either axis has at a corner, and not in a layer.
	bothAxes = 0.003
	// sameCorner is the share of an axis within which a vertex is a corner of the shape.
	sameCorner = smallestPatch / 100
)

type corner [2]float64

// planar reports whether a problem is a steady one in two axes.
func (s *Solver) planar() bool { return len(s.System.Axes) == 2 && s.System.Time() < 0 }

// cornersOf lists the vertices of a leaf at which two edges meet.
func (s *Solver) cornersOf(leaf *patch.Cell) (corners []corner) {
	if !s.planar() || !leaf.IsPolynomial() {
		return nil
	}
	onEdge := func(a int, at float64) bool {
		axis := s.System.Axes[a]
		return slices.Contains(s.landmarks.planes[a], at) || !axis.Periodic && (at == axis.Min || at == axis.Max)
	}
	for _, x := range []float64{leaf.Box.Low[0], leaf.Box.High[0]} {
		for _, y := range []float64{leaf.Box.Low[1], leaf.Box.High[1]} {
			found := onEdge(0, x) && onEdge(1, y)
			for i, known := 0, s.landmarks.corners; !found && known != nil && i < len(known[0]); i++ {
				found = math.Abs(known[0][i]-x) <= sameCorner*s.System.Axes[0].Length() && math.Abs(known[1][i]-y) <= sameCorner*s.System.Axes[1].Length()
			}
			if found {
				corners = append(corners, corner{x, y})
			}
		}
	}
	return corners
}

// extent is the largest share that a box takes of an axis.
func (s *Solver) extent(box region.Box) (share float64) {
	for a, axis := range s.System.Axes {
		share = max(share, (box.High[a]-box.Low[a])/axis.Length())
	}
	return share
}

// rings is how many it takes to shrink by a factor.
func rings(factor float64) float64 { return math.Log(factor) / math.Log(cornerRatio) }

// towardsCorner is refineLeaf for a rough leaf with one corner, and returns nil for any other. The deeper a corner
// has already drawn the patches, the more rings it gets at once.
func (s *Solver) towardsCorner(leaf *patch.Cell, d diagnosis, factor float64) (*patch.Cell, float64) {
	corners, size := s.cornersOf(leaf), s.extent(leaf.Box)
	rough := d.decay >= fasterDecay || d.decay >= cornerDecay && size <= smallPatch
	if len(corners) != 1 || !rough || floats.Min(d.directions) < bothAxes*floats.Max(d.directions) || !s.canSplit(leaf, 0) || !s.canSplit(leaf, 1) {
		return nil, 0
	}
	for a, at := range corners[0] { // A large leaf may be rough anywhere.
		if size > smallPatch && math.Abs(d.peak[a]-at) > cornerRatio*(leaf.Box.High[a]-leaf.Box.Low[a]) {
			return nil, 0
		}
	}
	n := max(1, math.Round(min(rings(size), rings(factor))))
	return s.ringed(s.lowered(leaf, []int{0, 1}, 0.2), corners[0], int(n)), math.Pow(ringGain, n)
}

// ringed cuts a leaf into so many rings around one of its vertices, with degrees that fall towards it.
func (s *Solver) ringed(leaf *patch.Cell, at corner, n int) *patch.Cell {
	if n <= 0 || !s.canSplit(leaf, 0) || !s.canSplit(leaf, 1) {
		return leaf
	}
	cut := func(c *patch.Cell, a int) (*patch.Cell, int) {
		if at[a] == c.Box.Low[a] {
			return c.Cut(a, at[a]+cornerRatio*(c.Box.High[a]-at[a])), 0
		}
		return c.Cut(a, at[a]+cornerRatio*(c.Box.Low[a]-at[a])), 1
	}
	tree, i := cut(leaf, 0)
	strip, j := cut(tree.Children[i], 1)
	tree.Children[i], strip.Children[j] = strip, s.ringed(s.lowered(strip.Children[j], []int{0, 1}, 0.5), at, n-1)
	return tree
}

// evenAtCorners brings the leaves that share a corner to about one size. A large one would have to balance the
// singularity on its face with each small one.
func (s *Solver) evenAtCorners(tree *patch.Cell) *patch.Cell {
	finest := map[corner]float64{}
	for leaf := range tree.Leaves() {
		for _, at := range s.cornersOf(leaf) {
			if known, ok := finest[at]; !ok || s.extent(leaf.Box) < known {
				finest[at] = s.extent(leaf.Box)
			}
		}
	}
	var even func(leaf *patch.Cell) *patch.Cell
	even = func(leaf *patch.Cell) *patch.Cell {
		for _, at := range s.cornersOf(leaf) {
			if n := int(rings(finest[at]/s.extent(leaf.Box)) + 0.25); n > 0 {
				if tree := s.ringed(leaf, at, n); tree != leaf {
					return tree.Map(even)
				}
			}
		}
		return leaf
	}
	return tree.Map(even)
}
