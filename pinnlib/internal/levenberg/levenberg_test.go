package levenberg

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// fixture is u_t = k·u·u_xx with u = x at t = 0, on a spatio-temporal network of 98 parameters.
func fixture(t *testing.T) (*system.System, network.Fit) {
	e, err := engine.Open("")
	if err != nil {
		t.Fatal(err)
	}
	axes := []system.Axis{{Name: "x", Max: 2}, {Name: "t", Max: 1}}
	sys := &system.System{Axes: axes, Domain: system.DomainOf(axes, nil), Fields: []string{"u"}, Unknowns: []system.Unknown{{Name: "k", Start: 0.1}}}
	u := func(x, t int8) *expr.Expr { return expr.Field(expr.Jet{Order: expr.Order{x, t}}) }
	sys.Add("pde", expr.New(expr.OpSub, u(0, 1), expr.New(expr.OpMul, expr.Unknown(0), expr.New(expr.OpMul, u(0, 0), u(2, 0)))), system.Everywhere)
	sys.Add("start", expr.New(expr.OpSub, u(0, 0), expr.Column(0)), []region.Place{{At: map[int]float64{1: 0}}})
	rng := system.Stream(0, system.ForWeights, 0)
	net := &network.Net{Axes: axes, Depth: 2, Width: 6, Offset: []float64{0}, Scale: []float64{1}, Unknowns: 1}
	for a, towers := range []int{2, 1} {
		g := network.Group{Axes: []int{a}}
		for range towers {
			g.Towers = append(g.Towers, network.Gaussian(axes, g.Axes, 0.5, 3, rng))
		}
		net.Groups = append(net.Groups, g)
	}
	return sys, (&network.Runner{Net: net, Engine: e}).With(net.Initial(0.5, sys.Starts(), rng))
}

// Each form of the matrix, over whole and padded tiles, gives the step of a Jacobian from finite differences.
func TestStepAgreesWithFiniteDifferences(t *testing.T) {
	const h, damping = 1e-6, 1e-3
	sys, fit := fixture(t)
	m := newMachine(fit.Runner, sys, func() bool { return false })
	defer m.close()
	for _, counts := range [][]int{{70, 5}, {300, 20}} {
		r := sample(sys, fit, []float64{1, 3}, counts, system.Stream(0, system.ForTraining, 0))
		residual, jacobian := m.residual(fit.Params, r), mat.NewDense(len(r.weights), fit.Size(), nil)
		for k := range fit.Size() {
			unit := make([]float64, fit.Size())
			unit[k] = 1
			difference := moved(m.residual(moved(fit.Params, h, unit), r), -1, m.residual(moved(fit.Params, -h, unit), r))
			floats.Scale(0.5/h, difference)
			jacobian.SetCol(k, difference)
		}
		var normal mat.Dense
		var gradient, want mat.VecDense
		normal.Mul(jacobian.T(), jacobian)
		for k := range fit.Size() {
			normal.Set(k, k, normal.At(k, k)+damping)
		}
		gradient.MulVec(jacobian.T(), mat.NewVecDense(len(residual), residual))
		if err := want.SolveVec(&normal, &gradient); err != nil {
			t.Fatal(err)
		}
		for name, form := range map[string]func([]float64, rows) ([]float64, int){"factors": m.smallerMatrix, "outright": m.outright} {
			matrix, n := form(fit.Params, r)
			got := m.solve(m.factor(matrix, n, damping), fit.Params, r, residual)
			if miss := floats.Distance(got, want.RawVector().Data, 2) / mat.Norm(&want, 2); !(miss < 1e-5) {
				t.Errorf("on %v points, by %s, the step is off by %.1e", counts, name, miss)
			}
		}
	}
}
