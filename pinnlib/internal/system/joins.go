package system

import (
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// OverDomain reports whether a term is an equation that holds everywhere.
func (s *System) OverDomain(t Term) bool {
	return slices.EqualFunc(s.Sites[t.Site].Places, Everywhere, samePlace)
}

// Switches lists the conditions, and the sign, abs, min and max of known quantities, in a term as it was stated.
func (t Term) Switches() []*expr.Expr { return expr.Switches(t.stated()) }

// Surfaces are those on which the equations over the domain switch, each once.
func (s *System) Surfaces() []region.Surface {
	var switches []*expr.Expr
	for _, t := range s.Terms {
		if s.OverDomain(t) {
			switches = append(switches, t.Switches()...)
		}
	}
	return region.Surfaces(switches...)
}

// Joins are the expressions whose values must agree on the two sides of a surface: the fields, and then the Fluxes of
// every equation over the domain, each once. The surface's unit normal, the same for both sides, is in the columns
// after the axes, and includes t. Each side takes the known coefficients from its own material.
func (s *System) Joins() (joins []*expr.Expr) {
	for _, jet := range s.FieldJets() {
		joins = append(joins, expr.Field(jet))
	}
	for _, t := range s.Terms {
		for _, flux := range s.Fluxes(t) {
			if !slices.ContainsFunc(joins, func(e *expr.Expr) bool { return expr.Equal(e, flux) }) {
				joins = append(joins, flux)
			}
		}
	}
	return joins
}

// Fluxes lists what an equation keeps continuous along a normal n, highest order first. With the equation written as
// Σ gᵢ d(Fᵢ, xᵢ) + ..., the first is Σ gᵢ Fᵢ nᵢ, where gᵢ loses the factors that jump; the same rule applied to that
// gives the next. Where nothing that could jump stands under d(), they are the fields' own derivatives along n.
// A term that is not an equation over the domain has none.
func (s *System) Fluxes(t Term) (fluxes []*expr.Expr) {
	if !s.OverDomain(t) {
		return nil
	}
	e := t.stated()
	for divergences(e) != nil {
		e = s.flux(e)
		if expanded := e.Expanded(); !expanded.Is(0) {
			fluxes = append(fluxes, expanded)
		}
	}
	return append(fluxes, s.normalDerivatives(expr.Jets(e.Expanded()))...)
}

// Unjoinable names an equation that only a field which jumps could meet, such as u_t + d(c*u, x) = 0 with a c that
// jumps: one of its fluxes jumps, and holds no derivative that could make up for it. It also finds the product of a
// differentiated jump and a derivative, as in d(k, x)*u_x, which has no meaning. The name is empty if there is none.
func (s *System) Unjoinable() string {
	for _, t := range s.Terms {
		rigid := func(flux *expr.Expr) bool { return flux.Jumps() && !holdsDerivative(flux) }
		meaningless := func(d *expr.Expr) bool { return rigid(d.Args[0]) && holdsDerivative(t.stated().Partial(d)) }
		if slices.ContainsFunc(s.Fluxes(t), rigid) || s.OverDomain(t) && slices.ContainsFunc(divergences(t.stated()), meaningless) {
			return t.Name
		}
	}
	return ""
}

func holdsDerivative(e *expr.Expr) bool {
	return slices.ContainsFunc(expr.Jets(e.Expanded()), func(j expr.Jet) bool { return j.Order.Total() > 0 })
}

// mayJump reports whether e need not be continuous where the fields are.
func mayJump(e *expr.Expr) bool { return e.Jumps() || holdsDerivative(e) }

// outermost lists the parts of e that pass the test and stand under no d().
func outermost(e *expr.Expr, test func(*expr.Expr) bool) (parts []*expr.Expr) {
	e.Walk(func(p *expr.Expr) bool {
		if test(p) && !slices.Contains(parts, p) {
			parts = append(parts, p)
		}
		return p.Op != expr.OpDerivative
	})
	return parts
}

// divergences lists the outermost d() of e whose operand may jump.
func divergences(e *expr.Expr) []*expr.Expr {
	return outermost(e, func(p *expr.Expr) bool { return p.Op == expr.OpDerivative && mayJump(p.Args[0]) })
}

// flux is Σ gᵢ Fᵢ nᵢ. A second or higher derivative under no d() counts as d() of the one below it.
func (s *System) flux(e *expr.Expr) *expr.Expr {
	sum, diffusive := expr.Number(0), false
	add := func(gain, flux *expr.Expr, axis int) {
		along := expr.New(expr.OpMul, flux, expr.Normal(len(s.Axes), axis))
		sum = expr.New(expr.OpAdd, sum, expr.New(expr.OpMul, gain, along))
	}
	stated := divergences(e)
	bare := expr.Jets(outermost(e, func(p *expr.Expr) bool { return p.Op == expr.OpJet && p.Jet.Order.Total() > 1 })...)
	if len(stated) == 1 && bare == nil { // A lone flux needs no gain, which might vanish.
		add(expr.Number(1), stated[0].Args[0], stated[0].Index)
		return sum
	}
	for _, d := range stated {
		add(continuousPart(e.Partial(d)), d.Args[0], d.Index)
		diffusive = diffusive || holdsDerivative(d.Args[0])
	}
	for _, jet := range bare {
		gain := e.Partial(expr.Field(jet))
		if diffusive || holdsDerivative(gain) { // In d(c*u, x) = D*u_xx, D belongs to the flux even if it jumps.
			gain = continuousPart(gain)
		}
		for a, count := range jet.Order {
			if count > 0 {
				lower, share := jet, expr.Number(float64(count)/float64(jet.Order.Total()))
				lower.Order[a]--
				add(expr.New(expr.OpMul, share, gain.Expanded()), expr.Field(lower), a)
			}
		}
	}
	return sum
}

// continuousPart drops the factors of e that may jump, and keeps a choice between a term and nothing.
func continuousPart(e *expr.Expr) *expr.Expr {
	switch {
	case !mayJump(e):
		return e.Expanded()
	case e.Op == expr.OpNeg:
		return e.With(continuousPart(e.Args[0]))
	case e.Op == expr.OpMul, e.Op == expr.OpDiv && e.Args[1].Op != expr.OpAbs:
		return e.With(continuousPart(e.Args[0]), continuousPart(e.Args[1]))
	case e.Op == expr.OpIf && (e.Args[1].Is(0) || e.Args[2].Is(0)):
		return e.With(e.Args[0], continuousPart(e.Args[1]), continuousPart(e.Args[2]))
	}
	return expr.Number(1)
}

// normalDerivatives gives (n·∇)ᵏu of each field, for k ≥ 1, over the axes along which the jets go beyond order k.
func (s *System) normalDerivatives(jets []expr.Jet) (derivatives []*expr.Expr) {
	for _, field := range s.FieldJets() {
		for k := int8(expr.MaxOrder - 1); k > 0; k-- {
			var axes []int
			for a := range s.Axes {
				if slices.ContainsFunc(jets, func(j expr.Jet) bool { return j.Field == field.Field && j.Order[a] > k }) {
					axes = append(axes, a)
				}
			}
			if axes != nil {
				derivatives = append(derivatives, s.alongNormal(field, axes, k))
			}
		}
	}
	return derivatives
}

func (s *System) alongNormal(jet expr.Jet, axes []int, count int8) *expr.Expr {
	if count == 0 {
		return expr.Field(jet)
	}
	sum := expr.Number(0)
	for _, a := range axes {
		higher := jet
		higher.Order[a]++
		sum = expr.New(expr.OpAdd, sum, expr.New(expr.OpMul, s.alongNormal(higher, axes, count-1), expr.Normal(len(s.Axes), a)))
	}
	return sum
}
