package adapt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// landmarks are where a solution is likely to be rough, and so where patches should meet.
type landmarks struct {
	planes   [][]float64 // by axis, in rising order
	corners  [][]float64 // one column an axis
	surfaces []region.Surface
	outlines []region.Surface // those of the shape
}

func (s *Solver) findLandmarks() landmarks {
	sys := s.System
	exprs := sys.Residuals(-1)
	for _, site := range sys.Sites {
		for _, place := range site.Places {
			exprs = append(exprs, place.Where)
		}
	}
	exprs = slices.DeleteFunc(append(exprs, sys.Domain.Shape), func(e *expr.Expr) bool { return e == nil })
	l := landmarks{planes: make([][]float64, len(sys.Axes)), surfaces: sys.Surfaces(), outlines: region.Surfaces(sys.Domain.Shape)}
	for _, surface := range append(region.Surfaces(exprs...), l.surfaces...) {
		if axis, at, ok := surface.Plane(); ok {
			l.planes[axis] = append(l.planes[axis], at)
		}
	}
	for axis, planes := range l.planes {
		slices.Sort(planes)
		l.planes[axis] = slices.Compact(planes)
	}
	l.corners = sys.Domain.Corners(l.surfaces)
	return l
}

// planesWithin lists the planes along an axis that pass through a box, and leave room for a patch on either side.
func (s *Solver) planesWithin(box region.Box, axis int) []float64 {
	room := smallestPatch * s.System.Axes[axis].Length()
	from, _ := slices.BinarySearch(s.landmarks.planes[axis], box.Low[axis]+room)
	to, _ := slices.BinarySearch(s.landmarks.planes[axis], box.High[axis]-room)
	return s.landmarks.planes[axis][from:max(from, to)]
}

// cornerReach is how far from the middle of a box, as a share of its length, a cut may move to meet a corner.
const cornerReach = 0.3

// splitPoint is the middle of a box along an axis, or the nearest corner in it.
func (s *Solver) splitPoint(box region.Box, axis int) float64 {
	middle, corners := (box.Low[axis]+box.High[axis])/2, s.landmarks.corners
	at, reach := middle, cornerReach*(box.High[axis]-box.Low[axis])
	for i := 0; corners != nil && axis != s.System.Time() && i < len(corners[axis]); i++ {
		inside := true
		for a, column := range corners {
			inside = inside && (a == s.System.Time() || column[i] >= box.Low[a] && column[i] <= box.High[a])
		}
		if off := math.Abs(corners[axis][i] - middle); inside && off < reach {
			at, reach = corners[axis][i], off
		}
	}
	return at
}

// firstTree is the given patch, or one with tones, or else the first of polynomials.
func (s *Solver) firstTree() *patch.Cell {
	box := s.System.Domain.Box
	if s.Basis != nil {
		return &patch.Cell{Box: box, Basis: *s.Basis}
	}
	if basis, ok := s.withTones(s.firstBasis()); ok {
		return &patch.Cell{Box: box, Basis: basis}
	}
	return s.polynomialTree(box)
}

// polynomialTree cuts a box along the planes where something switches, and around the shape's holes and bends.
func (s *Solver) polynomialTree(box region.Box) *patch.Cell {
	tree, _ := s.grow(&patch.Cell{Box: box, Basis: s.firstBasis()}, s.cutAtPlane)
	tree, _ = s.grow(tree, s.cutAtBend)
	return tree
}

func (s *Solver) firstBasis() patch.Basis {
	basis := patch.Basis{Truncation: patch.Ball}
	if len(s.System.Axes) >= newton.ManyAxes {
		basis.Truncation = patch.Simplex
	}
	for a := range s.System.Axes {
		var order int8
		for _, orders := range s.equations.Orders {
			order = max(order, orders[a])
		}
		basis.Lines = append(basis.Lines, patch.Polynomials(s.limits.first+max(0, int(order)-2)))
	}
	if s.Stepping != nil {
		return basis.Snapshot(s.time)
	}
	return basis
}

// mostForced bounds the leaves that are made before any solve, by the number of axes less one.
var mostForced = []int{4096, 2048, 256}

// grow applies a rule to every leaf, level by level, until it returns nil for all or the leaves are too many.
func (s *Solver) grow(tree *patch.Cell, rule func(leaf *patch.Cell) *patch.Cell) (_ *patch.Cell, complete bool) {
	settled, most := map[*patch.Cell]bool{}, mostForced[min(s.patchAxes(), len(mostForced))-1]
	for {
		changed, leaves := false, 0
		next := tree.Map(func(leaf *patch.Cell) *patch.Cell {
			if leaves++; !settled[leaf] {
				if grown := rule(leaf); grown != nil {
					changed = true
					return grown
				}
			}
			settled[leaf] = true
			return leaf
		})
		if !changed || leaves > most {
			return tree, !changed
		}
		tree = next
	}
}

