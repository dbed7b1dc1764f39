package system

import (
	"maps"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// Output is a number to report: an expression of unknowns and of integrals that leave no axis free.
type Output struct {
	Name string
	Expr *expr.Expr
}

// Piecewise is a solution that is smooth only within each of its cells, which tile the domain.
type Piecewise interface {
	Solution
	Cells() []region.Box
}

// Integrals lists the integrals in the terms, each once. None holds another.
func (s *System) Integrals() []*expr.Integral { return expr.Integrals(s.Residuals(-1)...) }

// PlacesAt lists an integral's places at one time, unless they fix their own.
func (s *System) PlacesAt(in *expr.Integral, time float64) (places []region.Place) {
	for _, place := range in.Places {
		if t := s.Time(); t >= 0 && !place.Fixes(t) {
			at := map[int]float64{t: time}
			maps.Copy(at, place.At)
			place.At = at
		}
		places = append(places, region.Place(place))
	}
	return places
}

// start is the first time, or zero in a steady problem.
func (s *System) start() float64 {
	if s.Time() < 0 {
		return 0
	}
	return s.Axes[s.Time()].Min
}

// The points of a fixed rule on each place. An integral that varies with time takes them anew for every row.
const steadyRulePoints, varyingRulePoints = 512, 128

// SetRule gives an integral its fixed rule, which is made when first wanted.
func (s *System) SetRule(in *expr.Integral) {
	in.Rule = sync.OnceValue(func() (q expr.Quadrature) {
		count := steadyRulePoints
		if in.Time >= 0 {
			count = varyingRulePoints
		}
		for i, place := range s.PlacesAt(in, s.start()) {
			rule := s.Domain.Quadrature(place, cutsOf(expr.Switches(in.Integrand)), count)
			points := PointsOf(rule, in.Integrand.UsesNormal(len(s.Axes)))
			if in.Time >= 0 && !in.Places[i].Fixes(in.Time) {
				points[in.Time] = slices.Repeat([]float64{math.NaN()}, points.Len())
			}
			q.Points, q.Weights = Points(q.Points).Append(points), append(q.Weights, rule.Weights...)
		}
		return q
	})
}

// Nodes are the points of an integral's fixed rule for each of the given points in turn or, if the integral does not
// vary with time, once for them all.
func Nodes(in *expr.Integral, points Points) (nodes Points) {
	if in.Time < 0 {
		return in.Rule().Points
	}
	for _, time := range points[in.Time] {
		from := nodes.Len()
		nodes = nodes.Append(in.Rule().Points)
		for i, t := range nodes[in.Time][from:] {
			if math.IsNaN(t) {
				nodes[in.Time][from+i] = time
			}
		}
	}
	return nodes
}

// Env evaluates what the expressions need of a solution at the points. Integrals take their fixed rules, as in training.
func (s *System) Env(u Solution, points Points, exprs ...*expr.Expr) expr.Env {
	return s.env(u, points, exprs, func(in *expr.Integral, point Points) float64 {
		return floats.Dot(in.Rule().Weights, in.Integrand.Eval(s.Env(u, Nodes(in, point), in.Integrand)))
	})
}

// AccurateEnv is Env with each integral taken by Integrate, once for each different time.
func (s *System) AccurateEnv(u Solution, points Points, exprs ...*expr.Expr) expr.Env {
	return s.env(u, points, exprs, func(in *expr.Integral, point Points) float64 {
		time := s.start()
		if in.Time >= 0 {
			time = point[in.Time][0]
		}
		value, _ := s.Integrate(u, in, time)
		return value
	})
}

func (s *System) env(u Solution, points Points, exprs []*expr.Expr, integrate func(*expr.Integral, Points) float64) expr.Env {
	env := expr.Env{Columns: points, Integrals: map[*expr.Integral][]float64{}}
	if jets := expr.Jets(exprs...); jets != nil {
		env.Jets = u.Jets(points[:len(s.Axes)], jets)
	}
	if len(s.Unknowns) > 0 {
		env.Unknowns = s.Values(u.RawUnknowns())
	}
	for _, in := range expr.Integrals(exprs...) {
		env.Integrals[in] = ByTime(in, points, func(point Points) float64 { return integrate(in, point) })
	}
	return env
}

// ByTime gives each point a value, which it computes only once for all the points at which the integral is the same.
func ByTime[T any](in *expr.Integral, points Points, compute func(point Points) T) []T {
	values, done := make([]T, points.Len()), map[float64]T{}
	for i := range values {
		var time float64
		if in.Time >= 0 {
			time = points[in.Time][i]
		}
		if _, ok := done[time]; !ok {
			done[time] = compute(points.Slice(i, i+1))
		}
		values[i] = done[time]
	}
	return values
}

// Value evaluates an expression that leaves no axis free, such as an output.
func (s *System) Value(u Solution, e *expr.Expr) float64 {
	anywhere := Product(slices.Repeat([][]float64{{0}}, len(s.Axes))...)
	return e.Eval(s.AccurateEnv(u, anywhere, e))[0]
}

// Integrate takes an integral at one time, to rounding if it can, and estimates the error of the quadrature.
// A Piecewise solution is integrated cell by cell.
func (s *System) Integrate(u Solution, in *expr.Integral, time float64) (value, estimate float64) {
	cuts := cutsOf(expr.Switches(in.Integrand))
	integrand := func(rule region.Rule) []float64 {
		points := PointsOf(rule, in.Integrand.UsesNormal(len(s.Axes)))
		return in.Integrand.Eval(s.AccurateEnv(u, points, in.Integrand))
	}
	piecewise, _ := u.(Piecewise)
	for _, place := range s.PlacesAt(in, time) {
		var v, e float64
		if dimension := s.Domain.Dimension(place); piecewise != nil && dimension > 0 && len(s.Space()) <= maxCellAxes {
			v, e = s.integrateCells(place, piecewise.Cells(), cuts, integrand)
		} else { // The only error that Integrate returns is its integrand's.
			v, e, _ = s.Domain.Integrate(place, cuts, func(rule region.Rule) ([]float64, error) { return integrand(rule), nil })
		}
		value, estimate = value+v, estimate+e
	}
	return value, estimate
}

const (
	// maxCellAxes is the number of axes of space beyond which a Gauss rule on every cell is too dear.
	maxCellAxes = 3
	// A cell's rule grows by half, from firstCellOrder points along an axis, until two agree to cellTolerance of the
	// integral of the magnitude, or it has passed maxCellOrder along an axis or maxCellPoints in all.
	firstCellOrder = 8
	maxCellOrder   = 1000
	maxCellPoints  = 20_000
	cellTolerance  = 1e-13
)

func (s *System) integrateCells(place region.Place, cells []region.Box, cuts []region.Surface,
	integrand func(region.Rule) []float64) (value, estimate float64) {
	for _, cell := range cells {
		var sum, change float64
		for n := firstCellOrder; ; n += n / 2 {
			rule := s.Domain.FineRule(place, cell, cuts, slices.Repeat([]int{n}, len(s.Axes)))
			if len(rule.Weights) == 0 {
				break
			}
			terms := integrand(rule)
			floats.Mul(terms, rule.Weights)
			sum, change = floats.Sum(terms), math.Abs(floats.Sum(terms)-sum)
			spent := n > maxCellOrder || len(terms) > maxCellPoints
			if n > firstCellOrder && (spent || !(change > cellTolerance*floats.Norm(terms, 1))) {
				break
			}
		}
		value, estimate = value+sum, estimate+change
	}
	return value, estimate
}
