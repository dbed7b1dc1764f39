package region

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
)

// reducer makes rules on cells that levels cut, one axis at a time. Where every level is the graph of a height
// function along one axis, an integral is one over the other axes of integrals along lines between the roots. The outer
// integrand is smooth except where a root leaves the cell or meets another, which are levels in one axis fewer.
type reducer struct {
	grain  vector
	within cell
	effort
	count func(axis int, share float64) int // the points on a piece that takes a share of within
	nodes func(n int) nodes
}

// effort sets how far cells are subdivided.
type effort struct {
	bend     float64 // the most that a level may bend in a cell
	smallest float64 // the share of within at which a cell is taken as it is, around a singular point
	cells    int     // the most cells of one subdivision
}

// crowd is the number of levels beyond which a cell is halved, since every level splits every line in it.
const crowd = 12

// nodes is a rule on the interval from 0 to 1.
type nodes struct{ x, w []float64 }

var gaussRules sync.Map

func gauss(n int) nodes {
	if rule, ok := gaussRules.Load(n); ok {
		return rule.(nodes)
	}
	rule := nodes{make([]float64, n), make([]float64, n)}
	quad.Legendre{}.FixedLocations(rule.x, rule.w, 0, 1)
	if rule.x[0] > rule.x[n-1] {
		slices.Reverse(rule.x) // The weights are symmetric.
	}
	gaussRules.Store(n, rule)
	return rule
}

// emitter takes a point and its weight.
type emitter func(x vector, weight float64)

// piece is a cell in which the levels that cross it are height functions along an axis.
type piece struct {
	cell
	traces   []trace
	meetings []meeting
	axis     int
	monotone bool // false in the last cell around a singular point, where roots must be searched for
}

// crossing keeps the traces that may change sign in c, with their enclosures.
func (r *reducer) crossing(c *cell, ts []trace) (kept []trace, bounds []enclosure) {
	for i := range ts {
		face := ts[i].face(c)
		if !ts[i].reaches(&face, &r.grain) {
			continue
		}
		if e := ts[i].enclose(&face, &r.grain); e.crosses() {
			kept, bounds = append(kept, ts[i]), append(bounds, e)
		}
	}
	return kept, bounds
}

// subdivide covers c with pieces. With a target, only that needs to be a height function, and cells without it are
// left out.
func (r *reducer) subdivide(c cell, ts []trace, meetings []meeting, target *level) (pieces []piece) {
	free := c.free()
	budget := r.cells + len(ts)
	for queue := []piece{{cell: c, traces: ts, meetings: meetings}}; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		var leading []trace
		var bounds []enclosure
		if target != nil {
			if leading, bounds = r.crossing(&p.cell, []trace{{level: target}}); leading == nil {
				continue
			}
			p.traces, _ = r.crossing(&p.cell, p.traces)
		} else {
			p.traces, bounds = r.crossing(&p.cell, p.traces)
			leading = p.traces
		}
		if below, above, ok := p.splitAtPlane(); ok {
			queue = append(queue, p.part(below), p.part(above))
			continue
		}
		meetings := p.meetings
		p.meetings, leading = nil, slices.Clip(leading)
		for _, m := range meetings {
			if e, ok := m.enclose(&p.cell, &r.grain); ok {
				p.meetings = append(p.meetings, m)
				leading, bounds = append(leading, trace{level: &level{axes: m.along()}}), append(bounds, e)
			}
		}
		var used axes
		for _, t := range leading {
			used |= t.axes &^ t.pinned & free
		}
		candidates := free
		if target != nil {
			candidates = used
		}
		var bend float64
		p.axis, bend, p.monotone = r.heightAxis(&p.cell, candidates, used, leading, bounds, target != nil)
		axis, share := p.longest(used, &r.within)
		good := bend <= r.bend && (len(p.traces) <= crowd || target != nil && target.f == nil)
		if good || share <= r.smallest || budget <= 0 || p.width(axis) < 4*nudge*r.grain[axis] {
			pieces = append(pieces, p)
			continue
		}
		if bent, ok := p.mostBent(used, leading, bounds); ok && p.width(bent)/r.within.width(bent) > share/maxAspect {
			axis = bent
		}
		budget--
		below, above := p.halves(axis)
		queue = append(queue, p.part(below), p.part(above))
	}
	return pieces
}

func (p *piece) part(c cell) piece { return piece{cell: c, traces: p.traces, meetings: p.meetings} }

// maxAspect keeps subdivision from halving one axis for ever, where the trouble lies along another.
const maxAspect = 256

