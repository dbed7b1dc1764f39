package region

import (
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// Surface is the zero set of a known expression, or a polygon's outline.
type Surface struct {
	side   *expr.Expr // a condition that holds on one side
	levels []*level   // their zero sets cover it
}

// Surfaces lists, each once, where the expressions switch: their comparisons and polygons, and sign, abs, min and max
// of known arguments.
func Surfaces(exprs ...*expr.Expr) (surfaces []Surface) {
	seen := map[*expr.Expr]bool{}
	var known []*level // the function of each surface that is no polygon
	visit := func(e *expr.Expr) bool {
		if seen[e] {
			return false
		}
		seen[e] = true
		if e.Op == expr.OpPolygon {
			if !slices.ContainsFunc(surfaces, func(s Surface) bool { return slices.Equal(s.side.Polygon, e.Polygon) }) {
				surfaces = append(surfaces, Surface{e, edges(e, nil)})
			}
			return false
		}
		f := switchOf(e)
		if f == nil || !f.Known() {
			return true
		}
		if l := newLevel(f); l.axes != 0 && !slices.ContainsFunc(known, l.same) || l.axes == 0 && axesOf(f) != 0 {
			known = append(known, l)
			surfaces = append(surfaces, Surface{expr.New(expr.OpLess, f, expr.Number(0)), levelsOf(f)})
		}
		return !e.IsCondition() // A kink within a comparison is a corner of its surface, and no switch of the whole.
	}
	for _, e := range exprs {
		if e != nil {
			e.Walk(visit)
		}
	}
	return surfaces
}

// switchOf is the function at whose zeros the operation of e switches, or nil.
func switchOf(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpLess, expr.OpLessEqual, expr.OpMin, expr.OpMax:
		return expr.New(expr.OpSub, e.Args[0], e.Args[1])
	case expr.OpSign, expr.OpAbs:
		return e.Args[0]
	}
	return nil
}

// Side tells the points on one side of the surface from those on the other.
func (s Surface) Side(points [][]float64) []bool {
	sides := make([]bool, len(points[0]))
	for i, v := range s.side.Eval(expr.Env{Columns: points}) {
		sides[i] = v != 0
	}
	return sides
}

// Plane reports whether the surface is the plane on which an axis has one value.
func (s Surface) Plane() (axis int, at float64, ok bool) {
	if len(s.levels) != 1 || !s.levels[0].flat() {
		return 0, 0, false
	}
	axis, at = s.levels[0].position()
	return axis, at, true
}

// Crossing keeps the surfaces that may pass through the interior of a box. One that lies along a face or only touches
// it does not.
func Crossing(box Box, surfaces []Surface) (crossing []Surface) {
	c := box.cell()
	grain := c.grain()
	inner := c
	for a := range c.free().all() {
		inner.low[a], inner.high[a] = c.low[a]+nudge*grain[a], c.high[a]-nudge*grain[a]
	}
	for _, s := range surfaces {
		if s.mayCross(inner, &grain, crossingDepth) {
			crossing = append(crossing, s)
		}
	}
	return crossing
}

// crossingDepth is how often Crossing halves a box before it takes a doubt for a yes.
const crossingDepth = 8

func (s Surface) mayCross(c cell, grain *vector, depth int) bool {
	if always, never := c.decided(s.side); always || never {
		return false
	}
	var free axes
	for _, l := range s.levels {
		if !l.reaches(&c, grain) {
			continue
		}
		if e := l.enclose(&c, grain); e.crosses() {
			free |= l.axes & c.free()
		}
	}
	if free == 0 || depth == 0 || holds(s.side, c.low) != holds(s.side, c.high) {
		return free != 0
	}
	axis, _ := c.longest(free, &cell{high: *grain})
	below, above := c.halves(axis)
	// The halves overlap, or a plane between them would cross neither.
	below.high[axis], above.low[axis] = below.high[axis]+nudge*grain[axis], above.low[axis]-nudge*grain[axis]
	return s.mayCross(below, grain, depth-1) || s.mayCross(above, grain, depth-1)
}

// narrowed is a condition without its parts that are decided all over c. If it is decided itself, it is a number.
func narrowed(condition *expr.Expr, c *cell) *expr.Expr {
	if condition == nil {
		return expr.Number(1)
	}
	switch condition.Op {
	case expr.OpNot:
		return condition.With(narrowed(condition.Args[0], c))
	case expr.OpAnd, expr.OpOr:
		a, b := narrowed(condition.Args[0], c), narrowed(condition.Args[1], c)
		if b.Op == expr.OpNumber {
			a, b = b, a
		}
		if a.Op != expr.OpNumber {
			return condition.With(a, b)
		}
		if a.Is(0) == (condition.Op == expr.OpAnd) {
			return a
		}
		return b
	}
	if lo, hi := condition.Range(c.low[:], c.high[:]); lo == hi {
		return expr.Number(lo)
	}
	return condition
}

