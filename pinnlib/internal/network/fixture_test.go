package network_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// networks has the paper's four, and the variations that take other paths.
var networks = map[string]string{
	"plain":           `embeddings = []`,
	"Fourier":         `embeddings = [{ sigmas = [1] }]`,
	"multi-scale":     `embeddings = [{ sigmas = [0.5, 1.5] }]`,
	"spatio-temporal": `embeddings = [{ axes = ["t"], sigmas = [0.5, 1] }, { axes = ["x"], sigmas = [0.7, 1.5] }]`,
	"given":           `embeddings = [{ frequencies = [[1, 0], [2, -0.6]], coordinates = true }]` + "\nparameterization = 'ntk'",
}

// coupled has a term of every kind: mixed derivatives, unknowns, edges, a corner and data.
const coupled = `
fields = ["u", "v"]
[domain]
x = [-1, 2]
t = [0.5, 1]
[unknowns]
a = { start = 0.3, positive = true }
b = -2
[equations]
first = "u_t + u*v_x = a*u_xx + sin(x*t)"
second = "v_xt + b*tanh(u) = exp(v)/(2 + x)"
start = "u_t = x^2 at t = 0.5"
robin = "u + 2*u_x = t at x = -1 or x = 2 or t = 1"
corner = "v = 1 at x = 2 and t = 1"
[training]
method = "adam"
[network]
depth = 2
width = 4
bias_std = 0.5
`

// fixture starts coupled.
func fixture(t *testing.T, backend, settings string) (network.Fit, *system.System) {
	t.Helper()
	table := &dataset.Table{Names: []string{"x", "t", "u", "v"}, Columns: [][]float64{{0, 1, 2}, {0.6, 0.7, 0.8}, {1, 2, 3}, {4, math.NaN(), 6}}}
	return started(t, backend, coupled+settings, table)
}

// started returns a problem of two fields on a network whose outputs are shifted and scaled.
func started(t *testing.T, backend, problem string, table *dataset.Table) (network.Fit, *system.System) {
	t.Helper()
	p, err := pinnlib.ParseProblem(problem)
	if err != nil {
		t.Fatal(err)
	}
	p.Data = map[string]pinnlib.Data{"seen": {Table: table}}
	model, err := pinnlib.Init(p, pinnlib.Options{Seed: 1, Backend: backend})
	if err != nil {
		t.Fatal(err)
	}
	parts := modelparts.Of(model)
	fit := parts.Solution.(network.Fit)
	fit.Offset, fit.Scale = []float64{0.4, -1}, []float64{2, 0.5}
	return fit, parts.System
}

func eachNetwork(t *testing.T, test func(t *testing.T, settings string)) {
	for name, settings := range networks {
		t.Run(name, func(t *testing.T) { test(t, settings) })
	}
}

// agree compares two vectors relative to the size of the second.
func agree(t *testing.T, what any, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%v: %d values, want %d", what, len(got), len(want))
	}
	if miss := floats.Distance(got, want, 2) / floats.Norm(want, 2); !(miss <= tolerance) {
		t.Errorf("%v is off by %.1e", what, miss)
	}
}

func somePoints(s *system.System) system.Points {
	return s.Uniform(system.Everywhere[0], 5, system.Stream(2, system.ForChecking, 0))
}
