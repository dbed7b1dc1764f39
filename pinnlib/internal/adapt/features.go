package adapt

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// No estimate can see a source that falls between all the points. So the known functions are searched first, from
// their expressions: a narrow feature is a smooth function, such as exp or tanh, of an argument that changes fast.

// feature is the argument of such a function. On a patch where it comes between low and high, and so matters, it
// may vary by no more than reach.
type feature struct {
	argument  *expr.Expr
	low, high float64
	reach     float64
	wave      bool
	// It counts at these places, where none of the conditions is certain to fail.
	places     []region.Place
	conditions []*expr.Expr
}

const (
	// negligible is the fall in an exponent that takes a function below rounding.
	negligible = 32
	// frontReach leaves some Gauss points on a peak or a front, and waveReach some on every period.
	frontReach, waveReach = 24, 32
	// poleReach is the logarithm of the factor by which a denominator, or what a branch point hides in, may vary.
	poleReach = 9
)

func findFeatures(s *system.System) (features []feature) {
	var numbering expr.Numbering
	for site := range s.Sites {
		seen := map[int]bool{}
		var visit func(e *expr.Expr, places []region.Place, conditions []*expr.Expr)
		visit = func(e *expr.Expr, places []region.Place, conditions []*expr.Expr) {
			if e.Op == expr.OpIntegral {
				var over []region.Place
				for _, p := range e.Integral.Places {
					over = append(over, region.Place(p))
				}
				visit(e.Integral.Integrand, over, nil)
			}
			if conditions == nil && seen[numbering.Of(e)] {
				return
			}
			seen[numbering.Of(e)] = conditions == nil
			if f, ok := featureOf(e, s); ok {
				f.places, f.conditions = places, conditions
				features = append(features, f)
			}
			if e.Op == expr.OpIf {
				visit(e.Args[1], places, append(slices.Clip(conditions), e.Args[0]))
				visit(e.Args[2], places, append(slices.Clip(conditions), expr.New(expr.OpNot, e.Args[0])))
				return
			}
			for _, arg := range e.Args {
				visit(arg, places, conditions)
			}
		}
		for _, residual := range s.Residuals(site) {
			if places := s.Sites[site].Places; places != nil {
				visit(residual, places, nil)
			}
		}
	}
	return features
}

func featureOf(e *expr.Expr, s *system.System) (f feature, ok bool) {
	if len(e.Args) == 0 {
		return f, false
	}
	box, first, last := s.Domain.Box, e.Args[0], e.Args[len(e.Args)-1]
	logOf := func(e *expr.Expr) *expr.Expr { return expr.New(expr.OpLog, expr.New(expr.OpAbs, e)) }
	f = feature{argument: first, low: math.Inf(-1), high: math.Inf(1), reach: frontReach}
	switch e.Op {
	case expr.OpSin, expr.OpCos, expr.OpBesselJ:
		f.reach, f.wave = waveReach, true
	case expr.OpTanh, expr.OpSech, expr.OpCosh:
		f.low, f.high = -negligible/2, negligible/2
	case expr.OpErf, expr.OpErfc:
		f.low, f.high, f.reach = -math.Sqrt(negligible), math.Sqrt(negligible), frontReach/2
	case expr.OpAtan:
		f.low, f.high, f.reach = -1, 1, math.Exp(poleReach/2)
	case expr.OpAtan2:
		radius := expr.New(expr.OpAdd, expr.New(expr.OpPow, first, expr.Number(2)), expr.New(expr.OpPow, last, expr.Number(2)))
		f.argument, f.reach = expr.New(expr.OpNeg, logOf(radius)), poleReach
	case expr.OpDiv, expr.OpLog, expr.OpSqrt:
		f.argument, f.reach = expr.New(expr.OpNeg, logOf(last)), poleReach
	case expr.OpPow:
		if f.argument = expr.New(expr.OpMul, last, logOf(first)); last.Op == expr.OpNumber && last.Value < 0 {
			f.reach = poleReach
		} else if last.SmallWhole() || last.Op == expr.OpNumber && last.Value < 1 {
			return f, false
		}
	case expr.OpExp:
	default:
		return f, false
	}
	if !f.argument.Known() || f.argument.Op == expr.OpNumber || f.argument.Uses(len(s.Axes), math.MaxInt) {
		return f, false
	}
	if e.Op == expr.OpExp || e.Op == expr.OpDiv || e.Op == expr.OpPow {
		_, peak := f.argument.Range(box.Low, box.High)
		if f.low = min(peak, 0) - negligible; e.Op == expr.OpPow && f.reach != poleReach {
			f.low = min(peak, 0) - frontReach/2 // A power is never small for long, so only its crest counts.
		}
	}
	return f, true
}

// spread is how far the argument varies on a box, or zero if it does not matter there. Where it has no upper bound,
// as at a pole, the tails are wide enough to be seen.
func (f feature) spread(box region.Box) float64 {
	for _, condition := range f.conditions {
		if _, possible := condition.Range(box.Low, box.High); possible == 0 {
			return 0
		}
	}
	low, high := f.argument.Range(box.Low, box.High)
	if !(high >= f.low && low <= f.high) || math.IsInf(high, 1) || f.wave && math.IsInf(low, -1) {
		return 0
	}
	return f.variation(box)
}

