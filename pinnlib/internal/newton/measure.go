package newton

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
)

// leastDeviation is the share, of the size that the other fields imply for it, that a field's deviation is taken to
// have at least. A vanishing field is thus not measured against rounding.
const leastDeviation = 1e-6

// constantBelow is the deviation, relative to a field's size, under which it is constant but for rounding.
const constantBelow = 1e-12

// Moments describe the fields over some part of the domain. The zero value is that of no part.
type Moments struct {
	Volume     float64   `json:"volume"`
	Means      []float64 `json:"means"`
	Deviations []float64 `json:"deviations"`
}

// Join returns the moments over both parts.
func (m Moments) Join(n Moments) Moments {
	if m.Volume == 0 {
		return n
	}
	both := Moments{Volume: m.Volume + n.Volume}
	p, q := m.Volume/both.Volume, n.Volume/both.Volume
	for f := range m.Means {
		within := math.Hypot(math.Sqrt(p)*m.Deviations[f], math.Sqrt(q)*n.Deviations[f])
		both.Means = append(both.Means, p*m.Means[f]+q*n.Means[f])
		both.Deviations = append(both.Deviations, math.Hypot(within, math.Sqrt(p*q)*(m.Means[f]-n.Means[f])))
	}
	return both
}

// RMS is each field's root mean square.
func (m Moments) RMS() (rms []float64) {
	for f, mean := range m.Means {
		rms = append(rms, math.Hypot(mean, m.Deviations[f]))
	}
	return rms
}

// Sizes are the deviations, or for a constant field its value.
func (m Moments) Sizes() []float64 {
	sizes := m.RMS()
	for f, rms := range sizes {
		if sizes[f] = m.Deviations[f]; sizes[f] < constantBelow*rms {
			sizes[f] = rms
		}
	}
	return sizes
}

// Measure takes the moments of a vector over the space.
func (s *Space) Measure(x []float64) (all Moments) {
	parts := make([]Moments, len(s.pieces))
	parallel.For(len(parts), func(i int) {
		on := s.pieces[i].inside
		parts[i].Volume = on.measure
		for f := range s.Fields {
			values := on.jet(x, expr.Jet{Field: f})
			mean := floats.Dot(values, on.weights)
			floats.AddConst(-mean, values)
			floats.Mul(values, on.roots)
			parts[i].Means, parts[i].Deviations = append(parts[i].Means, mean), append(parts[i].Deviations, floats.Norm(values, 2))
		}
	})
	for _, part := range parts {
		all = all.Join(part)
	}
	return all
}

// Deviations are the sizes of the fields of x, or those of the settings where they are larger.
func (s *Space) Deviations(x []float64) []float64 {
	sizes := s.Measure(x).Sizes()
	for f, known := range s.Sizes {
		sizes[f] = max(sizes[f], known)
	}
	return sizes
}

// Units are what the errors of x are relative to: its deviations, but never zero.
func (l *Linear) Units(x []float64) []float64 { return l.Floored(l.Deviations(x)) }

// Floored raises the size of a field that vanishes beside those that it is coupled to.
func (l *Linear) Floored(sizes []float64) []float64 {
	units := l.Scales()
	for f, implied := range units {
		units[f] = max(sizes[f], leastDeviation*implied*min(1, floats.Max(sizes)/l.largestSize), SmallestUnit)
	}
	return units
}

// SmallestUnit has a square, and a squared reciprocal, that are far from underflow and overflow.
const SmallestUnit = 1e-100

// Gradient returns the g for which g·y is Σ weight × the mean of x y over the domain, summed over the fields.
func (s *Space) Gradient(x, weights []float64) []float64 {
	g := make([]float64, s.size)
	parallel.For(len(s.pieces), func(k int) {
		on := s.pieces[k].inside
		for f, weight := range weights {
			values := on.jet(x, expr.Jet{Field: f})
			floats.Mul(values, on.weights)
			floats.Scale(weight*on.measure/s.measure, values)
			on.probe.Spread(on.field(g, f), values)
		}
	})
	return g
}

// Scales are the sizes that the fields were taken to have, as means over the domain. None is zero.
func (l *Linear) Scales() []float64 {
	scales := make([]float64, len(l.Fields))
	for _, p := range l.pieces {
		floats.AddScaled(scales, p.inside.measure/l.measure, l.sizes[p.block])
	}
	return scales
}

// Random returns fields of about the given sizes that are smooth on each patch, and no change of the unknowns.
func (s *Space) Random(sizes []float64, rng *rand.Rand) []float64 {
	x := make([]float64, s.size)
	for _, p := range s.pieces {
		for f, size := range sizes {
			p.leaf.Basis.Each(func(index int, features []int) {
				if slices.Max(features) <= 2 {
					p.field(x, f)[index] = size * (0.5 + rng.NormFloat64())
				}
			})
		}
	}
	return x
}
