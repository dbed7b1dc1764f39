package pinnlib_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

const hyperbola = `
	domain.t = [0, 2]
	equations = { ode = "u_t = -u^2", start = "u = 1 at t = 0" }
	exact.u = "1/(1 + t)"
	network = { depth = 2, width = 8, embeddings = [] }
	training = { method = "gauss-newton", steps = 20 }`

func TestGaussNewtonResumesBitForBit(t *testing.T) {
	slow(t)
	p := must(pinnlib.ParseProblem(hyperbola))(t)
	resumed, unbroken := interrupted(t, p, 10), solve(t, p, pinnlib.Options{})
	if !slices.Equal(resumed.Model.Parameters(), unbroken.Model.Parameters()) {
		t.Errorf("resumed:\n%v\nunbroken:\n%v", resumed, unbroken)
	}
}

// u² = 4 has two solutions, and the guess picks one under either method.
func TestANetworkStartsFromTheGuess(t *testing.T) {
	slow(t)
	for method, guess := range map[string]float64{"adam": -2, "gauss-newton": 2} {
		p := must(pinnlib.ParseProblem(`
			domain.x = [0, 1]
			equations.square = "u^2 = 4"
			network = { depth = 1, width = 4, embeddings = [] }`))(t)
		p.Training = pinnlib.Training{Method: method, Steps: 10}
		p.Guess = map[string]string{"u": map[bool]string{true: "2.1", false: "-2.1"}[guess > 0]}
		u := must(solve(t, p, pinnlib.Options{}).Model.Evaluate("u", pinnlib.Grid([]float64{0.3})))(t)
		if math.Abs(u[0]-guess) > 0.2 {
			t.Errorf("%s went from near %v to %v", method, guess, u[0])
		}
	}
}

// The file is the first release's run of hyperbola, after 10 steps.
func TestReleasedGaussNewtonRunGoesOn(t *testing.T) {
	slow(t)
	p, dir := must(pinnlib.ParseProblem(hyperbola))(t), t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "model.pinn"), must(os.ReadFile("testdata/gauss-newton-run-v1.pinn"))(t), 0o644); err != nil {
		t.Fatal(err)
	}
	p.Training.Steps = 10
	before := solve(t, p, pinnlib.Options{Dir: dir})
	p.Training.Steps = 15
	after := solve(t, p, pinnlib.Options{Dir: dir})
	if before.Steps != 10 || after.Steps != 15 || after.Residuals[0].RMS >= before.Residuals[0].RMS || !slices.Equal(after.History.Steps, append(before.History.Steps, 15)) {
		t.Errorf("from\n%v\nit reached\n%v", before, after)
	}
}
