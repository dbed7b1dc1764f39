package newton

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// A piece has all the features of its leaf, however small it is. So each takes its points from rules on its own span.

// furnish finds a leaf's pieces, and the rows that are theirs alone.
func (s *Space) furnish(l *leaf) {
	l.cuts = region.Crossing(l.Box, s.surfaces)
	volume := s.rule(region.Place{}, l.Box, l.cuts, l.Basis)
	if len(volume.Weights) == 0 {
		return
	}
	labels := patch.Labels(l.cuts, volume.Points)
	for _, indices := range partition(labels) {
		s.addPiece(l, labels[indices[0]], system.Points(volume.Points).Pick(indices), pick(volume.Weights, indices))
	}
	for site := range s.Sites {
		for _, place := range s.Sites[site].Places {
			if l.Basis.IsSnapshot() && expr.Place(place).Fixes(l.time) {
				continue
			}
			kind := conditionRows
			if isVolume(place) {
				kind = equationRows
			}
			for _, sample := range s.samplesOn(l, place, s.switches[site]) {
				s.addTerms(sample, site, kind)
				s.addConstraints(sample, site, place)
			}
		}
	}
	if len(l.pieces) > 1 && len(s.Axes) < ManyAxes {
		s.addInterfaces(l)
	}
}

// The box of a cut piece's points is widened by these shares to hold the piece itself: that of its few points in the
// leaf's rule, and that of its own.
const roughMargin, margin = 0.8, 0.04

// mostWidenings lets a box grow from a point to a whole leaf.
const mostWidenings = 40

// addPiece is given the piece's points in the leaf's rule.
func (s *Space) addPiece(l *leaf, label string, points system.Points, weights []float64) {
	p := &piece{leaf: l, label: label, span: l.Box}
	for _, column := range points {
		p.witness = append(p.witness, column[floats.MaxIdx(weights)])
	}
	uncut := s.Domain.Shape == nil && len(l.cuts) == 0
	p.whole = uncut || floats.Sum(weights) > volumeOf(l.Box)*(1-1e-9)
	// retake replaces the points by the piece's own in a rule on a box, unless it is a sliver that the rule misses.
	retake := func(box region.Box) {
		rule := s.rule(region.Place{}, box, l.cuts, l.Basis)
		if own := indicesOf(patch.Labels(l.cuts, rule.Points), label); own != nil {
			points, weights = system.Points(rule.Points).Pick(own), pick(rule.Weights, own)
		}
	}
	known := slices.IndexFunc(l.Patches, func(q *patch.Patch) bool {
		return len(l.Patches) == 1 || patch.Labels(l.cuts, columnsOf(q.Witness))[0] == label
	})
	switch {
	case p.whole:
	case known >= 0:
		p.span = l.Patches[known].Span
	case len(s.Axes) < ManyAxes:
		for range mostWidenings { // The few points of a thin piece may cover little of it.
			box := l.boxAround(points, roughMargin)
			if retake(box); holds(box, l.boxAround(points, roughMargin/2)) {
				break
			}
		}
		retake(l.boxAround(points, roughMargin/4))
		p.span = l.boxAround(points, margin)
	}
	if volumeOf(p.span) < volumeOf(l.Box) {
		retake(p.span)
	}
	l.pieces = append(l.pieces, p)
	p.inside = p.newSample(points, points, weights)
}

func holds(outer, inner region.Box) bool {
	for a, low := range outer.Low {
		if inner.Low[a] < low || inner.High[a] > outer.High[a] {
			return false
		}
	}
	return true
}

// reach is a piece's span with room for the tips that it may miss.
func (p *piece) reach() region.Box {
	corners := make(system.Points, len(p.span.Low))
	for a, low := range p.span.Low {
		corners[a] = []float64{low, p.span.High[a]}
	}
	return p.leaf.boxAround(corners, 2*margin)
}

func volumeOf(box region.Box) float64 {
	return floats.Prod(floats.SubTo(make([]float64, len(box.Low)), box.High, box.Low))
}

func indicesOf[T comparable](values []T, wanted T) (indices []int) {
	for i, v := range values {
		if v == wanted {
			indices = append(indices, i)
		}
	}
	return indices
}

func columnsOf(point []float64) (columns system.Points) {
	for _, x := range point {
		columns = append(columns, []float64{x})
	}
	return columns
}

func (l *leaf) boxAround(points system.Points, margin float64) region.Box {
	within := l.Box
	for a, line := range l.Basis.Lines {
		if line.Apart {
			continue
		}
		low, high := floats.Min(points[a]), floats.Max(points[a])
		extra := margin * max(high-low, 1e-6*(within.High[a]-within.Low[a]))
		within = patch.Narrowed(within, a, max(within.Low[a], low-extra), min(within.High[a], high+extra))
	}
	return within
}

// piecesAt finds the piece that each point lies in.
func (l *leaf) piecesAt(points system.Points) []*piece {
	pieces := slices.Repeat(l.pieces[:1], points.Len())
	if len(l.pieces) == 1 {
		return pieces
	}
	for i, label := range patch.Labels(l.cuts, points[:len(l.Box.Low)]) {
		pieces[i] = slices.MinFunc(l.pieces, func(p, q *piece) int {
			return patch.Differences(p.label, label) - patch.Differences(q.label, label)
		})
	}
	return pieces
}

// samplesOn gives each piece its part of a place. The switches are where the expressions to be taken on it jump.
func (s *Space) samplesOn(l *leaf, place region.Place, switches []region.Surface) (samples []*sample) {
	switches = region.Crossing(l.Box, switches)
	if isVolume(place) && place.Where == nil && len(switches) <= len(l.cuts) {
		for _, p := range l.pieces {
			samples = append(samples, p.inside)
		}
		return samples
	}
	return s.deal(l, func(p *piece) region.Rule {
		within := p.reach()
		if len(place.At) >= len(s.Space()) { // A point may lie in a tip that the span misses.
			within = l.Box
		}
		return s.rule(place, within, slices.Concat(l.cuts, switches), l.Basis)
	})
}

// accurateSamplesOn is samplesOn for an integral, which must miss nothing.
func (s *Space) accurateSamplesOn(l *leaf, place region.Place, switches []region.Surface) []*sample {
	return s.deal(l, func(*piece) region.Rule {
		if len(s.Axes) >= ManyAxes {
			return s.rule(place, l.Box, slices.Concat(l.cuts, switches), l.Basis)
		}
		return s.Domain.FineRule(place, l.Box, slices.Concat(l.cuts, switches), counts(l.Basis))
	})
}

// deal gives each piece its own points of a rule.
func (s *Space) deal(l *leaf, ruleFor func(*piece) region.Rule) (samples []*sample) {
	for _, p := range l.pieces {
		rule := ruleFor(p)
		if len(rule.Weights) == 0 {
			continue
		}
		columns := withNormals(rule)
		aside := s.nudged(columns, -1)
		if own := indicesOf(l.piecesAt(aside), p); own != nil {
			samples = append(samples, p.newSample(columns.Pick(own), aside.Pick(own), pick(rule.Weights, own)))
		}
	}
	return samples
}
