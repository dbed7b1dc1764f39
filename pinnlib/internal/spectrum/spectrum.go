// Package spectrum finds the frequencies in a function along an axis, in cycles per length of the axis.
package spectrum

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Samples is the number of points along a line, which sees up to half as many cycles.
const Samples = 1 << 14

// Function gives one value a point.
type Function func(system.Points) []float64

// Line is a function along one axis, with the other coordinates fixed.
type Line struct {
	// Term names the equation that the function comes from.
	Term string
	// At evaluates it at coordinates of the axis.
	At func(coordinates []float64) []float64
}

// Lines cuts a function along an axis at a few irrational offsets within a place.
func Lines(s *system.System, f Function, place region.Place, axis int) (lines []Line) {
	if _, fixed := place.At[axis]; fixed {
		return nil
	}
	count := 3
	if len(place.At) == len(s.Axes)-1 {
		count = 1
	}
	for k := range count {
		lines = append(lines, Line{At: func(coordinates []float64) []float64 {
			return f(s.Grids([]region.Place{place}, func(a int, _ region.Place) []float64 {
				if a == axis {
					return coordinates
				}
				_, fraction := math.Modf(float64(k+1)*math.Phi + float64(a)*math.Sqrt2)
				return []float64{s.Axes[a].At(fraction)}
			}))
		}})
	}
	return lines
}

// Known cuts all that the equations state outright: sources, coefficients, initial and boundary values. It leaves out
// values on the surface of a region, and whatever is undefined on a part of a line where it is not used.
func Known(s *system.System, axis int) (lines []Line) {
	for _, t := range s.Terms {
		for _, known := range smoothParts(t.Residual, len(s.Axes)) {
			values := func(p system.Points) []float64 { return known.Eval(expr.Env{Columns: p}) }
			for _, place := range s.Straight(t.Site) {
				for _, line := range Lines(s, values, place, axis) {
					if s.Simple(t.Site) || !slices.ContainsFunc(line.At(Midpoints(s.Axes[axis], Samples)), system.NotFinite) {
						line.Term = t.Name
						lines = append(lines, line)
					}
				}
			}
		}
	}
	return lines
}

// smoothParts lists the largest known parts of e with no normal and no condition, whose step would hold every frequency.
// It passes over the polynomials of an unknown function.
func smoothParts(e *expr.Expr, axes int) (parts []*expr.Expr) {
	rough := func(p *expr.Expr) bool { return p.IsCondition() || p.Op == expr.OpGegenbauer }
	e.Walk(func(p *expr.Expr) bool {
		smooth := p.Known() && !p.UsesNormal(axes) && !p.Holds(rough)
		if smooth && p.Op != expr.OpNumber && !slices.Contains(parts, p) {
			parts = append(parts, p)
		}
		return !smooth && !rough(p)
	})
	return parts
}

// Midpoints are the centres of n equal cells of an axis.
func Midpoints(axis system.Axis, n int) []float64 {
	half := axis.Length() / float64(2*n)
	return floats.Span(make([]float64, n), axis.Min+half, axis.Max-half)
}

// Peak is a local maximum of a spectrum, with the amplitude of the sinusoid that would make it.
type Peak struct{ Frequency, Amplitude float64 }

// Peaks lists, strongest first, the peaks of values at Midpoints that reach floor times the largest
// deviation from the mean. A Gaussian taper of deviation 1/sharpness of the axis hides the ends: at 6 it
// tells neighbouring whole cycles apart and leaks 1e-2, and at 14 it leaks 1e-10 and finds a lone frequency to
// that accuracy, as the logarithm of its peak is a parabola. Zero means no taper, for a periodic axis.
func Peaks(values []float64, sharpness, floor float64) (peaks []Peak) {
	n, mean := len(values), stat.Mean(values, nil)
	if !(floats.Max(values)-floats.Min(values) > 1e-12*math.Abs(mean)) {
		return nil
	}
	padding := 1
	if sharpness > 0 {
		padding = 2
	}
	tapered := make([]float64, padding*n)
	var mass, deviation float64
	for i, v := range values {
		z := sharpness * ((float64(i)+0.5)/float64(n) - 0.5)
		taper := math.Exp(-z * z / 2)
		tapered[i], mass, deviation = taper*(v-mean), mass+taper, max(deviation, math.Abs(v-mean))
	}
	var logs []float64
	for _, c := range fourier.NewFFT(len(tapered)).Coefficients(nil, tapered) {
		logs = append(logs, math.Log(2*cmplx.Abs(c)/mass))
	}
	for k := 1; k < len(logs)-1; k++ {
		before, at, after := logs[k-1], logs[k], logs[k+1]
		if at < math.Log(floor*deviation) || at <= before || at < after {
			continue
		}
		var shift float64
		if sharpness > 0 {
			shift = (before - after) / (2 * (before - 2*at + after))
			at -= (before - after) * shift / 4
		}
		peaks = append(peaks, Peak{(float64(k) + shift) / float64(padding), math.Exp(at)})
	}
	slices.SortFunc(peaks, func(a, b Peak) int { return cmp.Compare(b.Amplitude, a.Amplitude) })
	return peaks
}

// Frequencies merges the peaks of several lines, in rising order. Of peaks closer than apart it keeps the first.
func Frequencies(axis system.Axis, lines []Line, sharpness, floor, apart float64) (frequencies []float64) {
	if axis.Periodic {
		sharpness = 0
	}
	for _, line := range lines {
		for _, peak := range Peaks(line.At(Midpoints(axis, Samples)), sharpness, floor) {
			if !slices.ContainsFunc(frequencies, func(f float64) bool { return math.Abs(f-peak.Frequency) < apart }) {
				frequencies = append(frequencies, peak.Frequency)
			}
		}
	}
	slices.Sort(frequencies)
	return frequencies
}

// Degree is the harmonic on a periodic axis, or the Chebyshev degree on any other, past which the
// line's coefficients stay below floor times the largest that is not the mean.
func Degree(axis system.Axis, line Line, floor float64) int {
	const n = Samples / 2
	coordinates := Midpoints(axis, 2*n)
	for i := 0; i < 2*n && !axis.Periodic; i++ { // A Chebyshev series is a Fourier series in the angle.
		coordinates[i] = axis.At((1 - math.Cos(math.Pi*(float64(i)+0.5)/n)) / 2)
	}
	coefficients := fourier.NewFFT(2*n).Coefficients(nil, line.At(coordinates))
	largest := 1e-12 / floor * cmplx.Abs(coefficients[0])
	for _, c := range coefficients[1:] {
		largest = max(largest, cmplx.Abs(c))
	}
	degree := n
	for degree > 0 && !(cmplx.Abs(coefficients[degree]) > floor*largest) {
		degree--
	}
	return degree
}
