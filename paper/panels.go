package paper

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

type figureFunc = func(context.Context, shelf) (viz.Figure, error)

// caption states a run's settings and its error.
func caption(r *Record) string {
	text := fmt.Sprintf("%s: %s", r.Name, r.Result.Architecture)
	for _, e := range r.Problem.Network.Embeddings {
		text += "; " + joined(" for ", "σ = "+strings.Trim(strings.ReplaceAll(fmt.Sprint(e.Sigmas), " ", " and "), "[]"), strings.Join(e.Axes, ", "))
	}
	t := r.Problem.Training
	for _, term := range slices.Sorted(maps.Keys(t.Weights)) {
		text += fmt.Sprintf("; %s weighted %v", term, t.Weights[term])
	}
	text += fmt.Sprintf("; %d steps of Adam, batch %d", r.Result.Steps, t.Batch)
	if t.Sampling == "grid" {
		text += " on grids"
	}
	text += "."
	if r.Result.RelL2 > 0 {
		text += fmt.Sprintf(" Relative L2 error %.2e.", r.Result.RelL2)
	}
	return text
}

func stepsOf(r *Record) (steps []float64) {
	for _, step := range r.Result.History.Steps {
		steps = append(steps, float64(step))
	}
	return steps
}

// termsPanel draws one history for each term of the loss.
func termsPanel(title, quantity string, r *Record, terms map[string][]float64) viz.Lines {
	panel := viz.Lines{Title: title, XLabel: "step", YLabel: quantity, LogY: true}
	for _, name := range slices.Sorted(maps.Keys(terms)) {
		panel.Series = append(panel.Series, viz.Series{Label: name, X: stepsOf(r), Y: terms[name]})
	}
	return panel
}

func lossPanel(r *Record) viz.Lines {
	return termsPanel("losses", "mean square residual", r, r.Result.History.Losses)
}

func errorPanel(records ...*Record) viz.Lines {
	panel := viz.Lines{Title: "error over training, sampled", XLabel: "step", YLabel: "relative L2 error", LogY: true}
	for _, r := range records {
		series := viz.Series{X: stepsOf(r), Y: r.Result.History.RelL2}
		if len(records) > 1 {
			series.Label = fmt.Sprint("seed ", r.Result.Seed)
		}
		panel.Series = append(panel.Series, series)
	}
	return panel
}

// comparison is u on a grid: exact, predicted, and the second less the first.
type comparison [3][]float64

func compared(exact, predicted []float64) comparison {
	return comparison{exact, predicted, floats.SubTo(make([]float64, len(exact)), predicted, exact)}
}

func compare(m *pinnlib.Model, coordinates ...[]float64) (comparison, error) {
	points := pinnlib.Grid(coordinates...)
	exact, err := m.Evaluate(m.Problem().Exact["u"], points)
	if err != nil {
		return comparison{}, err
	}
	predicted, err := m.Evaluate("u", points)
	if err != nil {
		return comparison{}, err
	}
	return compared(exact, predicted), nil
}

// maps draws the three after a template, whose title follows each one's. Exact and predicted share their colours.
func (c comparison) maps(template viz.Heatmap) (row []viz.Panel) {
	for i, name := range []string{"exact", "predicted", "error"} {
		h := template
		h.Title, h.Values, h.ColorGroup = name+template.Title, c[i], template.Title+template.ColorLabel
		if name == "error" {
			h.ColorGroup, h.Diverging = "", floats.Min(h.Values) < 0
		}
		if name == "error" && h.Diverging {
			h.ColorLabel = "predicted − exact"
		}
		row = append(row, h)
	}
	return row
}
