// Package newton solves a problem on a given tree of patches by Gauss-Newton steps.
//
// The rows are the equations and conditions at each patch's Gauss points, and the jumps between patches. A face has
// unknowns of its own, its traces, which both sides are matched to. A patch's rows then touch no other patch, and
// the least-squares problem is solved along the tree.
package newton

import (
	"slices"
	"sync"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Equations is a system with what every space needs of it worked out once.
type Equations struct {
	*system.System
	// Orders are those of the system.
	Orders []expr.Order

	held        []float64
	linear      bool
	terms       []*form
	constraints []int // among the terms
	weights     []float64
	surfaces    []region.Surface
	switches    [][]region.Surface // of the terms at each site
	smooth      [][]join           // across a face, by its axis
	material    []join             // across a material's surface
	starts      []*form            // the jets that a time window takes over from the one before
	integrals   []integral
}

// form is an expression with its slopes.
type form struct {
	*expr.Expr
	jets       []expr.Jet
	byJet      []*expr.Expr
	byUnknown  func() []*expr.Expr
	byIntegral []*expr.Expr
	switches   []region.Surface
}

// join is a quantity that is continuous across a face, and those of its derivatives along the face that are
// joined as well. They follow from it, but a force would leak through them if they were left to.
type join struct {
	*form
	along []tangent
}

type tangent struct {
	*form
	order expr.Order
}

// Prepare takes a weight for each term's mean square, or nil for ones. If held is not nil, the unknowns stay at
// those raw values.
func Prepare(s *system.System, weights, held []float64) *Equations {
	e := &Equations{System: s, weights: weights, held: held, surfaces: s.Surfaces(), Orders: Orders(s)}
	if weights == nil {
		e.weights = slices.Repeat([]float64{1}, len(s.Terms))
	}
	e.prepareIntegrals()
	for _, t := range s.Terms {
		e.terms = append(e.terms, e.newForm(t.Residual))
	}
	e.constraints = e.findConstraints()
	e.linear = (held != nil || len(s.Unknowns) == 0) && !slices.ContainsFunc(e.terms, (*form).nonlinear) &&
		!slices.ContainsFunc(e.integrals, func(in integral) bool { return in.integrand.nonlinear() })
	for site := range s.Sites {
		e.switches = append(e.switches, region.Surfaces(s.Residuals(site)...))
	}
	for a := range s.Axes {
		e.smooth = append(e.smooth, e.joinsAcross(a))
	}
	for _, j := range s.Joins() {
		e.material = append(e.material, join{form: e.newForm(j)})
	}
	if t := s.Time(); t >= 0 {
		for _, j := range e.smooth[t] {
			e.starts = append(e.starts, j.form)
		}
	}
	return e
}

// Linear reports whether the equations are linear in all that is solved for.
func (e *Equations) Linear() bool { return e.linear }

// Starts are the raw unknowns as they are held, or else as they start.
func (e *Equations) Starts() []float64 {
	if e.held != nil {
		return slices.Clone(e.held)
	}
	return e.System.Starts()
}

func (f *form) nonlinear() bool {
	slopes := slices.Concat(f.byJet, f.byIntegral)
	return expr.Jets(slopes...) != nil || expr.Integrals(slopes...) != nil || f.Holds(func(e *expr.Expr) bool {
		return e.Op == expr.OpSign && expr.Jets(e) != nil // Its slope is zero.
	})
}

func (e *Equations) newForm(of *expr.Expr) *form {
	f := &form{Expr: of, jets: expr.Jets(of), switches: region.Surfaces(of)}
	for _, jet := range f.jets {
		f.byJet = append(f.byJet, of.Partial(expr.Field(jet)))
	}
	f.byUnknown = sync.OnceValue(func() (slopes []*expr.Expr) {
		for k := range e.Unknowns {
			slopes = append(slopes, of.Partial(expr.Unknown(k)))
		}
		return slopes
	})
	for _, i := range e.integrals {
		f.byIntegral = append(f.byIntegral, of.Partial(i.leaf))
	}
	return f
}

// overDomain reports whether a term is an equation that holds throughout the domain, or a part of it.
func overDomain(s *system.System, t system.Term) bool {
	return slices.ContainsFunc(s.Sites[t.Site].Places, isVolume)
}

func isVolume(p region.Place) bool { return len(p.At) == 0 && p.On == nil && !p.Boundary && !p.BoxOnly }

// fitOrder is taken for a field that only data determine: its value and slope are then continuous.
const fitOrder = 2

// Orders gives, for each field, its highest derivative along each axis in the equations over the domain.
func Orders(s *system.System) []expr.Order {
	orders, governed := make([]expr.Order, len(s.Fields)), make([]bool, len(s.Fields))
	for _, t := range s.Terms {
		for _, jet := range expr.Jets(t.Residual) {
			for a := 0; a < len(s.Axes) && overDomain(s, t); a++ {
				orders[jet.Field][a], governed[jet.Field] = max(orders[jet.Field][a], jet.Order[a]), true
			}
		}
	}
	for f := range orders {
		for a := 0; a < len(s.Axes) && !governed[f]; a++ {
			orders[f][a] = fitOrder
		}
	}
	return orders
}

// joinsAcross lists each field's derivatives along an axis below the highest that the equations take.
func (e *Equations) joinsAcross(axis int) (joins []join) {
	for f, highest := range e.Orders {
		for k := range highest[axis] {
			jet := expr.Jet{Field: f}
			jet.Order[axis] = k
			j := join{form: e.newForm(expr.Field(jet))}
			for a := range e.Axes {
				if a == axis || a == e.Time() || axis == e.Time() {
					continue
				}
				for n := int8(1); n < highest[a] && k+n < highest[axis]; n++ {
					var order expr.Order
					mixed := jet
					order[a], mixed.Order[a] = n, n
					j.along = append(j.along, tangent{e.newForm(expr.Field(mixed)), order})
				}
			}
			joins = append(joins, j)
		}
	}
	return joins
}
