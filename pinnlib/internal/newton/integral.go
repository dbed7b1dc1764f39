package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// An integral in an equation is a Legendre series in time, or a single number. Its coefficients are columns, and
// so is each patch's part of them. Heavy rows tie a part to its patch, and at the root the whole to its parts.

// integral is one that the equations hold.
type integral struct {
	*expr.Integral
	leaf      *expr.Expr
	integrand *form
}

// series is an integral in a space.
type series struct {
	block        int
	parts        []*group
	coefficients []float64 // as of the last evaluation
}

// prepareIntegrals lists the inner ones first.
func (e *Equations) prepareIntegrals() {
	var visit func(exprs ...*expr.Expr)
	visit = func(exprs ...*expr.Expr) {
		for _, in := range expr.Integrals(exprs...) {
			if !slices.ContainsFunc(e.integrals, func(known integral) bool { return known.Integral == in }) {
				visit(in.Integrand)
				e.integrals = append(e.integrals, integral{Integral: in, leaf: in.Leaf()})
			}
		}
	}
	visit(e.Residuals(-1)...)
	for i, in := range e.integrals {
		e.integrals[i].integrand = e.newForm(in.Integrand)
	}
}

// WholeInTime reports whether the leaves of a tree must all span its time: an integral is one series over that.
func (e *Equations) WholeInTime() bool {
	return slices.ContainsFunc(e.integrals, func(in integral) bool { return in.Time >= 0 })
}

func (s *Space) addIntegrals() {
	for _, in := range s.integrals {
		terms := 1
		if in.Time >= 0 {
			terms = math.MaxInt
			for _, p := range s.pieces {
				terms = min(terms, p.leaf.Basis.Lines[in.Time].Size())
			}
		}
		sum := series{block: len(s.blocks), coefficients: make([]float64, terms)}
		s.blocks = append(s.blocks, terms)
		for _, l := range s.leaves {
			for _, place := range in.Places {
				for _, on := range s.accurateSamplesOn(l, region.Place(place), in.integrand.switches) {
					g := &group{form: in.integrand, kind: integralRows, weight: 1, part: len(s.blocks)}
					on.add(g)
					g.moments = s.duals(on, place, terms)
					sum.parts, s.blocks = append(sum.parts, g), append(s.blocks, terms)
				}
			}
		}
		s.series = append(s.series, sum)
	}
}

// duals turn an integrand, times the sample's roots, into its part of each coefficient.
func (s *Space) duals(on *sample, place expr.Place, terms int) [][]float64 {
	t, duals := s.Time(), s.legendre(on, terms)
	for k, dual := range duals {
		factor := on.measure
		if t >= 0 && !place.Fixes(t) {
			factor *= float64(2*k+1) / (s.Root.Box.High[t] - s.Root.Box.Low[t])
		} else if k > 0 {
			factor = 0
		}
		for i := range dual {
			dual[i] *= factor * on.weights[i] / on.roots[i]
		}
	}
	return duals
}

// legendre gives the first Legendre polynomials of the tree's time at a sample's points.
func (s *Space) legendre(on *sample, terms int) [][]float64 {
	p := [][]float64{slices.Repeat([]float64{1}, len(on.roots))}
	if terms > 1 {
		p = append(p, patch.Local(s.Root.Box, on.columns)[s.Time()])
	}
	for k := 2; k < terms; k++ { // k Pₖ = (2k - 1) x Pₖ₋₁ - (k - 1) Pₖ₋₂
		next := floats.MulTo(make([]float64, len(on.roots)), p[1], p[k-1])
		floats.Scale(float64(2*k-1)/float64(k), next)
		floats.AddScaled(next, -float64(k-1)/float64(k), p[k-2])
		p = append(p, next)
	}
	return p
}

// integrate gives every series its coefficients, from the integrand on each of its parts.
func (s *Space) integrate(integrand func(part *group) []float64) {
	for _, sum := range s.series {
		clear(sum.coefficients)
		for _, g := range sum.parts {
			values := integrand(g)
			floats.Mul(values, g.roots)
			for k, dual := range g.moments {
				sum.coefficients[k] += floats.Dot(dual, values)
			}
		}
	}
}

// integralsAt gives the integrals their values on a sample.
func (s *Space) integralsAt(on *sample) map[*expr.Integral][]float64 {
	if s.series == nil {
		return nil
	}
	values := map[*expr.Integral][]float64{}
	for j, sum := range s.series {
		own := make([]float64, len(on.roots))
		for k, p := range s.legendre(on, len(sum.coefficients)) {
			floats.AddScaled(own, sum.coefficients[k], p)
		}
		values[s.integrals[j].Integral] = own
	}
	return values
}

// findIntegralUnits gives each integral the size that it would have if nothing in it cancelled.
func (l *Linear) findIntegralUnits(env expr.Env, sizes []float64) {
	l.integralUnits = make([]float64, len(l.series))
	for j, sum := range l.series {
		var unit float64
		for _, g := range sum.parts {
			gains := l.gainsByField(g.form, g.sample, l.eval(env, g.sample, g.form, g.form.byJet...), g.steepness())
			unit += floats.Dot(gains, sizes) * floats.Dot(g.moments[0], g.roots)
		}
		l.integralUnits[j] = firstPositive(unit, math.Abs(sum.coefficients[0]), 1)
	}
}

// onIntegrals lists what a group's rows have in the integrals' columns.
func (l *Linear) onIntegrals(r *recipe, g *group, slopes [][]float64, gains func([]float64, float64) []float64) (summands []summand) {
	for j, sum := range l.series {
		if g.form.byIntegral[j].Is(0) {
			continue
		}
		for k, p := range l.legendre(g.sample, len(sum.coefficients)) {
			floats.Mul(p, slopes[j])
			summands = append(summands, summand{column: r.column(sum.block, len(sum.coefficients)) + k, gains: gains(p, l.integralUnits[j])})
		}
	}
	if g.kind == integralRows {
		r.column(g.part, len(g.moments))
	}
	return summands
}

// sumRows counts the rows that withSums adds.
func (s *Space) sumRows() (n int) {
	for _, sum := range s.series {
		n += len(sum.coefficients)
	}
	return n
}

// withSums adds the rows that make each integral the sum of its parts.
func (s *Space) withSums(root *lsq.Node) *lsq.Node {
	for _, sum := range s.series {
		node := &lsq.Node{Rows: len(sum.coefficients), Blocks: []int{sum.block}}
		for _, g := range sum.parts {
			node.Blocks = append(node.Blocks, g.part)
		}
		node.Fill = func(set func(int, []float64)) {
			for k := range node.Rows {
				row := make([]float64, node.Rows*len(node.Blocks))
				for c := k; c < len(row); c += node.Rows {
					row[c] = -heaviness
				}
				row[k] = heaviness
				set(k, row)
			}
		}
		root = &lsq.Node{Children: []*lsq.Node{root, node}}
	}
	return root
}
