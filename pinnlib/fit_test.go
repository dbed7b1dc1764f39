package pinnlib_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// fit solves within a time that only a fault would reach.
func fit(t *testing.T, p pinnlib.Problem) *pinnlib.Result {
	t.Helper()
	return solve(t, p, pinnlib.Options{Time: time.Minute, Backend: "go"})
}

func wantTruth(t *testing.T, r *pinnlib.Result, truth map[string]float64) {
	t.Helper()
	for name, value := range truth {
		if !r.Converged || !(math.Abs(r.Unknowns[name]-value) < 4*r.StandardErrors[name]) {
			t.Errorf("%s is %g, and the fit gives\n%v", name, value, r)
		}
	}
}

// The solution is linear in the unknown, so weighted least squares has a closed form.
func TestSigmaGivesWeightedLeastSquares(t *testing.T) {
	rng, columns := rand.New(rand.NewPCG(1, 1)), make([][]float64, 3)
	var normal, pull float64
	for i := range 30 {
		at, sigma := float64(i+1)/10, 0.01*float64(1+20*(i%2))
		shape := at * at / 2
		fallen := 9.81*shape + sigma*rng.NormFloat64()
		for c, v := range []float64{at, fallen, sigma} {
			columns[c] = append(columns[c], v)
		}
		normal, pull = normal+shape*shape/(sigma*sigma), pull+shape*fallen/(sigma*sigma)
	}
	table := &dataset.Table{Names: []string{"t", "u", "ds"}, Columns: columns}
	p := stated(t, `
		domain.t = [0, 3]
		unknowns.g = { start = 1 }
		equations = { fall = "u_tt = g", top = "u = 0 at t = 0", rest = "u_t = 0 at t = 0" }`)
	p.Data = map[string]pinnlib.Data{"seen": {Table: table, SigmaColumn: "ds"}}
	r, deviation := fit(t, p), 1/math.Sqrt(normal)
	if !r.Converged || math.Abs(r.Unknowns["g"]-pull/normal) > 0.05*deviation || math.Abs(r.StandardErrors["g"]/deviation-1) > 1e-3 {
		t.Errorf("want %g ± %g, got\n%v", pull/normal, deviation, r)
	}
	p.Data = map[string]pinnlib.Data{"seen": {Table: table, Sigma: 0.01}}
	if r := fit(t, p); !slices.Contains(r.Reasons, "misfit") {
		t.Errorf("the scatter is far above sigma, and the fit gives\n%v", r)
	}
}

// With no conditions the data also settle the fields, and must do so by the same weights.
func TestSigmaWeighsTheDataThatReplaceConditions(t *testing.T) {
	rng, columns := rand.New(rand.NewPCG(2, 1)), make([][]float64, 3)
	var sum, byTime, bySquare, byValue, byBoth float64
	for i := range 40 {
		at, sigma := float64(i)/40, 0.001*float64(1+300*(i%2))
		value, w := 1+2*at+sigma*rng.NormFloat64(), 1/(sigma*sigma)
		for c, v := range []float64{at, value, sigma} {
			columns[c] = append(columns[c], v)
		}
		sum, byTime, bySquare, byValue, byBoth = sum+w, byTime+w*at, bySquare+w*at*at, byValue+w*value, byBoth+w*at*value
	}
	p := stated(t, "domain.t = [0, 1]\nunknowns.v = { start = 1 }\nequations.drift = 'u_t = v'")
	p.Data = map[string]pinnlib.Data{"seen": {Table: &dataset.Table{Names: []string{"t", "u", "ds"}, Columns: columns}, SigmaColumn: "ds"}}
	r, determinant := fit(t, p), sum*bySquare-byTime*byTime
	slope, deviation := (sum*byBoth-byTime*byValue)/determinant, math.Sqrt(sum/determinant)
	if !r.Converged || math.Abs(r.Unknowns["v"]-slope) > 0.05*deviation || math.Abs(r.StandardErrors["v"]/deviation-1) > 0.01 {
		t.Errorf("want %g ± %g, got\n%v", slope, deviation, r)
	}
}