// splitAtPlane splits a piece at a plane that crosses it, if there is one. Neither part holds the plane itself, where
// a level may jump.
func (p *piece) splitAtPlane() (below, above cell, ok bool) {
	for _, t := range p.traces {
		if t.flat() && t.bounded == 0 {
			axis, at := t.position()
			below, above = p.split(axis, at)
			below.high[axis], above.low[axis] = math.Nextafter(at, math.Inf(-1)), math.Nextafter(at, math.Inf(1))
			return below, above, true
		}
	}
	return below, above, false
}

// heightAxis picks the axis along which the traces bend least and, among equals, are steepest. A trace's bend is the
// largest change of one of its slopes over the cell, relative to the slope along that axis, with widths as units.
func (r *reducer) heightAxis(c *cell, candidates, used axes, ts []trace, bounds []enclosure, arc bool) (int, float64, bool) {
	if idle := candidates &^ used; idle != 0 {
		return idle.first(), 0, true
	}
	best, bestBend, bestRise := -1, math.Inf(1), -1.0
	for k := range candidates.all() {
		bend, rise := 0.0, math.Inf(1)
		for i := range ts {
			if !ts[i].varies(k) {
				continue
			}
			var change, largest, steepest, slopeChange float64
			for a := range (ts[i].axes &^ ts[i].pinned & used).all() {
				s := bounds[i].slopes[a]
				change, slopeChange = max(change, (s.hi-s.lo)*c.width(a)), max(slopeChange, s.hi-s.lo)
				largest, steepest = max(largest, s.least()*c.width(a)), max(steepest, s.least())
			}
			least := bounds[i].slopes[k].least() * c.width(k)
			if !(least > 0 && change >= 0) {
				bend, rise = math.Inf(1), 0
				break
			}
			bend, rise = max(bend, change/least), min(rise, least/largest)
			if arc { // The length of an arc is measured in the axes' own units, in which it may turn more sharply.
				bend = max(bend, slopeChange/steepest)
			}
		}
		if bend < bestBend || bend == bestBend && rise > bestRise {
			best, bestBend, bestRise = k, bend, rise
		}
	}
	if bestRise > 0 {
		return best, bestBend, true
	}
	// No axis is sure to serve, and the steepest at the centre is the likeliest.
	best, bestRise = candidates.first(), 0
	for k := range candidates.all() {
		if rise := math.Abs(ts[0].slope(ts[0].place(c.generic()), k, &r.grain)) * c.width(k); rise > bestRise {
			best, bestRise = k, rise
		}
	}
	return best, math.Inf(1), false
}

// mostBent is the axis along which a trace departs most from a plane, relative to its own range.
func (c *cell) mostBent(among axes, ts []trace, bounds []enclosure) (axis int, ok bool) {
	most := 0.0
	for i := range ts {
		for a := range (ts[i].axes &^ ts[i].pinned & among).all() {
			s := bounds[i].slopes[a]
			change := (s.hi - s.lo) * c.width(a) / (bounds[i].value.hi - bounds[i].value.lo)
			if !(change < math.Inf(1)) {
				return 0, false
			}
			if change > most {
				axis, most = a, change
			}
		}
	}
	return axis, most > 0
}

// volume emits a rule for the parts of c between the traces whose middle is kept. A nil keep keeps all.
func (r *reducer) volume(c cell, ts []trace, meetings []meeting, keep func(vector) bool, emit emitter) {
	switch free := c.free(); free.count() {
	case 0:
		if keep == nil || keep(c.low) {
			emit(c.low, 1)
		}
		return
	case 1:
		s := c.segment(c.low, free.first())
		r.line(s, r.breaks(nil, s, ts, meetings, false), 1, keep, emit)
		return
	}
	for _, p := range r.subdivide(c, ts, meetings, nil) {
		keep := keep
		if keep != nil && len(p.traces) == 0 {
			if !keep(p.generic()) {
				continue
			}
			keep = nil
		}
		var base, heights []trace
		var baseMeetings []meeting
		for _, t := range p.traces {
			if base = p.project(base, t); t.varies(p.axis) {
				baseMeetings = p.meet(baseMeetings, t, heights)
				heights = append(heights, t)
			}
		}
		for _, m := range p.meetings {
			if !m.along().has(p.axis) {
				baseMeetings = append(baseMeetings, m)
				continue
			}
			for _, at := range [2]float64{p.low[p.axis], p.high[p.axis]} {
				baseMeetings = append(baseMeetings, meeting{m.pin(p.axis, at), m.other.pin(p.axis, at), m.height})
			}
		}
		var breaks []float64
		r.volume(p.fixed(p.axis, p.low[p.axis]), base, baseMeetings, nil, func(x vector, weight float64) {
			s := p.segment(x, p.axis)
			breaks = r.breaks(breaks[:0], s, heights, p.meetings, p.monotone)
			r.line(s, breaks, weight, keep, emit)
		})
	}
}

