package inverse

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

const (
	// leastBalance keeps the noisiest data far above rounding.
	leastBalance = 1e-6
	// imbalance is the factor by which a term's weight may be off. The fields lose little by that.
	imbalance = 1.5
)

// rebalanced returns the weights by which data that settle the fields count as their noise demands, or nil if those
// of the estimate will do. A solve weighs a term's mean square relative to its field, so they go as n (size/noise)².
func (all observations) rebalanced(e *Estimate, kept float64) map[string]float64 {
	if !e.Assimilated {
		return nil
	}
	balance, largest := map[string]float64{}, 0.0
	for _, s := range all {
		if s.exact {
			continue
		}
		size := s.spread
		if observed := s.Residual.Args[0]; observed.Op == expr.OpJet && observed.Jet.Order.Total() == 0 {
			size = e.Answer.Moments.Sizes()[observed.Jet.Field]
		}
		for _, sigma := range s.deviations(kept, e.Answer.Worst()) {
			balance[s.Name] += (size / sigma) * (size / sigma)
		}
		largest = max(largest, balance[s.Name])
	}
	changed := false
	for name, weight := range balance {
		balance[name] = max(leastBalance, weight/largest)
		changed = changed || math.Abs(math.Log(balance[name]/e.balance(name))) > math.Log(imbalance)
	}
	if !changed {
		return nil
	}
	return balance
}

func (e *Estimate) balance(term string) float64 {
	if weight, ok := e.Balance[term]; ok {
		return weight
	}
	return 1
}

// deviations are those of the noise in each observation.
func (s series) deviations(kept, floor float64) []float64 {
	if s.sigmas != nil {
		return s.sigmas
	}
	return slices.Repeat([]float64{s.noise(kept, floor)}, len(s.residuals))
}
