package adam_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// The oracle is Kingma and Ba's algorithm on the host, with gradients 2Jᵀr/n and NTK weights from the
// explicit Jacobian. Every place is a point, so that it need not know what was drawn.
func TestStepsMatchAdamOnTheHost(t *testing.T) {
	p, err := pinnlib.ParseProblem(`
		domain.x = [0, 2]
		unknowns.k = { start = 0.5, positive = true }
		equations = { a = "u_xx = k*u^2 at x = 0.3 or x = 1.1", b = "u = 1 at x = 0" }
		network = { depth = 1, width = 4, embeddings = [{ sigmas = [1] }] }
		training = { steps = 130, learning_rate = 0.003, decay = 0.5, decay_steps = 40, weights = "ntk", precision = "float64" }`)
	if err != nil {
		t.Fatal(err)
	}
	var start modelparts.Parts
	result, err := pinnlib.Solve(t.Context(), p, pinnlib.Options{ObserveEvery: 1000, Observe: func(m *pinnlib.Model) error { start = modelparts.Of(m); return nil }})
	if err != nil {
		t.Fatal(err)
	}
	fit, s := start.Solution.(network.Fit), start.System
	n, places := fit.Size(), []system.Points{{{0.3, 1.1}}, {{0}}}
	first, second := make([]float64, n), make([]float64, n)
	var weights, traces [2]float64
	for step := range 130 {
		var gradients [2]mat.VecDense
		for i, term := range s.Terms {
			count := places[i].Len()
			rows := fit.Jacobian(s.Unknowns, network.Block{Expr: term.Residual, Points: places[i]})
			residuals := term.Residual.Eval(s.Env(fit, places[i], term.Residual))
			floats.Scale(2/float64(count), residuals)
			gradients[i].MulVec(mat.NewDense(count, n, rows).T(), mat.NewVecDense(count, residuals))
			traces[i] = floats.Dot(rows, rows) / float64(count)
		}
		if step%100 == 0 {
			weights = [2]float64{(traces[0] + traces[1]) / traces[0], (traces[0] + traces[1]) / traces[1]}
		}
		rate, k := 0.003*math.Pow(0.5, float64(step)/40), float64(step+1)
		for j := range n {
			g := weights[0]*gradients[0].AtVec(j) + weights[1]*gradients[1].AtVec(j)
			first[j], second[j] = 0.9*first[j]+0.1*g, 0.999*second[j]+0.001*g*g
			fit.Params[j] -= rate * first[j] / (1 - math.Pow(0.9, k)) / (math.Sqrt(second[j]/(1-math.Pow(0.999, k))) + 1e-8)
		}
	}
	if miss := floats.Distance(result.Model.Parameters(), fit.Params, math.Inf(1)); !(miss < 1e-9) {
		t.Errorf("the parameters are off by %.1e", miss)
	}
}
