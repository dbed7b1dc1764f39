package newton

import (
	"math/cmplx"

	"gonum.org/v1/gonum/mat"
)

// symbolPoints is the number of a piece's points at which its coefficients are frozen.
const symbolPoints = 7

// Modes visits, at a few points of a leaf, the z for which exp(zξ) solves the linearised equations with their
// coefficients frozen there. ξ runs from 0 to 1 along one axis of the patch, and nothing varies along the others. Where
// the equations do not determine such modes, as with a constraint, there is no visit.
func (l *Linear) Modes(leaf, axis int, visit func(exponents []complex128)) {
	var order int
	for _, orders := range l.Orders {
		order = max(order, int(orders[axis]))
	}
	for _, p := range l.leaves[leaf].pieces {
		var equations []int
		for k, g := range p.leaf.groups {
			if g.kind == equationRows && g.sample == p.inside {
				equations = append(equations, k)
			}
		}
		for i := 0; i < symbolPoints && order > 0 && len(equations) == len(l.Fields); i++ {
			point := i * (len(p.inside.roots) - 1) / (symbolPoints - 1)
			if exponents, ok := roots(l.symbol(leaf, p, equations, axis, order, point)); ok {
				visit(exponents)
			}
		}
	}
}

// symbol gives the matrices Aₖ of Σ Aₖ zᵏ, with rows and columns scaled as in the Jacobian.
func (l *Linear) symbol(leaf int, p *piece, equations []int, axis, order, point int) []*mat.Dense {
	powers := make([]*mat.Dense, order+1)
	for k := range powers {
		powers[k] = mat.NewDense(len(equations), len(equations), nil)
	}
	for row, k := range equations {
		own := l.scaled[leaf][k]
		for j, jet := range p.leaf.groups[k].form.jets {
			if jet.Order.Total() != int(jet.Order[axis]) {
				continue
			}
			entry := own.near[j][point] * l.sizes[p.block][jet.Field] / own.scale
			for range jet.Order[axis] {
				entry /= p.span.High[axis] - p.span.Low[axis]
			}
			powers[jet.Order[axis]].Set(row, jet.Field, entry)
		}
	}
	return powers
}

const (
	// shift is a value that is unlikely to be a root.
	shift = 0.7390851
	// farthestRoot tells a root from the infinite ones that a singular leading matrix gives, as rounding blurs them.
	farthestRoot = 1e6
	// singularAbove is the condition number from which a symbol determines nothing.
	singularAbove = 1e13
)

// roots finds the z at which Σ Aₖ zᵏ is singular. As A v = z B v in companion form, they are shift + 1/μ for the
// eigenvalues μ of (A - shift·B)⁻¹B.
func roots(powers []*mat.Dense) (found []complex128, ok bool) {
	fields, order := powers[0].RawMatrix().Rows, len(powers)-1
	n := fields * order
	a, b := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for i := range n - fields {
		a.Set(i, i+fields, 1)
		b.Set(i, i, 1)
	}
	for k, power := range powers[:order] {
		a.Slice(n-fields, n, k*fields, (k+1)*fields).(*mat.Dense).Scale(-1, power)
	}
	b.Slice(n-fields, n, n-fields, n).(*mat.Dense).Copy(powers[order])
	a.Apply(func(i, j int, v float64) float64 { return v - shift*b.At(i, j) }, a)
	var lu mat.LU
	var inverted mat.Dense
	var eigen mat.Eigen
	if lu.Factorize(a); !(lu.Cond() < singularAbove) || lu.SolveTo(&inverted, false, b) != nil || !eigen.Factorize(&inverted, mat.EigenNone) {
		return nil, false
	}
	for _, mu := range eigen.Values(nil) {
		if cmplx.Abs(mu) > 1/farthestRoot {
			found = append(found, shift+1/mu)
		}
	}
	return found, true
}
