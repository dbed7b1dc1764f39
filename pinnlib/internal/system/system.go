// Package system is a checked problem, as the solvers see it: loss terms, the sites where they are
// sampled, and the measures by which any solution is judged. It runs on the host.
package system

import (
	"cmp"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// Axis is one side of the domain's box.
type Axis struct {
	Name     string  `json:"name"`
	Min      float64 `json:"min"`
	Max      float64 `json:"max"`
	Periodic bool    `json:"periodic,omitempty"`
}

// Length is Max - Min.
func (a Axis) Length() float64 { return a.Max - a.Min }

// Unit maps the axis to [-1/2, 1/2].
func (a Axis) Unit(x float64) float64 { return (x-a.Min)/a.Length() - 0.5 }

// At is the coordinate a fraction of the way along the axis.
func (a Axis) At(fraction float64) float64 { return a.Min + fraction*a.Length() }

// Wrap moves a coordinate of a periodic axis into its first period, and leaves any other as it is.
func (a Axis) Wrap(x float64) float64 {
	if a.Periodic && (x < a.Min || x > a.Max) {
		return x - math.Floor((x-a.Min)/a.Length())*a.Length()
	}
	return x
}

// Unknown is a learned scalar. Optimisers move its raw form, which is free of units: the logarithm
// of a positive unknown, or else the value as a multiple of the start.
type Unknown struct {
	Name     string
	Start    float64
	Positive bool
}

// Unit is the size of the start, or 1 for a start of zero.
func (u Unknown) Unit() float64 {
	if u.Start == 0 {
		return 1
	}
	return math.Abs(u.Start)
}

// Raw is the inverse of Value.
func (u Unknown) Raw(value float64) float64 {
	if u.Positive {
		return math.Log(value)
	}
	return value / u.Unit()
}

// Value is the unknown in the user's units.
func (u Unknown) Value(raw float64) float64 {
	if u.Positive {
		return math.Exp(raw)
	}
	return raw * u.Unit()
}

// Slope is the derivative of Value.
func (u Unknown) Slope(raw float64) float64 {
	if u.Positive {
		return math.Exp(raw)
	}
	return u.Unit()
}

// Site is where terms are sampled: a union of places, or the rows of a table.
// Terms at one site share their points, and so their pass through the network.
type Site struct {
	Places  []region.Place // The whole domain is one place, the zero value.
	Normals bool           // A residual holds the normal, so the points carry it in as many columns again as there are axes.
	Rows    Points         // the axes, then the observed values

	branches bool // A term holds a condition, which may pick out a thin layer.
}

// Term is one part of the loss: the mean square of a residual over a site.
type Term struct {
	Name     string
	Residual *expr.Expr
	Site     int
	// Stated, if not nil, is the residual with each d() as it was written, which keeps the jumps and fluxes.
	Stated *expr.Expr
	// Sigma, of observations, is the deviation of their noise where the user knows it: a number or a column.
	Sigma *expr.Expr
}

// Jets lists those of the residual and of its integrands.
func (t Term) Jets() []expr.Jet { return expr.Jets(expr.WithIntegrands(t.Residual)...) }

func (t Term) stated() *expr.Expr { return cmp.Or(t.Stated, t.Residual) }

// System is a checked problem.
type System struct {
	Axes     []Axis
	Fields   []string
	Unknowns []Unknown
	Sites    []Site
	Terms    []Term
	// Domain is the box of the Axes with its shape; see DomainOf.
	Domain region.Domain
	// Guess has, by field, the known expression from which a solve starts, or nil.
	Guess   []*expr.Expr
	Outputs []Output
	// Functions are the unknown functions, whose coefficients come after the scalars among the Unknowns.
	Functions []UnknownFunction
	Tables    []Table

	samplers samplers
}

// DomainOf is the part of the axes' box where a shape, which may be nil, holds.
func DomainOf(axes []Axis, shape *expr.Expr) region.Domain {
	d := region.Domain{Shape: shape, Time: timeOf(axes)}
	for _, a := range axes {
		d.Box.Low, d.Box.High = append(d.Box.Low, a.Min), append(d.Box.High, a.Max)
		d.Periodic = append(d.Periodic, a.Periodic)
	}
	return d
}

// Solution is anything that gives fields and their derivatives at points.
type Solution interface {
	Jets(points Points, jets []expr.Jet) map[expr.Jet][]float64
	// RawUnknowns are the unknowns in the form that optimisers move.
	RawUnknowns() []float64
}

// Add appends a term that holds at the given places. Its residual may be as stated, or expanded.
func (s *System) Add(name string, residual *expr.Expr, places []region.Place) {
	site := slices.IndexFunc(s.Sites, func(o Site) bool { return slices.EqualFunc(o.Places, places, samePlace) })
	if site < 0 {
		site = len(s.Sites)
		s.Sites = append(s.Sites, Site{Places: places})
	}
	t := Term{Name: name, Residual: residual.Expanded(), Site: site, Stated: residual}
	s.Sites[site].Normals = s.Sites[site].Normals || t.Residual.UsesNormal(len(s.Axes))
	s.Sites[site].branches = s.Sites[site].branches || residual.Holds((*expr.Expr).IsCondition)
	s.Terms = append(s.Terms, t)
}

func samePlace(p, q region.Place) bool { return expr.Place(p).Equal(expr.Place(q)) }

// IsData reports whether a term fits observations.
func (s *System) IsData(t Term) bool { return s.Sites[t.Site].Rows != nil }

// HasData reports whether any term fits observations.
func (s *System) HasData() bool { return slices.ContainsFunc(s.Terms, s.IsData) }

// Linear reports whether every term is linear in the fields, and nothing else is learned.
func (s *System) Linear() bool {
	return len(s.Unknowns) == 0 && !slices.ContainsFunc(s.Terms, func(t Term) bool { return !t.Residual.Linear() })
}

// Time is the index of the axis t, or -1.
func (s *System) Time() int { return timeOf(s.Axes) }

func timeOf(axes []Axis) int {
	return slices.IndexFunc(axes, func(a Axis) bool { return a.Name == "t" })
}

// Space lists every axis but t.
func (s *System) Space() (axes []int) {
	for a := range s.Axes {
		if a != s.Time() {
			axes = append(axes, a)
		}
	}
	return axes
}

// Residuals lists the residuals of the terms at a site, or at all sites if site is negative.
func (s *System) Residuals(site int) (residuals []*expr.Expr) {
	for _, t := range s.Terms {
		if site < 0 || t.Site == site {
			residuals = append(residuals, t.Residual)
		}
	}
	return residuals
}

// Values turns raw unknowns into the user's units.
func (s *System) Values(raw []float64) (values []float64) {
	for i, u := range s.Unknowns {
		values = append(values, u.Value(raw[i]))
	}
	return values
}

// Starts are the raw unknowns before any training.
func (s *System) Starts() (raw []float64) {
	for _, u := range s.Unknowns {
		raw = append(raw, u.Raw(u.Start))
	}
	return raw
}

// FieldJets are the fields themselves, undifferentiated.
func (s *System) FieldJets() []expr.Jet {
	jets := make([]expr.Jet, len(s.Fields))
	for f := range jets {
		jets[f].Field = f
	}
	return jets
}
