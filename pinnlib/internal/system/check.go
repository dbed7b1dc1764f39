package system

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// RMS is the root mean square.
func RMS(values []float64) float64 { return floats.Norm(values, 2) / math.Sqrt(float64(len(values))) }

// Sizes is how large each jet is over the domain: the root mean square of a derivative, and the
// deviation of a field from its mean, so that an offset hides nothing.
type Sizes map[expr.Jet]float64

// Check is a solution's residuals on fresh points.
type Check struct {
	RMS   []float64 // of each term's residual
	Scale []float64 // Σ |∂r/∂jet| × size of the jet: what the residual would be if nothing cancelled
	Sizes Sizes
	Means []float64 // of each field
}

// Losses is the mean square of each term's residual.
func (c Check) Losses() []float64 { return floats.MulTo(make([]float64, len(c.RMS)), c.RMS, c.RMS) }

// Relative is a term's residual free of units: 0 is exact, and 1 is no better than a guess.
func (c Check) Relative(term int) float64 { return relative(c.RMS[term], c.Scale[term]) }

func relative(rms, scale float64) float64 {
	switch {
	case rms == 0:
		return 0
	case rms < scale:
		return rms / scale
	}
	return 1 // also for NaN
}

// Worst returns the largest relative residual among the equations, and among the data.
func (s *System) Worst(c Check) (equations, data float64) {
	for i, t := range s.Terms {
		if s.IsData(t) {
			data = max(data, c.Relative(i))
		} else {
			equations = max(equations, c.Relative(i))
		}
	}
	return equations, data
}

// Check measures a solution on about n points a site. No size is taken below its entry in atLeast.
func (s *System) Check(u Solution, n int, rng *rand.Rand, atLeast Sizes) Check {
	c := s.measure(u, n, rng, atLeast)
	gains := make([]map[expr.Jet]float64, len(s.Terms))
	for site := range s.Sites {
		env := s.AccurateEnv(u, s.atFewTimes(site, s.Cover(site, n, rng)), s.Residuals(site)...)
		for i, t := range s.Terms {
			if t.Site != site {
				continue
			}
			c.RMS[i], gains[i] = RMS(t.Residual.Eval(env)), s.gains(u, t.Residual, env)
			if len(gains[i]) == 0 { // a condition on an unknown function
				c.Scale[i] = s.functionScale(u, t.Residual, env.Columns)
			}
		}
	}
	// scale adds up the jets of one field, or of all the others, each at least deviation/lengthᵏ.
	scale := func(term, field int, own bool, deviation func(f int) float64) (sum float64) {
		for _, jet := range s.Terms[term].Jets() {
			if (jet.Field == field) == own {
				sum += gains[term][jet] * max(c.Sizes[jet], deviation(jet.Field)/s.lengths(jet.Order))
			}
		}
		return sum
	}
	measured := func(f int) float64 { return c.Sizes[expr.Jet{Field: f}] }
	deviations := make([]float64, len(s.Fields))
	for f := range deviations {
		// A field that vanishes has no size of its own, so it borrows one from those it is coupled to.
		implied := math.Inf(1)
		for i := range s.Terms {
			var gain float64
			for _, jet := range s.Terms[i].Jets() {
				if jet.Field == f {
					gain += gains[i][jet] / s.lengths(jet.Order)
				}
			}
			if others := scale(i, f, false, measured); others > 0 && gain > 0 {
				implied = min(implied, others/gain)
			}
		}
		if deviations[f] = measured(f); !math.IsInf(implied, 1) {
			deviations[f] = max(deviations[f], 1e-4*implied)
		}
	}
	for i := range s.Terms {
		c.Scale[i] += scale(i, -1, false, func(f int) float64 { return deviations[f] })
	}
	for f, deviation := range deviations {
		c.Sizes[expr.Jet{Field: f}] = deviation
	}
	return c
}

// gains is the size of ∂e/∂jet for each jet, with those that act through an integral.
func (s *System) gains(u Solution, e *expr.Expr, env expr.Env) map[expr.Jet]float64 {
	gains := map[expr.Jet]float64{}
	for _, jet := range expr.Jets(e) {
		gains[jet] = RMS(e.Partial(expr.Field(jet)).Eval(env))
	}
	for _, in := range expr.Integrals(e) {
		outer := RMS(e.Partial(in.Leaf()).Eval(env)) * floats.Sum(in.Rule().Weights)
		nodes := Nodes(in, Points(env.Columns).Slice(0, 1))
		for jet, inner := range s.gains(u, in.Integrand, s.Env(u, nodes, in.Integrand)) {
			gains[jet] += outer * inner
		}
	}
	return gains
}

// checkedTimes is how many times a check takes an integral at, since each costs an accurate quadrature.
const checkedTimes = 16

// atFewTimes moves points to a few of their own times, if the site has integrals that vary and its places allow it.
func (s *System) atFewTimes(site int, points Points) Points {
	t, places := s.Time(), s.Sites[site].Places
	varies := slices.ContainsFunc(expr.Integrals(s.Residuals(site)...), func(in *expr.Integral) bool { return in.Time >= 0 })
	if !varies || len(places) != 1 || places[0].Where != nil {
		return points
	}
	times := slices.Sorted(slices.Values(points[t]))
	for i := range points[t] {
		points[t][i] = times[(2*(i%checkedTimes)+1)*len(times)/(2*checkedTimes)]
	}
	return points
}

func (s *System) measure(u Solution, n int, rng *rand.Rand, atLeast Sizes) Check {
	c := Check{RMS: make([]float64, len(s.Terms)), Scale: make([]float64, len(s.Terms)), Sizes: Sizes{}, Means: make([]float64, len(s.Fields))}
	jets := s.FieldJets()
	for _, jet := range expr.Jets(expr.WithIntegrands(s.Residuals(-1)...)...) {
		if !slices.Contains(jets, jet) {
			jets = append(jets, jet)
		}
	}
	for jet, values := range u.Jets(s.Jittered(Everywhere, n, rng), jets) {
		size := RMS(values)
		if jet.Order.Total() == 0 {
			mean, deviation := stat.PopMeanStdDev(values, nil)
			c.Means[jet.Field], size = mean, max(deviation, 1e-6*size) // Rounding scales with the offset.
		}
		c.Sizes[jet] = max(size, atLeast[jet])
	}
	return c
}

// lengths is Π lengthᵏ, which gives a derivative the units of its field.
func (s *System) lengths(order expr.Order) float64 {
	product := 1.0
	for a, axis := range s.Axes {
		product *= math.Pow(axis.Length(), float64(order[a]))
	}
	return product
}

// NotFinite reports whether v is NaN or infinite.
func NotFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