// A poor gauge of one field must not spoil what a good gauge of another tells of both.
func TestEachSetOfDataCountsByItsNoise(t *testing.T) {
	p := stated(t, `
		fields = ["u", "v"]
		domain.t = [0, 2]
		unknowns.k = { start = 20, positive = true }
		equations = { speed = "u_t = v", force = "v_t = -k*u" }`)
	good := observe(p, "u", func(t float64) float64 { return math.Cos(5 * t) }, 50, 1e-3, 0)
	both := observe(p, "v", func(t float64) float64 { return -5 * math.Sin(5*t) }, 50, 1, 1)
	both.Data["good"] = good.Data["seen"]
	alone, r := fit(t, good), fit(t, both)
	if !r.Converged || math.Abs(r.Unknowns["k"]-alone.Unknowns["k"]) > 0.2*alone.StandardErrors["k"] {
		t.Errorf("one gauge gives\n%v\nand both\n%v", alone, r)
	}
}

// Integers number the columns even where the first row holds the same numbers.
func TestColumnNumbersOfAProblemFileKeepEveryRow(t *testing.T) {
	path := writeFile(t, filepath.Join(t.TempDir(), "rows.csv"), []byte("1,2\n0.5,3\n"))
	for columns, want := range map[string][]float64{"t = 1, u = 2": {2, 3}, "t = '1', u = '2'": {3}} {
		p := stated(t, fmt.Sprintf("domain.t = [0, 1]\ndata.seen = { file = %q, columns = { %s } }", path, columns))
		if got := must(pinnlib.Init(p, onGo("")))(t).Observations(); !slices.Equal(got[0].Values, want) {
			t.Errorf("with %s the values are %v, want %v", columns, got[0].Values, want)
		}
	}
}

func TestModulusFromStrainGauges(t *testing.T) {
	p := stated(t, `
		domain.x = [0, 2]
		unknowns.E = { start = 1e6, positive = true }
		definitions.strain = "-0.05*u_xx"
		[equations]
		beam = "E*8e-6*u_xxxx = -2000"
		pins = "u = 0 at x = 0 or x = 2"
		moments = "u_xx = 0 at x = 0 or x = 2"`)
	strain := func(x float64) float64 { return -0.05 * 1000 * x * (2 - x) / (2.1e11 * 8e-6) }
	wantTruth(t, fit(t, observe(p, "strain", strain, 30, 5e-7, 0)), map[string]float64{"E": 2.1e11})
}

func TestCircuitInMicroseconds(t *testing.T) {
	p := stated(t, `
		domain.t = [0, 5e-5]
		unknowns = { C = { start = 1e-6, positive = true }, V = { start = 1 } }
		equations = { charge = "2200*C*u_t = V - u", empty = "u = 0 at t = 0" }`)
	voltage := func(t float64) float64 { return -12 * (1 - math.Exp(-t/(2200*4.7e-9))) }
	wantTruth(t, fit(t, observe(p, "u", voltage, 60, 0.1, 0)), map[string]float64{"C": 4.7e-9, "V": -12})
}

const growth = `
	domain.t = [0, 20]
	unknowns = { birth = { start = 0.4, positive = true }, crowding = { start = 1e-3, positive = true } }
	equations = { growth = "u_t = birth*u - crowding*u^2", start = "u = 10 at t = 0" }`

func grown(t float64) float64 { return 800 / (1 + 79*math.Exp(-t/2)) }

func TestFitIgnoresTheScalesOfStartsAndEquations(t *testing.T) {
	fitted := func(oldNew ...string) *pinnlib.Result {
		return fit(t, observe(stated(t, strings.NewReplacer(oldNew...).Replace(growth)), "u", grown, 50, 20, 0))
	}
	plain := fitted()
	wantTruth(t, plain, map[string]float64{"birth": 0.5, "crowding": 0.5 / 800})
	for _, change := range [][]string{
		{"0.4", "4e-5", "1e-3", "1e-7"},
		{"0.4", "400", "1e-3", "1"},
		{"1e-3", "100"},
		{"u_t = birth*u - crowding*u^2", "1e-9*(u_t - birth*u + crowding*u^2) = 0", "u = 10", "1e7*u = 1e8"},
	} {
		if r := fitted(change...); !r.Converged || math.Abs(r.Unknowns["birth"]-plain.Unknowns["birth"]) > 0.1*plain.StandardErrors["birth"] {
			t.Errorf("with %q the fit gives\n%v", change, r)
		}
	}
}

