package newton

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// A constraint, such as div u = 0, is an equation of lower order than the others in each of its fields. A condition on
// its multiplier, the pressure, binds the velocity only through the constraint's values on that surface. Least squares
// would give those up in a thin layer, so they get rows of their own.

// findConstraints lists the terms that are constraints.
func (e *Equations) findConstraints() (constraints []int) {
	ofFullOrder := func(j expr.Jet) bool {
		return !slices.ContainsFunc(e.Space(), func(a int) bool { return j.Order.Total() < int(e.Orders[j.Field][a]) })
	}
	for i, t := range e.Terms {
		jets := e.terms[i].jets
		everywhere := slices.ContainsFunc(e.Sites[t.Site].Places, func(p region.Place) bool { return isVolume(p) && p.Where == nil })
		differential := slices.ContainsFunc(jets, func(j expr.Jet) bool { return j.Order.Total() > 0 })
		if everywhere && differential && e.weights[i] > 0 && !slices.ContainsFunc(jets, ofFullOrder) && expr.Integrals(t.Residual) == nil {
			constraints = append(constraints, i)
		}
	}
	return constraints
}

// addConstraints adds those that lack a field which the conditions of a site hold, if the place is a surface in space.
func (s *Space) addConstraints(on *sample, site int, place region.Place) {
	if isVolume(place) || len(place.At) >= len(s.Space()) || expr.Place(place).Fixes(s.Time()) {
		return
	}
	for _, i := range s.constraints {
		lacked := func(j expr.Jet) bool {
			return !slices.ContainsFunc(s.terms[i].jets, func(own expr.Jet) bool { return own.Field == j.Field })
		}
		if slices.ContainsFunc(expr.Jets(s.Residuals(site)...), lacked) {
			on.add(&group{form: s.terms[i], kind: conditionRows, weight: math.Sqrt(s.weights[i])})
		}
	}
}
