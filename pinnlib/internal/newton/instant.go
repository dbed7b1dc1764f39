package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// instant is one implicit step in time, in which a derivative by t stands for rate × (x − past).
type instant struct {
	rate float64 // zero unless the space is one of snapshots
	past []float64
}

// At moves a space of snapshots to just before a time, and sets the step that leads there. A Linear stays valid while
// the rate is the same.
func (s *Space) At(time, rate float64, past []float64) {
	s.instant = instant{rate, past}
	t, most := s.Time(), 0
	for _, l := range s.leaves {
		for _, on := range l.samples {
			most = max(most, len(on.roots))
		}
	}
	times := slices.Repeat([]float64{time - hair*max(s.Axes[t].Length(), math.Abs(time))}, most)
	for _, l := range s.leaves {
		for _, on := range l.samples {
			n := len(on.roots)
			on.columns[t], on.aside[t] = times[:n:n], times[:n:n]
		}
	}
}

// rates is the vector of the derivatives by t. A past of nil is zero.
func (in instant) rates(x, past []float64) []float64 {
	if in.rate == 0 {
		return nil
	}
	rates := slices.Clone(x)
	if past != nil {
		floats.Sub(rates, past)
	}
	floats.Scale(in.rate, rates)
	return rates
}

// inSpace takes the derivative by t out of an order, if a step stands for it.
func (l *leaf) inSpace(order expr.Order) (_ expr.Order, rated bool) {
	if rated = l.instant.rate > 0 && order[l.time] > 0; rated {
		order[l.time] = 0
	}
	return order, rated
}
