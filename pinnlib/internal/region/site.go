package region

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// site is a place within a box, with the levels that matter there. It says which candidate points belong to it.
type site struct {
	Domain
	Place
	box    cell // the domain's
	grain  vector
	within cell
	frame  cell // within, with the axes of At fixed
	at     axes // fixed by the place
	face   axes // fixed by within alone

	levels  []*level  // all that cut the frame, the targets first
	targets int       // how many of them may carry the place, if it is a surface
	cuts    []Surface // the surfaces that make up the place, if it is an interface
	empty   bool      // nothing of the place lies within

	shape, where, on *expr.Expr // the conditions, as far as they matter near the frame
}

func (d Domain) site(p Place, within Box, cuts []Surface) *site {
	s := &site{Domain: d, Place: p, box: d.Box.cell(), within: within.cell()}
	s.grain, s.frame = s.box.grain(), s.within
	for a, at := range p.At {
		s.at, s.frame = s.at|only(a), s.frame.fixed(a, at)
		s.empty = s.empty || at < s.within.low[a]-nudge*s.grain[a] || at > s.within.high[a]+nudge*s.grain[a]
	}
	s.face = s.box.free() &^ s.frame.free() &^ s.at
	if s.empty {
		return s
	}
	near := s.frame.grown(2*nudge, s.grain)
	if p.onSurface() && d.space()&^s.frame.free() != 0 { // Which targets carry the place in a plane must not depend on the box.
		for a := range (s.frame.free() & d.space()).all() {
			near.low[a], near.high[a] = s.box.low[a]-2*nudge*s.grain[a], s.box.high[a]+2*nudge*s.grain[a]
		}
	}
	s.shape, s.where, s.on = d.Shape, p.Where, p.On
	if s.narrow(&near); s.empty {
		return s
	}
	shape := levelsNear(s.shape, &near)
	switch {
	case p.On != nil:
		s.add(levelsNear(s.on, &near), &near)
	case p.onSurface():
		for a := range d.space().all() {
			if !d.periodic(a) {
				s.add([]*level{plane(a, s.box.low[a]), plane(a, s.box.high[a])}, &near)
			}
		}
		if !p.BoxOnly {
			s.add(shape, &near)
		}
	}
	s.targets = len(s.levels)
	s.add(shape, &near)
	s.add(levelsNear(s.where, &near), &near)
	for _, cut := range cuts {
		s.add(cut.levels, &near)
	}
	for _, l := range s.levels {
		if l.flat() && l.bounded == 0 { // A level may jump on a plane, so the frame stops short of it.
			a, at := l.position()
			if s.frame.free().has(a) && s.frame.high[a] == at {
				s.frame.high[a] = math.Nextafter(at, math.Inf(-1))
			} else if s.frame.free().has(a) && s.frame.low[a] == at {
				s.frame.low[a] = math.Nextafter(at, math.Inf(1))
			}
		}
	}
	return s
}

func (s *site) narrow(near *cell) {
	s.shape, s.where, s.on = narrowed(s.shape, near), narrowed(s.where, near), narrowed(s.on, near)
	s.empty = s.where.Is(0) || s.shape.Is(0) && !s.isPoint()
}

// part is the site on one side of a plane.
func (s *site) part(axis int, at float64, upper bool) *site {
	part := *s
	if upper {
		part.within.low[axis], part.frame.low[axis] = at, at
	} else {
		part.within.high[axis], part.frame.high[axis] = at, at
	}
	near := part.frame.grown(2*nudge, s.grain)
	part.narrow(&near)
	part.levels, part.targets = nil, 0
	for i, l := range s.levels {
		if l.near(&near, &s.grain) {
			if part.levels = append(part.levels, l); i < s.targets {
				part.targets++
			}
		}
	}
	return &part
}

// isPoint reports whether the place is one point of space.
func (s *site) isPoint() bool { return s.space()&^s.at == 0 }

