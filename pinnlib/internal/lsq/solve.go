package lsq

import (
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
)

// Offset is where a block starts in x.
func (t *Tree) Offset(block int) int { return t.offsets[block] }

// Columns is the length of x.
func (t *Tree) Columns() int { return t.offsets[len(t.offsets)-1] }

// Solve returns x = A⁺b.
func (t *Tree) Solve(b []float64) []float64 {
	x := make([]float64, t.Columns())
	t.root.rotate(b, x)
	t.root.substitute(x)
	return x
}

// rotate leaves the pivots' entries of Qᵀb in x, and returns those of the other columns.
func (f *front) rotate(b, x []float64) []float64 {
	d := f.shared.dense
	y := make([]float64, d.rows)
	if own := b[f.first:][:f.Rows]; f.batches == nil {
		copy(y, own)
	} else {
		f.rotateBatches(own, y)
	}
	parallel.For(len(f.children), func(k int) {
		for i, value := range f.children[k].rotate(b, x) {
			y[f.places[k][i]] = value
		}
	})
	d.rotate(y, false)
	for i, c := range f.columns[:f.pivots] {
		x[c] = y[i]
	}
	return y[f.pivots:len(f.columns)]
}

// gathered is the front's first n columns of x, padded to whole panels.
func (f *front) gathered(x []float64, n int) []float64 {
	own := make([]float64, len(f.shared.dense.panels)*width)
	for i, c := range f.columns[:n] {
		own[i] = x[c]
	}
	return own
}

func (f *front) substitute(x []float64) {
	own := f.gathered(x, len(f.columns))
	f.shared.dense.substitute(own, f.pivots)
	for i, c := range f.columns[:f.pivots] {
		x[c] = own[i]
	}
	parallel.For(len(f.children), func(k int) { f.children[k].substitute(x) })
}

// Adjoint returns z = A⁺ᵀg, so that z·b = g·Solve(b). Its norm, with the damping's rows counted, is the most that
// g·x can be for an x with ‖Ax‖² + damping²‖x‖² = 1; direction is that x, times the norm.
func (t *Tree) Adjoint(g []float64) (z, direction []float64, norm float64) {
	y := append([]float64(nil), g...)
	t.root.substituteTransposed(y)
	z, norm = make([]float64, t.rows), floats.Norm(y, 2)
	t.root.rotateBack(y, nil, z)
	t.root.substitute(y)
	return z, y, norm
}

// substituteTransposed solves Rᵀy = g in place for the pivots, and returns what that takes from the other columns.
func (f *front) substituteTransposed(y []float64) []float64 {
	own, below := f.gathered(y, f.pivots), make([][]float64, len(f.children))
	parallel.For(len(f.children), func(k int) { below[k] = f.children[k].substituteTransposed(y) })
	for k, changes := range below {
		for i, change := range changes {
			own[f.starts[f.places[k][i]]] += change
		}
	}
	f.shared.dense.substituteTransposed(own, f.pivots)
	for i, c := range f.columns[:f.pivots] {
		y[c] = own[i]
	}
	return own[f.pivots:len(f.columns)]
}

// rotateBack is the transpose of rotate.
func (f *front) rotateBack(y, kept, z []float64) {
	d := f.shared.dense
	own := make([]float64, d.rows)
	copy(own, f.gathered(y, f.pivots))
	copy(own[f.pivots:], kept)
	d.rotate(own, true)
	if z := z[f.first:][:f.Rows]; f.batches == nil {
		copy(z, own)
	} else {
		f.rotateBatchesBack(own, z)
	}
	parallel.For(len(f.children), func(k int) {
		passed := make([]float64, len(f.places[k]))
		for i, row := range f.places[k] {
			passed[i] = own[row]
		}
		f.children[k].rotateBack(y, passed, z)
	})
}
