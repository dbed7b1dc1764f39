package pinnlib_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func stated(t testing.TB, text string) pinnlib.Problem {
	t.Helper()
	return must(pinnlib.ParseProblem(text))(t)
}

const (
	twoTones = `
		domain.x = [0, 1]
		equations = { pde = "u_xx = -9*sin(3*x) - 0.01*431^2*sin(431*x)", ends = "u = sin(3*x) + 0.01*sin(431*x) at x = 0 or x = 1" }
		exact.u = "sin(3*x) + 0.01*sin(431*x)"`
	logistic = `
		domain.t = [0, 2]
		constants.r = 3
		equations = { ode = "u_t = r*u*(1 - u)", start = "u = 0.1 at t = 0" }
		exact.u = "1/(1 + 9*exp(-r*t))"`
)

func TestAutomaticPathSolves(t *testing.T) {
	slow(t)
	for name, text := range map[string]string{
		"two tones": twoTones, "nonlinear": logistic,
		"a time scale that only the operator shows": `
			domain = { x = [0, 1], t = [0, 1] }
			equations = { pde = "u_tt = 400*u_xx", edges = "u = sin(pi*x) at t = 0 or x = 0 or x = 1", rest = "u_t = 0 at t = 0" }
			exact.u = "sin(pi*x)*cos(20*pi*t)"`,
		"physical units and an offset": `
			domain = { x = [0, 0.002], t = [0, 0.1] }
			equations = { pde = "u_t = 1e-5*u_xx", edges = "u = 293 + 1e-2*sin(500*pi*x) at t = 0 or x = 0 or x = 0.002" }
			exact.u = "293 + 1e-2*sin(500*pi*x)*exp(-2.5*pi^2*t)"`,
		"local minima in long windows": `
			fields = ["a", "b"]
			domain.t = [0, 30]
			exact = { a = "cos(2*pi*t)/sqrt(1 + 99*exp(-2*t))", b = "sin(2*pi*t)/sqrt(1 + 99*exp(-2*t))" }
			[equations]
			first = "a_t = a*(1 - a^2 - b^2) - 2*pi*b"
			second = "b_t = b*(1 - a^2 - b^2) + 2*pi*a"
			a0 = "a = 0.1 at t = 0"
			b0 = "b = 0 at t = 0"`,
		"coupled fields": `
			fields = ["p", "q"]
			domain.t = [0, 3]
			equations = { a = "p_t = q*(p^2 + q^2)", b = "q_t = -p*(p^2 + q^2)", p0 = "p = 0 at t = 0", q0 = "q = 2 at t = 0" }
			exact = { p = "2*sin(4*t)", q = "2*cos(4*t)" }`,
	} {
		if r := solve(t, stated(t, text), pinnlib.Options{}); !r.Converged || r.RelL2 > 1e-8 {
			t.Errorf("%s:\n%v", name, r)
		}
	}
}

func TestAutomaticPathIgnoresExact(t *testing.T) {
	p := stated(t, logistic)
	scored := solve(t, p, pinnlib.Options{})
	if p.Exact = nil; !slices.Equal(solve(t, p, pinnlib.Options{}).Model.Parameters(), scored.Model.Parameters()) {
		t.Error("the exact solution changed the model")
	}
}

// One network has more rows than parameters and the other fewer, so each form of the step is taken.
func TestGaussNewtonOnANetwork(t *testing.T) {
	slow(t)
	for _, batch := range []int{200, 30} {
		p := stated(t, `
			domain.t = [0, 2]
			equations = { ode = "u_t = -u^2", start = "u = 1 at t = 0" }
			exact.u = "1/(1 + t)"`)
		p.Network = pinnlib.Network{Depth: 2, Width: 8, Embeddings: []pinnlib.Embedding{}}
		p.Training = pinnlib.Training{Method: pinnlib.GaussNewton, Steps: 60, Batch: batch}
		if r := solve(t, p, pinnlib.Options{}); r.RelL2 > 1e-5 || !strings.Contains(r.Architecture, "tanh network") {
			t.Errorf("batch %d:\n%v", batch, r)
		}
	}
}

func TestGaussNewtonGoesOnFromAdam(t *testing.T) {
	slow(t)
	p := parse(t, "steps = 20", "steps = 500")
	rough := solve(t, p, pinnlib.Options{})
	p.Training = pinnlib.Training{Method: pinnlib.GaussNewton, Steps: 35}
	if r := solve(t, p, pinnlib.Options{From: rough.Model}); r.RelL2 > rough.RelL2/100 || r.Architecture != rough.Architecture {
		t.Errorf("from\n%v\nit reached\n%v", rough, r)
	}
}

func TestSweepOfAConstant(t *testing.T) {
	p := stated(t, logistic)
	from := solve(t, p, pinnlib.Options{}).Model
	p = stated(t, strings.Replace(logistic, "r = 3", "r = 3.5", 1))
	if r := solve(t, p, pinnlib.Options{From: from}); r.RelL2 > 1e-8 {
		t.Error(r)
	}
}

func TestChosenSettingsCanBePasted(t *testing.T) {
	for _, text := range []string{twoTones, logistic} {
		chosen := solve(t, stated(t, text), pinnlib.Options{})
		if pasted := solve(t, stated(t, text+"\n"+chosen.Settings), pinnlib.Options{}); pasted.RelL2 > 1e-8 || pasted.Settings != chosen.Settings {
			t.Errorf("pasting\n%s\ngave\n%v%s", chosen.Settings, pasted, pasted.Settings)
		}
	}
}
