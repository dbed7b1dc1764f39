package main

import (
	"fmt"
	"math"
	"time"

	"gonum.org/v1/gonum/stat"
)

// scaledProblem has as much detail in each unit of area, so its coefficients grow as side². Neither the conductivity
// nor the solution repeats, so that no two patches share a factorisation.
const scaledProblem = `
domain = { x = [0, "side"], y = [0, "side"] }
constants = { side = 1 }
exact.u = "g"
[definitions]
k = "2 + sin(0.9*x + 0.4*y)*cos(0.7*y - sqrt(0.1)*x)"
g = "sin(x + cos(sqrt(2)*y))/(2 + cos(y + sin(sqrt(1.3)*x)))"
[equations]
pde = "d(k*(u_x - d(g, x)), x) + d(k*(u_y - d(g, y)), y) = 0"
rim = "u = g on boundary"
`

const scaledPrefix, scaledTolerance = "side=", 1e-6

// printScaling solves one problem on ever larger squares, and fits powers of the number of coefficients to the costs.
func printScaling(ledger *ledger, sides []string, limit time.Duration) error {
	if len(sides) == 0 {
		sides = []string{"2.5", "7", "17.5"}
	}
	printHeader("side", "coefficients", "error", "estimate", "seconds", "CPU seconds", "MB", "verdict")
	var sizes, seconds, cpuSeconds, megabytes []float64 // their logarithms
	for _, side := range sides {
		o, err := ledger.run(trial{Name: scaledPrefix + side, Time: limit, Tolerance: scaledTolerance, Backend: backendOfPatches})
		if err != nil {
			return err
		}
		printRow(side, o.Coefficients, short(o.Scores[0].Error), short(o.Scores[0].Estimate),
			tenths(o.Seconds), tenths(o.CPUSeconds), int(o.Megabytes), o.summary())
		if o.Converged {
			sizes, seconds = append(sizes, math.Log(float64(o.Coefficients))), append(seconds, math.Log(o.Seconds))
			cpuSeconds, megabytes = append(cpuSeconds, math.Log(o.CPUSeconds)), append(megabytes, math.Log(o.Megabytes))
		}
	}
	power := func(costs []float64) float64 {
		_, slope := stat.LinearRegression(sizes, costs, nil, false)
		return slope
	}
	fmt.Printf("\nOver the %d solves that converged to %.0e, time grows as the coefficients to the power %.2f, "+
		"CPU time to %.2f, and memory to %.2f.\n", len(sizes), scaledTolerance, power(seconds), power(cpuSeconds), power(megabytes))
	return nil
}