// levelsNear lists the levels of a condition, but for the edges of polygons that stay away from c.
func levelsNear(condition *expr.Expr, c *cell) (levels []*level) {
	condition.Walk(func(e *expr.Expr) bool {
		f := switchOf(e)
		if e.Op == expr.OpPolygon {
			levels = append(levels, edges(e, c)...)
		} else if f != nil {
			levels = append(levels, levelsOf(f)...)
		}
		return f == nil
	})
	return levels
}

// maxBranchings bounds the switches that levelsOf unfolds. What is left keeps its kinks, and costs subdivision.
const maxBranchings = 64

// levelsOf lists smooth functions whose zero sets hold every point where f changes sign: the factors of f, its
// branches on each side of a kink, and the places where it jumps or stops being defined.
func levelsOf(f *expr.Expr) []*level {
	u := unfolding{budget: maxBranchings}
	u.add(f)
	return u.levels
}

type unfolding struct {
	levels []*level
	budget int
}

func (u *unfolding) keep(levels ...*level) {
	known := u.levels
	for _, l := range levels {
		if l.axes != 0 && !slices.ContainsFunc(known, l.same) {
			u.levels = append(u.levels, l)
		}
	}
}

func (u *unfolding) add(f *expr.Expr) {
	switch {
	case f.Op == expr.OpNumber:
		return
	case f.Op == expr.OpNeg, f.Op == expr.OpMul, f.Op == expr.OpDiv, f.Op == expr.OpPow && f.Args[1].Op == expr.OpNumber:
		for _, factor := range f.Args {
			u.add(factor)
		}
		return
	}
	var kink *expr.Expr
	f.Walk(func(e *expr.Expr) bool {
		if kink == nil && branches(e) != nil {
			kink = e
		}
		return kink == nil
	})
	if kink != nil && u.budget > 0 {
		u.budget--
		for _, branch := range branches(kink) {
			u.add(replace(f, kink, branch))
		}
		switch kink.Op {
		case expr.OpAbs, expr.OpSign:
			u.add(kink.Args[0])
		case expr.OpIf:
			for _, s := range Surfaces(kink.Args[0]) {
				u.keep(s.levels...)
			}
		}
		return
	}
	u.keep(newLevel(withoutRoot(f)))
	f.Walk(func(e *expr.Expr) bool {
		for _, s := range Surfaces(e.Breaks()...) {
			u.keep(s.levels...)
		}
		if edge := edgeOfDefinition(e); edge != nil && edge.Op != expr.OpNumber && u.budget > 0 {
			u.budget--
			u.add(edge)
		}
		return true
	})
}

// withoutRoot turns a - c√g, as in y < sqrt(1 - x^2), into a² - c²g, which has a slope where the root has none.
func withoutRoot(f *expr.Expr) *expr.Expr {
	if f.Op != expr.OpSub && f.Op != expr.OpAdd {
		return f
	}
	square := func(e *expr.Expr) *expr.Expr { return expr.New(expr.OpPow, e, expr.Number(2)) }
	for i, term := range f.Args {
		factor := expr.Number(1)
		if term.Op == expr.OpMul && term.Args[0].Op == expr.OpNumber {
			factor, term = term.Args[0], term.Args[1]
		}
		if term.Op == expr.OpSqrt {
			return expr.New(expr.OpSub, square(f.Args[1-i]), expr.New(expr.OpMul, square(factor), term.Args[0]))
		}
	}
	return f
}

// branches is what e equals on the two sides of its switch, or nil if it has none.
func branches(e *expr.Expr) []*expr.Expr {
	switch e.Op {
	case expr.OpAbs:
		return []*expr.Expr{e.Args[0], expr.New(expr.OpNeg, e.Args[0])}
	case expr.OpSign:
		return []*expr.Expr{expr.Number(1), expr.Number(-1)}
	case expr.OpMin, expr.OpMax:
		return e.Args
	case expr.OpIf:
		return e.Args[1:]
	}
	return nil
}

// edgeOfDefinition is a function that vanishes where the operation of e jumps or stops being defined, or nil.
func edgeOfDefinition(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpSqrt, expr.OpLog:
		return e.Args[0]
	case expr.OpAtan2:
		return expr.New(expr.OpMul, e.Args...)
	case expr.OpDiv:
		return e.Args[1]
	case expr.OpTan:
		return expr.New(expr.OpCos, e.Args[0])
	case expr.OpAsin, expr.OpAcos:
		one := expr.Number(1)
		return expr.New(expr.OpMul, expr.New(expr.OpSub, e.Args[0], one), expr.New(expr.OpAdd, e.Args[0], one))
	case expr.OpPow:
		if exponent := e.Args[1]; !exponent.SmallWhole() || exponent.Value < 0 {
			return e.Args[0]
		}
	}
	return nil
}

// replace is e with every part that is written as old replaced.
func replace(e, old, by *expr.Expr) *expr.Expr {
	if e.Op == old.Op && expr.Equal(e, old) {
		return by
	}
	args := make([]*expr.Expr, len(e.Args))
	for i, a := range e.Args {
		args[i] = replace(a, old, by)
	}
	return e.With(args...)
}

// Uses reports whether the surface varies along an axis.
func (s Surface) Uses(axis int) bool { return s.side.Uses(axis, axis+1) }
