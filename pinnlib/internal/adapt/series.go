package adapt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// series is a Chebyshev series in time, with a vector for each degree, through the last so many steps of a stride.
type series struct {
	terms [][]float64
	table *mat.Dense // of the polynomials, with a row for each step
}

// fit is a least-squares fit, since a polynomial through many equal steps would swing between them.
func (w *stride) fit(vectors [][]float64) series {
	times := make([]float64, len(vectors))
	for i := range times {
		times[i] = 1 - 2*float64(len(times)-1-i)/float64(len(w.moments))
	}
	count := min(len(times), 1+int(2.5*math.Sqrt(float64(len(times)))))
	s := series{table: mat.NewDense(len(times), count, patch.Polynomials(count-1).Table(times, 0))}
	var inverse mat.Dense
	_ = inverse.Solve(s.table, mat.NewDiagDense(len(times), slices.Repeat([]float64{1}, len(times)))) // It is well conditioned.
	for k := range count {
		s.terms = append(s.terms, combined(inverse.RawRowView(k), vectors))
	}
	return s
}

func combined(weights []float64, vectors [][]float64) []float64 {
	sum := make([]float64, len(vectors[0]))
	for i, vector := range vectors {
		floats.AddScaled(sum, weights[i], vector)
	}
	return sum
}

// trimmed drops the last terms as far as they are below a size.
func (w *stride) trimmed(s series, units []float64, size float64) series {
	for len(s.terms) > 2 && relativeSize(w.rich.Linear, s.terms[len(s.terms)-1], units) < size {
		s.terms = s.terms[:len(s.terms)-1]
	}
	return s
}

// window gives the steps as a solution between them too, with its correction and the mean squares of that. An opening
// leaves out its start, where a pressure is not known.
func (w *stride) window(units []float64, size float64, opening bool) (model, correction *patch.Cell, squares []float64) {
	n := len(w.moments)
	if !opening {
		n = max(n+1, w.plain.order+1)
	}
	last := func(vectors [][]float64) [][]float64 { return vectors[len(vectors)-n:] }
	solution := w.trimmed(w.fit(last(w.rich.vectors)), units, size)
	var errors [][]float64
	squares = make([]float64, len(units))
	for i, x := range last(w.plain.vectors) {
		errors = append(errors, difference(combined(solution.table.RawRowView(i), solution.terms), w.embedded(x)))
		for f, rms := range w.rich.Measure(errors[i]).RMS() {
			squares[f] += rms * rms / float64(n)
		}
	}
	size = 0
	for f, unit := range units {
		size = math.Hypot(size, math.Sqrt(squares[f])/unit)
	}
	layout := w.rich.Model(w.rich.Zero()).Windows[0].Over(w.time, w.from(), w.now())
	return layout.Series(w.time, solution.terms), layout.Series(w.time, w.trimmed(w.fit(errors), units, size/3).terms), squares
}
