package pinnlib_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// interrupted solves with a stop once the given step is observed, and then goes on.
func interrupted(t *testing.T, p pinnlib.Problem, step int) *pinnlib.Result {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	dir := t.TempDir()
	stopped, err := pinnlib.Solve(ctx, p, pinnlib.Options{Dir: dir, ObserveEvery: step, Observe: func(m *pinnlib.Model) error {
		if m.Step() >= step {
			cancel()
		}
		return nil
	}})
	if !errors.Is(err, context.Canceled) || stopped.Steps >= p.Training.Steps {
		t.Fatalf("the cancelled run gave %v and %v", stopped, err)
	}
	return solve(t, p, pinnlib.Options{Dir: dir})
}

func TestAutoKeepsToGaussNewtonWhereThatWorks(t *testing.T) {
	slow(t)
	r := solve(t, must(pinnlib.ParseProblem(strings.Replace(hyperbola, "gauss-newton", "auto", 1)))(t), pinnlib.Options{})
	if r.RelL2 > 1e-3 || r.Method != pinnlib.Auto || !strings.Contains(r.Architecture, "2 × 8") {
		t.Error(r)
	}
}

// Sixteen points a step cannot pin down 40 periods.
func TestAutoHandsOverToAdamAndResumesThere(t *testing.T) {
	slow(t)
	p := must(pinnlib.ParseProblem(`
		domain.x = [0, 1]
		equations.fit = "u = sin(80*pi*x)"
		exact.u = "sin(80*pi*x)"
		network = { depth = 1, width = 64, embeddings = [{ sigmas = [40] }] }
		training = { method = "auto", steps = 2500, batch = 16 }`))(t)
	resumed, unbroken := interrupted(t, p, 1000), solve(t, p, pinnlib.Options{})
	if unbroken.RelL2 > 0.1 || !slices.Equal(resumed.Model.Parameters(), unbroken.Model.Parameters()) {
		t.Errorf("resumed:\n%v\nunbroken:\n%v%v", resumed, unbroken, unbroken.History.Steps)
	}
}

// Even sampling leaves an error of 0.34.
func TestResidualSamplingFindsAFrontAndResumes(t *testing.T) {
	slow(t)
	p := must(pinnlib.ParseProblem(`
		domain.x = [-1, 1]
		equations = { pde = "u_xx = -2*80^2*tanh(80*x)*sech(80*x)^2", ends = "u = tanh(80*x) at x = -1 or x = 1" }
		exact.u = "tanh(80*x)"
		network = { depth = 3, width = 32, embeddings = [] }
		training = { steps = 6000, learning_rate = 1e-2, decay_steps = 200, weights.ends = 1e4, sampling = "residual" }`))(t)
	resumed, unbroken := interrupted(t, p, 250), solve(t, p, pinnlib.Options{})
	if unbroken.RelL2 > 0.15 || !slices.Equal(resumed.Model.Parameters(), unbroken.Model.Parameters()) {
		t.Errorf("resumed:\n%v\nunbroken:\n%v", resumed, unbroken)
	}
}

func TestCausalWeightsNeedTime(t *testing.T) {
	_, err := pinnlib.Solve(t.Context(), must(pinnlib.ParseProblem("domain.x = [0, 1]\nequations.fit = 'u = x'\ntraining.causal = 1"))(t), pinnlib.Options{})
	if !errors.Is(err, pinnlib.ErrInput) || !strings.Contains(err.Error(), "an axis t") {
		t.Error(err)
	}
}