// variation is the length of the argument's range inside a box. What it jumps to on the faces does not count.
func (f feature) variation(box region.Box) float64 {
	for a, low := range box.Low {
		rim := smallestPatch * (box.High[a] - low)
		box = patch.Narrowed(box, a, low+rim, box.High[a]-rim)
	}
	low, high := f.argument.Range(box.Low, box.High)
	return high - low
}

// across is how much of the spread on a box is due to one axis.
func (f feature) across(box region.Box, axis int) (most float64) {
	for _, fraction := range []float64{0, 0.5, 1} {
		line := box
		for a, low := range box.Low {
			if at := low + fraction*(box.High[a]-low); a != axis {
				line = patch.Narrowed(line, a, at, at)
			}
		}
		if own := f.variation(line); own > most {
			most = own
		}
	}
	return most
}

// partOn returns the part of a box in which a place may have points.
func (s *Solver) partOn(box region.Box, place region.Place) (_ region.Box, ok bool) {
	for a, at := range place.At {
		if at < box.Low[a] || at > box.High[a] {
			return box, false
		}
		box = patch.Narrowed(box, a, at, at)
	}
	for _, condition := range []*expr.Expr{s.System.Domain.Shape, place.Where} {
		if condition != nil && len(place.At) == 0 {
			if _, possible := condition.Range(box.Low, box.High); possible == 0 {
				return box, false
			}
		}
	}
	return box, true
}

// resolveFeatures splits a tree until every feature gets points. It also reports whether a window must be shorter
// for that, and whether some feature could not be given them.
func (s *Solver) resolveFeatures(tree *patch.Cell) (_ *patch.Cell, tooLong, unseen bool) {
	tree, complete := s.grow(tree, func(leaf *patch.Cell) *patch.Cell {
		axis, _ := s.unresolved(leaf)
		switch {
		case axis < 0:
		case axis == s.time && s.Basis == nil:
			tooLong = true
		case s.Basis == nil && !leaf.IsPolynomial(): // Refinement will give up the tones if they miss a wave.
		case s.Basis == nil && s.canSplit(leaf, axis):
			return leaf.Cut(axis, s.splitPoint(leaf.Box, axis))
		default:
			unseen = true
		}
		return nil
	})
	if s.Basis != nil {
		return tree, false, unseen
	}
	return tree.Map(func(leaf *patch.Cell) *patch.Cell {
		_, degrees := s.unresolved(leaf)
		for by := 1.0; by > 0.1; by *= 0.8 {
			raised := leaf.Basis.Raised(func(a int) int {
				if a == s.time || !leaf.Basis.Lines[a].IsPolynomial() {
					return 0
				}
				return max(0, int(by*degrees[a])-leaf.Basis.Lines[a].Degree())
			})
			if s.limits.allow(raised, len(s.System.Fields)) {
				return &patch.Cell{Box: leaf.Box, Basis: raised}
			}
		}
		return leaf
	}), tooLong, unseen || !complete
}

// unresolved returns the axis along which a leaf is too long for some feature, or -1, and the degrees that its waves
// call for: a polynomial starts to follow a wave at half its phase across the patch.
func (s *Solver) unresolved(leaf *patch.Cell) (axis int, degrees []float64) {
	degrees = make([]float64, len(s.System.Axes))
	for _, f := range s.features {
		for _, place := range f.places {
			box, ok := s.partOn(leaf.Box, place)
			if !ok || f.spread(box) == 0 {
				continue
			}
			spreads := make([]float64, len(degrees))
			for a := range spreads {
				if spreads[a] = f.across(box, a); f.wave && !leaf.Basis.Lines[a].IsPolynomial() {
					spreads[a] = 0
				} else if f.wave {
					degrees[a] = max(degrees[a], min(spreads[a], waveReach)*0.6+4)
				}
			}
			spread := f.spread(box)
			if f.wave && !leaf.IsPolynomial() {
				spread = slices.Max(spreads)
			}
			// A wave that is too fast cannot hide, so given features are not held to it.
			if spread > f.reach && (s.Basis == nil || !f.wave) && s.reaches(leaf.Box, place) {
				return s.longest(box, spreads), degrees
			}
		}
	}
	return -1, degrees
}

// reaches reports whether a surface has points in a box.
func (s *Solver) reaches(box region.Box, place region.Place) bool {
	if place.On == nil && !place.Boundary && !place.BoxOnly || len(s.System.Axes) > 3 {
		return true
	}
	return len(s.System.Domain.Rule(place, box, nil, slices.Repeat([]int{2}, len(box.Low))).Weights) > 0
}

// longest is the axis with most spread or, if that does not tell, the relatively longest.
func (s *Solver) longest(box region.Box, spreads []float64) int {
	if most := slices.Max(spreads); most == 0 || math.IsInf(most, 1) {
		for a, axis := range s.System.Axes {
			if spreads[a] != most {
				spreads[a] = 0
			} else {
				spreads[a] = (box.High[a] - box.Low[a]) / axis.Length()
			}
		}
	}
	return slices.Index(spreads, slices.Max(spreads))
}
