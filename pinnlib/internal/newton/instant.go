package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// instant is one implicit step in time, in which a derivative by t stands for rate × (x − past). A second
// derivative is the same of the first, with a past of its own.
type instant struct {
	rate  float64 // zero unless the space is one of snapshots
	pasts [][]float64
}

// At moves a space of snapshots to just before a time, and sets the step that leads there. A Linear stays valid while
// the rate is the same.
func (s *Space) At(time, rate float64, pasts ...[]float64) {
	s.instant = instant{rate, pasts}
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

// derivatives lists x and its derivatives by t, as far as a step stands for them. A missing past is zero.
func (s *Space) derivatives(x []float64, pasts [][]float64) [][]float64 {
	all := [][]float64{x}
	for k := 0; s.instant.rate > 0 && slices.ContainsFunc(s.Orders, func(o expr.Order) bool { return int(o[s.Time()]) > k }); k++ {
		next := slices.Clone(all[k])
		if k < len(pasts) {
			floats.Sub(next, pasts[k])
		}
		floats.Scale(s.instant.rate, next)
		all = append(all, next)
	}
	return all
}

// inSpace takes the derivatives by t out of an order, if a step stands for them, and counts them.
func (l *leaf) inSpace(order expr.Order) (_ expr.Order, rated int8) {
	if l.instant.rate > 0 {
		rated, order[l.time] = order[l.time], 0
	}
	return order, rated
}
