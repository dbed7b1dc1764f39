package expr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// maxBesselOrder bounds the recurrence that math.Jn runs.
const maxBesselOrder = 1000

// call parses what follows the opening bracket of a function. A problem's own functions come first.
func (p *parser) call(name string) *Expr {
	if function := p.Functions[name]; function != nil {
		if e := Call(function, p.arguments(name)...); e.Expanded().Known() {
			return e
		}
		return p.fail(fmt.Errorf("the Go function %s can take coordinates only, and no field or unknown", name))
	}
	switch name {
	case "d":
		return p.differentiated()
	case "laplacian":
		return p.laplacian()
	case "if":
		return p.branch()
	case "integral":
		return p.integral()
	case "stderr":
		e := p.sum().Expanded()
		if p.expect(")", "write stderr(unknown)"); p.StandardError == nil {
			return p.fail(errors.New("stderr() is known only after a solve; ask the model for it, as with pinn predict --eval"))
		}
		return p.checked(p.StandardError(e))
	case "ball":
		return p.fail(errors.New("a ball is a condition and has no value; write if(ball(...), 1, 0)"))
	}
	op := cmp.Or(reserved[name], contextual[name])
	if op == OpNumber {
		return p.notAFunction(name)
	}
	args, want := p.arguments(name), 1
	if op >= OpBesselJ {
		want = 2
	}
	if len(args) != want {
		return p.fail(fmt.Errorf("%s takes %d argument(s), not %d; write decimals with a point", name, want, len(args)))
	}
	if op == OpBesselJ {
		return p.checked(BesselJ(p.whole(args[0], -maxBesselOrder, maxBesselOrder, "the order of besselj"), args[1]), nil)
	}
	return p.apply(op, args...)
}

func (p *parser) notAFunction(name string) *Expr {
	if p.kindOf(name) == Definition {
		return p.fail(fmt.Errorf("%s takes no arguments; use its bare name, and write * for a product", name))
	}
	names := slices.Concat(forms, slices.Sorted(maps.Keys(reserved)), slices.Sorted(maps.Keys(contextual)))
	return p.fail(fmt.Errorf(`%s is not a function (those are %s); write * for a product, or "at x = 0" for a place`,
		name, strings.Join(names, ", ")))
}

func (p *parser) arguments(name string) []*Expr {
	args := []*Expr{p.sum()}
	for p.accept(",") {
		args = append(args, p.sum())
	}
	p.expect(")", "close the bracket of "+name)
	return args
}

func (p *parser) whole(e *Expr, least, most float64, what string) int {
	if e.Op != OpNumber || e.Value != math.Round(e.Value) || e.Value < least || e.Value > most {
		p.fail(fmt.Errorf("%s must be a constant whole number from %v to %v", what, least, most))
		return 1
	}
	return int(e.Value)
}

// differentiated parses d(expression, axis) and d(expression, axis, count), where the axis may be n.
func (p *parser) differentiated() *Expr {
	const form = "write d(expression, axis), or d(expression, axis, 2)"
	e := p.sum()
	p.expect(",", form)
	along := func(e *Expr) (*Expr, error) { return p.alongNormal(e.Expanded()) }
	if slices.Contains(p.Axes, "n") || !p.accept("n") {
		axis := p.axis()
		along = func(e *Expr) (*Expr, error) { return stateDerivative(e, axis) }
	}
	count := 1
	if p.accept(",") {
		count = p.whole(p.sum(), 1, MaxOrder, "the order of d()")
	}
	p.expect(")", form)
	for range count {
		e = p.checked(along(e))
	}
	return e
}

func (p *parser) laplacian() *Expr {
	e, sum := p.sum(), Number(0)
	p.expect(")", "write laplacian(expression)")
	if p.Space() == nil {
		return p.fail(errors.New("laplacian() sums over space, which is every axis but t, and the domain has none"))
	}
	for _, a := range p.Space() {
		slope := p.checked(stateDerivative(e, a))
		sum = p.apply(OpAdd, sum, p.checked(stateDerivative(slope, a)))
	}
	return sum
}

// branch parses if(condition, a, b). Only the branch that is taken need be finite.
func (p *parser) branch() *Expr {
	const form = "write if(condition, a, b)"
	condition := p.condition()
	p.branches++
	p.expect(",", form)
	a := p.sum()
	p.expect(",", form)
	b := p.sum()
	p.expect(")", form)
	p.branches--
	return p.apply(OpIf, condition, a, b)
}

func (p *parser) integral() *Expr {
	stated, places := p.sum(), p.places()
	p.expect(")", "write integral(expression), or integral(expression on boundary)")
	switch {
	case p.Space() == nil:
		return p.fail(errors.New("integral() is over space, which is every axis but t, and the domain has none"))
	case slices.ContainsFunc(places, func(q Place) bool { return q.Where != nil && q.Where.Uses(p.Time(), p.Time()+1) }):
		return p.fail(errors.New("the place of an integral cannot depend on t; write integral(if(condition, expression, 0))"))
	case p.err != nil:
		return Number(1)
	}
	integral := NewIntegral(stated.Expanded(), places, p.Time())
	if p.Integrate == nil {
		return p.checked(integral.Leaf(), nil)
	}
	return p.checked(p.Integrate(integral))
}
