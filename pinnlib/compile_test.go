package pinnlib_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// Each case changes one thing in tiny, and the error must name the place, and the cause or the remedy.
func TestBadInput(t *testing.T) {
	var manyAxes, manyEquations string
	for i := range 300 {
		manyEquations += fmt.Sprintf("e%d = 'u = 0'\n", i)
		manyAxes += fmt.Sprintf("a%d = [0, 1]\n", i)
	}
	for _, c := range [][4]string{
		{"nu*u_xx", "mu*u_xx", `equation "pde"`, `unknown name "mu"; declare it`},
		{"nu*u_xx", "nu*u_yy", `equation "pde"`, `no axis "y"`},
		{"u_t = nu*u_xx", "x = t", `equation "pde"`, "holds no field"},
		{"at t = 0", "at z = 0", `equation "start"`, "axes here: x, t"},
		{"or x = 1", "or x = 2", `equation "ends"`, "x = 2 is outside the domain"},
		{"sin(pi*x) at", "log(x - 0.5) at", `equation "start"`, "not finite at x ="},
		{"[0, 0.5]", "[0, 0]", "domain.t", "empty"},
		{"[0, 0.5]", "[0, inf]", "domain.t", "unbounded"},
		{"[0, 0.5]", "[0]", "domain.t", "[min, max]"},
		{"[0, 0.5]", "[0, 'x']", "domain.t", "not a constant"},
		{"x = [0, 1]\nt = [0, 0.5]", "", "domain is empty", "x = [0, 1]"},
		{"[domain]", "fields = ['u', 'v']\n[domain]", `field "v"`, "in no equation"},
		{"[domain]", "fields = ['u', 'x']\n[domain]", `"x"`, "declared twice"},
		{"[domain]", "periodic = ['y']\n[domain]", "periodic", `no axis "y"`},
		{"[domain]", "[domian]", "unknown key domian", "domain"},
		{"[domain]", "[domain", "toml: line", "TOML"},
		{"[constants]", "[constants]\nsin = 1", `"sin"`, "part of the language"},
		{"[constants]", "[constants]\nu_x = 1", `"u_x"`, "reads as a derivative"},
		{"1/pi^2", "2*nu", "constants.nu", "defined through itself"},
		{"[exact]", "[unknowns]\nk = 1\n[exact]", `unknown "k"`, "in no equation"},
		{"[exact]", "[unknowns]\nk = { start = 0, positive = true }\n[exact]", "unknowns.k", "above zero"},
		{"[exact]", "[data]\nseen = 'no-such-file.csv'\n[exact]", `data "seen"`, "no-such-file.csv"},
		{"[exact]", "[exact]\nv = 'x'", "exact.v", "no such field"},
		{"exp(-t)*", "u*", "exact.u", "uses a field"},
		{"width = 8", "widht = 8", "unknown key network.widht", "width"},
		{"width = 8", "width = 8.5", "network.width", "whole number"},
		{"width = 8", "width = '8'", "network.width", `a whole number, not the text "8"`},
		{"width = 8", "width = -8", "network.width", "between 0 and"},
		{"width = 8", "activation = 'relu'", "network.activation", "tanh, sin"},
		{`["t"]`, `["x"]`, "network.embeddings", "exactly one"},
		{"[0.2]", "[0]", "network.embeddings", "positive number"},
		{"sigmas = [0.2]", "frequencies = [[1]]", "network.embeddings", "equally many"},
		{`"adam"`, `"lbfgs"`, "training.method", "gauss-newton"},
		{`"adam"`, "'gauss-newton'\nlearning_rate = 1", "learning rate", "remove"},
		{"batch = 16", "weights = { pda = 2 }", "training.weights.pda", "ends, pde, start"},
		{"batch = 16", "weights = 'auto'", "training.weights", `"ntk"`},
		{"batch = 16", "learning_rate = nan", "training.learning_rate", "between 0 and"},

		// Limits.
		{"[domain]", "[domain]\n" + manyAxes, "up to 8 axes", "this has 302"},
		{"[equations]", "[equations]\n" + manyEquations, "256 equations", "up to"},
		{"[domain]", strings.Repeat("#\n", 1<<20) + "[domain]", "may have up to", "data file"},
		{"depth = 1", "depth = 1e9", "network.depth", "between 0 and"},
		{"depth = 1\nwidth = 8", "depth = 60\nwidth = 16000", "parameters", "lower its width or depth"},
		{"batch = 16", "batch = 1e9", "training.batch", "between 0 and"},
		{"batch = 16", "batch = 5000\nsampling = 'grid'", "grid sampling", "training.batch"},
	} {
		dir := filepath.Join(t.TempDir(), "run")
		p, err := pinnlib.ParseProblem(strings.Replace(tiny, c[0], c[1], 1))
		if err == nil {
			_, err = pinnlib.Solve(t.Context(), p, pinnlib.Options{Dir: dir, Observe: func(*pinnlib.Model) error { return errors.New("it began to train") }})
		}
		wantBadInput(t, err, c[2], c[3])
		if _, err := os.Stat(filepath.Join(dir, "model.pinn")); err == nil {
			t.Errorf("%s: a run was left behind", c[2])
		}
	}
}

func TestBadDataAndGoValues(t *testing.T) {
	refused := func(p pinnlib.Problem, o pinnlib.Options, phrases ...string) {
		t.Helper()
		_, err := pinnlib.Solve(t.Context(), p, o)
		wantBadInput(t, err, phrases...)
	}
	refused(pinnlib.Problem{}, pinnlib.Options{}, "domain is empty")
	refused(pinnlib.Problem{Domain: parse(t).Domain}, pinnlib.Options{}, "nothing to solve")
	refused(parse(t), pinnlib.Options{Backend: "gpu"}, `unknown backend "gpu"`)
	refused(parse(t), pinnlib.Options{Time: -1}, "negative")
	refused(parse(t), pinnlib.Options{From: &pinnlib.Model{}}, "starting model")
	refused(parse(t, "width = 8", "width = 1000", "batch = 16", "batch = 1e6"), pinnlib.Options{}, "hidden values", "lower training.batch")

	p := parse(t, "sin(pi*x) at", "f(x) at")
	p.Functions = map[string]func(...float64) float64{"f": func(x ...float64) float64 { return x[1] }}
	refused(p, pinnlib.Options{}, "the Go function f failed on 1 argument")

	for text, want := range map[string]string{
		"x,t,u\n0,0,1\n0,9,1\n": "row 2 has t = 9, outside the domain",
		"x,t,u\n0,0,\n":         `"seen"`,
		"x,u\n0,1\n":            `"t"`,
	} {
		p := parse(t)
		p.Data = map[string]pinnlib.Data{"seen": {File: writeFile(t, filepath.Join(t.TempDir(), "seen.csv"), []byte(text))}}
		refused(p, pinnlib.Options{}, `data "seen"`, want)
	}
}
