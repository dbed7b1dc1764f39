package region

import (
	"math"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// level is a smooth function whose zero set may carry a piece of surface.
type level struct {
	axes axes // on which it depends

	// A curved level is an expression.
	f        *expr.Expr
	partials [expr.MaxAxes]*expr.Expr
	opaque   bool // it calls a Go function, so its bounds come from samples

	// A linear level is offset + normal·(x - origin).
	offset         float64
	normal, origin vector

	// A polygon's edge is a linear level that ends.
	polygon *[2]float64 // the first vertex, which identifies the polygon
	bounded axes
	extent  cell
}

func plane(axis int, at float64) *level {
	l := &level{axes: only(axis)}
	l.normal[axis], l.origin[axis] = 1, at
	return l
}

// axesOf is the columns that e uses.
func axesOf(e *expr.Expr) (s axes) {
	if e == nil {
		return 0
	}
	if e.Op == expr.OpColumn {
		return only(e.Index)
	}
	for _, a := range e.Args {
		s |= axesOf(a)
	}
	return s
}

func newLevel(f *expr.Expr) *level {
	l, linear := &level{f: f}, true
	for a := range axesOf(f).all() {
		partial, err := f.Along(a)
		if err != nil {
			l.opaque = true
		} else if partial.Is(0) {
			continue
		}
		l.axes |= only(a)
		l.partials[a], l.normal[a] = partial, partial.Value
		linear = linear && !l.opaque && partial.Op == expr.OpNumber
	}
	if !linear {
		return l
	}
	l.f, l.offset = nil, f.ValueAt(l.origin[:])
	if l.flat() {
		return plane(l.axes.first(), -l.offset/l.normal[l.axes.first()])
	}
	return l
}

// flat reports whether the level is normal to an axis.
func (l *level) flat() bool { return l.f == nil && l.axes.count() == 1 }

// position is the axis and the coordinate of a flat level.
func (l *level) position() (axis int, at float64) { return l.axes.first(), l.origin[l.axes.first()] }

// same reports whether two levels are written alike, up to the order of a difference.
func (l *level) same(m *level) bool {
	switch {
	case l == m:
		return true
	case l.axes != m.axes || l.polygon != m.polygon || (l.f == nil) != (m.f == nil):
		return false
	case l.f == nil:
		return l.origin == m.origin && l.extent == m.extent &&
			(l.offset == m.offset && l.normal == m.normal || l.offset == -m.offset && l.normal.plus(1, m.normal) == vector{})
	}
	probe := vector{0.31, 0.47, 0.59, 0.73, 0.83, 0.97, 0.11, 0.23} // Most levels differ here, which is quick to see.
	if !l.opaque && math.Abs(math.Abs(l.value(probe))-math.Abs(m.value(probe))) > 0 {
		return false
	}
	return expr.Equal(l.f, m.f) || m.f.Op == expr.OpSub && expr.Equal(l.f, expr.New(expr.OpSub, m.f.Args[1], m.f.Args[0]))
}

func (l *level) value(x vector) float64 {
	if l.f != nil {
		return l.f.ValueAt(x[:])
	}
	sum := l.offset
	for a := range l.axes.all() {
		sum += l.normal[a] * (x[a] - l.origin[a])
	}
	return sum
}

// differenceStep is the step of a central difference in grains: about the cube root of rounding, as a share of the box.
const differenceStep = 1e-5 / resolution

func (l *level) slope(x vector, a int, grain *vector) float64 {
	switch {
	case !l.axes.has(a):
		return 0
	case l.f == nil:
		return l.normal[a]
	case !l.opaque:
		return l.partials[a].ValueAt(x[:])
	}
	below, above := x, x
	below[a], above[a] = x[a]-differenceStep*grain[a], x[a]+differenceStep*grain[a]
	return (l.value(above) - l.value(below)) / (above[a] - below[a])
}

func (l *level) gradient(x vector, grain *vector) (g vector) {
	for a := range l.axes.all() {
		g[a] = l.slope(x, a, grain)
	}
	return g
}

// noise is how much the level changes within a grain of x.
func (l *level) noise(x vector, grain *vector) (sum float64) {
	for a := range l.axes.all() {
		if change := math.Abs(l.slope(x, a, grain)) * grain[a]; change < math.Inf(1) {
			sum += change
		}
	}
	return sum
}

// reaches reports whether c overlaps the extent of the level.
func (l *level) reaches(c *cell, grain *vector) bool {
	for a := range l.bounded.all() {
		if c.high[a] < l.extent.low[a]-grain[a] || c.low[a] > l.extent.high[a]+grain[a] {
			return false
		}
	}
	return true
}

// near reports whether the level may vanish in c.
func (l *level) near(c *cell, grain *vector) bool {
	if !l.reaches(c, grain) {
		return false
	}
	if l.f != nil {
		if lo, hi := l.f.Range(c.low[:], c.high[:]); lo > hi-lo || -hi > hi-lo {
			return false // Far enough for rounding not to matter, and no slopes are needed.
		}
	}
	e := l.enclose(c, grain)
	return e.touches()
}

// passes reports whether the zero set is within a nudge of x.
func (l *level) passes(x vector, grain *vector) bool {
	return l.reaches(&cell{x, x}, grain) && math.Abs(l.value(x)) <= nudge*l.noise(x, grain)
}

// span is the bounds of a quantity.
type span struct{ lo, hi float64 }

// least and most bound its magnitude.
func (s span) least() float64 { return max(s.lo, -s.hi, 0) }
func (s span) most() float64  { return max(-s.lo, s.hi) }

func (s span) times(t span) span {
	a, b, c, d := s.lo*t.lo, s.lo*t.hi, s.hi*t.lo, s.hi*t.hi
	return span{min(a, b, c, d), max(a, b, c, d)}
}

// enclosure bounds a level and its slopes on a cell.
type enclosure struct {
	value  span
	slopes [expr.MaxAxes]span
	noise  float64 // the least change within a grain
}

// crosses reports whether the level may change sign. A zero set that only touches the cell does not make it.
func (e *enclosure) crosses() bool { return e.value.lo < -e.noise && e.value.hi > e.noise }

// touches reports whether the level may vanish.
func (e *enclosure) touches() bool { return e.value.lo <= e.noise && e.value.hi >= -e.noise }

func (l *level) enclose(c *cell, grain *vector) (e enclosure) {
	switch {
	case l.f == nil:
		e.value = span{l.offset, l.offset}
		for a := range l.axes.all() {
			u, v := l.normal[a]*(c.low[a]-l.origin[a]), l.normal[a]*(c.high[a]-l.origin[a])
			e.value = span{e.value.lo + min(u, v), e.value.hi + max(u, v)}
			e.slopes[a] = span{l.normal[a], l.normal[a]}
		}
	case l.opaque:
		e = l.sample(c, grain)
	default:
		e.value.lo, e.value.hi = l.f.Range(c.low[:], c.high[:])
		change := 0.0
		for a := range l.axes.all() {
			s := &e.slopes[a]
			if s.lo, s.hi = l.partials[a].Range(c.low[:], c.high[:]); math.IsNaN(s.lo) {
				*s = span{math.Inf(-1), math.Inf(1)}
			}
			if c.width(a) > 0 {
				change += s.most() * c.width(a) / 2
			}
		}
		// The mean value theorem is tighter on a small cell, where an axis occurs more than once.
		if middle := l.value(c.at(0.5)); math.Abs(middle)+change < math.Inf(1) {
			e.value = span{max(e.value.lo, middle-change), min(e.value.hi, middle+change)}
		}
	}
	for a := range l.axes.all() {
		if least := e.slopes[a].least(); least < math.Inf(1) {
			e.noise += least * grain[a]
		}
	}
	return e
}

// latticePoints is about how many values of a Go function stand in for its bounds on a cell.
const latticePoints = 64

// sample estimates an enclosure from a lattice. A feature narrower than its spacing may be missed.
func (l *level) sample(c *cell, grain *vector) (e enclosure) {
	free := c.free() & l.axes
	side := min(max(2, int(math.Round(math.Pow(latticePoints, 1/float64(max(free.count(), 2)))))), latticePoints)
	e.value = span{math.Inf(1), math.Inf(-1)}
	for a := range l.axes.all() {
		e.slopes[a] = e.value
	}
	for i := range int(math.Pow(float64(side), float64(free.count()))) {
		x, reach := c.low, 0.0
		for a := range free.all() {
			x[a] += c.width(a) * float64(i%side) / float64(side-1)
			i /= side
		}
		v := l.value(x)
		for a := range l.axes.all() {
			s := l.slope(x, a, grain)
			e.slopes[a] = span{min(e.slopes[a].lo, s), max(e.slopes[a].hi, s)}
			reach += math.Abs(s) * c.width(a) / float64(2*(side-1))
		}
		e.value = span{min(e.value.lo, v-reach), max(e.value.hi, v+reach)}
	}
	return e
}
