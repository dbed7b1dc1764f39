package expr

import (
	"cmp"
	"fmt"
	"math"
)

// Along is the total derivative of e along an axis. It holds the normal fixed.
func (e *Expr) Along(axis int) (d *Expr, err error) {
	d = derive(e, func(leaf *Expr) *Expr {
		switch {
		case leaf.Op == OpColumn && leaf.Index == axis:
			return Number(1)
		case leaf.Op == OpCall:
			err = fmt.Errorf("d() cannot pass through the Go function %s; supply its derivative as another function", leaf.Func.Name)
		case leaf.Op == OpIntegral && axis == leaf.Integral.Time:
			rate, failure := leaf.Integral.rate()
			err = cmp.Or(err, failure)
			return rate
		case leaf.Op == OpJet:
			jet := leaf.Jet
			if jet.Order[axis]++; jet.Order.Total() > MaxOrder {
				err = errOrder
			}
			return Field(jet)
		}
		return Number(0)
	})
	return d, err
}

// Partial is the derivative of e by one jet, unknown, integral or stated d(), with all others held fixed.
func (e *Expr) Partial(by *Expr) *Expr {
	return derive(e, func(leaf *Expr) *Expr {
		alike := leaf.Op == by.Op && leaf.Jet == by.Jet && leaf.Index == by.Index && leaf.Integral == by.Integral
		if leaf == by || alike && leaf.Op != OpDerivative {
			return Number(1)
		}
		return Number(0)
	})
}

// Linear reports whether e is linear in its jets and unknowns together.
func (e *Expr) Linear() bool {
	if e.Op == OpIntegral {
		return e.Integral.Integrand.Linear()
	}
	if e.Known() || len(e.Args) == 0 {
		return true
	}
	a, b := e.Args[0], e.Args[len(e.Args)-1]
	switch e.Op {
	case OpAdd, OpSub, OpNeg:
		return a.Linear() && b.Linear()
	case OpIf:
		return a.Known() && e.Args[1].Linear() && b.Linear()
	case OpMul:
		return a.Known() && b.Linear() || b.Known() && a.Linear()
	}
	return e.Op == OpDiv && b.Known() && a.Linear()
}

func add(a, b *Expr) *Expr { return New(OpAdd, a, b) }
func sub(a, b *Expr) *Expr { return New(OpSub, a, b) }
func mul(a, b *Expr) *Expr { return New(OpMul, a, b) }
func div(a, b *Expr) *Expr { return New(OpDiv, a, b) }
func square(a *Expr) *Expr { return New(OpPow, a, Number(2)) }

// derive applies the chain rule down to the leaves, among which it counts calls.
func derive(e *Expr, leaf func(*Expr) *Expr) *Expr {
	switch {
	case e.Op <= OpCall:
		return leaf(e)
	case e.Op == OpTable:
		return e.deriveTable(leaf)
	case e.IsCondition():
		return Number(0)
	case e.Op == OpIf:
		return New(OpIf, e.Args[0], derive(e.Args[1], leaf), derive(e.Args[2], leaf))
	}
	a := e.Args[0]
	da := derive(a, leaf)
	if len(e.Args) == 1 && da.Is(0) {
		return da
	} else if len(e.Args) == 1 {
		return mul(slope(e, a), da)
	}
	b := e.Args[1]
	db := derive(b, leaf)
	switch e.Op {
	case OpAdd, OpSub:
		return New(e.Op, da, db)
	case OpMul:
		return add(mul(da, b), mul(a, db))
	case OpDiv:
		return div(sub(da, mul(e, db)), b)
	case OpAtan2:
		return div(sub(mul(b, da), mul(a, db)), add(square(a), square(b)))
	case OpPow:
		byBase := mul(mul(b, New(OpPow, a, sub(b, Number(1)))), da)
		return add(byBase, mul(mul(e, New(OpLog, a)), db))
	}
	// max and min are (a + b ± |a - b|)/2.
	jump := mul(New(OpSign, sub(a, b)), sub(da, db))
	if e.Op == OpMin {
		jump = New(OpNeg, jump)
	}
	return div(add(add(da, db), jump), Number(2))
}

// slope is f'(a) for e = f(a).
func slope(e, a *Expr) *Expr {
	switch e.Op {
	case OpNeg:
		return Number(-1)
	case OpSin:
		return New(OpCos, a)
	case OpCos:
		return New(OpNeg, New(OpSin, a))
	case OpTan:
		return add(Number(1), square(e))
	case OpExp:
		return e
	case OpLog:
		return div(Number(1), a)
	case OpSqrt:
		return div(Number(0.5), e)
	case OpAbs:
		return New(OpSign, a)
	case OpSinh:
		return New(OpCosh, a)
	case OpCosh:
		return New(OpSinh, a)
	case OpTanh:
		return sub(Number(1), square(e))
	case OpErf:
		return mul(Number(2/math.SqrtPi), New(OpExp, New(OpNeg, square(a))))
	case OpErfc:
		return New(OpNeg, slope(New(OpErf, a), a))
	case OpSech:
		return New(OpNeg, mul(e, New(OpTanh, a)))
	case OpAtan:
		return div(Number(1), add(Number(1), square(a)))
	case OpAsin:
		return div(Number(1), New(OpSqrt, sub(Number(1), square(a))))
	case OpAcos:
		return div(Number(-1), New(OpSqrt, sub(Number(1), square(a))))
	case OpGegenbauer:
		return e.polynomialSlope()
	case OpBesselJ:
		if e.Index == 0 {
			return New(OpNeg, BesselJ(1, a))
		}
		return div(sub(BesselJ(e.Index-1, a), BesselJ(e.Index+1, a)), Number(2))
	}
	return Number(0)
}
