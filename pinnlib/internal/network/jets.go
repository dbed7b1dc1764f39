package network

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

type node = *graph.Node

// jet holds a matrix of values, one row a point, and its derivatives by a group's unit coordinates.
// Orders count along the group's own axes.
type jet map[expr.Order]node

// below visits every order β ≤ α with the binomial coefficient C(α, β).
func below(alpha expr.Order, visit func(beta expr.Order, binomial float64)) {
	var walk func(axis int, beta expr.Order, binomial float64)
	walk = func(axis int, beta expr.Order, binomial float64) {
		if axis == expr.MaxAxes {
			visit(beta, binomial)
			return
		}
		for k := range alpha[axis] + 1 {
			beta[axis] = k
			walk(axis+1, beta, binomial)
			binomial *= float64(alpha[axis]-k) / float64(k+1)
		}
	}
	walk(0, expr.Order{}, 1)
}

// closure lists the orders that the chain rule needs on the way to the wanted ones.
func closure(wanted []expr.Order) (orders []expr.Order) {
	for _, alpha := range wanted {
		below(alpha, func(beta expr.Order, _ float64) { orders = append(orders, beta) })
	}
	slices.SortFunc(orders, expr.Order.Compare)
	return slices.Compact(orders)
}

// activate carries a jet through the activation σ. With fₖ = σ⁽ᵏ⁾(z), and α = γ + one step along an axis,
// Leibniz's rule on ∂fₖ = fₖ₊₁ ∂z gives Dᵅfₖ = Σ_{β ≤ γ} C(γ, β) Dᵝfₖ₊₁ Dᵅ⁻ᵝz.
func (n *Net) activate(z jet, orders []expr.Order, l laplacian) jet {
	type key struct {
		k     int
		order expr.Order
	}
	slope := tanhDerivatives(z[expr.Order{}])
	if n.Sine {
		slope = sineDerivatives(z[expr.Order{}])
	}
	memo := map[key]node{}
	var derivative func(k int, alpha expr.Order) node
	derivative = func(k int, alpha expr.Order) (sum node) {
		if sum = memo[key{k, alpha}]; sum != nil {
			return sum
		}
		if axis := slices.IndexFunc(alpha[:], func(count int8) bool { return count > 0 }); axis < 0 {
			sum = slope(k)
		} else {
			gamma := alpha
			gamma[axis]--
			below(gamma, func(beta expr.Order, binomial float64) {
				rest := alpha
				for a := range rest {
					rest[a] -= beta[a]
				}
				sum = plus(sum, times(graph.Mul(derivative(k+1, beta), z[rest]), binomial))
			})
		}
		memo[key{k, alpha}] = sum
		return sum
	}
	out := jet{}
	for _, alpha := range orders {
		out[alpha] = derivative(0, alpha)
		for a, w := range l.added(alpha) {
			out[alpha] = graph.Add(out[alpha], graph.Mul(derivative(2, expr.Order{}), times(graph.Square(z[along(a, 1)]), w)))
		}
	}
	return out
}

// tanhDerivatives gives the k-th derivative of y = tanh z as a polynomial in y, from y' = 1 - y².
func tanhDerivatives(z node) func(k int) node {
	y := tanh(z)
	return func(k int) node {
		coefficients := []float64{0, 1}
		for range k {
			next := make([]float64, len(coefficients)+1)
			for power := 1; power < len(coefficients); power++ {
				next[power-1] += float64(power) * coefficients[power]
				next[power+1] -= float64(power) * coefficients[power]
			}
			coefficients = next
		}
		return horner(y, coefficients)
	}
}

// tanh avoids XLA's float64 version, a scalar call several times dearer than exp.
func tanh(z node) node {
	if z.DType() == dtypes.Float64 {
		return horner(graph.Logistic(times(z, 2)), []float64{-1, 2})
	}
	return graph.Tanh(z)
}

func sineDerivatives(z node) func(k int) node {
	pair := [2]node{graph.Sin(z), graph.Cos(z)}
	return func(k int) node { return times(pair[k%2], float64(1-k&2)) }
}

// horner evaluates Σ coefficients[k] xᵏ, of degree one or more.
func horner(x node, coefficients []float64) node {
	last := len(coefficients) - 1
	sum := times(x, coefficients[last])
	for k := last - 1; k >= 0; k-- {
		if coefficients[k] != 0 {
			sum = graph.AddScalar(sum, coefficients[k])
		}
		if k > 0 {
			sum = graph.Mul(sum, x)
		}
	}
	return sum
}

func plus(sum, term node) node {
	if sum == nil {
		return term
	}
	return graph.Add(sum, term)
}

func times(x node, factor float64) node {
	if factor == 1 {
		return x
	}
	return graph.MulScalar(x, factor)
}

func rowsOf(x node) int { return x.Shape().Dimensions[0] }

// span is count entries of x along its first axis.
func span(x node, from, count int) node {
	if count == rowsOf(x) {
		return x
	}
	return graph.SliceAxis(x, 0, graph.AxisRange(from, from+count))
}

// product contracts axis i of the matrix a with axis j of the matrix b.
func product(a node, i int, b node, j int) node {
	return graph.DotGeneral(a, []int{i}, nil, b, []int{j}, nil)
}

// lift gives a matrix a middle axis of length one, and lower removes it. Neither moves a number. Between them
// XLA cannot write a result over its input, which on the CPU makes it run a scalar loop, eight times slower.
func lift(x node) node  { return graph.InsertAxes(x, 1) }
func lower(x node) node { return graph.Squeeze(x, 1) }
