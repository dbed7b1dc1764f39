// Package spline interpolates values on a grid by a tensor product of B-splines, and differentiates and bounds it.
// Beyond the grid the end values hold.
package spline

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"sync"
)

// MaxDegree is that of a cubic.
const MaxDegree = 3

// Margin is the share of its range by which an input may pass an end and still be on it, as one in float32 does.
const Margin = 1e-6

// Basis is the B-splines along one input.
type Basis struct {
	Degree int
	Knots  []float64 // each end is there Degree + 1 times
	// Sloped is set once the spline is differentiated along this input. It is then zero beyond the ends.
	Sloped bool
}

// Size is the number of B-splines.
func (b Basis) Size() int { return len(b.Knots) - b.Degree - 1 }

// Ends are the least and the greatest input.
func (b Basis) Ends() (low, high float64) { return b.Knots[0], b.Knots[len(b.Knots)-1] }

// Reach is the ends, widened by the Margin.
func (b Basis) Reach() (low, high float64) {
	low, high = b.Ends()
	return low - Margin*(high-low), high + Margin*(high-low)
}

// first is the first of the Degree + 1 B-splines that are not zero at x, or at the nearer end.
func (b Basis) first(x float64) int {
	inner := b.Knots[b.Degree+1 : b.Size()]
	return sort.Search(len(inner), func(i int) bool { return inner[i] > x })
}

// at gives those B-splines' values, by the recurrence of Cox and de Boor.
func (b Basis) at(x float64) (first int, values [MaxDegree + 1]float64) {
	if low, high := b.Reach(); b.Sloped && (x < low || x > high) {
		return 0, values
	}
	low, high := b.Ends()
	x = min(max(x, low), high)
	first, values[0] = b.first(x), 1
	for k := 1; k <= b.Degree; k++ {
		carried := 0.0
		for i := range k {
			left, right := b.Knots[first+b.Degree+1+i-k], b.Knots[first+b.Degree+1+i]
			share := values[i] / (right - left)
			values[i], carried = carried+(right-x)*share, (x-left)*share
		}
		values[k] = carried
	}
	return first, values
}

// Spline is a function of one input for each basis. It never changes, and is safe for concurrent use.
type Spline struct {
	Bases        []Basis
	Coefficients []float64 // the last input varies fastest

	source *Spline
	slopes []func() *Spline
}

// Source is the spline that s is a derivative of, or else s itself.
func (s *Spline) Source() *Spline { return cmp.Or(s.source, s) }

func newSpline(source *Spline, bases []Basis, coefficients []float64) *Spline {
	s := &Spline{Bases: bases, Coefficients: coefficients, source: source}
	for input := range bases {
		s.slopes = append(s.slopes, sync.OnceValue(func() *Spline { return s.differentiate(input) }))
	}
	return s
}

// Interpolate passes through values on a grid of rising coordinates, at least two along each input, with the last
// input varying fastest. Degree 3 is the not-a-knot cubic spline, or the polynomial through fewer than four points.
// Degree 0 takes the nearest value, and reaches half a spacing beyond the ends.
func Interpolate(grid [][]float64, values []float64, degree int) *Spline {
	var bases []Basis
	for _, nodes := range grid {
		bases = append(bases, basisThrough(nodes, min(degree, len(nodes)-1)))
	}
	s := newSpline(nil, bases, slices.Clone(values))
	for input, b := range bases {
		if b.Degree > 1 {
			s.Coefficients = s.mapLines(input, b.Size(), b.solver(grid[input]))
		}
	}
	return s
}

func basisThrough(nodes []float64, degree int) Basis {
	n := len(nodes)
	if degree == 0 {
		knots := []float64{nodes[0] - (nodes[1]-nodes[0])/2}
		for i := 1; i < n; i++ {
			knots = append(knots, (nodes[i-1]+nodes[i])/2)
		}
		return Basis{Knots: append(knots, nodes[n-1]+(nodes[n-1]-nodes[n-2])/2)}
	}
	inner := nodes[(degree+1)/2:][:n-degree-1]
	return Basis{Degree: degree, Knots: slices.Concat(slices.Repeat(nodes[:1], degree+1), inner, slices.Repeat(nodes[n-1:], degree+1))}
}

// solver turns values at the nodes into coefficients. The matrix is banded and totally positive, so that elimination
// needs no pivots (de Boor and Pinkus, 1977).
func (b Basis) solver(nodes []float64) func([]float64) []float64 {
	n, band := len(nodes), make([][2*MaxDegree + 1]float64, len(nodes))
	entry := func(i, j int) *float64 { return &band[i][j-i+MaxDegree] }
	end := func(i int) int { return min(i+MaxDegree+1, n) }
	for i, x := range nodes {
		first, values := b.at(x)
		for k := range b.Degree + 1 {
			*entry(i, first+k) = values[k]
		}
	}
	for k := range n {
		for i := k + 1; i < end(k); i++ {
			*entry(i, k) /= *entry(k, k)
			for j := k + 1; j < end(k); j++ {
				*entry(i, j) -= *entry(i, k) * *entry(k, j)
			}
		}
	}
	return func(line []float64) []float64 {
		for k := range n {
			for i := k + 1; i < end(k); i++ {
				line[i] -= *entry(i, k) * line[k]
			}
		}
		for k := n - 1; k >= 0; k-- {
			for j := k + 1; j < end(k); j++ {
				line[k] -= *entry(k, j) * line[j]
			}
			line[k] /= *entry(k, k)
		}
		return line
	}
}

