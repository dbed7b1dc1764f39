package newton_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

// uniform is a space on a tree that is halved so many times along every axis.
func uniform(t *testing.T, p systemtest.Problem, halvings, degree int) *newton.Space {
	t.Helper()
	basis := patch.Basis{Lines: slices.Repeat([]patch.Line{patch.Polynomials(degree)}, len(p.Axes)), Truncation: patch.Ball}
	tree := &patch.Cell{Box: p.Domain.Box, Basis: basis}
	for range halvings {
		for a := range p.Axes {
			tree = tree.Map(func(c *patch.Cell) *patch.Cell { return c.Cut(a, (c.Box.Low[a]+c.Box.High[a])/2) })
		}
	}
	space, err := newton.Prepare(p.System, nil, nil).NewSpace(t.Context(), tree, newton.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return space
}

func budget() *newton.Budget { return &newton.Budget{MaxBytes: 1 << 30} }

func solved(t *testing.T, p systemtest.Problem, halvings, degree int) float64 {
	t.Helper()
	space := uniform(t, p, halvings, degree)
	x, _, err := space.Solve(t.Context(), space.Zero(), 1e-13, 10, budget(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return p.Error(space.Model(x))
}

const smooth = `
	domain = { x = [0, 2], y = [1, 2] }
	definitions.g = "sin(2*x + y)*exp(y)"
	equations = { pde = "laplacian(u) - u^3/50 = laplacian(g) - g^3/50", rim = "u = g on boundary" }
	exact.u = "g"`

func TestOrderOfConvergence(t *testing.T) {
	p := systemtest.Parse(t, smooth)
	const degree = 5
	// The best approximation falls as the length to the power degree + 1.
	if order := math.Log2(solved(t, p, 2, degree) / solved(t, p, 3, degree)); math.Abs(order-(degree+1)) > 0.6 {
		t.Errorf("the order is %.2f", order)
	}
	if low, high := solved(t, p, 0, 8), solved(t, p, 0, 16); high > low*low || high > 1e-10 {
		t.Errorf("doubling the degree takes the error from %.1e only to %.1e", low, high)
	}
}

// Each has another kind of row: a periodic face, a cut, a material's surface within a patch and between two, an integral.
var kinds = map[string]string{
	"periodic": `
		periodic = ["x"]
		domain = { x = [0, 1], y = [0, 1] }
		equations = { pde = "laplacian(u) + u*u_x = pi*sin(4*pi*x)*exp(-4*pi*y)", ends = "u = sin(2*pi*x)*exp(-2*pi*y) at y = 0 or y = 1" }
		exact.u = "sin(2*pi*x)*exp(-2*pi*y)"`,
	"cut": `
		shape = "ball(0, 0, 1)"
		domain = { x = [-1, 1.2], y = [-1.1, 1] }
		equations = { pde = "laplacian(u) = 0", rim = "u_n + u = exp(x)*((x + 1)*cos(y) - y*sin(y)) on boundary" }
		exact.u = "exp(x)*cos(y)"`,
	"material": `
		domain = { x = [-1, 1], y = [-1, 1] }
		definitions = { s = "x + y/3 - 0.1", k = "if(s < 0, 1, 7)", g = "sinh(s)/k*sin(y - x/3)" }
		equations = { pde = "d(k*u_x, x) + d(k*u_y, y) = 0", rim = "u = g on boundary" }
		exact.u = "g"`,
	"material on a face, of fourth order": `
		domain.x = [0, 2]
		exact.u = "if(x < 1, x^2/2, 1/2 + (x - 1) + (x - 1)^2/8)"
		[equations]
		pde = "d(if(x < 1, 1, 4)*u_xx, x, 2) = 0"
		clamp = "u = 0 at x = 0"
		level = "u_x = 0 at x = 0"
		moment = "4*u_xx = 1 at x = 2"
		shear = "u_xxx = 0 at x = 2"`,
	"integral and unknown": `
		domain = { x = [0, 1], y = [0, 1] }
		unknowns.c = 1
		equations = { pde = "laplacian(u) = c + integral(u)", rim = "u = x^2 on boundary", mean = "integral(u + u^2) = 8/15" }
		exact.u = "x^2"`,
}

func TestEveryKindOfRowIsSolved(t *testing.T) {
	for name, text := range kinds {
		if e := solved(t, systemtest.Parse(t, text), 1, 14); !(e < 1e-8) {
			t.Errorf("%s: the error is %.1e", name, e)
		}
	}
}

func TestJacobianAgreesWithDifferences(t *testing.T) {
	for name, text := range kinds {
		space, rng := uniform(t, systemtest.Parse(t, text), 1, 7), rand.New(rand.NewPCG(1, 1))
		x, change := space.Random([]float64{1}, rng), space.Random([]float64{1}, rng)
		linear, err := space.Linearise(t.Context(), x, budget(), nil)
		if err != nil {
			t.Fatal(err)
		}
		const h = 1e-4
		want := linear.Defect(floats.AddScaledTo(make([]float64, len(x)), x, -h, change))
		floats.Sub(want, linear.Defect(floats.AddScaledTo(make([]float64, len(x)), x, h, change)))
		floats.Scale(0.5/h, want)
		if miss := floats.Distance(linear.Effect(change), want, 2) / floats.Norm(want, 2); !(miss < 1e-8) {
			t.Errorf("%s: the effect of a change misses its differences by %.1e", name, miss)
		}
		// The factored matrix is made apart from Effect, and must undo it.
		restored := linear.Step(want)
		if floats.Sub(restored, change); !(space.Measure(restored).RMS()[0] < 1e-6) {
			t.Errorf("%s: a step misses the change by %.1e", name, space.Measure(restored).RMS()[0])
		}
	}
}

func TestEqualPatchesShareTheirFactorisation(t *testing.T) {
	work := func(coefficient string) float64 {
		p := systemtest.Parse(t, `domain = { x = [0.1, 0.7], y = [0, 0.3] }
			equations = { pde = "laplacian(u) = `+coefficient+`*u", rim = "u = 1 on boundary" }`)
		space, spent := uniform(t, p, 3, 12), budget()
		if _, err := space.Linearise(t.Context(), space.Zero(), spent, new(lsq.Cache)); err != nil {
			t.Fatal(err)
		}
		return spent.Factoring
	}
	if constant, varying := work("1"), work("(1 + x + y^2)"); constant > 0.9*varying {
		t.Errorf("constant coefficients take %.2g operations, and varying ones %.2g", constant, varying)
	}
}
