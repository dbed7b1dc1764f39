package main

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// experiment is a problem with a closed form, from which readings are drawn at random points.
type experiment struct {
	name, problem string
	truth         map[string]float64
	solution      func(point []float64) float64
	readings      int
	noise         float64
}

func (e experiment) draw(number int) pinnlib.Problem {
	p, rng := must(pinnlib.ParseProblem(e.problem)), stream(number)
	var names []string
	for _, axis := range p.Domain {
		names = append(names, axis.Name)
	}
	point, columns := make([]float64, len(names)), make([][]float64, len(names)+1)
	for range e.readings {
		for a, axis := range p.Domain {
			point[a] = axis.Min + (axis.Max-axis.Min)*rng.Float64()
			columns[a] = append(columns[a], point[a])
		}
		columns[len(point)] = append(columns[len(point)], e.solution(point)+e.noise*rng.NormFloat64())
	}
	p.Data = tableOf(append(names, "u"), columns...)
	return p
}

var cheap = []experiment{
	{"pipe, 12 readings", `
		domain.r = [0, 0.004]
		unknowns.mu = { start = 1, positive = true }
		equations = { pde = "mu*(u_rr + u_r/r) = -600", axis = "u_r = 0 at r = 0", wall = "u = 0 at r = 0.004" }`,
		map[string]float64{"mu": 0.003}, func(p []float64) float64 { return 5e4 * (16e-6 - p[0]*p[0]) }, 12, 0.02},
	{"logistic growth, 40 readings", `
		domain.t = [0, 20]
		unknowns = { rate = { start = 0.2, positive = true }, most = { start = 300, positive = true } }
		equations = { growth = "u_t = rate*u*(1 - u/most)", start = "u = 10 at t = 0" }`,
		map[string]float64{"rate": 0.5, "most": 800}, func(p []float64) float64 { return 800 / (1 + 79*math.Exp(-p[0]/2)) }, 40, 30},
	{"damped spring with no conditions, 100 readings", `
		domain.t = [0, 2]
		unknowns = { c = { start = 0.1, positive = true }, k = { start = 10, positive = true } }
		equations.motion = "u_tt + c*u_t + k*u = 0"`,
		map[string]float64{"c": 0.8, "k": 25.16}, func(p []float64) float64 { return math.Exp(-0.4*p[0]) * math.Cos(5*p[0]) }, 100, 0.05},
}

var draws = flag.Int("draws", 200, "of noise, for coverage")

// coverage counts how often the truth lies within two standard errors.
func coverage() {
	fmt.Println("| problem | unknown | within two standard errors | converged |\n| --- | --- | --- | --- |")
	for _, e := range cheap {
		within, converged, share := map[string]float64{}, 0.0, 100/float64(*draws)
		for number := range *draws {
			r := solve(e.draw(number))
			for name, truth := range e.truth {
				if math.Abs(r.Unknowns[name]-truth) <= 2*r.StandardErrors[name] {
					within[name] += share
				}
			}
			if r.Converged {
				converged += share
			}
		}
		for _, name := range slices.Sorted(maps.Keys(e.truth)) {
			fmt.Printf("| %s | %s | %.1f%% | %.1f%% |\n", e.name, name, within[name], converged)
		}
	}
}

const rod = `
	domain = { x = [0, 1], t = [0, 1] }
	unknowns.D = { start = 0.3, positive = true }
	equations.pde = "u_t = D*u_xx"
	equations.ends = "u = 0 at x = 0 or x = 1"
`

var readings = flag.Int("readings", 100_000, "scattered observations, for rod and open-rod")

// scattered fits a diffusivity of 0.1, with or without an initial condition.
func scattered(start string) {
	solution := func(p []float64) float64 { return math.Exp(-0.1*math.Pi*math.Pi*p[1]) * math.Sin(math.Pi*p[0]) }
	r := solve(experiment{problem: rod + start, solution: solution, readings: *readings, noise: 0.05}.draw(0))
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Println("| readings | D | reasons | seconds | GB |\n| --- | --- | --- | --- | --- |")
	fmt.Printf("| %d | %.6f ± %.2g | %s | %.1f | %.1f |\n",
		*readings, r.Unknowns["D"], r.StandardErrors["D"], strings.Join(r.Reasons, ", "), r.Seconds, float64(memory.Sys)/1e9)
}
