// Package region knows geometry: whether a point is inside a shape, where a box meets a surface, and the points,
// weights and normals of a place, as a Gauss rule or at random.
//
// Nothing is meshed. A shape is a condition, and its surface lies on the zero sets of a few smooth functions, the
// levels. Rules follow them as height functions (Saye, SIAM J. Sci. Comput. 37, 2015), and the condition itself says
// which of the pieces count. Sets of points are held as one column an axis.
package region

import (
	"iter"
	"math"
	"math/bits"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// Box is a product of intervals. Low[a] == High[a] fixes that axis, so a face or a point is a Box too.
type Box struct{ Low, High []float64 }

// Rule is points with their weights and, on a surface, their unit normals.
type Rule struct {
	Points  [][]float64
	Weights []float64
	Normals [][]float64 // nil in a volume
}

// Domain is the part of a box where a condition on space holds.
type Domain struct {
	Box      Box
	Shape    *expr.Expr // nil for the whole box
	Periodic []bool     // by axis, or nil
	Time     int        // the axis of time, or -1
}

// Place is a part of a domain, its edge included. The zero value is the whole of it.
type Place struct {
	At       map[int]float64 // the axes that are fixed
	On       *expr.Expr      // a region whose surface it is
	Boundary bool            // the domain's boundary in space, without the faces of periodic axes
	BoxOnly  bool            // the part of that boundary on the box's own faces
	Where    *expr.Expr      // a condition that holds on it
}

func (p Place) onSurface() bool { return p.On != nil || p.Boundary || p.BoxOnly }

// Plain reports whether the place is a whole box: the domain has no shape, and the place only fixes axes.
func (d Domain) Plain(p Place) bool { return d.Shape == nil && p.Where == nil && !p.onSurface() }

const (
	// resolution is the share of the box within which two surfaces are one. Roots are good to a hundredth of it.
	resolution = 1e-13
	// rounding is the share of a coordinate that arithmetic on it may lose, which counts in a box far from zero.
	rounding = 4e-16
	// nudge is how many resolutions from a surface a point is safely on one side of it.
	nudge = 8
	// edgeWidth is the share of the box by which a user's point may miss the edge and still be on it.
	edgeWidth = 1e-9
	// maxRuleAxes is the number of axes beyond which a shape is too dear for a Gauss rule, and random points serve.
	maxRuleAxes = 3
)

// vector is a point or a direction.
type vector [expr.MaxAxes]float64

func (x vector) plus(scale float64, y vector) vector {
	for a := range x {
		x[a] += scale * y[a]
	}
	return x
}

func (x vector) norm() float64 {
	sum := 0.0
	for _, v := range x {
		sum += v * v
	}
	return math.Sqrt(sum)
}

func pointOf(columns [][]float64, i int) (x vector) {
	for a := range min(len(columns), len(x)) {
		x[a] = columns[a][i]
	}
	return x
}

func holds(condition *expr.Expr, x vector) bool {
	return condition == nil || condition.ValueAt(x[:]) != 0
}

// axes is a set of axes.
type axes uint8

func only(a int) axes         { return 1 << a }
func (s axes) has(a int) bool { return s>>a&1 != 0 }
func (s axes) count() int     { return bits.OnesCount8(uint8(s)) }
func (s axes) first() int     { return bits.TrailingZeros8(uint8(s)) }

func (s axes) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// cell is a Box as a value.
type cell struct{ low, high vector }

func (b Box) cell() (c cell) {
	copy(c.low[:], b.Low)
	copy(c.high[:], b.High)
	return c
}

func (c cell) box(n int) Box        { return Box{c.low[:n], c.high[:n]} }
func (c *cell) width(a int) float64 { return c.high[a] - c.low[a] }

// free is the axes along which c has a width.
func (c *cell) free() (s axes) {
	for a := range c.low {
		if c.low[a] < c.high[a] {
			s |= only(a)
		}
	}
	return s
}

// offCentre is a share of a line at which no symmetry puts anything special.
const offCentre = 0.4731

// generic is a point near the middle of c that lies on no bisector or diagonal.
func (c *cell) generic() (x vector) {
	for a := range x {
		x[a] = c.low[a] + c.width(a)*(0.5+(offCentre-0.5)*math.Sqrt(float64(a+1)))
	}
	return x
}

// at is the point that lies the given share along every axis.
func (c *cell) at(share float64) (x vector) {
	for a := range x {
		x[a] = c.low[a] + share*c.width(a)
	}
	return x
}

func (c cell) fixed(a int, at float64) cell {
	c.low[a], c.high[a] = at, at
	return c
}

func (c cell) grown(scale float64, by vector) cell {
	return cell{c.low.plus(-scale, by), c.high.plus(scale, by)}
}

func (c cell) split(a int, at float64) (below, above cell) {
	below, above = c, c
	below.high[a], above.low[a] = at, at
	return below, above
}

func (c cell) halves(a int) (below, above cell) { return c.split(a, c.low[a]+c.width(a)/2) }

// longest is the axis, of some, along which c takes the largest share of whole.
func (c *cell) longest(among axes, whole *cell) (axis int, share float64) {
	for a := range among.all() {
		if s := c.width(a) / whole.width(a); s > share {
			axis, share = a, s
		}
	}
	return axis, share
}

// measure is the product of the widths along some axes.
func (c *cell) measure(along axes) float64 {
	product := 1.0
	for a := range along.all() {
		product *= c.width(a)
	}
	return product
}

// grain is the least length that counts along each axis of a domain's box.
func (c *cell) grain() (g vector) {
	for a := range g {
		g[a] = resolution*c.width(a) + rounding*max(-c.low[a], c.high[a])
	}
	return g
}

// decided reports whether a condition, which may be nil, holds on all of c or on none of it.
func (c *cell) decided(condition *expr.Expr) (always, never bool) {
	if condition == nil {
		return true, false
	}
	lo, hi := condition.Range(c.low[:], c.high[:])
	return lo > 0, hi == 0
}

// space is every axis but time.
func (d Domain) space() axes {
	s := axes(1<<len(d.Box.Low) - 1)
	if d.Time >= 0 {
		s &^= only(d.Time)
	}
	return s
}

func (d Domain) periodic(a int) bool { return a < len(d.Periodic) && d.Periodic[a] }

// Contains reports for each point whether it is in the domain or on its edge, to 1e-9 of the box.
func (d Domain) Contains(points [][]float64) []bool {
	inside := make([]bool, len(points[0]))
	for i := range inside {
		inside[i] = d.contains(pointOf(points, i))
	}
	return inside
}

func (d Domain) contains(x vector) bool {
	box := d.Box.cell()
	grain, near := box.grain(), cell{x, x}
	for a := range d.Box.Low {
		margin := max(edgeWidth*box.width(a), 4*nudge*grain[a])
		near.low[a], near.high[a] = max(x[a]-margin, box.low[a]+grain[a]), min(x[a]+margin, box.high[a]-grain[a])
		if !(near.low[a] <= near.high[a]) {
			return false
		}
	}
	if x = near.generic(); holds(d.Shape, x) { // On a surface itself the condition may hold with no domain near.
		return true
	}
	if _, never := near.decided(d.Shape); never {
		return false
	}
	for a := range d.space().all() {
		below, above := x, x
		below[a], above[a] = near.low[a], near.high[a]
		if holds(d.Shape, below) || holds(d.Shape, above) {
			return true
		}
	}
	// The tip of a sharp corner lies between those probes.
	return axesOf(d.Shape).count() <= maxRuleAxes &&
		len(d.Rule(Place{}, near.box(len(d.Box.Low)), nil, d.each(1)).Weights) > 0
}

// each is a count for every axis.
func (d Domain) each(n int) []int {
	counts := make([]int, len(d.Box.Low))
	for a := range counts {
		counts[a] = n
	}
	return counts
}