func TestWrongModelIsAMisfit(t *testing.T) {
	hyperbola := func(t float64) float64 { return 1 / (1 + 4*t) } // A reaction of second order.
	for _, condition := range []string{"", "\nequations.start = 'u = 1 at t = 0'"} {
		r := fit(t, observe(stated(t, decay+condition), "u", hyperbola, 100, 0.01, 0))
		if r.Converged || !slices.Contains(r.Reasons, "misfit") {
			t.Error(r)
		}
	}
}

const heater = `
	domain.t = [0, 600]
	unknowns.power = { of = ["t"], start = 100 }
	equations = { balance = "900*u_t = power - 3*(u - 290)", start = "u = 290 at t = 0" }
	exact.power = "150 + 100*sin(t/80)"`

// heated solves the heater's equation for its exact power.
func heated(t float64) float64 {
	const rate, omega = 3.0 / 900, 1.0 / 80
	swing := rate*math.Sin(omega*t) - omega*math.Cos(omega*t) + omega*math.Exp(-rate*t)
	return 290 + 50*(1-math.Exp(-rate*t)) + 100.0/900*swing/(rate*rate+omega*omega)
}

func TestUnknownFunctionLiesInItsBand(t *testing.T) {
	r := fit(t, observe(stated(t, heater), "u", heated, 200, 0.2, 0))
	points := pinnlib.Grid(pinnlib.Linspace(0, 600, 50))
	misses := must(r.Model.Evaluate("abs(power - 150 - 100*sin(t/80))/stderr(power)", points))(t)
	if !r.Converged || r.RelL2 > 0.02 || slices.Max(misses) > 4 || slices.Max(misses) < 0.5 || math.Abs(r.Noise["seen"]/0.2-1) > 0.15 {
		t.Errorf("it misses by up to %.2g standard errors:\n%v", slices.Max(misses), r)
	}
}

func TestUnknownFunctionWithANetwork(t *testing.T) {
	slow(t)
	for _, training := range []pinnlib.Training{
		{Method: pinnlib.Adam, Steps: 4000, Batch: 32, LearningRate: 0.02},
		{Method: pinnlib.GaussNewton, Steps: 12},
	} {
		p := observe(stated(t, `
			domain.t = [0, 1]
			unknowns.source = { of = ["t"], start = 1 }
			equations = { balance = "u_t = source", start = "u = 0 at t = 0" }
			exact.source = "2*cos(2*t)"`), "u", func(t float64) float64 { return math.Sin(2 * t) }, 200, 0.005, 0)
		p.Network, p.Training = pinnlib.Network{Depth: 1, Width: 12, Embeddings: []pinnlib.Embedding{}}, training
		if r := solve(t, p, pinnlib.Options{Time: time.Minute}); r.RelL2 > 0.1 {
			t.Error(r)
		}
	}
}

func TestInterruptedFitResumesToTheSameResult(t *testing.T) {
	for _, p := range []pinnlib.Problem{
		observe(stated(t, strings.NewReplacer("0.4", "4e-5", "1e-3", "1e-7").Replace(growth)), "u", grown, 50, 20, 0),
		observe(stated(t, decay), "u", decayed, 100, 0.01, 0),
	} {
		whole, options := fit(t, p), onGo(t.TempDir())
		for sittings := 1; ; sittings++ {
			ctx, cancel := context.WithCancel(t.Context())
			records := 0
			options.Observe = func(*pinnlib.Model) error {
				if records++; records == sittings {
					cancel()
				}
				return nil
			}
			r, err := pinnlib.Solve(ctx, p, options)
			if cancel(); errors.Is(err, context.Canceled) {
				continue
			}
			if err != nil || sittings < 3 || !maps.Equal(r.Unknowns, whole.Unknowns) || !maps.Equal(r.StandardErrors, whole.StandardErrors) {
				t.Errorf("%d sittings give %v, %v, and one gives\n%v", sittings, r, err, whole)
			}
			break
		}
	}
}
