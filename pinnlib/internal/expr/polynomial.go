package expr

// Chebyshev is the polynomial Tₙ(x).
func Chebyshev(degree int, x *Expr) *Expr { return gegenbauer(degree, 0, x) }

// gegenbauer is Cₙ^α(x), which the derivatives of Tₙ are multiples of. α = 0 stands for Tₙ itself.
func gegenbauer(degree int, alpha float64, x *Expr) *Expr {
	if degree == 0 {
		return Number(1)
	}
	e := node(OpGegenbauer, []*Expr{x})
	e.Index, e.Value = degree, alpha
	return e
}

// Recurrence gives a and b in Pₖ = a x Pₖ₋₁ - b Pₖ₋₂ for a Gegenbauer polynomial, from P₋₁ = 0 and P₀ = 1.
func (e *Expr) Recurrence(k int) (a, b float64) {
	n, alpha := float64(k), e.Value
	if alpha == 0 {
		return min(n, 2), 1
	}
	return 2 * (n + alpha - 1) / n, (n + 2*alpha - 2) / n
}

func (e *Expr) polynomial(out, xs []float64) {
	before := make([]float64, len(out))
	fill(out, 1)
	for k := 1; k <= e.Index; k++ {
		a, b := e.Recurrence(k)
		for i, x := range xs {
			out[i], before[i] = a*x*out[i]-b*before[i], out[i]
		}
	}
}

func (e *Expr) polynomialSlope() *Expr {
	factor := 2 * e.Value
	if e.Value == 0 {
		factor = float64(e.Index)
	}
	return mul(Number(factor), gegenbauer(e.Index-1, e.Value+1, e.Args[0]))
}
