// Package lsq solves least-squares problems by Householder QR: dense ones, and sparse ones along a tree.
// Results do not depend on the number of cores.
package lsq

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// strip is the number of panels that are reflected together.
	strip = 3
	// sharedFrom is the work, in floating-point operations, from which one matrix is worth several cores.
	sharedFrom = 3e8
)

// Dense is a matrix, and after Factor its QR factorisation. Its rows may form a staircase, each starting no
// further left than the one above; the zeros under the stairs are neither stored nor worked on.
type Dense struct {
	rows, columns int
	panels        [][]float64 // R above the diagonal blocks, and V from there down
	reflectors    [][]float64 // the V of the panels that are factored
	t, r          []float64   // of each panel: the triangle of its reflectors, and its diagonal block of R
}

// NewDense returns a matrix of zeros. starts gives each row's first column, in rising order.
func NewDense(starts []int, columns int) *Dense {
	heights := panelHeights(starts, columns)
	d := &Dense{rows: len(starts), columns: columns}
	size := 0
	for _, height := range heights {
		size += height * width
	}
	data := allocate(size)
	for p, height := range heights {
		d.panels, data = append(d.panels, data[:height*width]), data[height*width:]
		d.reflectors = append(d.reflectors, d.panels[p][p*width*width:])
		d.rows = max(d.rows, height)
	}
	d.t, d.r = make([]float64, len(heights)*width*width), make([]float64, len(heights)*width*width)
	return d
}

func panelHeights(starts []int, columns int) (heights []int) {
	for end := width; end < columns+width; end += width {
		begun, _ := slices.BinarySearch(starts, end)
		heights = append(heights, max(begun, end))
	}
	return heights
}

// denseCost is the floating-point operations and the bytes that a factorisation takes.
func denseCost(starts []int, columns int) (c Cost) {
	heights := panelHeights(starts, columns)
	for p, height := range heights {
		c.Work += panelWork(height, p, len(heights))
		c.Bytes += 8 * width * height
	}
	return c
}

func panelWork(height, p, panels int) float64 {
	return float64(4 * width * width * (height - p*width) * (panels - p + 2))
}

func panelsOf(columns int) int { return (columns + width - 1) / width }

// Set writes values into a row, from a column on.
func (d *Dense) Set(row, column int, values []float64) {
	for len(values) > 0 {
		at, n := d.panels[column/width][row*width+column%width:(row+1)*width], width
		if len(at) == width && len(values) >= width {
			whole := [width]float64(values) // A copy of a known size takes no call.
			*(*[width]float64)(at) = whole
		} else {
			n = copy(at, values)
		}
		column, values = column+n, values[n:]
	}
}

// rowOfR writes row i of R, from the diagonal on.
func (d *Dense) rowOfR(i int, row []float64) {
	p := i / width
	n := copy(row, d.r[i*width+i%width:(i+1)*width])
	for _, panel := range d.panels[p+1:] {
		n += copy(row[n:], panel[i*width:(i+1)*width])
	}
}

// Factor fails only if ctx ends.
func (d *Dense) Factor(ctx context.Context) error {
	strips := (len(d.panels) + strip - 1) / strip
	ready := make([]sync.WaitGroup, strips)
	for s := range ready {
		ready[s].Add(1)
	}
	// Each worker takes the next strip, and applies the earlier ones to it as they become ready.
	var next atomic.Int64
	work := func() {
		for s := int(next.Add(1)) - 1; s < strips; s = int(next.Add(1)) - 1 {
			first, end := s*strip, min((s+1)*strip, len(d.panels))
			for p := 0; p < min(end, len(d.reflectors)) && ctx.Err() == nil; p++ {
				if p < first {
					ready[p/strip].Wait()
				} else {
					factorPanel(d.reflectors[p], triangle(d.t, p), triangle(d.r, p))
				}
				d.reflect(p, max(first, p+1), end)
			}
			ready[s].Done()
		}
	}
	var helpers sync.WaitGroup
	if 2*float64(d.rows)*float64(d.columns)*float64(d.columns) > sharedFrom {
		for range runtime.GOMAXPROCS(0) - 1 {
			helpers.Go(work)
		}
	}
	work()
	helpers.Wait()
	return ctx.Err()
}

