package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// A row is divided by Σ |∂r/∂jet| × the field's size × the steepness of the jet, which is what it would be if
// nothing in it cancelled. Units and the sizes of patches then drop out.

// steepness is, along each axis, the slope of a function of size 1 that varies over a box.
type steepness [expr.MaxAxes]float64

const spanSlope = 4

func (s *steepness) include(span region.Box) {
	for a, low := range span.Low {
		if span.High[a] > low {
			s[a] = max(s[a], spanSlope/(span.High[a]-low))
		}
	}
}

func (s *steepness) of(order expr.Order) float64 {
	product := 1.0
	for a, k := range order {
		for range k {
			product *= s[a]
		}
	}
	return product
}

func (g *group) steepness() (s steepness) {
	s.include(g.span)
	for a, line := range g.leaf.Basis.Lines {
		s[a] *= max(1, math.Pi/2*line.Cycles())
	}
	if g.other != nil {
		s.include(g.other.span)
	}
	if g.trace != nil {
		s.include(g.trace.span)
	}
	if rate := g.leaf.instant.rate; rate > 0 {
		s[g.leaf.time] = rate
	}
	return s
}

// gainsByField is Σ mean |∂r/∂jet| × steepness over each field's jets.
func (s *Space) gainsByField(f *form, on *sample, slopes [][]float64, steep steepness) []float64 {
	gains := make([]float64, len(s.Fields))
	for k, jet := range f.jets {
		gains[jet.Field] += meanSize(slopes[k], on.weights) * steep.of(jet.Order)
	}
	return gains
}

func meanSize(values, weights []float64) (mean float64) {
	for i, v := range values {
		mean += weights[i] * math.Abs(v)
	}
	return mean
}

// leastShare is how much a field must count in at least one of its equations, beside the others.
const leastShare = 0.25

// balanced raises the sizes on one patch until each field counts in one of the equations, given their gains. A
// pressure thus grows as its patch shrinks, and a field that is still zero gets a size.
func balanced(sizes []float64, equations [][]float64) []float64 {
	raised := slices.Clone(sizes)
	for f := range sizes {
		needed := math.Inf(1)
		for _, gains := range equations {
			if gains[f] > 0 {
				needed = min(needed, leastShare*(floats.Dot(gains, sizes)-gains[f]*sizes[f])/gains[f])
			}
		}
		if needed > raised[f] && !math.IsInf(needed, 1) {
			raised[f] = needed
		}
	}
	largest := floats.Max(raised)
	for f, size := range raised {
		raised[f] = powerOfTwo(firstPositive(size, largest, 1))
	}
	return raised
}

// powerOfTwo rounds a size, so that a slight change in it changes no matrix.
func powerOfTwo(v float64) float64 { return math.Exp2(math.Round(math.Log2(v))) }

func firstPositive(values ...float64) float64 {
	return values[slices.IndexFunc(values, func(v float64) bool { return v > 0 && !math.IsInf(v, 1) })]
}
