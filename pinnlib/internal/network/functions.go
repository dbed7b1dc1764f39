package network

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spline"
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

func polynomial(e *expr.Expr, x node) node {
	value, before := graph.OnesLike(x), graph.ZerosLike(x)
	for k := 1; k <= e.Index; k++ {
		a, b := e.Recurrence(k)
		value, before = graph.Sub(times(graph.Mul(x, value), a), times(before, b)), value
	}
	return value
}

// lookUp is a spline of some inputs, as the product of its coefficients with every B-spline at every point.
func lookUp(s *spline.Spline, inputs []node) node {
	points := rowsOf(inputs[0])
	coefficients := graph.Reshape(graph.ConstAs(inputs[0], s.Coefficients), s.Bases[0].Size(), -1)
	values := product(bSplines(s.Bases[0], inputs[0]), 1, coefficients, 0)
	for k := 1; k < len(inputs); k++ {
		basis := graph.InsertAxes(bSplines(s.Bases[k], inputs[k]), -1)
		values = graph.ReduceSum(graph.Mul(graph.Reshape(values, points, s.Bases[k].Size(), -1), basis), 1)
	}
	return graph.Reshape(values, points)
}

// bSplines has one row a point and one column a B-spline, by the recurrence of Cox and de Boor.
func bSplines(b spline.Basis, x node) node {
	x = graph.Reshape(x, -1, 1)
	row := func(values ...float64) node { return graph.Reshape(graph.ConstAs(x, values), 1, -1) }
	atLeast := func(bounds ...float64) node {
		return graph.StopGradient(graph.ConvertDType(graph.GreaterOrEqual(x, row(bounds...)), x.DType()))
	}
	// The first and last spans take all that is beyond them or, for a slope, what is within its reach.
	starts, low, high := slices.Clone(b.Knots), math.Inf(-1), math.Inf(1)
	if b.Sloped {
		low, high = b.Reach()
	}
	for i := range b.Degree + 1 {
		starts[i], starts[len(starts)-1-i] = low, high
	}
	values := graph.Sub(atLeast(starts[:len(starts)-1]...), atLeast(starts[1:]...))
	low, high = b.Ends()
	held := graph.Min(graph.Max(x, row(low)), row(high))
	for k := 1; k <= b.Degree; k++ {
		n := len(b.Knots) - k
		slopes := make([]float64, n)
		for i := range slopes {
			if width := b.Knots[i+k] - b.Knots[i]; width > 0 {
				slopes[i] = 1 / width
			}
		}
		rising := graph.Mul(values, graph.Mul(graph.Sub(held, row(b.Knots[:n]...)), row(slopes...)))
		values = graph.Add(graph.SliceAxis(rising, 1, graph.AxisRange(0, n-1)), graph.SliceAxis(graph.Sub(values, rising), 1, graph.AxisRange(1, n)))
	}
	return values
}
