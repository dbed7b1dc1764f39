package region

import (
	"cmp"
	"math"
	"slices"
)

// cornerProbe is how far from a meeting, in grains, a level is asked whether it is a surface there. Two surfaces that
// touch have parted by more than a nudge at that distance.
const cornerProbe = 1e-5 / resolution

// Corners lists, for a domain with two axes of space, the vertices of polygons and the points where the shape's
// surfaces and the cuts meet each other or the box, as far as they are in the domain. The box's own corners are not
// among them. It gives one column an axis, with time at its start, and nil if there is no corner.
func (d Domain) Corners(cuts []Surface) [][]float64 {
	if d.space().count() != 2 {
		return nil
	}
	within := d.Box.cell()
	if d.Time >= 0 {
		within = within.fixed(d.Time, within.low[d.Time])
	}
	s := d.site(Place{Boundary: true}, within.box(len(d.Box.Low)), cuts)
	// Surfaces on the box's faces cross a box that is a little larger.
	r := s.reducer(thorough, nil)
	r.within = s.frame
	for a := range d.space().all() {
		r.within.low[a], r.within.high[a] = within.low[a]-cornerProbe*s.grain[a], within.high[a]+cornerProbe*s.grain[a]
	}
	var found []vector
	// A meeting is found by sampling the second level on the first, so the curved ones go first.
	levels := slices.Clone(s.levels)
	slices.SortStableFunc(levels, func(l, m *level) int { return cmp.Compare(rank(l), rank(m)) })
	for i, l := range levels {
		for _, p := range r.subdivide(r.within, nil, nil, l) {
			near := p.grown(nudge, s.grain)
			for _, m := range levels[i+1:] {
				if s.isFace(l) && s.isFace(m) || l.polygon != nil && !m.reaches(&l.extent, &s.grain) || !m.near(&near, &s.grain) {
					continue
				}
				for _, x := range r.meetings(&p, l, m) {
					same := func(y vector) bool { return s.coincide(x, y) }
					if !slices.ContainsFunc(found, same) && s.isSurfaceBy(l, x, cuts) && s.isSurfaceBy(m, x, cuts) {
						found = append(found, x)
					}
				}
			}
		}
	}
	if found == nil {
		return nil
	}
	corners := Rule{Points: make([][]float64, len(d.Box.Low))}
	for _, x := range found {
		corners.add(x, 0, vector{})
	}
	return corners.Points
}

func (s *site) isFace(l *level) bool {
	a, at := l.position()
	return l.flat() && l.polygon == nil && (at == s.box.low[a] || at == s.box.high[a])
}

func (s *site) coincide(x, y vector) bool {
	for a := range s.space().all() {
		if math.Abs(x[a]-y[a]) > edgeWidth/resolution*s.grain[a] {
			return false
		}
	}
	return true
}

func rank(l *level) int {
	if l.f != nil {
		return 0
	}
	return 1
}

// meetings lists the points of a piece of l, in two axes, at which m crosses or touches it.
func (r *reducer) meetings(p *piece, l, m *level) (points []vector) {
	s := p.segment(p.low, (p.free() &^ only(p.axis)).first())
	breaks := r.breaks(nil, s, p.project(nil, trace{level: l}), nil, false)
	pair := meeting{trace{level: l}, trace{level: m}, p.segment(vector{}, p.axis)}
	for i := range len(breaks) - 1 {
		part := segment{s.x, s.axis, breaks[i], breaks[i+1]}
		middle, _ := pair.point(part.point(part.lo+offCentre*(part.hi-part.lo)), &r.grain)
		if math.Abs(m.value(middle)) <= nudge*m.noise(middle, &r.grain) {
			continue // The levels coincide.
		}
		for _, at := range pair.zeros(nil, part, &r.grain) {
			x, _ := pair.point(s.point(at), &r.grain)
			points = append(points, x)
		}
	}
	return points
}

// isSurfaceBy reports whether a level bounds the domain, or is a cut within it, on at least one side of its point x.
func (s *site) isSurfaceBy(l *level, x vector, cuts []Surface) bool {
	a := s.space().first()
	b := (s.space() &^ only(a)).first()
	_, step := s.across(l, x)
	for _, sign := range [2]float64{cornerProbe / nudge, -cornerProbe / nudge} {
		y := x
		y[a] += sign * step[b] * s.grain[a] / s.grain[b]
		y[b] -= sign * step[a] * s.grain[b] / s.grain[a]
		const newtonSteps = 3 // back onto the level
		for range newtonSteps {
			g := l.gradient(y, &s.grain)
			y = y.plus(-l.value(y)/(g[a]*step[a]+g[b]*step[b]), step)
		}
		ahead, behind := y.plus(1, step), y.plus(-1, step)
		switches := func(cut Surface) bool { return holds(cut.side, ahead) != holds(cut.side, behind) }
		if l.reaches(&cell{y, y}, &s.grain) &&
			(s.inside(ahead) != s.inside(behind) || s.inside(ahead) && slices.ContainsFunc(cuts, switches)) {
			return true
		}
	}
	return false
}
