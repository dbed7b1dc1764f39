package theory

import (
	"context"
	"fmt"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

// Name is the file name, with no extension, of one of figures 2 to 7. It is empty for any other number.
func Name(number int) string {
	return map[int]string{
		2: "fig02-ntk-sigma-1", 3: "fig03-ntk-sigma-10", 4: "fig04-eigenvector-frequency",
		5: "fig05-regression-sigma-1", 6: "fig06-regression-sigma-10", 7: "fig07-overfitting",
	}[number]
}

// Figure computes one of figures 2 to 7, from seed 0.
func Figure(ctx context.Context, number int) (viz.Figure, error) {
	switch number {
	case 2:
		return eigenvectorFigure(ctx, 1)
	case 3:
		return eigenvectorFigure(ctx, 10)
	case 4:
		return frequencyFigure(ctx)
	case 5:
		return fitFigure(ctx, twoScales, 1, []int{10, 100, 200, 10_000})
	case 6:
		return fitFigure(ctx, twoScales, 10, []int{1, 3, 10, 1000})
	case 7:
		return fitFigure(ctx, sparse, 10, []int{1, 3, 10, 1000})
	}
	return viz.Figure{}, usererror.Input("section 3 has no figure %d; choose from 2 to 7", number)
}

const networkNote = "Fourier feature network, 4 × 100, tanh; σ in cycles over the domain; seed 0."

// eigenvaluePanel stops above the eigenvalues that are only rounding.
func eigenvaluePanel(series ...viz.Series) viz.Lines {
	return viz.Lines{XLabel: "index", YLabel: "eigenvalue", LogX: true, LogY: true, YRange: viz.Range{1e-10, 1e5}, Series: series}
}

func eigenvectorFigure(ctx context.Context, sigma float64) (viz.Figure, error) {
	a, err := analyse(ctx, sigma, 100, 0)
	if err != nil {
		return viz.Figure{}, err
	}
	var vectors []viz.Panel
	for i, s := range a.spectra {
		vectors = append(vectors, viz.Lines{
			Title: fmt.Sprintf("eigenvector %d: %.1f cycles", i+1, s.Centroid()), XLabel: "x", YLabel: "value", YRange: viz.Range{-0.3, 0.3},
			Series: []viz.Series{{X: a.x, Y: a.Vectors[i]}},
		})
	}
	return viz.Figure{
		Title: fmt.Sprintf("The NTK at step %d, σ = %v", a.Step, sigma), PanelHeight: 1.6,
		Note: networkNote + " On 100 even points. Cycles are the spectral centroid, mean removed.",
		Rows: [][]viz.Panel{{eigenvaluePanel(viz.Series{Y: a.Values, Style: viz.LineMarkers})}, vectors[:3], vectors[3:]},
	}, nil
}

// The paper's 100 points would alias the eigenvectors of σ = 50.
const frequencyPoints = 300

var frequencySigmas = []float64{1, 5, 15, 50}

func frequencyFigure(ctx context.Context) (viz.Figure, error) {
	var spectra []viz.Panel
	leading := viz.Series{Label: "the leading eigenvector", X: frequencySigmas, Style: viz.LineMarkers}
	six := viz.Series{Label: "mean of the first six", X: frequencySigmas, Style: viz.LineMarkers}
	for _, sigma := range frequencySigmas {
		a, err := analyse(ctx, sigma, frequencyPoints, 0)
		if err != nil {
			return viz.Figure{}, err
		}
		spectra = append(spectra, viz.Lines{
			Title: fmt.Sprint("leading eigenvector, σ = ", sigma), XLabel: "cycles over the domain", YLabel: "amplitude",
			Series: []viz.Series{{Y: a.spectra[0][1:111]}},
		})
		leading.Y, six.Y = append(leading.Y, a.spectra[0].Centroid()), append(six.Y, a.centroid)
	}
	centroids := viz.Lines{XLabel: "σ", YLabel: "spectral centroid, cycles", Series: []viz.Series{leading, six}}
	return viz.Figure{
		Title: "σ sets the frequency of the NTK's eigenvectors at step 0", Width: 9, PanelHeight: 1.6,
		Rows: [][]viz.Panel{spectra[:2], spectra[2:], {centroids}},
		Note: fmt.Sprintf("%s Means removed. %d even points, as the paper's 100 would alias σ = 50.", networkNote, frequencyPoints),
	}, nil
}

// fitFigure draws the fit at the given steps, and the course of training up to the last of them.
func fitFigure(ctx context.Context, t target, sigma float64, shown []int) (viz.Figure, error) {
	c, err := fit(ctx, t, fourier(sigma), 0, logSteps(shown[0], shown[len(shown)-1], 1, 2, 3, 5, 7))
	if err != nil {
		return viz.Figure{}, err
	}
	var fits []viz.Panel
	eigenvalues := eigenvaluePanel(viz.Series{Label: "step 0", Y: c.Eigenvalues[0]})
	if t == sparse {
		eigenvalues.YRange = viz.Range{1, 1e3}
	}
	for _, step := range shown {
		i, name := slices.Index(c.Steps, step), fmt.Sprint("step ", step)
		panel := viz.Lines{Title: name, XLabel: "x", YLabel: "u", YRange: viz.Range{-2.4, 2.4}, Series: []viz.Series{
			{Label: "target", X: testPoints, Y: t.at(testPoints), Color: viz.Color(5)}, {Label: "network", X: testPoints, Y: c.predictions[i], Style: viz.Dashed},
		}}
		if t == sparse {
			panel.Series = append(panel.Series, viz.Series{Label: "data", X: t.x(), Y: t.at(t.x()), Style: viz.Markers, Color: viz.Color(6)})
		}
		fits, eigenvalues.Series = append(fits, panel), append(eigenvalues.Series, viz.Series{Label: name, Y: c.Eigenvalues[i]})
	}
	var steps []float64
	for _, step := range c.Steps {
		steps = append(steps, float64(step))
	}
	history := func(what, first string, a []float64, second string, b []float64) viz.Panel {
		return viz.Lines{XLabel: "step", YLabel: what, LogX: true, LogY: true,
			Series: []viz.Series{{Label: first, X: steps, Y: a}, {Label: second, X: steps, Y: b, Style: viz.Dashed}}}
	}
	course := []viz.Panel{
		eigenvalues, history("change since step 0, relative", "parameters", c.ParameterChange, "kernel", c.Drift),
		history("relative L2 error", "training", c.train, "test", c.test),
	}
	if t == twoScales {
		course = append(course, history("amplitude of the error", "1 cycle", c.low, "10 cycles", c.high))
	}
	return viz.Figure{
		Title: fmt.Sprintf("Fitting %s from %d points, σ = %v", t.formula, t.points, sigma), Width: 13,
		Note: networkNote + " Adam on all points, at a constant rate of 0.001.", Rows: [][]viz.Panel{fits, course},
	}, nil
}
