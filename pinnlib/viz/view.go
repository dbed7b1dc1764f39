package viz

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

const (
	visiblePeriods = 40 // the most that a panel can show along an axis
	zoomedPeriods  = 6
	perPeriod      = 5 // samples that give the root mean square of one period
)

// view is a grid on a line or a plane through a model's domain.
type view struct {
	sides []side
	section
	points *mat.Dense
	values map[string][]float64    // of the fields and the expressions that have been asked for
	inside func(x, y float64) bool // of a plane
}

// side is an axis of a view, with the number of periods that the fields have along it.
type side struct {
	pinnlib.Axis
	index   int
	periods float64
	cells   []float64 // the coordinates drawn
	samples int       // in each cell
}

func (s side) at(fraction float64) float64 { return s.Min + fraction*(s.Max-s.Min) }

func (s side) crowded() bool { return s.periods > visiblePeriods }

// thinnest is the ratio of its sides beyond which a plane is stretched, to show anything at all.
const thinnest = 20

// aspectOf is a plane's width over its height, or zero if it is not drawn to scale.
func aspectOf(sides []side) float64 {
	if len(sides) < 2 || sides[0].Name == "t" || sides[1].Name == "t" {
		return 0
	}
	if aspect := (sides[0].Max - sides[0].Min) / (sides[1].Max - sides[1].Min); max(aspect, 1/aspect) <= thinnest {
		return aspect
	}
	return 0
}

