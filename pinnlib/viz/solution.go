package viz

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// Solution draws a solve under its equations: each field, its error, true or else estimated, the streamlines of a
// flow, each unknown function with its band, the observations over the fit with their misfit, and the history of the
// losses, the error and the unknowns. Where the periods are too many to see, it adds a zoom.
// Of three axes or more it shows the first two in space, on three slices or at three times.
func Solution(r *pinnlib.Result) (Figure, error) {
	if r == nil || r.Model == nil {
		return Figure{}, errors.New("the result has no model to draw; check the error from Solve")
	}
	s, err := Plot{}.scene(r.Model, false)
	if err != nil {
		return Figure{}, err
	}
	points := solutionPoints / min(len(s.sections), 2)
	if r.Backend == "go" {
		points /= 4
	}
	notes := []string{r.Verdict}
	if r.Method != "" {
		notes = []string{r.Method + ", " + r.Architecture + ".", r.Verdict}
	}
	first := func(limit int, what string, names []string) []string {
		if len(names) > limit {
			notes = append(notes, fmt.Sprintf("Only %d of the %d %s are shown.", limit, len(names), what))
		}
		return names[:min(limit, len(names))]
	}
	s.names = first(6, "fields", s.names)
	views, err := s.views(points)
	if err != nil {
		return Figure{}, err
	}
	groups, err := s.panels(views, false)
	for f := 0; f < len(s.names) && err == nil; f++ {
		groups[f], err = s.withError(groups[f], s.names[f], views)
	}
	if err != nil {
		return Figure{}, err
	}
	var rest []Panel
	for _, name := range first(3, "unknown functions", slices.Sorted(maps.Keys(r.Model.Problem().UnknownFunctions))) {
		panels, err := functionPanels(r.Model, name, &views[len(s.sections)-1])
		if rest = append(rest, panels...); err != nil {
			return Figure{}, err
		}
	}
	observed := r.Model.Observations()
	for i := range first(3, "sets of observations", make([]string, len(observed))) {
		panels, err := readingPanels(r.Model, observed[i], r.Noise[observed[i].Name])
		if rest = append(rest, panels...); err != nil {
			return Figure{}, err
		}
	}
	if h := r.History; len(h.Steps) > 1 {
		terms, unknowns := slices.Sorted(maps.Keys(h.Losses)), slices.Sorted(maps.Keys(h.Unknowns))
		rest = append(rest, historyPanels(h, first(10, "losses", terms), first(6, "unknowns", unknowns))...)
	}
	if len(r.Unknowns) > 0 {
		notes = append(notes, "Learned: "+listed(r.Unknowns, titleConstants)+".")
	}
	f := s.figure(titleOf(r.Model.Problem()), groups, rest)
	f.Note = strings.Join(notes, " ")
	return f, nil
}

// solutionPoints keep the figure within a second or so of a solve's time.
const solutionPoints = 24_000

// withError adds to a field's panels its error on the last section, and its exact values on a line, if they are known.
// Otherwise it adds the estimated error.
func (s *scene) withError(panels []Panel, field string, views []view) ([]Panel, error) {
	formula, known := s.model.Problem().Exact[field]
	last := len(s.sections) - 1
	if !known {
		v := &views[last]
		if estimated, err := s.model.EstimatedError(v.points); err == nil { // It fails only if there is no estimate.
			column := mat.Col(nil, slices.Index(s.model.Problem().Fields, field), estimated)
			panels = append(panels, v.panel("estimated error of "+field, column, nil))
		}
		return panels, nil
	}
	for i := last; i < len(views); i++ {
		v := &views[i]
		exact, err := s.model.Evaluate(formula, v.points)
		if err != nil {
			return nil, err
		}
		if len(s.sides) == 1 {
			panels[i] = v.panel(field, v.values[field], exact)
		}
		if i == last {
			panels = append(panels, v.panel("error of "+field, floats.SubTo(make([]float64, len(exact)), v.values[field], exact), nil))
		}
	}
	return panels, nil
}

func historyPanels(h pinnlib.History, terms, unknowns []string) (panels []Panel) {
	steps, style := make([]float64, len(h.Steps)), Solid
	for i, step := range h.Steps {
		steps[i] = float64(step)
	}
	if len(steps) < 20 {
		style = LineMarkers
	}
	var span Range
	if slices.Max(steps) < 10 { // Fitted to so few, the ticks would fall between steps.
		span = Range{0, 10}
	}
	losses := Lines{Title: "losses", XLabel: "step", XRange: span, YLabel: "mean square residual", LogY: true}
	for _, name := range terms {
		losses.Series = append(losses.Series, Series{Label: name, X: steps, Y: h.Losses[name], Style: style})
	}
	panels = append(panels, losses)
	if len(h.RelL2) == len(steps) {
		panels = append(panels, Lines{Title: "error over training", XLabel: "step", XRange: span, YLabel: "relative L2 error", LogY: true,
			Series: []Series{{X: steps, Y: h.RelL2, Style: style}}})
	}
	for _, name := range unknowns {
		values := h.Unknowns[name]
		lowest := floats.Min(values)
		panels = append(panels, Lines{Title: name + " over training", XLabel: "step", XRange: span, YLabel: name, LogY: lowest > 0 && floats.Max(values) > 20*lowest,
			Series: []Series{{X: steps, Y: values, Style: style}}})
	}
	return panels
}
