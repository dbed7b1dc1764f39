package ntk

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spectrum"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Diagnosis is what the kernel says of a model's training. Its String method puts that into a few sentences.
type Diagnosis struct {
	Step int
	// Responses has, for each axis, that of the first field and then of each equation with known frequencies along it.
	Responses []Response
	// Traces are those of the terms of the loss, and Weights their weights: fixed, or as NTK weights would be now.
	Traces  []Trace
	Weights []float64

	firstOrder, balanced, hasData bool
}

// Response is how quickly a field or a residual is learned at each frequency along one axis.
type Response struct {
	Of, Axis string
	// Frequencies rise evenly from zero, in cycles per length of the axis.
	Frequencies []float64
	// Rates are e*Ke for a tapered wave e of each frequency, as a share of the largest. None is below 1e-14.
	Rates []float64
	// Known lists the frequencies in the equation's sources, coefficients and conditions. It is nil for a field.
	Known []float64
}

// At is the rate at the nearest of the frequencies.
func (r Response) At(frequency float64) float64 {
	return r.Rates[floats.NearestIdx(r.Frequencies, frequency)]
}

// Diagnose compares the frequencies that a model learns quickly with those that its problem states,
// and the terms of its loss with one another. It never looks at an exact solution.
func Diagnose(m *pinnlib.Model) (d *Diagnosis, err error) {
	defer engine.Guard(&err)
	p := partsOf(m)
	s := p.System
	d = &Diagnosis{Step: m.Step(), Weights: p.Descent.Weights, firstOrder: p.Descent.Used, balanced: p.Descent.Balanced, hasData: len(m.Problem().Data) > 0}
	terms, err := Terms(m, 256)
	if err == nil {
		d.Traces, err = Traces(m, terms...)
	}
	if err != nil {
		return nil, err
	}
	if d.balanced {
		total := floats.Sum(d.pulls())
		for i, t := range d.Traces {
			d.Weights[i] = total / cmp.Or(t.Mean, total)
		}
	}
	for a, axis := range s.Axes {
		known, highest := knownFrequencies(s, a), 16.0
		for _, frequencies := range known {
			highest = max(highest, slices.Max(frequencies))
		}
		for _, tower := range m.Towers() {
			for i := 0; i < len(tower.Frequencies) && slices.Contains(tower.Axes, axis.Name); i++ {
				highest = max(highest, math.Abs(tower.Frequencies[i][slices.Index(tower.Axes, axis.Name)]))
			}
		}
		d.Responses = append(d.Responses, p.response(s.Fields[0], expr.Field(expr.Jet{}), region.Place{}, a, highest))
		for _, t := range s.Terms {
			if known[t.Name] != nil {
				places := s.Straight(t.Site)
				along := slices.IndexFunc(places, func(place region.Place) bool { return !expr.Place(place).Fixes(a) })
				r := p.response(t.Name, t.Residual, places[along], a, highest)
				r.Known = known[t.Name]
				d.Responses = append(d.Responses, r)
			}
		}
	}
	return d, nil
}

// pulls are the weighted traces per point.
func (d *Diagnosis) pulls() (pulls []float64) {
	for i, t := range d.Traces {
		pulls = append(pulls, d.Weights[i]*t.Mean)
	}
	return pulls
}

// knownFrequencies gives, by equation, the strongest few peaks along an axis, in whole cycles.
func knownFrequencies(s *system.System, axis int) map[string][]float64 {
	const sharpness, floor, most = 8, 3e-3, 4
	known := map[string][]float64{}
	for _, line := range spectrum.Known(s, axis) {
		values := line.At(spectrum.Midpoints(s.Axes[axis], spectrum.Samples))
		if slices.ContainsFunc(values, system.NotFinite) {
			continue
		}
		peaks := spectrum.Peaks(values, sharpness, floor)
		for _, peak := range peaks[:min(most, len(peaks))] {
			frequencies := append(known[line.Term], max(1, math.Round(peak.Frequency)))
			slices.Sort(frequencies)
			known[line.Term] = slices.Compact(frequencies)
		}
	}
	return known
}

// response takes the kernel on a line through a place, with eight points to a cycle of the highest frequency,
// as the hidden layers add harmonics. Where that would be too many, the line covers only the middle of the axis.
func (p parts) response(name string, e *expr.Expr, place region.Place, a int, highest float64) Response {
	const perCycle, maxPoints, floor = 8, 1024, 1e-14
	axis, n := p.System.Axes[a], int(min(perCycle*math.Ceil(highest), maxPoints))
	if checkSize(float64(n), float64(n*p.factorSize(e))) != nil {
		panic(usererror.Input("the kernel of %q on %d points needs over %d GiB; diagnose a narrower network", name, n, maxBytes>>30))
	}
	span := min(1, float64(n)/(perCycle*highest))
	points := p.System.Grids([]region.Place{place}, func(other int, _ region.Place) []float64 {
		if other != a {
			return []float64{p.System.Axes[other].At(1 / math.Phi)} // off any centre of symmetry
		}
		return spectrum.Midpoints(system.Axis{Min: axis.At(0.5 - span/2), Max: axis.At(0.5 + span/2)}, n)
	})
	if e.UsesNormal(len(points)) { // The line lies on a plane, whose normal is the same all over.
		normal := p.System.Domain.Sampler(place, nil).Uniform(1, system.Stream(0, system.ForChecking, 0)).Normals
		points = append(points, system.Points(normal).Padded(n)...)
	}
	// e*Ke is the Fourier transform of the sums along the diagonals of the tapered kernel. Without the
	// taper, sin⁴, the ends of the line would leak into every frequency.
	kernel, taper, lags := p.kernel(network.Block{Expr: e, Points: points}), make([]float64, n), make([]float64, n)
	for i := range taper {
		taper[i] = math.Pow(math.Sin(math.Pi*(float64(i)+0.5)/float64(n)), 4)
	}
	for i := range n {
		for j := range n {
			lags[(i-j+n)%n] += taper[i] * kernel.At(i, j) * taper[j]
		}
	}
	r := Response{Of: name, Axis: axis.Name}
	for k, c := range fourier.NewFFT(n).Coefficients(nil, lags) {
		r.Frequencies, r.Rates = append(r.Frequencies, float64(k)/span), append(r.Rates, cmplx.Abs(c))
	}
	fastest := cmp.Or(slices.Max(r.Rates), 1)
	for k, rate := range r.Rates {
		r.Rates[k] = max(rate/fastest, floor)
	}
	return r
}
