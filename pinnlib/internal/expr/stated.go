package expr

import "slices"

// Expanding d() loses two things: the surfaces on which its operand jumps, and that the operand is a flux. So the
// parser keeps a stated form, whose d() are nodes. It serves Walk, Partial and Switches; all else needs Expanded.

// stateDerivative is d(e, axis), as a node if it could matter at a jump.
func stateDerivative(e *Expr, axis int) (*Expr, error) {
	expansion, err := e.Expanded().Along(axis)
	if err != nil || e.Op == OpJet || e.Known() && Switches(e) == nil {
		return expansion, err
	}
	d := node(OpDerivative, []*Expr{e})
	d.Index, d.expansion, d.size = axis, expansion, max(d.size, expansion.size)
	return d, nil
}

// Expanded is a stated expression with each d() carried out.
func (e *Expr) Expanded() *Expr { return e.Replaced(func(p *Expr) *Expr { return p.expansion }) }

// switches reports whether the operation at e, of known quantities, is smooth only piece by piece.
func (e *Expr) switches() bool {
	return e.Known() && (e.IsCondition() || slices.Contains([]Op{OpSign, OpAbs, OpMin, OpMax}, e.Op))
}

// bends reports whether the operation at e switches, or is a table with Breaks.
func (e *Expr) bends() bool { return e.switches() || e.Breaks() != nil }

// Switches lists the conditions and the sign, abs, min and max of known quantities in e, those under d() too, and then
// the Breaks of its tables.
func Switches(e *Expr) (switches []*Expr) {
	visitOnce(e, func(p *Expr) bool {
		if p.switches() {
			switches = append(switches, p.Expanded())
		}
		return !p.IsCondition()
	})
	visitOnce(e, func(p *Expr) bool {
		switches = append(switches, p.Breaks()...)
		return true
	})
	return switches
}

// visitOnce is Walk, but that it passes over a part that it has seen.
func visitOnce(e *Expr, visit func(*Expr) bool) {
	seen := map[*Expr]bool{}
	e.Walk(func(p *Expr) bool {
		fresh := !seen[p]
		seen[p] = true
		return fresh && visit(p)
	})
}

// Jumps reports whether a known part of e may be discontinuous. abs, min and max only bend, unless they are
// differentiated or divided by, as in x/abs(x).
func (e *Expr) Jumps() bool {
	return e.Holds(func(p *Expr) bool {
		switch {
		case p.Op == OpDiv:
			return p.Args[1].Holds((*Expr).switches)
		case p.Op == OpPow && !(p.Args[1].Op == OpNumber && p.Args[1].Value > 0):
			return p.Args[0].Holds((*Expr).switches)
		case p.Op == OpDerivative:
			return p.Args[0].Holds((*Expr).bends)
		}
		return p.steps() || p.switches() && p.Op != OpAbs && p.Op != OpMin && p.Op != OpMax
	})
}