// stride is the distance between neighbouring coefficients along an input.
func (s *Spline) stride(input int) int {
	stride := 1
	for _, b := range s.Bases[input+1:] {
		stride *= b.Size()
	}
	return stride
}

// mapLines replaces each line of coefficients along an input by one of the given size.
func (s *Spline) mapLines(input, size int, f func(line []float64) []float64) []float64 {
	n, stride := s.Bases[input].Size(), s.stride(input)
	out, line := make([]float64, len(s.Coefficients)/n*size), make([]float64, n)
	for k := range len(s.Coefficients) / n {
		outer, inner := k/stride, k%stride
		for i := range line {
			line[i] = s.Coefficients[(outer*n+i)*stride+inner]
		}
		for i, v := range f(line) {
			out[(outer*size+i)*stride+inner] = v
		}
	}
	return out
}

// Slope is the derivative by an input, or nil if the spline is constant between its knots.
func (s *Spline) Slope(input int) *Spline { return s.slopes[input]() }

func (s *Spline) differentiate(input int) *Spline {
	b, bases := s.Bases[input], slices.Clone(s.Bases)
	if b.Degree == 0 {
		return nil
	}
	bases[input] = Basis{b.Degree - 1, b.Knots[1 : len(b.Knots)-1], true}
	return newSpline(s.Source(), bases, s.mapLines(input, b.Size()-1, func(line []float64) []float64 {
		for i := range len(line) - 1 {
			line[i] = float64(b.Degree) * (line[i+1] - line[i]) / (b.Knots[i+b.Degree+1] - b.Knots[i+1])
		}
		return line[:len(line)-1]
	}))
}

// At is the value at one point.
func (s *Spline) At(point []float64) float64 { return s.sum(0, 0, point) }

func (s *Spline) sum(input, offset int, point []float64) (sum float64) {
	if input == len(s.Bases) {
		return s.Coefficients[offset]
	}
	if math.IsNaN(point[input]) {
		return math.NaN()
	}
	b := s.Bases[input]
	first, values := b.at(point[input])
	for k, v := range values[:b.Degree+1] {
		sum += v * s.sum(input+1, offset*b.Size()+first+k, point)
	}
	return sum
}

// Breaks lists the inner knots along an input. If the degree there is 0, it leaves out those where nothing changes.
func (s *Spline) Breaks(input int) (breaks []float64) {
	b := s.Bases[input]
	changes := make([]bool, b.Size())
	s.mapLines(input, 0, func(line []float64) []float64 {
		for i := 1; i < len(line); i++ {
			changes[i] = changes[i] || line[i] != line[i-1]
		}
		return nil
	})
	for i := b.Degree + 1; i < b.Size(); i++ {
		if b.Degree > 0 || changes[i] {
			breaks = append(breaks, b.Knots[i])
		}
	}
	return breaks
}

// Bounds holds the values on a box: within the hull of the coefficients there and, where the spline is continuous,
// within what its slopes allow.
func (s *Spline) Bounds(low, high []float64) (lo, hi float64) {
	lo, hi = s.hull(0, 0, low, high)
	middle, change := make([]float64, len(low)), 0.0
	for input, b := range s.Bases {
		middle[input] = (low[input] + high[input]) / 2
		switch half := (high[input] - low[input]) / 2; {
		case b.passed(low[input], high[input]), b.Degree == 0 && b.first(low[input]) != b.first(high[input]), math.IsInf(half, 0):
			return lo, hi
		case b.Degree > 0 && half > 0:
			least, most := s.Slope(input).hull(0, 0, low, high)
			change += max(-least, most) * half
		}
	}
	value := s.At(middle)
	return max(min(lo, value), value-change), min(max(hi, value), value+change)
}

// passed reports whether a slope is cut off to zero somewhere between two inputs.
func (b Basis) passed(from, to float64) bool {
	low, high := b.Reach()
	return b.Sloped && (from < low || to > high)
}

func (s *Spline) hull(input, offset int, low, high []float64) (lo, hi float64) {
	if input == len(s.Bases) {
		return s.Coefficients[offset], s.Coefficients[offset]
	}
	b := s.Bases[input]
	if lo, hi = math.Inf(1), math.Inf(-1); b.passed(low[input], high[input]) {
		lo, hi = 0, 0
	}
	for i, last := b.first(low[input]), b.first(high[input])+b.Degree; i <= last; i++ {
		least, most := s.hull(input+1, offset*b.Size()+i, low, high)
		lo, hi = min(lo, least), max(hi, most)
	}
	return lo, hi
}
