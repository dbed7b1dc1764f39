package dataset

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// A view picks values from a flat slice: index i is at offset + Σ i[d]·strides[d].
// Slices, transposes and repeats are all views, so shapes are settled before any value is read.
type view struct {
	shape, strides []int
	offset         int
}

// newView views a whole array. In column-major order, the first index varies fastest.
func newView(shape []int, columnMajor bool) view {
	v := view{shape: shape, strides: make([]int, len(shape))}
	for d := range shape {
		v.strides[d] = count(shape[d+1:])
		if columnMajor {
			v.strides[d] = count(shape[:d])
		}
	}
	return v
}

// at fixes the index of dimension d, which it removes.
func (v view) at(d, index int) view {
	return view{
		shape:   slices.Delete(slices.Clone(v.shape), d, d+1),
		strides: slices.Delete(slices.Clone(v.strides), d, d+1),
		offset:  v.offset + index*v.strides[d],
	}
}

// squeezed removes the dimensions of length one.
func (v view) squeezed() view {
	for d, length := range slices.Backward(v.shape) {
		if length == 1 {
			v = v.at(d, 0)
		}
	}
	return v
}

// slice applies a subscript of whole numbers and colons, as NumPy does, except
// that a lone number counts along the dimension which along chooses.
func (v view) slice(subscript string, along func(shape []int) int) (view, error) {
	if subscript == "" {
		return v, nil
	}
	unfit := fmt.Errorf("the subscript does not fit the shape %v; count from 0, as in y[0], y[:,0] or y[0,:]", v.shape)
	entries := strings.Split(strings.ReplaceAll(subscript, " ", ""), ",")
	if len(entries) > len(v.shape) {
		return v, unfit
	}
	for d, entry := range slices.Backward(entries) {
		if entry == ":" {
			continue
		}
		if len(entries) == 1 {
			d = along(v.shape)
		}
		index, err := strconv.Atoi(entry)
		if err != nil || index >= v.shape[d] {
			return v, unfit
		}
		v = v.at(d, index)
	}
	return v, nil
}

// offsets yields the places of n values in row-major order, after the first skipped.
func (v view) offsets(skipped, n int) iter.Seq2[int, int] {
	return func(yield func(i, offset int) bool) {
		if n == 0 {
			return
		}
		index, offset, rest := make([]int, len(v.shape)), v.offset, skipped
		for d, length := range slices.Backward(v.shape) {
			index[d], rest = rest%length, rest/length
			offset += index[d] * v.strides[d]
		}
		for i := 0; i < n && yield(i, offset); i++ {
			for d := len(index) - 1; d >= 0; d-- {
				index[d]++
				offset += v.strides[d]
				if index[d] < v.shape[d] {
					break
				}
				offset -= index[d] * v.strides[d]
				index[d] = 0
			}
		}
	}
}

// gather copies n values in row-major order, after the first skipped.
func (v view) gather(values []float64, skipped, n int) []float64 {
	out := make([]float64, n)
	for i, offset := range v.offsets(skipped, n) {
		out[i] = values[offset]
	}
	return out
}

// count returns the number of values in a shape, saturating above maxValues.
func count(shape []int) int {
	n := int64(1)
	for _, length := range shape {
		n = min(n*int64(min(length, maxValues+1)), maxValues+1)
	}
	return int(n)
}

// squeeze returns a shape without its dimensions of length one.
func squeeze(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
}

func sameShape(a, b []int) bool { return slices.Equal(squeeze(a), squeeze(b)) }

// validShape reports whether NumPy allows the shape.
func validShape(shape []int) bool {
	return len(shape) <= 64 && !slices.ContainsFunc(shape, func(n int) bool { return n < 0 })
}
