package region

import (
	"math"
	"slices"
)

// trace is a level with some axes pinned: its trace on a face of a cell.
type trace struct {
	*level
	pinned axes
	at     vector
}

func traces(levels []*level) []trace {
	ts := make([]trace, len(levels))
	for i, l := range levels {
		ts[i].level = l
	}
	return ts
}

func (t trace) pin(a int, at float64) trace {
	t.pinned, t.at[a] = t.pinned|only(a), at
	return t
}

func (t *trace) varies(a int) bool { return (t.axes &^ t.pinned).has(a) }

// place moves x onto the face.
func (t *trace) place(x vector) vector {
	for a := range t.pinned.all() {
		x[a] = t.at[a]
	}
	return x
}

func (t *trace) face(c *cell) cell { return cell{t.place(c.low), t.place(c.high)} }

// segment is the points that differ from x only along an axis, between two coordinates.
type segment struct {
	x      vector
	axis   int
	lo, hi float64
}

func (c *cell) segment(x vector, axis int) segment {
	return segment{x, axis, c.low[axis], c.high[axis]}
}

func (s *segment) point(at float64) vector {
	x := s.x
	x[s.axis] = at
	return x
}

// maxRootSteps is enough to bisect a double to its last bit.
const maxRootSteps = 100

// root finds where f turns from negative to anything else, NaN too, between two ends that differ in that. It takes
// secant steps, and bisects when they leave the bracket or stall (Dekker's method).
func root(f func(float64) float64, a, fa, b, fb, tolerance float64) float64 {
	previous, fPrevious := a, fa
	older, old := math.Inf(1), math.Inf(1) // the last two steps
	for range maxRootSteps {
		if math.Abs(fa) < math.Abs(fb) || math.IsNaN(fb) {
			a, fa, b, fb, previous, fPrevious = b, fb, a, fa, b, fb
		}
		middle := a + (b-a)/2
		if fb == 0 || math.Abs(b-a) <= tolerance || middle == a || middle == b {
			break
		}
		next := b - fb*(b-previous)/(fb-fPrevious)
		if math.Abs(next-b) < tolerance {
			next = b + math.Copysign(tolerance, middle-b)
		}
		if !((next-b)*(middle-next) > 0) || math.Abs(next-b) > older/2 {
			next = middle
		}
		older, old = old, math.Abs(next-b)
		previous, fPrevious = b, fb
		if b, fb = next, f(next); (fb < 0) == (fa < 0) {
			a, fa = previous, fPrevious
		}
	}
	return b
}

// rootTolerance is the error of a root in grains: below the rounding of a coordinate.
const rootTolerance = 1e-3

// height is the root of a level that is monotone along s. If there is none it gives the nearer end, and false.
func (l *level) height(s segment, grain *vector) (at float64, ok bool) {
	low, high := l.value(s.point(s.lo)), l.value(s.point(s.hi))
	switch {
	case (low < 0) == (high < 0):
		at = s.lo
		if math.Abs(high) < math.Abs(low) || math.IsNaN(low) {
			at, low = s.hi, high
		}
		ok = math.Abs(low) <= l.noise(s.point(at), grain)
	case l.f == nil:
		at, ok = s.lo+(s.hi-s.lo)*low/(low-high), true
	default:
		f := func(at float64) float64 { return l.value(s.point(at)) }
		at, ok = root(f, s.lo, low, s.hi, high, rootTolerance*grain[s.axis]), true
	}
	x := s.point(at)
	return at, ok && l.reaches(&cell{x, x}, grain)
}

// maxSpans bounds the search for the monotone spans of a level along a line, and narrowestSpan is the share of the
// line within which it takes a level to have one extremum at most.
const (
	maxSpans      = 1 << 14
	narrowestSpan = 1.0 / (1 << 24)
)

// zeros appends the coordinates at which a level crosses or touches zero along s.
func (l *level) zeros(found []float64, s segment, grain *vector) []float64 {
	if l.f == nil {
		if at, ok := l.height(s, grain); ok {
			found = append(found, at)
		}
		return found
	}
	knots := append(make([]float64, 0, 32), s.lo)
	ends := append(make([]float64, 0, 32), s.hi) // of the spans still to be seen, the nearest last
	narrowest := narrowestSpan * (s.hi - s.lo)
	if l.opaque {
		narrowest = (s.hi - s.lo) / latticePoints
	}
	touches := false
	for len(ends) > 0 {
		lo, hi := knots[len(knots)-1], ends[len(ends)-1]
		e := l.enclose(&cell{s.point(lo), s.point(hi)}, grain)
		slope := e.slopes[s.axis]
		if e.touches() && slope.lo < 0 && slope.hi > 0 && hi-lo > narrowest && len(knots) < maxSpans {
			ends = append(ends, lo+(hi-lo)/2)
			continue
		}
		knots, ends, touches = append(knots, hi), ends[:len(ends)-1], touches || e.touches()
	}
	if !touches {
		return found
	}
	return profile{
		value:     func(at float64) float64 { return l.value(s.point(at)) },
		slope:     func(at float64) float64 { return l.slope(s.point(at), s.axis, grain) },
		noise:     func(at float64) float64 { return l.noise(s.point(at), grain) },
		tolerance: rootTolerance * grain[s.axis],
	}.zeros(found, knots)
}

// profile is a smooth function along a line.
type profile struct {
	value, slope func(float64) float64
	noise        func(float64) float64 // a value within it is zero
	tolerance    float64
}