func (s *Solver) cutAtPlane(leaf *patch.Cell) *patch.Cell {
	axis, planes := 0, []float64(nil)
	for a := range s.System.Axes {
		if own := s.planesWithin(leaf.Box, a); a != s.time && s.canSplit(leaf, a) && len(own) > len(planes) {
			axis, planes = a, own
		}
	}
	if planes == nil {
		return s.cutAtFlatSurface(leaf)
	}
	return leaf.Cut(axis, planes[len(planes)/2])
}

// cutAtFlatSurface finds the planes that are not written as such, like those of abs(x) < 1.
func (s *Solver) cutAtFlatSurface(leaf *patch.Cell) *patch.Cell {
	if len(s.System.Axes) >= newton.ManyAxes {
		return nil
	}
	for _, surface := range region.Crossing(leaf.Box, s.landmarks.surfaces) {
		rule := s.System.Domain.Interface(leaf.Box, []region.Surface{surface}, slices.Repeat([]int{2}, len(leaf.Box.Low)))
		for axis, normals := range rule.Normals {
			flat := len(normals) > 0 && !slices.ContainsFunc(normals, func(n float64) bool { return math.Abs(n) != 1 })
			if !flat || axis == s.time {
				continue
			}
			at, room := rule.Points[axis][len(normals)/2], smallestPatch*s.System.Axes[axis].Length()
			if at-leaf.Box.Low[axis] > room && leaf.Box.High[axis]-at > room {
				return leaf.Cut(axis, at)
			}
		}
	}
	return nil
}

const (
	// straightAbove is the length that the mean unit normal of a surface in a patch must have. A quarter circle has
	// 0.9, a right angle 0.7, half a sphere 0.5, and a whole hole or a slit 0.
	straightAbove = 0.45
	// In a plane patches are cheap, and one that holds a hole's centre converges slowly.
	straightInPlane = 0.85
	// So does one in which two materials meet along a wavy line. Below wavyPatch of the box, that is taken for a corner.
	wavyPatch = 1.0 / 32
	// leastBend is the size, relative to the box, at which a bend is taken for a corner.
	leastBend = 1.0 / 4096
)

// cutAtBend halves a leaf in which a surface turns too far for one polynomial to follow.
func (s *Solver) cutAtBend(leaf *patch.Cell) *patch.Cell {
	domain, longest, length, extent := s.System.Domain, -1, 0.0, 0.0
	for a, axis := range s.System.Axes {
		if own := leaf.Box.High[a] - leaf.Box.Low[a]; a != s.System.Time() && own > length {
			longest, length, extent = a, own, axis.Length()
		}
	}
	if longest < 0 || len(s.System.Axes) == 1 || !s.canSplit(leaf, longest) || length < leastBend*extent {
		return nil
	}
	points := slices.Repeat([]int{3}, len(s.System.Axes))
	bent, straight := false, straightAbove
	if s.planar() || s.Stepping != nil {
		straight = straightInPlane
	}
	if domain.Shape != nil {
		outline := domain.Rule(region.Place{On: domain.Shape}, leaf.Box, nil, points)
		bent = bends(outline, straightAbove) && !encloses(outline)
		for _, surface := range region.Crossing(leaf.Box, s.landmarks.outlines) { // One hole may hide beside another.
			own := partAlong(outline, surface, leastBend*length)
			bent = bent || bends(own, straight) && !encloses(own)
		}
	}
	if length < wavyPatch*extent {
		straight = straightAbove
	}
	for _, surface := range region.Crossing(leaf.Box, s.landmarks.surfaces) {
		bent = bent || bends(domain.Interface(leaf.Box, []region.Surface{surface}, points), straight)
	}
	if !bent {
		return nil
	}
	return leaf.Cut(longest, s.splitPoint(leaf.Box, longest))
}

// partAlong leaves a weight only to those points of an outline that are within a distance of a surface.
func partAlong(outline region.Rule, surface region.Surface, distance float64) region.Rule {
	if len(outline.Weights) == 0 {
		return outline
	}
	side := func(by float64) []bool {
		var moved [][]float64
		for a, column := range outline.Points {
			moved = append(moved, floats.AddScaledTo(make([]float64, len(column)), column, by, outline.Normals[a]))
		}
		return surface.Side(moved)
	}
	outline.Weights = slices.Clone(outline.Weights)
	inner, outer := side(-distance), side(distance)
	for i := range inner {
		if inner[i] == outer[i] {
			outline.Weights[i] = 0
		}
	}
	return outline
}

func bends(surface region.Rule, straight float64) bool {
	var length float64
	for _, column := range surface.Normals {
		length = math.Hypot(length, floats.Dot(column, surface.Weights))
	}
	return length < straight*floats.Sum(surface.Weights)
}

// encloses reports whether a surface's outward normals point apart, as around a fin, and not together, as across a
// hole or a slit. One polynomial can span a fin.
func encloses(surface region.Rule) bool {
	var outward float64
	for a, normals := range surface.Normals {
		centre := stat.Mean(surface.Points[a], surface.Weights)
		for i, normal := range normals {
			outward += surface.Weights[i] * normal * (surface.Points[a][i] - centre)
		}
	}
	return outward > 0
}
