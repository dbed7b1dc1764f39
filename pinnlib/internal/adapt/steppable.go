package adapt

import (
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// steppable returns the fields and their rates at the start, as formulas, if the problem can go step by step. It must be
// of first order in time, or swing, on two axes of space that stand still, with an equation for each field, and with
// all that has a derivative by t given outright at the start.
func (s *Solver) steppable() (start [2]system.Formulas, ok bool) {
	sys, t := s.System, s.time
	residuals := sys.Residuals(-1)
	if t < 0 || len(sys.Axes) != 3 || s.Basis != nil || slices.Contains(s.Weights, 0) || len(sys.Unknowns) > 0 || expr.Integrals(residuals...) != nil ||
		slices.ContainsFunc(expr.Jets(residuals...), func(j expr.Jet) bool {
			return j.Order[t] > s.equations.Orders[j.Field][t] || j.Order[t] > 1 && !s.swings()
		}) ||
		s.moves() {
		return start, false
	}
	start[0].Fields, start[1].Fields = make([]*expr.Expr, len(sys.Fields)), make([]*expr.Expr, len(sys.Fields))
	var equations int
	for _, term := range sys.Terms {
		if sys.OverDomain(term) {
			equations++
		}
		for _, place := range sys.Sites[term.Site].Places {
			if !expr.Place(place).Fixes(t) {
				continue
			}
			jet, value := solvedFor(term.Residual)
			everywhere := expr.Place(place).Equal(expr.Place{At: map[int]float64{t: sys.Axes[t].Min}})
			if value == nil || !everywhere || jet.Order.Total() != int(jet.Order[t]) || jet.Order[t] > 1 ||
				start[jet.Order[t]].Fields[jet.Field] != nil || slices.ContainsFunc(region.Surfaces(value), curved) {
				return start, false
			}
			start[jet.Order[t]].Fields[jet.Field] = value
		}
	}
	for f, value := range start[0].Fields {
		if (value != nil) != s.evolves(f) || (start[1].Fields[f] != nil) != s.swings() {
			return start, false
		}
	}
	return start, equations == len(sys.Fields)
}

// evolves reports whether the equations take a field's derivative by t. A pressure does not evolve.
func (s *Solver) evolves(field int) bool { return s.equations.Orders[field][s.time] > 0 }

func curved(surface region.Surface) bool {
	_, _, plane := surface.Plane()
	return !plane
}

// moves reports whether the shape, a place or a surface where something switches changes with time, other than at once.
func (s *Solver) moves() bool {
	outlines, switches := []*expr.Expr{s.System.Domain.Shape}, s.System.Residuals(-1)
	for _, site := range s.System.Sites {
		for _, place := range site.Places {
			outlines, switches = append(outlines, place.On), append(switches, place.Where)
		}
	}
	return slices.ContainsFunc(outlines, func(e *expr.Expr) bool { return e != nil && e.Uses(s.time, s.time+1) }) ||
		slices.ContainsFunc(append(region.Surfaces(switches...), s.landmarks.surfaces...), func(surface region.Surface) bool {
			return surface.Uses(s.time) && curved(surface)
		})
}

// solvedFor returns the value that a residual gives a jet, if it is a constant times that jet less something known.
func solvedFor(residual *expr.Expr) (jet expr.Jet, value *expr.Expr) {
	jets := expr.Jets(residual)
	if len(jets) != 1 || !residual.Linear() {
		return jet, nil
	}
	slope := residual.Partial(expr.Field(jets[0]))
	if slope.Op != expr.OpNumber || slope.Is(0) {
		return jet, nil
	}
	atZero := residual.Replaced(func(e *expr.Expr) *expr.Expr {
		if e.Op == expr.OpJet {
			return expr.Number(0)
		}
		return nil
	})
	return jets[0], expr.New(expr.OpMul, expr.Number(-1/slope.Value), atZero)
}
