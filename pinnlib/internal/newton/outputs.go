package newton

import (
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// OutputGradients gives each output of the problem at x, and its derivative by the vector, by the space's own rules.
// An output whose integrals hold others is left out.
func (s *Space) OutputGradients(x []float64) (values []float64, gradients [][]float64) {
	anywhere := expr.Env{Columns: columnsOf(s.Root.Box.Low), Unknowns: s.Values(s.unknowns(x)), Integrals: map[*expr.Integral][]float64{}}
	byIntegral := map[*expr.Integral][]float64{}
	for _, output := range s.Outputs {
		integrals := expr.Integrals(output.Expr)
		if len(expr.Integrals(expr.WithIntegrands(output.Expr)...)) > len(integrals) {
			continue
		}
		for _, in := range integrals {
			if byIntegral[in] == nil {
				anywhere.Integrals[in], byIntegral[in] = s.integralGradient(in, x, anywhere.Unknowns)
			}
		}
		gradient := make([]float64, s.size)
		for _, in := range integrals {
			floats.AddScaled(gradient, output.Expr.Partial(in.Leaf()).Eval(anywhere)[0], byIntegral[in])
		}
		if value := output.Expr.Eval(anywhere)[0]; !system.NotFinite(value + floats.Sum(gradient)) {
			values, gradients = append(values, value), append(gradients, gradient)
		}
	}
	return values, gradients
}

func (s *Space) integralGradient(in *expr.Integral, x, unknowns []float64) (value, gradient []float64) {
	f, value, gradient := s.newForm(in.Integrand), []float64{0}, make([]float64, s.size)
	for _, l := range s.leaves {
		for _, place := range in.Places {
			for _, on := range s.accurateSamplesOn(l, region.Place(place), f.switches) {
				env := expr.Env{Columns: on.aside, Unknowns: unknowns, Jets: map[expr.Jet][]float64{}}
				for _, jet := range f.jets {
					env.Jets[jet] = on.jet(x, jet)
				}
				value[0] += on.measure * floats.Dot(on.weights, f.Eval(env))
				for j, jet := range f.jets {
					for i, slope := range f.byJet[j].Eval(env) {
						gain := slope * on.measure * on.weights[i] * patch.Stretch(on.span, jet.Order)
						on.probe.AddRow(on.field(gradient, jet.Field), i, jet.Order, gain)
					}
				}
			}
		}
	}
	return value, gradient
}
