package ntk

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Spectrum holds at index k the amplitude of k cycles. Index 0 is zero, as the mean is removed.
type Spectrum []float64

// Frequencies returns the spectrum of values, such as an eigenvector, along one column of their points, in
// cycles per extent of the points. The points must form lines along that axis, as a grid does, in any order
// and at any spacing. Several lines give the root mean square of their amplitudes.
func Frequencies(values []float64, points mat.Matrix, axis int) (s Spectrum, err error) {
	defer engine.Guard(&err)
	const maxCycles = 4096
	var n, axes int
	if points != nil {
		n, axes = points.Dims()
	}
	if n != len(values) || axis < 0 || axis >= axes || slices.ContainsFunc(values, system.NotFinite) {
		return nil, usererror.Input("there are %d values, and axis %d of %d × %d points; give one finite value a point, and one of the columns", len(values), axis, n, axes)
	}
	x, order := columns(points)[axis], make([]int, n)
	floats.Argsort(x, order)
	lines, index := [][]int{}, map[string]int{} // Lines list places in the sorted x.
	for at, i := range order {
		key := fmt.Sprint(slices.Delete(mat.Row(nil, i, points), axis, axis+1))
		if _, seen := index[key]; !seen {
			index[key], lines = len(lines), append(lines, nil)
		}
		lines[index[key]] = append(lines[index[key]], at)
	}
	s = make(Spectrum, min((n/len(lines)+1)/2, maxCycles+1))
	for _, line := range lines {
		if len(line) < 3 || x[line[0]] == x[line[len(line)-1]] {
			return nil, usererror.Input("the points do not form lines of three or more along axis %d; take them from pinnlib.Grid", axis)
		}
		ys, widths := make([]float64, len(line)), make([]float64, len(line)) // the trapezoidal rule
		for j, at := range line {
			ys[j], widths[j] = values[order[at]], x[line[min(j+1, len(line)-1)]]-x[line[max(j-1, 0)]]
		}
		mean, sums := stat.Mean(ys, widths), make([]complex128, len(s))
		floats.Scale(2/floats.Sum(widths), widths)
		for j, at := range line {
			term, turn := complex(widths[j]*(ys[j]-mean), 0), cmplx.Rect(1, 2*math.Pi*(x[at]-x[0])/(x[n-1]-x[0]))
			for k := 1; k < len(s); k++ {
				term *= turn
				sums[k] += term
			}
		}
		for k, sum := range sums {
			s[k] = math.Hypot(s[k], cmplx.Abs(sum)/math.Sqrt(float64(len(lines))))
		}
	}
	return s, nil
}

// Centroid is the mean frequency, weighted by the squared amplitudes. It is zero for a constant.
func (s Spectrum) Centroid() float64 {
	var moment float64
	for k, amplitude := range s {
		moment += float64(k) * amplitude * amplitude
	}
	if moment == 0 {
		return 0
	}
	return moment / floats.Dot(s, s)
}
