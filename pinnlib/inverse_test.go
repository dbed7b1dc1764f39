package pinnlib_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// observe gives the problem n scattered readings of one thing along its only axis, with every tenth missing.
func observe(p pinnlib.Problem, field string, truth func(t float64) float64, n int, noise float64, seed uint64) pinnlib.Problem {
	rng, times, values := rand.New(rand.NewPCG(seed, 1)), make([]float64, n), make([]float64, n)
	for i := range n {
		times[i] = p.Domain[0].Max * rng.Float64()
		if values[i] = truth(times[i]) + noise*rng.NormFloat64(); i%10 == 0 {
			values[i] = math.NaN()
		}
	}
	p.Data = map[string]pinnlib.Data{"seen": {Table: &dataset.Table{Names: []string{p.Domain[0].Name, field}, Columns: [][]float64{times, values}}}}
	return p
}

const decay = `
	domain.t = [0, 1]
	unknowns.k = { start = 0.3, positive = true }
	equations.ode = "u_t = -k*u"`

func decayed(t float64) float64 { return math.Exp(-2 * t) }

func TestUnknownFromOneOfTwoFields(t *testing.T) {
	slow(t)
	p := stated(t, `
		fields = ["u", "v"]
		domain.t = [0, 2]
		unknowns.k = { start = 10, positive = true }
		equations = { speed = "u_t = v", force = "v_t = -k*u" }`)
	r := solve(t, observe(p, "u", func(t float64) float64 { return math.Cos(5 * t) }, 100, 0, 0), pinnlib.Options{})
	if math.Abs(r.Unknowns["k"]/25-1) > 1e-7 || len(r.History.Unknowns["k"]) == 0 {
		t.Error(r)
	}
}

// Over repeated experiments, the misses of the estimate should be about one standard error in size.
func TestStandardErrorMatchesTheScatter(t *testing.T) {
	slow(t)
	var misses []float64
	for seed := range uint64(20) {
		r := solve(t, observe(stated(t, decay), "u", decayed, 200, 0.01, seed), pinnlib.Options{})
		if !r.Converged {
			t.Fatal(r)
		}
		misses = append(misses, (r.Unknowns["k"]-2)/r.StandardErrors["k"])
	}
	if mean, deviation := stat.MeanStdDev(misses, nil); !(math.Abs(mean) < 0.7 && deviation > 0.6 && deviation < 1.5) {
		t.Errorf("in standard errors the misses are %.2f ± %.2f", mean, deviation)
	}
}

// At resonance a small forcing fits much of the noise, and the equation must hold all the same.
func TestNoiseDoesNotBendTheEquation(t *testing.T) {
	slow(t)
	p := stated(t, `
		domain.t = [0, 4]
		unknowns = { c = { start = 0.1, positive = true }, k = { start = 10, positive = true } }
		equations.motion = "u_tt + c*u_t + k*u = 0"`)
	spring := func(t float64) float64 { return math.Exp(-0.4*t) * math.Cos(math.Sqrt(39.84)*t) }
	for seed := range uint64(4) {
		r := solve(t, observe(p, "u", spring, 150, 0.05, seed), pinnlib.Options{})
		if !r.Converged || math.Abs(r.Unknowns["c"]-0.8) > 4*r.StandardErrors["c"] || math.Abs(r.Unknowns["k"]-40) > 4*r.StandardErrors["k"] {
			t.Error(r)
		}
	}
}

// Least squares would find too small a rate here, as noise inflates the Laplacian that the rate multiplies.
func TestDiffusionRateFromANoisyGridWithGaps(t *testing.T) {
	slow(t)
	const n, times, rate = 96, 12, 1e-3
	rng, table := rand.New(rand.NewPCG(1, 1)), &dataset.Table{Names: []string{"x", "y", "t", "u"}, Columns: make([][]float64, 4)}
	for i := range n * n * times {
		x, y, time := float64(i%n)/n, float64(i/n%n)/n, float64(i/n/n)/(times-1)
		u := math.Exp(-20*math.Pi*math.Pi*rate*time) * math.Sin(2*math.Pi*(x+2*y))
		if u += 0.01 * rng.NormFloat64(); rng.Float64() < 0.05 {
			u = math.NaN()
		}
		for c, v := range []float64{x, y, time, u} {
			table.Columns[c] = append(table.Columns[c], v)
		}
	}
	p := stated(t, `
		periodic = ["x", "y"]
		domain = { x = [0, 1], y = [0, 1], t = [0, 1] }
		unknowns.k = { start = 0.01, positive = true }
		equations.pde = "u_t = k*(u_xx + u_yy)"
		training.steps = 1`) // The fit to the grid comes first.
	p.Data = map[string]pinnlib.Data{"seen": {Table: table}}
	if r := solve(t, p, pinnlib.Options{}); !(math.Abs(r.Unknowns["k"]-rate) < min(0.01*rate, 4*r.StandardErrors["k"])) {
		t.Error(r)
	}
}

func TestUnknownsThatOnlyAppearAsASum(t *testing.T) {
	slow(t)
	p := stated(t, strings.Replace(decay, "-k*u", "-(k + m)*u", 1)+"\nunknowns.m = { start = 1 }")
	r := solve(t, observe(p, "u", decayed, 100, 0.01, 0), pinnlib.Options{})
	if r.Converged || len(r.StandardErrors) > 0 || !strings.Contains(r.Verdict, "do not determine") {
		t.Error(r)
	}
}

func TestAutomaticRegressionSmoothsNoise(t *testing.T) {
	slow(t)
	p := stated(t, "domain.t = [0, 1]\nexact.u = 'sin(20*t)'")
	if r := solve(t, observe(p, "u", func(t float64) float64 { return math.Sin(20 * t) }, 1000, 0.1, 0), pinnlib.Options{}); r.RelL2 > 0.05 {
		t.Error(r)
	}
}
