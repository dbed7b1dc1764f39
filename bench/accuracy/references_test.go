package main

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

type formula = func(point ...float64) float64

// along differentiates a formula along one axis, by central differences of step h.
func along(f formula, axis, order int, h float64, point ...float64) float64 {
	rule := map[int]fd.Formula{1: fd.Central, 2: fd.Central2nd}[order]
	return fd.Derivative(func(v float64) float64 {
		moved := append([]float64(nil), point...)
		moved[axis] = v
		return f(moved...)
	}, point[axis], &fd.Settings{Formula: rule, Step: h})
}

func laplacian(f formula, h, x, y float64) float64 {
	return along(f, 0, 2, h, x, y) + along(f, 1, 2, h, x, y)
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.12g, and not %.12g", what, got, want)
	}
}

func TestColeHopfSolvesBurgers(t *testing.T) {
	const h, nu = 2e-5, 0.01 / math.Pi
	for _, p := range [][]float64{{0.5, 0.1}, {-0.3, 0.5}, {0.004, 0.6}, {0.02, 0.99}} {
		ut, carried := along(burgers, 1, 1, h, p...), burgers(p...)*along(burgers, 0, 1, h, p...)
		near(t, "the viscous term", nu*along(burgers, 0, 2, h, p...), ut+carried, 1e-4*(math.Abs(ut)+math.Abs(carried)))
	}
	near(t, "the start", burgers(0.25, 0), -math.Sin(math.Pi/4), 1e-14)
}

func TestNarrowSourceSolvesItsEquation(t *testing.T) {
	for _, r := range []float64{3e-4, 2e-3, math.Sqrt(40e-6)} { // The last is where the formula changes.
		source := 2*math.Pi*math.Pi*math.Sin(math.Pi*(0.37+r))*math.Sin(0.6*math.Pi) + 1e7/math.Pi*math.Exp(-r*r/1e-6)
		near(t, "the Laplacian", laplacian(narrowSource, 1e-6, 0.37+r, 0.6), -source, 0.1+1e-6*source)
	}
	near(t, "the rim", narrowSource(1, 0.6), -5/math.Pi*math.Log(0.63), 1e-14)
}

func TestImpulseSolvesItsEquation(t *testing.T) {
	for _, z := range []float64{-8, -1, 0.5, 8, 1000} { // At ±8 the formula changes.
		time := 3 + 0.002*z
		near(t, "the force", along(impulse, 0, 2, 2e-6, time)+impulse(time), math.Exp(-z*z)/0.002/math.SqrtPi, 2e-3)
	}
}

func TestCooledPlateMeetsItsConditions(t *testing.T) {
	near(t, "the probe", cooledPlate(0.6, 0.2), published["cooled-plate"]["probe"], 5e-4)
	near(t, "the base", cooledPlate(0.3, 0), 100, 1e-7)
	near(t, "the Laplacian", laplacian(cooledPlate, 1e-4, 0.2, 0.3), 0, 1e-3)
	near(t, "the side's flux", -52*along(cooledPlate, 0, 1, 1e-5, 0.6, 0.4), 750*cooledPlate(0.6, 0.4), 1e-3)
	near(t, "the top's flux", -52*along(cooledPlate, 1, 1, 1e-5, 0.2, 1), 750*cooledPlate(0.2, 1), 1e-3)
}

func TestBratuSolvesItsEquation(t *testing.T) {
	near(t, "the curvature", along(bratu, 0, 2, 1e-4, 0.3), -math.Exp(bratu(0.3)), 1e-6)
	near(t, "the end", bratu(1), 0, 1e-15)
}

func TestLorenzHasConvergedAndSolvesItsEquations(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	fine, coarse := references["lorenz"](nil).values, lorenz(28, 50).values
	near(t, "the change with the order", floats.Distance(fine["a"], coarse["a"], math.Inf(1)), 0, 1e-9)
	const i = 200
	rate := func(v []float64) float64 { return (8*(v[i+1]-v[i-1]) - v[i+2] + v[i-2]) / 0.12 }
	a, b, c := fine["a"][i], fine["b"][i], fine["c"][i]
	near(t, "a_t", rate(fine["a"]), 10*(b-a), 1e-3)
	near(t, "b_t", rate(fine["b"]), a*(28-c)-b, 1e-3)
	near(t, "c_t", rate(fine["c"]), a*b-8.0/3*c, 1e-3)
}

func TestAllenCahnHasConverged(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	fine, coarse := references["allen-cahn"](nil), allenCahn(2048, 20)
	change, _ := relativeErrors(coarse.values["u"], fine.values["u"], fine.weights)
	t.Logf("halving both steps changes it by %.1e", change)
	near(t, "the change with both steps doubled", change, 0, 1e-10)
	x := fine.points.At(allenCahnPositions/4, 0)
	near(t, "the start", fine.values["u"][allenCahnPositions/4], x*x*math.Cos(math.Pi*x), 1e-5)
}