// add keeps the new levels that may vanish near the frame. One that depends on a single axis becomes planes.
func (s *site) add(levels []*level, near *cell) {
	known := s.levels // The edges of one polygon differ, and need not be compared.
	for _, l := range levels {
		if l.polygon == nil {
			known = s.levels
		}
		if !l.near(near, &s.grain) {
			continue
		}
		if l.f != nil && l.axes.count() == 1 {
			for _, at := range l.zeros(nil, near.segment(near.low, l.axes.first()), &s.grain) {
				s.add([]*level{plane(l.axes.first(), at)}, near)
			}
		} else if !slices.ContainsFunc(known, l.same) {
			s.levels = append(s.levels, l)
		}
	}
}

func (s *site) inBox(x vector) bool {
	for a := range s.Box.Low {
		if x[a] < s.box.low[a] || x[a] > s.box.high[a] {
			return false
		}
	}
	return true
}

func (s *site) inside(x vector) bool { return s.inBox(x) && holds(s.shape, x) }

// owns reports whether x lies within along some axes, so that of boxes that tile the domain exactly one does.
func (s *site) owns(x vector, along axes) bool {
	for a := range (along & s.within.free()).all() {
		if x[a] < s.within.low[a] || x[a] >= s.within.high[a] {
			return false
		}
	}
	return true
}

// around yields the points in the domain's box that are a nudge from x along each of some axes, the upper ones first.
func (s *site) around(x vector, along axes, yield func(vector) bool) bool {
	if along == 0 {
		return yield(x)
	}
	a := along.first()
	for _, sign := range [2]float64{1, -1} {
		y := x
		y[a] += sign * nudge * s.grain[a]
		if s.box.low[a] <= y[a] && y[a] <= s.box.high[a] && !s.around(y, along&^only(a), yield) {
			return false
		}
	}
	return true
}

// surrounded reports whether the shape holds on every side of x across the face that within is.
func (s *site) surrounded(x vector) bool {
	return s.around(x, s.face&s.space(), func(y vector) bool { return holds(s.shape, y) })
}

// hasNormal reports whether the place is a surface of space.
func (s *site) hasNormal() bool {
	return s.onSurface() || s.cuts != nil || (s.at&s.space()).count() == 1
}

// verdict is what a site says of a candidate point.
type verdict struct {
	belongs bool
	bounds  bool // the domain lies on one side only
	normal  vector
}

// judge decides on a point of a place that is no surface of a region.
func (s *site) judge(x vector) (v verdict) {
	var side vector
	found := !s.around(x, s.at, func(y vector) bool { side = y; return !s.surrounded(y) })
	if !found && s.isPoint() && s.contains(x) {
		found = !s.around(x, s.at, func(y vector) bool { side = y; return false })
	}
	v.belongs = found && s.owns(side, s.at) && (s.where == nil || holdsOn(s.where, x, side.plus(-1, x)))
	if v.belongs && s.hasNormal() {
		a := (s.at & s.space()).first()
		outward := math.Copysign(1, x[a]-side[a])
		side[a] = x[a] + outward*nudge*s.grain[a]
		v.bounds = !s.inside(side) && !(s.periodic(a) && !s.inBox(side))
		if v.normal[a] = 1; !s.inside(side) {
			v.normal[a] = outward
		}
	}
	return v
}

// across is the unit normal of a level at x, and a nudge along it that stays in the frame's fixed axes if it can.
func (s *site) across(l *level, x vector) (normal, step vector) {
	g := l.gradient(x, &s.grain)
	along := l.axes & s.frame.free()
	if along == 0 {
		along = l.axes
	}
	for a := range along.all() {
		step[a] = g[a] * s.grain[a]
	}
	size := step.norm()
	for a := range along.all() {
		step[a] *= nudge * s.grain[a] / size
	}
	return vector{}.plus(1/g.norm(), g), step
}