// project appends the levels of the piece's base at which a trace leaves the piece or ends.
func (p *piece) project(base []trace, t trace) []trace {
	if !t.varies(p.axis) {
		if (t.bounded &^ t.pinned).has(p.axis) { // An edge along the axis counts wherever it lies.
			t = t.pin(p.axis, t.extent.low[p.axis])
		}
		return append(base, t)
	}
	for a := range (t.bounded &^ t.pinned &^ only(p.axis)).all() {
		base = append(base, trace{level: plane(a, t.extent.low[a])}, trace{level: plane(a, t.extent.high[a])})
	}
	return append(base, t.pin(p.axis, p.low[p.axis]), t.pin(p.axis, p.high[p.axis]))
}

// meet appends the meetings of a height function with others. A polygon's edges meet only at their ends, and traces on
// different faces not at all.
func (p *piece) meet(meetings []meeting, t trace, others []trace) []meeting {
	for _, other := range others {
		apart := t.polygon != nil && t.polygon == other.polygon
		for a := range (t.pinned & other.pinned).all() {
			apart = apart || t.at[a] != other.at[a]
		}
		if !apart {
			meetings = append(meetings, meeting{t, other, p.segment(vector{}, p.axis)})
		}
	}
	return meetings
}

// breaks appends, in order, the ends of s and the coordinates between them at which the integrand may have a kink.
func (r *reducer) breaks(breaks []float64, s segment, ts []trace, meetings []meeting, monotone bool) []float64 {
	breaks = append(breaks, s.lo, s.hi)
	for i := range ts {
		t, along := &ts[i], s
		if !t.varies(s.axis) {
			continue
		}
		along.x = t.place(s.x)
		if !monotone {
			breaks = t.zeros(breaks, along, &r.grain)
		} else if at, ok := t.height(along, &r.grain); ok {
			breaks = append(breaks, at)
		}
	}
	slices.Sort(breaks)
	if len(meetings) == 0 {
		return breaks
	}
	for i := range len(breaks) - 1 {
		part := segment{s.x, s.axis, breaks[i], breaks[i+1]}
		for j := 0; j < len(meetings) && part.hi-part.lo > r.grain[s.axis]; j++ {
			breaks = meetings[j].zeros(breaks, part, &r.grain)
		}
	}
	slices.Sort(breaks)
	return breaks
}

// line emits nodes on each kept part of s between its breaks, but for those too thin to have an inside.
func (r *reducer) line(s segment, breaks []float64, weight float64, keep func(vector) bool, emit emitter) {
	for i, hi := range breaks[1:] {
		lo := breaks[i]
		length := hi - lo
		if length <= 2*r.grain[s.axis] || keep != nil && !keep(s.point(lo+offCentre*length)) {
			continue
		}
		rule := r.nodes(r.count(s.axis, length/r.within.width(s.axis)))
		for j, x := range rule.x {
			emit(s.point(lo+length*x), weight*length*rule.w[j])
		}
	}
}

// surface emits a rule for the zero set of a level that is not flat, in c, in parts that the traces do not cross.
func (r *reducer) surface(c cell, target *level, ts []trace, emit emitter) {
	free := c.free()
	for _, p := range r.subdivide(c, ts, nil, target) {
		base, meetings := p.baseOf(target)
		var roots []float64
		r.volume(p.fixed(p.axis, p.low[p.axis]), base, meetings, nil, func(x vector, weight float64) {
			s := p.segment(x, p.axis)
			if roots = roots[:0]; !p.monotone {
				roots = target.zeros(roots, s, &r.grain)
			} else if at, ok := target.height(s, &r.grain); ok {
				roots = append(roots, at)
			}
			for _, at := range roots {
				var g vector
				for a := range free.all() {
					g[a] = target.slope(s.point(at), a, &r.grain)
				}
				if stretch := g.norm() / math.Abs(g[p.axis]); stretch < math.Inf(1) {
					emit(s.point(at), weight*stretch)
				}
			}
		})
	}
}

// baseOf lists where, seen along the piece's axis, the target leaves the piece or meets one of its traces.
func (p *piece) baseOf(target *level) (base []trace, meetings []meeting) {
	base = p.project(nil, trace{level: target})
	for _, t := range p.traces {
		if t.varies(p.axis) {
			meetings = p.meet(meetings, trace{level: target}, []trace{t})
		}
		// Where a curve of meeting leaves the piece, so does the trace.
		if !t.varies(p.axis) || ((target.axes|t.axes)&p.free()).count() > 2 {
			base = p.project(base, t)
		}
	}
	return base, meetings
}
