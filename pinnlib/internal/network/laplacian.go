package network

import (
	"iter"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// laplacian is a sum of second derivatives in unit coordinates, Δ = lead + Σ wₐ ∂ₐ², that a jet carries in the place
// of lead. Since Δσ(z) = σ′Δz + σ″ × the same sum of squared slopes, it crosses a layer in one product.
// The zero value sums nothing.
type laplacian struct {
	lead    expr.Order
	weights [expr.MaxAxes]float64
}

// added visits the axes, with their weights, whose second derivatives are added to those of the given order.
func (l laplacian) added(order expr.Order) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for a, w := range l.weights {
			if w != 0 && order == l.lead && !yield(a, w) {
				return
			}
		}
	}
}

// needs is the order that a tower must carry for a wanted one: along the added axes, only the slope.
func (l laplacian) needs(order expr.Order) expr.Order {
	for a := range l.added(l.lead) {
		if order == along(a, 2) {
			return along(a, 1)
		}
	}
	return order
}

// along is the order of a derivative along one axis.
func along(axis int, count int8) (order expr.Order) {
	order[axis] = count
	return order
}

// laplacianOf finds axes of one group whose second derivatives enter the residuals only through their sum, and are
// not differentiated further.
func (n *Net) laplacianOf(residuals []*expr.Expr) (l laplacian) {
	jets := expr.Jets(residuals...)
	alike := func(a, b int) bool {
		for field := range n.Scale {
			for _, r := range residuals {
				by := func(axis int) *expr.Expr { return r.Partial(expr.Field(expr.Jet{Field: field, Order: along(axis, 2)})) }
				if !expr.Equal(by(a), by(b)) {
					return false
				}
			}
		}
		return true
	}
	for _, g := range n.Groups {
		axes := slices.DeleteFunc(slices.Clone(g.Axes), func(a int) bool {
			used := slices.ContainsFunc(jets, func(j expr.Jet) bool { return j.Order == along(a, 2) })
			return !used || slices.ContainsFunc(jets, func(j expr.Jet) bool { return j.Order[a] >= 2 && j.Order.Total() > 2 })
		})
		for i, lead := range axes {
			for _, a := range axes[i+1:] {
				if ratio := n.Axes[lead].Length() / n.Axes[a].Length(); alike(lead, a) {
					l.lead, l.weights[a] = along(lead, 2), ratio*ratio
				}
			}
			if l != (laplacian{}) {
				return l
			}
		}
	}
	return l
}
