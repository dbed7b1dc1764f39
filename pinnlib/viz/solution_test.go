package viz

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// flatModel is a small plain network, nearly flat, for a problem.
func flatModel(t *testing.T, text string) *pinnlib.Model {
	t.Helper()
	p, err := pinnlib.ParseProblem(text + "\n[network]\ndepth = 1\nwidth = 3\nembeddings = []\n[training]\nmethod = 'adam'")
	if err != nil {
		t.Fatal(err)
	}
	model, err := pinnlib.Init(p, pinnlib.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// untrained draws a flat model as the solution of a problem.
func untrained(t *testing.T, text string, history pinnlib.History) (panels map[string]Panel, titles []string) {
	t.Helper()
	figure, err := Solution(&pinnlib.Result{Model: flatModel(t, text), History: history})
	if err == nil {
		_, err = figure.PNG()
	}
	if err != nil {
		t.Fatal(err)
	}
	return panelsOf(figure)
}

func panelsOf(figure Figure) (panels map[string]Panel, titles []string) {
	panels = map[string]Panel{}
	for _, panel := range slices.Concat(figure.Rows...) {
		if panel == nil {
			continue
		}
		lines, _ := panel.(Lines)
		heatmap, _ := panel.(Heatmap)
		panels[lines.Title+heatmap.Title], titles = panel, append(titles, lines.Title+heatmap.Title)
	}
	return panels, titles
}

func TestSolutionPanels(t *testing.T) {
	history := pinnlib.History{Steps: []int{1, 2}, Losses: map[string][]float64{"a": {1, 0}}, Unknowns: map[string][]float64{"nu": {0, -1}}}
	for text, want := range map[string][]string{
		"domain.x = [0, 1]\nequations.a = 'u = 0'\nexact.u = 'sin(900*x)'": {"u", "u, zoomed in", "error of u"},
		"domain = { x = [0, 1], t = [0, 1] }\nequations.a = 'u = 0'":       {"u"},
		"fields = ['u', 'v']\ndomain = { t = [0, 2], x = [0, 1], y = [0, 1], z = [0, 10] }\nequations.a = 'u = v'\nexact.v = 'z'": {
			"u, t = 2, z = 1.5", "u, t = 2, z = 4", "u, t = 2, z = 7",
			"v, t = 2, z = 1.5", "v, t = 2, z = 4", "v, t = 2, z = 7", "error of v, t = 2, z = 7"},
		"domain = { t = [0, 5], x = [0, 1], y = [0, 1] }\nequations.a = 'u = 0'": {"u, t = 0", "u, t = 2", "u, t = 5"},
		"fields = ['w', 'q']\ndomain = { x = [0, 9], z = [0, 1] }\nequations.a = 'w_z + q_x = 0'": {
			"w", "q", "size and streamlines of (q, w)"},
	} {
		want = append(want, "losses", "nu over training")
		if _, got := untrained(t, text, history); !slices.Equal(got, want) {
			t.Errorf("got the panels %q, want %q", got, want)
		}
	}
	oneStep := pinnlib.History{Steps: []int{1}, Losses: map[string][]float64{"a": {1}}}
	if _, got := untrained(t, "domain.x = [0, 1]\nequations.a = 'u = 0'", oneStep); !slices.Equal(got, []string{"u"}) {
		t.Errorf("one step gave the panels %q", got)
	}
	if _, err := Solution(nil); err == nil {
		t.Error("no result gave no error")
	}
}

// Against a huge exact solution the error is that solution, whose local rms is its amplitude over √2.
func TestSolutionDoesNotAlias(t *testing.T) {
	for _, periods := range []string{"250", "1024"} {
		panels, titles := untrained(t, "domain = { x = [0, 1], t = [0, 1] }\nequations.a = 'u = 0'\nexact.u = '1e6*exp(-t)*sin(2*pi*"+periods+"*x)'", pinnlib.History{})
		whole, ok := panels["local rms of error of u"].(Heatmap)
		if !ok {
			t.Fatalf("%s periods gave the panels %q", periods, titles)
		}
		for i, got := range whole.Values {
			if want := 1e6 * math.Exp(-whole.Y[i%len(whole.Y)]) / math.Sqrt2; math.Abs(got/want-1) > 0.01 {
				t.Fatalf("%s periods: the rms of cell %d is %v, want %v", periods, i, got, want)
			}
		}
		if x := panels["u, zoomed in"].(Heatmap).X; floats.Max(x)-floats.Min(x) > 0.03 {
			t.Errorf("%s periods: the zoom spans %v to %v", periods, floats.Min(x), floats.Max(x))
		}
	}
}
