package region

import (
	"math"
)

var (
	// thrifty subdivides as little as gives three to six digits with a dozen points an axis.
	thrifty = effort{bend: 2, smallest: 1.0 / (1 << 20), cells: 256}
	// thorough keeps the singularities of height functions far enough away to gain a digit with each point.
	thorough = effort{bend: 0.9, smallest: 1.0 / (1 << 36), cells: 4096}
	// thoroughInSpace gives up sooner where three axes make every cell dear.
	thoroughInSpace = effort{bend: 1.2, smallest: 1.0 / (1 << 8), cells: 512}
)

// Rule is a Gauss rule, with positive weights, for the part of a place that lies within a box. It has n[a] points
// along axis a across an uncut box, and fewer on a small piece. None of its pieces straddles the shape, the place's
// condition or a cut. Normals point out of the domain; inside it, out of the region or up the axis.
//
// Boxes that tile the domain count each piece of a place once: a surface on a face belongs to the box on the domain's
// side, or else to the upper one. If within is itself a face, the whole domain's part of it is where the shape holds on
// both sides.
func (d Domain) Rule(p Place, within Box, cuts []Surface, n []int) Rule {
	return d.site(p, within, cuts).thriftyRule(n)
}

// Interface is a rule like Rule's for the cuts themselves, as far as they are strictly inside the domain and the box.
// Its normals have either sense, and a part along time if the cut moves.
func (d Domain) Interface(within Box, cuts []Surface, n []int) Rule {
	s := d.site(Place{}, within, nil)
	others := s.levels
	s.levels, s.cuts = nil, append([]Surface{}, cuts...)
	near := s.frame.grown(2*nudge, s.grain)
	for _, cut := range cuts {
		s.add(cut.levels, &near)
	}
	s.targets = len(s.levels)
	s.add(others, &near)
	return s.thriftyRule(n)
}

// FineRule is Rule for integrals: each piece has all n points, and pieces are so small that a point gains a digit.
func (d Domain) FineRule(p Place, within Box, cuts []Surface, n []int) Rule {
	s := d.site(p, within, cuts)
	return s.rule(s.reducer(s.fineEffort(), func(axis int, _ float64) int { return n[axis] }))
}

// shaped is the free axes on which the levels depend, planes aside.
func (s *site) shaped() (used axes) {
	for _, l := range s.levels {
		if !l.flat() || l.bounded != 0 {
			used |= l.axes | l.bounded
		}
	}
	return used & s.frame.free()
}

func (s *site) fineEffort() effort {
	if s.shaped().count() > 2 {
		return thoroughInSpace
	}
	return thorough
}

const (
	// goodHalf is the share of the points that a piece gets however it lies, unless it is a sliver.
	goodHalf = 0.55
	// manyPoints is how many times the points of an uncut box a rule may have before its small pieces get fewer.
	manyPoints = 5
	// fewestPoints on a piece integrate cubics.
	fewestPoints = 2
)

func (s *site) thriftyRule(n []int) Rule {
	count := func(axis int, share float64) int {
		const slack = 1e-6 // A whole width may be a rounding more than 1.
		return min(n[axis], max(fewestPoints, int(math.Ceil(float64(n[axis])*share-slack))))
	}
	rule := s.rule(s.reducer(thrifty, func(axis int, share float64) int {
		if s.onSurface() || s.cuts != nil { // A small hole has as much to say as a large one, and a curve is cheap.
			return count(axis, max(math.Sqrt(share), goodHalf))
		}
		return count(axis, max(math.Sqrt(share), min(2*math.Sqrt(share), goodHalf)))
	}))
	uncut := 1
	for a := range s.frame.free().all() {
		uncut *= n[a]
	}
	for _, power := range [...]float64{0.5, 0.75} {
		if len(rule.Weights) > manyPoints*uncut && s.frame.free().count() > 1 {
			rule = s.rule(s.reducer(thrifty, func(axis int, share float64) int { return count(axis, math.Pow(share, power)) }))
		}
	}
	return rule
}

func (s *site) reducer(e effort, count func(axis int, share float64) int) *reducer {
	return &reducer{grain: s.grain, within: s.frame, effort: e, count: count, nodes: gauss}
}

// newRule is a rule with no points yet.
func (s *site) newRule() Rule {
	rule := Rule{Points: make([][]float64, len(s.Box.Low))}
	if s.hasNormal() {
		rule.Normals = make([][]float64, len(s.Box.Low))
	}
	return rule
}

func (r *Rule) add(x vector, weight float64, normal vector) {
	r.Weights = append(r.Weights, weight)
	for a := range r.Points {
		r.Points[a] = append(r.Points[a], x[a])
	}
	for a := range r.Normals {
		r.Normals[a] = append(r.Normals[a], normal[a])
	}
}

func (s *site) rule(r *reducer) Rule {
	rule := s.newRule()
	s.visit(r, func(x vector, weight float64, v verdict) { rule.add(x, weight, v.normal) })
	return rule
}

// crowded reports whether the site has so many curved levels, as a perforated plate has, that it is quicker in two parts.
func (s *site) crowded() (axis int, ok bool) {
	const narrowest = 1.0 / 64 // So many levels within this share of the box meet, and cannot be parted.
	var curved int
	for _, l := range s.levels {
		if l.f != nil {
			curved++
		}
	}
	axis, share := s.frame.longest(s.shaped(), &s.box)
	return axis, curved > crowd && share > narrowest && s.space()&^s.frame.free() == 0
}

// visit passes on each point of the site's rule.
func (s *site) visit(r *reducer, take func(x vector, weight float64, v verdict)) {
	if s.empty {
		return
	}
	if axis, ok := s.crowded(); ok {
		at := s.frame.low[axis] + offCentre*s.frame.width(axis)
		s.part(axis, at, false).visit(r, take)
		s.part(axis, at, true).visit(r, take)
		return
	}
	all := traces(s.levels)
	switch {
	case s.onSurface() || s.cuts != nil:
		for i, target := range s.levels[:s.targets] {
			c, ok := s.carrier(i)
			if !ok {
				continue
			}
			emit := func(x vector, weight float64) {
				if v := s.judgeOn(i, x); v.belongs {
					take(x, weight, v)
				}
			}
			var others []trace
			for j := range all {
				if j != i && all[j].reaches(&c, &s.grain) {
					others = append(others, all[j])
				}
			}
			if target.flat() {
				r.volume(c, others, nil, nil, emit)
			} else {
				r.surface(c, target, others, emit)
			}
		}
	case s.at != 0:
		r.volume(s.frame, all, nil, nil, func(x vector, weight float64) {
			if v := s.judge(x); v.belongs {
				take(x, weight, v)
			}
		})
	default:
		keep := func(x vector) bool { return s.surrounded(x) && holds(s.where, x) }
		r.volume(s.frame, all, nil, keep, func(x vector, weight float64) { take(x, weight, verdict{}) })
	}
}