// judgeOn decides on a point of the zero set of a target.
func (s *site) judgeOn(target int, x vector) (v verdict) {
	l := s.levels[target]
	normal, step := s.across(l, x)
	if math.IsNaN(step.norm()) || l.f != nil && !l.passes(x, &s.grain) {
		return v // The level jumps here, or has no normal.
	}
	ahead, behind := x.plus(1, step), x.plus(-1, step)
	inAhead, inBehind := s.inside(ahead), s.inside(behind)
	v.bounds = inAhead != inBehind
	flip := inAhead
	switch {
	case s.cuts != nil:
		v.belongs = inAhead && inBehind && slices.ContainsFunc(s.cuts, func(cut Surface) bool {
			return holds(cut.side, ahead) != holds(cut.side, behind)
		})
	case s.On != nil:
		v.belongs = (inAhead || inBehind) && holds(s.on, ahead) != holds(s.on, behind)
		flip = inAhead && (v.bounds || holds(s.on, ahead)) // Within the domain the normal points out of the region.
	default:
		v.belongs = v.bounds
	}
	if l.flat() {
		a, _ := l.position()
		if s.periodic(a) && s.inBox(ahead) != s.inBox(behind) {
			v.belongs, v.bounds = v.belongs && s.On != nil, false
		}
		owner := behind
		if inAhead && (!inBehind || step[a] > 0) {
			owner = ahead
		}
		v.belongs = v.belongs && s.owns(owner, l.axes) && (s.cuts == nil || s.owns(ahead, l.axes) && s.owns(behind, l.axes))
	}
	if !v.belongs {
		return v
	}
	rest := s.at
	if l.flat() {
		rest &^= l.axes
	}
	s.around(x, rest, func(y vector) bool { v.belongs = s.owns(y, rest); return false })
	v.belongs = v.belongs && holdsOn(s.where, x, step) && !s.taken(target, x)
	if v.normal = normal; flip {
		v.normal = vector{}.plus(-1, normal)
	}
	return v
}

// taken reports whether an earlier target passes through x, as the box's face does under a polygon's edge.
func (s *site) taken(target int, x vector) bool {
	l := s.levels[target]
	for i, earlier := range s.levels[:target] {
		if (l.polygon == nil || l.polygon != earlier.polygon) && earlier.passes(x, &s.grain) && s.carries(i) {
			return true
		}
	}
	return false
}

// carries reports whether a target is used. If one lies in the plane that the frame fixes, those that only cross the
// plane are not.
func (s *site) carries(target int) bool {
	inPlane := func(l *level) bool { return l.flat() && l.axes&s.frame.free() == 0 }
	return s.space()&^s.frame.free() == 0 || inPlane(s.levels[target]) ||
		!slices.ContainsFunc(s.levels[:s.targets], inPlane)
}

// holdsOn evaluates a condition at a point of a surface. A comparison that switches on that very surface is a tie.
func holdsOn(condition *expr.Expr, x, step vector) bool {
	switch condition.Op {
	case expr.OpNot:
		return !holdsOn(condition.Args[0], x, step)
	case expr.OpAnd:
		return holdsOn(condition.Args[0], x, step) && holdsOn(condition.Args[1], x, step)
	case expr.OpOr:
		return holdsOn(condition.Args[0], x, step) || holdsOn(condition.Args[1], x, step)
	}
	ahead, behind := holds(condition, x.plus(1, step)), holds(condition, x.plus(-1, step))
	return ahead && behind || ahead != behind && condition.HoldsOnSurface()
}

// carrier is the cell in which to look for a target: the frame, as far as the target extends and, if it is flat, on it.
func (s *site) carrier(target int) (c cell, ok bool) {
	l, c := s.levels[target], s.frame
	for a := range l.bounded.all() {
		if c.free().has(a) && l.extent.width(a) > 0 {
			c.low[a], c.high[a] = max(c.low[a], l.extent.low[a]), min(c.high[a], l.extent.high[a])
			if c.width(a) <= 0 {
				return c, false
			}
		}
	}
	if l.flat() {
		c = c.fixed(l.position())
	}
	return c, s.carries(target)
}
