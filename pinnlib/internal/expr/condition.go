package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var comparisons = []string{"<", "<=", ">", ">="}

// condition parses comparisons, balls and regions joined by not, and, or, which bind in that order.
func (p *parser) condition() *Expr {
	return p.chain(map[string]Op{"or": OpOr}, func() *Expr { return p.chain(map[string]Op{"and": OpAnd}, p.clause) })
}

func (p *parser) clause() *Expr { return p.nested(p.negated) }

func (p *parser) negated() *Expr {
	switch token := p.peek(); {
	case p.kindOf(token) == Region:
		p.accept(token)
		return p.withSurface(p.checked(p.Resolve(token)))
	case token == "not" && !slices.Contains(p.names(), token):
		p.accept(token)
		return p.apply(OpNot, p.clause())
	case token == "ball" && p.ahead(1) == "(" && p.Functions[token] == nil:
		p.tokens = p.tokens[2:]
		return p.withSurface(p.ball())
	case token == "(" && p.bracketsCondition():
		p.accept(token)
		e := p.condition()
		p.expect(")", "close the bracket")
		return e
	}
	return p.comparison()
}

// withSurface makes a region that narrows a place include its own surface, so that "on boundary and not hole" leaves
// out the hole's rim.
func (p *parser) withSurface(region *Expr) *Expr {
	if p.narrowing {
		return closed(region, true)
	}
	return region
}

// closed is a condition that holds on its own surface, or else fails there.
func closed(e *Expr, holds bool) *Expr {
	switch {
	case e.Op == OpNot:
		return e.With(closed(e.Args[0], !holds))
	case e.Op == OpAnd, e.Op == OpOr:
		return e.With(closed(e.Args[0], holds), closed(e.Args[1], holds))
	case e.Op == OpPolygon:
		polygon := Polygon(e.Polygon, e.Args[0], e.Args[1])
		polygon.Value = truth(holds)
		return polygon
	case e.Op == OpNumber:
		return e
	case holds:
		return New(OpLessEqual, e.Args...)
	}
	return New(OpLess, e.Args...)
}

// HoldsOnSurface reports whether a comparison or a polygon counts as true where it switches.
func (e *Expr) HoldsOnSurface() bool { return e.Op == OpLessEqual || e.Op == OpPolygon && e.Value == 1 }

// bracketsCondition tells "(x < 1 or y < 1)" from "(x + y)/2 < 1" by what follows the closing bracket.
func (p *parser) bracketsCondition() bool {
	depth := 0
	for i, token := range p.tokens {
		switch token {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			next := p.ahead(i + 1)
			return !slices.Contains(comparisons, next) && !slices.Contains([]string{"+", "-", "*", "/", "^", "**"}, next)
		}
	}
	return true
}

// comparison parses "a < b", or a chain such as "0 < x <= 1".
func (p *parser) comparison() (all *Expr) {
	left := p.compared()
	for sign := p.peek(); slices.Contains(comparisons, sign); sign = p.peek() {
		p.accept(sign)
		right, op := p.compared(), OpLess
		if strings.HasSuffix(sign, "=") {
			op = OpLessEqual
		}
		link := p.apply(op, left, right)
		if strings.HasPrefix(sign, ">") {
			link = p.apply(op, right, left)
		}
		all, left = p.both(all, link), right
	}
	if all == nil {
		return p.unexpected("a condition compares with <, <=, > or >=, or names a region or a ball")
	}
	return all
}

// both joins two conditions, of which the first may be nil.
func (p *parser) both(a, b *Expr) *Expr {
	if a == nil {
		return b
	}
	return p.apply(OpAnd, a, b)
}

func (p *parser) compared() *Expr {
	e := p.sum().Expanded()
	if !e.Known() {
		return p.fail(fmt.Errorf("a condition uses %s; it may use axes, constants and what is made of them", p.learnedPart(e)))
	}
	return e
}

// learnedPart names something in e that is not known.
func (s *Scope) learnedPart(e *Expr) string {
	switch e.Op {
	case OpJet:
		return "the field " + s.Fields[e.Jet.Field]
	case OpUnknown:
		if e.Index >= len(s.Unknowns) {
			return "an unknown function"
		}
		return "the unknown " + s.Unknowns[e.Index]
	case OpIntegral:
		return "an integral"
	}
	return s.learnedPart(e.Args[slices.IndexFunc(e.Args, func(a *Expr) bool { return a.learned })])
}

// ball is Σ (x - centre)² < radius².
func (p *parser) ball() *Expr {
	args, space := []*Expr{p.compared()}, p.Space()
	for p.accept(",") {
		args = append(args, p.compared())
	}
	p.expect(")", "close the bracket of ball")
	if space == nil || len(args) != len(space)+1 {
		return p.fail(fmt.Errorf("ball takes a centre, with a number for each of the %d axes of space, and a radius; it has %d numbers",
			len(space), len(args)))
	}
	distance, radius := Number(0), args[len(space)]
	if radius.Op == OpNumber && !(radius.Value > 0) {
		return p.fail(fmt.Errorf("the radius of a ball is %v; give a positive one", radius.Value))
	}
	for i, a := range space {
		distance = add(distance, square(sub(Column(a), args[i])))
	}
	if radius.Op != OpNumber { // A radius that shrinks past zero leaves nothing.
		return p.apply(OpLess, distance, mul(radius, New(OpAbs, radius)))
	}
	return p.apply(OpLess, distance, p.apply(OpPow, radius, Number(2)))
}

// geometric refuses a condition that the geometry could not evaluate from coordinates alone.
func (p *parser) geometric(e *Expr) *Expr {
	switch {
	case e.UsesNormal(len(p.Axes)):
		return p.fail(errors.New("a region or a place cannot be chosen by the normal; compare coordinates"))
	case e.CallsGo():
		return p.fail(errors.New("a region or a place cannot use a Go function; write a formula, a polygon or a table"))
	}
	return e
}

func (p *parser) region(e *Expr) *Expr {
	if t := p.Time(); e.Uses(t, t+1) {
		return p.fail(errors.New("a region is a condition on space alone, and this one uses t"))
	}
	return p.geometric(e)
}
