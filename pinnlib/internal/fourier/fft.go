package fourier

/*
#cgo CFLAGS: -O2
#cgo noescape fourier_lines
#cgo nocallback fourier_lines
void fourier_lines(double *data, long n, long step, long count, long apart, int real, int inverse, double scale,
	const double *roots, double *work);
*/
import "C"

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"unsafe"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
)

// lanes is how many lines are transformed at once. That is done in C, since Go's compiler has no vector instructions,
// and a march would spend nearly all its time in gonum's transforms; see BenchmarkTransform.
const lanes = 8

// transform goes between values on a grid and their spectrum, in place, for any number of fields in a row.
type transform struct {
	grid
	roots [slots][]complex128 // exp(-πik/n) for lines of n complex numbers
}

func newTransform(g grid) transform {
	t := transform{grid: g}
	for a, n := range g.shape() {
		t.roots[a] = make([]complex128, 2*n)
		for k := range n { // The second half mirrors the first, so that rounding is not biased.
			root := cmplx.Rect(1, -math.Pi*float64(min(k, n-k))/float64(n))
			if 2*k > n {
				root = -cmplx.Conj(root)
			}
			t.roots[a][k], t.roots[a][n+k] = root, -root
		}
	}
	return t
}

// reals is the same memory as pairs of real numbers.
func reals(values []complex128) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
}

// forward replaces reals(values) by their spectrum.
func (t transform) forward(values []complex128) {
	for a := slots - 1; a >= 0; a-- {
		t.along(a, values, false)
	}
	for field := range slices.Chunk(values, t.modes()) {
		t.makeReal(field)
	}
}

// inverse undoes forward.
func (t transform) inverse(values []complex128) {
	for a := range slots {
		t.along(a, values, true)
	}
}

// makeReal drops the harmonics n/2, and makes exact the symmetry of those that are held with both signs. A part that
// lacked it would be invisible on the grid, and could grow unchecked.
func (g grid) makeReal(field []complex128) {
	n := g.shape()
	for i := range n[0] {
		for j := range n[1] {
			row, mirror := field[(i*n[1]+j)*n[2]:][:n[2]], &field[((n[0]-i)%n[0]*n[1]+(n[1]-j)%n[1])*n[2]]
			if 2*i == n[0] || 2*j == n[1] {
				clear(row)
				continue
			}
			row[0] = (row[0] + cmplx.Conj(*mirror)) / 2
			*mirror = cmplx.Conj(row[0])
		}
	}
}

var scratch = sync.Pool{New: func() any { return new([]float64) }}

func (t transform) along(axis int, values []complex128, inverse bool) {
	shape, last := t.shape(), axis == slots-1
	n, step := shape[axis], 1
	if t.grid[axis] == 1 || len(values) == 0 {
		return
	}
	for _, later := range shape[axis+1:] {
		step *= later
	}
	// A block has so many lines, which start so far apart.
	lines, apart, scale := step, 1, 1.0
	if last {
		lines, apart = len(values)/n, n
	}
	if last && !inverse {
		scale = 0.25 / float64(t.modes())
	}
	strips := (lines + lanes - 1) / lanes
	inParts(len(values)/(n*lines)*strips, max(1, partSize/(n*lanes)), func(from, to int) {
		work := scratch.Get().(*[]float64)
		defer scratch.Put(work)
		*work = slices.Grow((*work)[:0], 4*n*lanes)
		for k := from; k < to; k++ {
			first := k % strips * lanes
			C.fourier_lines(doubles(reals(values[k/strips*n*lines+first*apart:])), C.long(n), C.long(step), C.long(min(lanes, lines-first)),
				C.long(apart), flag(last), flag(inverse), C.double(scale), doubles(reals(t.roots[axis])), doubles(*work))
		}
	})
}

func flag(set bool) C.int {
	if set {
		return 1
	}
	return 0
}

func doubles(x []float64) *C.double { return (*C.double)(unsafe.SliceData(x)) }

// partSize is how many numbers are worth another core.
const partSize = 1 << 14

// inParts covers the indices below n with ranges of a size, perhaps at once.
func inParts(n, size int, work func(from, to int)) {
	if n <= size {
		work(0, n)
		return
	}
	parallel.For((n+size-1)/size, func(k int) { work(k*size, min(n, (k+1)*size)) })
}
