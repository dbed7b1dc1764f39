package expr

import (
	"errors"
	"slices"
)

// Integral is that of an expression over space: over the sum of some places, each by its own measure. A single point
// has measure one, so that the value at a point is an integral too. Its address is its identity.
type Integral struct {
	Integrand *Expr
	Places    []Place
	// Time is the axis t if the integral is a function of it, and else -1.
	Time int
	// Rule is a fixed rule of modest size, for a model that must hold the integral in a graph. A system sets it.
	Rule func() Quadrature
}

// Quadrature is points and their weights. The columns are the axes and then, if there is one, the normal.
// The time is NaN where it is that of the point at which the integral is wanted.
type Quadrature struct {
	Points  [][]float64
	Weights []float64
}

// NewIntegral integrates over the places or, given none, over all of space. time is the axis t, or -1.
func NewIntegral(integrand *Expr, places []Place, time int) *Integral {
	if places == nil {
		places = []Place{{}}
	}
	varies := !integrand.Known() || integrand.Uses(time, time+1)
	if !varies || !slices.ContainsFunc(places, func(p Place) bool { return !p.Fixes(time) }) {
		time = -1
	}
	return &Integral{Integrand: integrand, Places: places, Time: time}
}

// Leaf is the integral's value as an expression, for Partial too.
func (in *Integral) Leaf() *Expr {
	return &Expr{Op: OpIntegral, Integral: in, learned: true, size: in.Integrand.size + 1}
}

// Moving reports whether the surfaces on which its integrand switches change with time.
func (in *Integral) Moving() bool {
	return slices.ContainsFunc(Switches(in.Integrand), func(e *Expr) bool { return e.Uses(in.Time, in.Time+1) })
}

// rate is the derivative by time, taken under the integral sign.
func (in *Integral) rate() (*Expr, error) {
	if in.Moving() || slices.ContainsFunc(in.Places, func(p Place) bool { return p.Fixes(in.Time) }) {
		return Number(0), errors.New("d() cannot pass through an integral with a condition on t, or a place that fixes t")
	}
	integrand, err := in.Integrand.Along(in.Time)
	rate := *in
	rate.Integrand = integrand
	return rate.Leaf(), err
}

// Integrals lists the integrals in the expressions, each once, without those inside their integrands.
func Integrals(exprs ...*Expr) (integrals []*Integral) {
	for _, e := range exprs {
		e.Walk(func(p *Expr) bool {
			if p.Op == OpIntegral && !slices.Contains(integrals, p.Integral) {
				integrals = append(integrals, p.Integral)
			}
			return p.learned
		})
	}
	return integrals
}

// WithIntegrands adds to the expressions the integrands of their integrals, at any depth.
func WithIntegrands(exprs ...*Expr) []*Expr {
	all := slices.Clone(exprs)
	for _, in := range Integrals(exprs...) {
		all = append(all, WithIntegrands(in.Integrand)...)
	}
	return all
}