// zeros appends the zeros of a profile that has at most one extremum between neighbouring knots. An extremum within
// the noise is one zero, so that a tangent does not become two roots that rounding has placed.
func (p profile) zeros(found, knots []float64) []float64 {
	value := func(at float64) float64 {
		if v := p.value(at); !(math.Abs(v) <= p.noise(at)) {
			return v
		}
		return 0
	}
	last, lastValue := knots[0], value(knots[0])
	pass := func(at, v float64) {
		if v == 0 && lastValue != 0 {
			found = append(found, at)
		} else if v != 0 && lastValue != 0 && (v < 0) != (lastValue < 0) {
			found = append(found, root(p.value, last, lastValue, at, v, p.tolerance))
		}
		last, lastValue = at, v
	}
	if lastValue == 0 {
		found = append(found, last)
	}
	before := p.slope(last)
	for i, at := range knots[1:] {
		after := p.slope(at)
		if (before < 0) != (after < 0) && !math.IsNaN(before+after) {
			extremum := root(p.slope, knots[i], before, at, after, p.tolerance)
			if v := value(extremum); v != 0 || lastValue != 0 {
				pass(extremum, v)
			}
		}
		if v := value(at); v != 0 || i == len(knots)-2 {
			pass(at, v)
		}
		before = after
	}
	return found
}

// meeting is where one level meets another, seen along the axis in which the first is a height function.
type meeting struct {
	trace          // the height function
	other  trace   // pinned as the first is, or more
	height segment // its axis and range
}

// meetingSamples is the number of spans in which a curved meeting is taken to have one extremum at most. Both levels
// are nearly linear on their cell.
const meetingSamples = 4

// point is the point of the first level above x.
func (m *meeting) point(x vector, grain *vector) (vector, bool) {
	s := m.height
	s.x = m.place(x)
	at, ok := m.level.height(s, grain)
	return s.point(at), ok
}

// along is the axes on which the meeting depends.
func (m *meeting) along() axes {
	return (m.axes&^m.pinned | m.other.axes&^m.other.pinned) &^ only(m.height.axis)
}

// enclose bounds the other level on the first, above c, and reports whether they may meet there.
func (m *meeting) enclose(c *cell, grain *vector) (e enclosure, ok bool) {
	k, above := m.height.axis, *c
	above.low[k], above.high[k] = m.height.lo, m.height.hi
	middle, _ := m.point(c.at(0.5), grain)
	var rise [len(vector{})]span
	for range 2 { // The first bounds on the height's slopes narrow its range, and that narrows them.
		face := m.face(&above)
		first := m.level.enclose(&face, grain)
		if !first.touches() || !m.reaches(&face, grain) {
			return e, false
		}
		reach := 0.0
		for a := range m.along().all() {
			rise[a] = first.slopes[a].times(span{-1 / first.slopes[k].lo, -1 / first.slopes[k].hi})
			reach += rise[a].most() * c.width(a) / 2
		}
		if first.slopes[k].least() > 0 && reach >= 0 {
			above.low[k], above.high[k] = max(above.low[k], middle[k]-reach), min(above.high[k], middle[k]+reach)
		}
	}
	face := m.other.face(&above)
	e = m.other.enclose(&face, grain)
	for a := range m.along().all() {
		s := rise[a].times(e.slopes[k])
		e.slopes[a] = span{e.slopes[a].lo + s.lo, e.slopes[a].hi + s.hi}
	}
	return e, e.crosses() && m.other.reaches(&face, grain)
}

// zeros appends the coordinates along s below which the levels meet. The first must not enter or leave its range there.
func (m *meeting) zeros(found []float64, s segment, grain *vector) []float64 {
	if !m.along().has(s.axis) {
		return found
	}
	if _, ok := m.point(s.point((s.lo+s.hi)/2), grain); !ok {
		return found
	}
	var cachedAt, cached, onOther = math.NaN(), vector{}, vector{}
	above := func(at float64) (first, other vector) {
		if at != cachedAt {
			cached, _ = m.point(s.point(at), grain)
			onOther = s.point(at)
			onOther[m.height.axis] = cached[m.height.axis]
			cachedAt, onOther = at, m.other.place(onOther)
		}
		return cached, onOther
	}
	k, spans := m.height.axis, meetingSamples
	if m.f == nil && m.other.f == nil {
		spans = 1
	} else if m.other.f != nil {
		spans *= 2
	}
	knots := make([]float64, spans+1)
	for i := range knots {
		knots[i] = s.lo + (s.hi-s.lo)*float64(i)/float64(spans)
	}
	before := len(found)
	found = profile{
		value: func(at float64) float64 { _, y := above(at); return m.other.value(y) },
		noise: func(at float64) float64 { _, y := above(at); return m.other.noise(y, grain) },
		slope: func(at float64) float64 {
			x, y := above(at)
			rise := -m.slope(x, s.axis, grain) / m.slope(x, k, grain)
			return m.other.slope(y, s.axis, grain) + rise*m.other.slope(y, k, grain)
		},
		tolerance: rootTolerance * grain[s.axis],
	}.zeros(found, knots)
	kept := slices.DeleteFunc(found[before:], func(at float64) bool {
		_, y := above(at)
		return !m.other.reaches(&cell{y, y}, grain)
	})
	return found[:before+len(kept)]
}