// keepOnlyQ frees all that rotate does not need.
func (d *Dense) keepOnlyQ() {
	size := 0
	for _, v := range d.reflectors {
		size += len(v)
	}
	data, kept := allocate(size), make([][]float64, len(d.reflectors))
	for p, v := range d.reflectors {
		kept[p], data = data[:copy(data, v)], data[len(v):]
	}
	d.panels, d.reflectors, d.r, d.t = nil, kept, nil, slices.Clone(d.t[:len(kept)*width*width])
}

func triangle(all []float64, p int) []float64 { return all[p*width*width:][:width*width] }

// reflect applies panel p's reflectors to the panels from first up to end.
func (d *Dense) reflect(p, first, end int) {
	var targets [strip][]float64
	for k := first; k < end; k++ {
		targets[k-first] = d.panels[k][p*width*width:]
	}
	if first < end {
		reflectPanels(d.reflectors[p], triangle(d.t, p), targets)
	}
}

// rotate multiplies a vector of d.rows entries by Qᵀ, or by Q if back is set.
func (d *Dense) rotate(b []float64, back bool) {
	for p := range d.reflectors {
		if back {
			p = len(d.reflectors) - 1 - p
		}
		v, t := d.reflectors[p], triangle(d.t, p)
		w := gather(v, b[p*width:])
		var tw [width]float64
		for i := range width {
			for j := i; j < width; j++ {
				if back {
					tw[i] += t[i*width+j] * w[j]
				} else {
					tw[j] += t[i*width+j] * w[i]
				}
			}
		}
		scatter(v, tw[:], b[p*width:])
	}
}

// substitute solves the first n rows of Rx = y in place: x holds those n entries of y, and then the rest of x.
func (d *Dense) substitute(x []float64, n int) {
	for p := len(d.panels) - 1; p >= 0; p-- {
		own, r := x[p*width:][:width], triangle(d.r, p)
		for i := min(width, n-p*width) - 1; i >= 0; i-- {
			for j := i + 1; j < width; j++ {
				own[i] -= r[i*width+j] * own[j]
			}
			own[i] /= r[i*width+i]
		}
		scatter(d.panels[p][:min(n, p*width)*width], own, x)
	}
}

// substituteTransposed is the transpose of substitute.
func (d *Dense) substituteTransposed(x []float64, n int) {
	for p := range d.panels {
		own, r := x[p*width:][:width], triangle(d.r, p)
		for j, above := range gather(d.panels[p][:min(n, p*width)*width], x) {
			own[j] -= above
			for i := range min(j, n-p*width) {
				own[j] -= r[i*width+j] * own[i]
			}
			if p*width+j < n {
				own[j] /= r[j*width+j]
			}
		}
	}
}

// Rotated returns the entries of Qᵀb that the columns reach: b's coordinates in the orthonormal basis that
// Gram-Schmidt would make of them. Entries missing from the end of b are zero.
func (d *Dense) Rotated(b []float64) []float64 {
	y := make([]float64, d.rows)
	copy(y, b)
	d.rotate(y, false)
	clear(y[d.columns:])
	return y[:d.columns]
}

// Solve returns the x that minimises ‖Ax - b‖.
func (d *Dense) Solve(b []float64) []float64 {
	x := d.Rotated(b)
	d.substitute(x[:len(d.panels)*width], d.columns)
	return x
}

// Damped returns the factorisation of a matrix, given row by row, with damping·I stacked under it.
func Damped(ctx context.Context, rows, columns int, damping float64, fill func(i int, row []float64)) (*Dense, error) {
	d, row := NewDense(dampedStarts(rows, columns), columns), make([]float64, columns)
	for i := range rows {
		clear(row)
		fill(i, row)
		d.Set(i, 0, row)
	}
	for c := range columns {
		d.Set(rows+c, c, []float64{damping})
	}
	return d, d.Factor(ctx)
}

// dampedStarts is the staircase of some full rows above a diagonal.
func dampedStarts(rows, diagonal int) []int {
	starts := make([]int, rows+diagonal)
	for c := range diagonal {
		starts[rows+c] = c
	}
	return starts
}

// collectEvery bounds, in bytes, the dead matrices that wait for Go's collector, which left alone would let them
// grow to the size of the live ones.
const collectEvery = 256 << 20

var allocated atomic.Int64

func allocate(n int) []float64 {
	if allocated.Add(int64(8*n)) > collectEvery {
		allocated.Store(0)
		runtime.GC()
	}
	return make([]float64, n)
}
