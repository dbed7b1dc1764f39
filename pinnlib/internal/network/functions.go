package network

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"
)

// sech is 2/(eˣ + e⁻ˣ), written so that nothing overflows.
func sech(x node) node {
	decay := graph.Exp(graph.Neg(graph.Abs(x)))
	return graph.Div(times(decay, 2), graph.OnePlus(graph.Square(decay)))
}

// besselNodes make the midpoint rule exact to rounding while |x| + |order| is below about 200.
const besselNodes = 128

// besselJ is the mean of cos(order·τ - x sin τ) over τ from 0 to π.
func besselJ(order int, x node) node {
	var phases, sines [besselNodes]float64
	for k := range besselNodes {
		tau := math.Pi * (float64(k) + 0.5) / besselNodes
		phases[k], sines[k] = float64(order)*tau, math.Sin(tau)
	}
	row := func(values []float64) node { return graph.Reshape(graph.ConstAs(x, values), 1, -1) }
	angles := graph.Sub(row(phases[:]), graph.Mul(graph.Reshape(x, -1, 1), row(sines[:])))
	return graph.ReduceMean(graph.Cos(angles), 1)
}

// atan2 adds the gradient that GoMLX lacks, as a linear term that is zero at the point.
func atan2(y, x node) node {
	y0, x0 := graph.StopGradient(y), graph.StopGradient(x)
	turn := graph.Sub(graph.Mul(x0, graph.Sub(y, y0)), graph.Mul(y0, graph.Sub(x, x0)))
	return graph.Add(graph.StopGradient(graph.Atan2(y0, x0)), graph.Div(turn, graph.Add(graph.Square(x0), graph.Square(y0))))
}
