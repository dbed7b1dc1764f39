package viz

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

const (
	// shownReadings bounds the markers of a panel, and shownProbes the places that get a curve each.
	shownReadings, shownProbes = 600, 6
	curvePoints                = 300
	// bandWidth is that of a band on either side, in standard errors or deviations of the noise.
	bandWidth = 2
)

// readingPanels draws observations over the fit, and their misfit. Those of a few probes get a curve each, along the
// axis on which they vary most. Scattered ones stand against the fitted values.
func readingPanels(m *pinnlib.Model, o pinnlib.Observations, noise float64) ([]Panel, error) {
	title := o.Name
	if len(o.Values) > shownReadings {
		title = fmt.Sprintf("%s (%d of %d)", o.Name, shownReadings, len(o.Values))
		o = thinned(o)
	}
	fitted, err := m.Evaluate(o.Of, o.Points)
	if err != nil {
		return nil, err
	}
	domain := m.Problem().Domain
	along := mostVaried(o.Points, domain)
	fit := Lines{Title: title + " and the fit", XLabel: domain[along].Name, YLabel: o.Of}
	misfit := Lines{Title: "misfit of " + o.Name, XLabel: fit.XLabel, YLabel: "observed − fitted", References: []Reference{{}}}
	coordinates, misses := mat.Col(nil, along, o.Points), floats.SubTo(make([]float64, len(fitted)), o.Values, fitted)
	if o.Sigmas != nil {
		floats.Div(misses, o.Sigmas)
		misfit.YLabel, noise = "(observed − fitted) / sigma", 1
	}
	if noise > 0 {
		misfit.References = []Reference{{Label: "twice the noise", At: bandWidth * noise}, {At: -bandWidth * noise}}
	}
	probes := probesOf(o.Points, along)
	if len(probes) > shownProbes {
		ends := extent(fitted)
		fit.XLabel, fit.YLabel = "fitted "+o.Of, "observed "+o.Of
		fit.Series = []Series{{X: fitted, Y: o.Values, Style: Markers}, {X: ends[:], Y: ends[:]}}
		misfit.Series = []Series{{X: coordinates, Y: misses, Style: Markers}}
		return []Panel{fit, misfit}, nil
	}
	var curves []Series
	for k, rows := range probes {
		line, place := make([][]float64, len(domain)), []string(nil)
		for a, axis := range domain {
			if line[a] = []float64{o.Points.At(rows[0], a)}; a != along {
				place = append(place, fmt.Sprintf("%s = %.4g", axis.Name, line[a][0]))
			}
		}
		line[along] = pinnlib.Linspace(domain[along].Min, domain[along].Max, curvePoints)
		values, err := m.Evaluate(o.Of, pinnlib.Grid(line...))
		if err != nil {
			return nil, err
		}
		x := picked(coordinates, rows)
		fit.Series = append(fit.Series, Series{Label: strings.Join(place, ", "), X: x, Y: picked(o.Values, rows), Style: Markers})
		misfit.Series = append(misfit.Series, Series{X: x, Y: picked(misses, rows), Style: Markers})
		curves = append(curves, Series{X: line[along], Y: values, Color: Color(max(k, 2-len(probes)))})
	}
	fit.Series = append(fit.Series, curves...)
	return []Panel{fit, misfit}, nil
}

// thinned keeps one observation from each stretch of rows, at an offset that follows no period of a grid.
func thinned(o pinnlib.Observations) pinnlib.Observations {
	rows, points := make([]int, shownReadings), mat.NewDense(shownReadings, o.Points.RawMatrix().Cols, nil)
	for i := range rows {
		from, to := i*len(o.Values)/shownReadings, (i+1)*len(o.Values)/shownReadings
		_, offset := math.Modf(float64(i*i) * math.Phi)
		rows[i] = from + int(offset*float64(to-from))
		points.SetRow(i, o.Points.RawRowView(rows[i]))
	}
	if o.Points, o.Values = points, picked(o.Values, rows); o.Sigmas != nil {
		o.Sigmas = picked(o.Sigmas, rows)
	}
	return o
}

func picked(values []float64, rows []int) (kept []float64) {
	for _, i := range rows {
		kept = append(kept, values[i])
	}
	return kept
}

// mostVaried is the axis with the most distinct coordinates, and time in a tie.
func mostVaried(points *mat.Dense, domain []pinnlib.Axis) (along int) {
	most := 0
	for a, axis := range domain {
		distinct := len(slices.Compact(slices.Sorted(slices.Values(mat.Col(nil, a, points)))))
		if distinct > most || distinct == most && axis.Name == "t" {
			along, most = a, distinct
		}
	}
	return along
}

// probesOf groups the rows that differ only along an axis.
func probesOf(points *mat.Dense, along int) (probes [][]int) {
	known := map[string]int{}
	for i := range points.RawMatrix().Rows {
		place := fmt.Sprint(slices.Delete(mat.Row(nil, i, points), along, along+1))
		if _, ok := known[place]; !ok {
			known[place], probes = len(probes), append(probes, nil)
		}
		probes[known[place]] = append(probes[known[place]], i)
	}
	return probes
}

// functionPanels draws an unknown function of one input as a curve with its band. One of more is drawn on the view,
// with its standard error beside it.
func functionPanels(m *pinnlib.Model, name string, v *view) ([]Panel, error) {
	problem, points := m.Problem(), v.points
	inputs := problem.UnknownFunctions[name].Of
	if len(inputs) == 1 {
		points = spread(problem.Domain)
	}
	formulas := map[string]string{"value": name, "input": inputs[0]}
	if exact, known := problem.Exact[name]; known {
		formulas["exact"] = exact
	}
	at := map[string][]float64{}
	for _, key := range slices.Sorted(maps.Keys(formulas)) {
		var err error
		if at[key], err = m.Evaluate(formulas[key], points); err != nil {
			return nil, err
		}
	}
	deviations, _ := m.Evaluate("stderr("+name+")", points) // It fails only if the fit has not settled.
	if len(inputs) > 1 {
		panels := []Panel{v.panel(name, at["value"], at["exact"])}
		if deviations != nil {
			panels = append(panels, v.panel("standard error of "+name, deviations, nil))
		}
		return panels, nil
	}
	var order []int
	for i, x := range at["input"] {
		if !math.IsNaN(x) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(at["input"][i], at["input"][j]) })
	curve := Series{Label: "fitted", X: picked(at["input"], order), Y: picked(at["value"], order)}
	if deviations != nil {
		curve.Label, deviations = "fitted, ± 2 standard errors", picked(deviations, order)
		curve.Low = floats.AddScaledTo(make([]float64, len(order)), curve.Y, -bandWidth, deviations)
		curve.High = floats.AddScaledTo(make([]float64, len(order)), curve.Y, bandWidth, deviations)
	}
	panel := Lines{Title: name + "(" + inputs[0] + ")", XLabel: inputs[0], YLabel: name, Series: []Series{curve}}
	if at["exact"] != nil {
		panel.Series = append(panel.Series, Series{Label: "exact", X: curve.X, Y: picked(at["exact"], order), Style: Dashed})
	}
	return []Panel{panel}, nil
}

// spread fills the box evenly with points that differ along every axis (a Kronecker sequence).
func spread(domain []pinnlib.Axis) *mat.Dense {
	points := mat.NewDense(4*curvePoints, len(domain), nil)
	points.Apply(func(i, a int, _ float64) float64 {
		_, fraction := math.Modf(float64(i) * math.Pow(2, float64(a+1)/float64(len(domain)+1)))
		return side{Axis: domain[a]}.at(fraction)
	}, points)
	return points
}