// cut chooses up to two axes to show, space before time. Of those that are left, it slices the first of space, or else
// time. It fixes the others: time at its end, and space off the middle, which is often a node.
func (s *scene) cut(domain []pinnlib.Axis, at map[string]float64, animated bool) error {
	var names []string
	var free []side
	for a, axis := range domain {
		names = append(names, axis.Name)
		margin := 1e-6 * (axis.Max - axis.Min) // for an end that is typed with fewer digits
		if value, fixed := at[axis.Name]; !fixed {
			free = append(free, side{Axis: axis, index: a})
		} else if !(axis.Min-margin <= value && value <= axis.Max+margin) {
			return usererror.Input("%s = %g is outside the domain, which runs from %g to %g", axis.Name, value, axis.Min, axis.Max)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(at)) {
		if !slices.Contains(names, name) {
			return usererror.Input("there is no axis %q; choose from %q", name, names)
		}
	}
	time, shown := slices.IndexFunc(free, func(s side) bool { return s.Name == "t" }), min(len(free), 2)
	switch {
	case animated && (time < 0 || len(free) < 2):
		return usererror.Input("an animation needs t and one more axis that are not fixed")
	case len(free) == 0:
		return usererror.Input("every axis is fixed, which leaves nothing to draw")
	case time >= 0 && (animated || len(free) > 2):
		free, shown = slices.Concat(free[:time], free[time+1:], free[time:time+1]), min(len(free)-1, 2)
	}
	s.sides = free[:shown]
	sliced, fractions := -1, []float64{0}
	switch {
	case animated:
		sliced, fractions = free[len(free)-1].index, pinnlib.Linspace(0, 1, frames)
	case len(free) > 2 && free[2].Name == "t":
		sliced, fractions = free[2].index, []float64{0, 0.4, 1}
	case len(free) > 2:
		sliced, fractions = free[2].index, []float64{0.15, 0.4, 0.7}
	}
	for _, fraction := range fractions {
		c := section{fixed: make([][]float64, len(domain))}
		for a, axis := range domain {
			value, given := at[axis.Name]
			switch along := (side{Axis: axis}); {
			case slices.ContainsFunc(s.sides, func(s side) bool { return s.index == a }):
				continue
			case given:
			case a == sliced:
				value = along.at(fraction)
			case axis.Name == "t":
				value = axis.Max
			default:
				value = along.at(0.4)
			}
			c.fixed[a], c.where = []float64{value}, fmt.Sprintf("%s, %s = %.6g", c.where, axis.Name, value)
		}
		s.sections = append(s.sections, c)
	}
	return nil
}

// views returns a view of each section, from about the given number of points, and a zoom of the last if it needs one.
func (s *scene) views(points int) (views []view, err error) {
	sides, last := slices.Clone(s.sides), s.sections[len(s.sections)-1]
	for k := range sides {
		for _, c := range []section{last, s.sections[0]}[:min(len(s.sections), 2)] {
			periods, err := s.periodsAlong(k, c.fixed)
			if err != nil {
				return nil, err
			}
			sides[k].periods = max(sides[k].periods, periods)
		}
	}
	for _, c := range s.sections {
		views = append(views, s.sample(sides, c, points))
	}
	if !slices.ContainsFunc(sides, side.crowded) {
		return views, nil
	}
	for k, along := range sides {
		if half := zoomedPeriods / along.periods / 2; along.crowded() {
			sides[k].Min, sides[k].Max, sides[k].periods = along.at(0.5-half), along.at(0.5+half), zoomedPeriods
		}
	}
	last.where += ", zoomed in"
	return append(views, s.sample(sides, last, points/5)), nil
}

// isResidual reports whether a name stands for an equation. It does not where the fields are drawn.
func (s *scene) isResidual(name string) bool {
	_, isEquation := s.model.Problem().Equations[name]
	return isEquation && !s.fields
}

func (s *scene) evaluate(name string, points mat.Matrix) ([]float64, error) {
	if s.isResidual(name) {
		return s.model.Residual(name, points)
	}
	return s.model.Evaluate(name, points)
}

// values is an expression at a view's points. One pass through the model gives all the fields.
func (s *scene) values(v *view, name string) (_ []float64, err error) {
	if values, known := v.values[name]; known {
		return values, nil
	}
	fields := s.model.Problem().Fields
	if !s.fields || !slices.Contains(fields, name) {
		v.values[name], err = s.evaluate(name, v.points)
		return v.values[name], err
	}
	all, err := s.model.Predict(v.points)
	if err != nil {
		return nil, err
	}
	for f, field := range fields {
		v.values[field] = mat.Col(nil, f, all)
	}
	return v.values[name], nil
}

// periodsAlong counts the swings of what is drawn, and of exact fields, on a line or two along a side.
// The points are irregular, so that no frequency can pass for a low one, and are refined until they resolve the swings.
func (s *scene) periodsAlong(k int, fixed [][]float64) (float64, error) {
	formulas, coordinates, most := slices.Clone(s.names), slices.Clone(fixed), 0
	if s.fields {
		formulas = slices.AppendSeq(formulas, maps.Values(s.model.Problem().Exact))
	}
	for _, fraction := range []float64{0.13, 0.58}[:len(s.sides)] {
		for _, along := range s.sides {
			coordinates[along.index] = []float64{along.at(fraction)}
		}
		for n := 512; n == 512 || most > n/16 && n <= 1<<15; n *= 4 {
			line := make([]float64, n)
			for i := range line {
				_, offset := math.Modf(float64(i*i) * math.Phi)
				line[i] = s.sides[k].at((float64(i) + offset) / float64(n))
			}
			coordinates[s.sides[k].index] = line
			for _, formula := range formulas {
				values, err := s.evaluate(formula, pinnlib.Grid(coordinates...))
				if err != nil {
					return 0, err
				}
				most = max(most, swings(slices.DeleteFunc(values, math.IsNaN)))
			}
		}
	}
	return float64(most) / 2, nil
}

// extent is the range of the values that can be shown, or from +∞ to -∞ if there are none.
func extent(values []float64) Range {
	r := Range{math.Inf(1), math.Inf(-1)}
	for _, v := range values {
		if (axis{}).shows(v) {
			r = Range{min(r[0], v), max(r[1], v)}
		}
	}
	return r
}

func straddlesZero(r Range) bool { return r[1] > r[0] && min(-r[0], r[1]) > (r[1]-r[0])/10 }

// swings counts the turns by more than a twentieth of the values' range.
func swings(values []float64) (count int) {
	r := extent(values)
	least, extreme, direction := (r[1]-r[0])/20, math.Inf(-1), 1.0
	for _, v := range values {
		if change := direction * (v - extreme); change > 0 {
			extreme = v
		} else if -change > least {
			count, extreme, direction = count+1, v, -direction
		}
	}
	return count
}

// sample shares the points among the sides by their periods and lengths. On a crowded side of a plane, each cell
// spans one period.
func (s *scene) sample(sides []side, c section, points int) view {
	v, coordinates := view{sides: slices.Clone(sides), section: c, values: map[string][]float64{}}, slices.Clone(c.fixed)
	need := func(k int) float64 {
		length := math.Pow(cmp.Or(aspectOf(sides), 1), float64(1-2*k)) // relative to the other side
		return min(max(sides[k].periods, 4, 4*length), visiblePeriods)
	}
	for k := range v.sides {
		s, n := &v.sides[k], min(points, 2000+int(30*sides[k].periods))
		if s.samples = 1; len(sides) == 2 {
			if n = int(math.Sqrt(float64(points) * need(k) / need(1-k))); s.crowded() {
				s.samples = perPeriod
			}
		}
		step := (s.Max - s.Min) / max(s.periods, 1) / perPeriod
		inset := step * float64(s.samples-1) / 2
		s.cells = pinnlib.Linspace(s.Min+inset, s.Max-inset, n/s.samples)
		for _, centre := range s.cells {
			coordinates[s.index] = append(coordinates[s.index], pinnlib.Linspace(centre-inset, centre+inset, s.samples)...)
		}
	}
	v.points = pinnlib.Grid(coordinates...)
	v.inside = func(x, y float64) bool {
		at := slices.Clone(c.fixed)
		at[v.sides[0].index], at[v.sides[1].index] = []float64{x}, []float64{y}
		inside, err := s.model.Contains(pinnlib.Grid(at...))
		return err == nil && inside[0]
	}
	return v
}

// panel draws values at the view's points. A line also shows the exact values, unless they are nil.
func (v view) panel(name string, values, exact []float64) Panel {
	x := v.sides[0]
	if len(v.sides) == 1 {
		l := Lines{Title: name + v.where, XLabel: x.Name, YLabel: name, Series: []Series{{X: x.cells, Y: values}}}
		if exact != nil && !x.crowded() {
			l.Series = []Series{{Label: "predicted", X: x.cells, Y: values}, {Label: "exact", X: x.cells, Y: exact, Style: Dashed}}
		}
		return l
	}
	y := v.sides[1]
	h := Heatmap{Title: name + v.where, XLabel: x.Name, YLabel: y.Name, X: x.cells, Y: y.cells, Values: values,
		Diverging: straddlesZero(extent(values)), ToScale: aspectOf(v.sides) > 0, inside: v.inside}
	if x.crowded() || y.crowded() {
		h.Title, h.Values, h.Diverging = "local rms of "+h.Title, make([]float64, len(x.cells)*len(y.cells)), false
		row := len(y.cells) * y.samples
		for i, value := range values {
			cell := &h.Values[i/row/x.samples*len(y.cells)+i%row/y.samples]
			*cell = math.Hypot(*cell, value/math.Sqrt(float64(x.samples*y.samples)))
		}
	}
	return h
}
