package fourier

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// equations are a problem as u_t = L u + N(u), where L has constant coefficients. The components of u are the fields,
// and then their derivatives in time below the highest. Here a jet's Field is a component, and its order is in space.
type equations struct {
	*system.System
	starts []*expr.Expr
	linear []term
	rest   []*expr.Expr // N
	// steepens is set if N holds a first derivative.
	steepens bool
}

// term is a multiple of a jet in the rate of a component.
type term struct {
	row    int
	jet    expr.Jet
	factor float64
}

// smooth reports whether an operation keeps an analytic function so, and can be searched for narrow features.
func smooth(e *expr.Expr) bool {
	rough := []expr.Op{expr.OpIntegral, expr.OpCall, expr.OpTable, expr.OpSign, expr.OpAbs, expr.OpMin, expr.OpMax, expr.OpIf}
	return !e.IsCondition() && !slices.Contains(rough, e.Op)
}

// explicit returns nil unless the problem is of the package's kind.
func explicit(s *system.System) *equations {
	t, space, residuals := s.Time(), s.Space(), s.Residuals(-1)
	if t < 0 || s.Axes[t].Periodic || len(space) == 0 || len(space) > slots || s.Domain.Shape != nil || len(s.Unknowns) > 0 || s.HasData() ||
		slices.ContainsFunc(space, func(a int) bool { return !s.Axes[a].Periodic }) {
		return nil
	}
	for _, r := range residuals {
		if r.Holds(func(e *expr.Expr) bool { return !smooth(e) }) || r.UsesNormal(len(s.Axes)) {
			return nil
		}
	}
	components, highest := s.FieldJets(), s.FieldJets()
	for _, jet := range expr.Jets(residuals...) {
		highest[jet.Field].Order[t] = max(highest[jet.Field].Order[t], jet.Order[t])
	}
	for _, jet := range highest {
		for jet.Order[t]--; jet.Order[t] > 0; jet.Order[t]-- {
			components = append(components, jet)
		}
	}
	e := &equations{System: s, starts: make([]*expr.Expr, len(components))}
	rates := make([]*expr.Expr, len(s.Fields))
	for _, term := range s.Terms {
		jets, values := components, e.starts
		if s.OverDomain(term) {
			jets, values = highest, rates
		} else if !atStart(s, term) {
			return nil
		}
		i, value := solved(term.Residual, jets)
		if value == nil || values[i] != nil || !s.OverDomain(term) && !value.Known() {
			return nil
		}
		values[i] = value
	}
	if slices.Contains(rates, nil) || slices.Contains(e.starts, nil) {
		return nil
	}
	for row, jet := range components {
		jet.Order[t]++
		rate, ok := expr.Field(jet), highest[jet.Field].Order[t] > 0
		if jet == highest[jet.Field] {
			rate = rates[jet.Field]
		}
		rate = rate.Replaced(func(p *expr.Expr) *expr.Expr {
			if p.Op != expr.OpJet {
				return nil
			}
			inTime, inSpace := expr.Jet{Field: p.Jet.Field}, p.Jet.Order
			inTime.Order[t], inSpace[t] = inSpace[t], 0
			component := slices.Index(components, inTime)
			ok = ok && component >= 0
			return expr.Field(expr.Jet{Field: component, Order: inSpace})
		})
		if !ok {
			return nil
		}
		e.rest = append(e.rest, e.split(rate, row, 1))
	}
	e.steepens = slices.ContainsFunc(expr.Jets(e.rest...), func(j expr.Jet) bool { return j.Order.Total() == 1 })
	return e
}

func atStart(s *system.System, term system.Term) bool {
	places, t := s.Sites[term.Site].Places, s.Time()
	return len(places) == 1 && expr.Place(places[0]).Equal(expr.Place{At: map[int]float64{t: s.Axes[t].Min}})
}

// solved solves an equation for the only one of some jets that it holds, and must be linear in. Else value is nil.
func solved(residual *expr.Expr, jets []expr.Jet) (index int, value *expr.Expr) {
	held := slices.DeleteFunc(expr.Jets(residual), func(j expr.Jet) bool { return !slices.Contains(jets, j) })
	if len(held) != 1 {
		return 0, nil
	}
	slope := residual.Partial(expr.Field(held[0]))
	if slope.Is(0) || slices.Contains(expr.Jets(slope), held[0]) {
		return 0, nil
	}
	others := residual.Replaced(func(p *expr.Expr) *expr.Expr {
		if p.Op == expr.OpJet && p.Jet == held[0] {
			return expr.Number(0)
		}
		return nil
	})
	return slices.Index(jets, held[0]), expr.New(expr.OpMul, expr.New(expr.OpDiv, expr.Number(-1), slope), others)
}

// split moves the constant multiples of jets in factor × rate to L, and returns what is left of the rate.
func (e *equations) split(rate *expr.Expr, row int, factor float64) *expr.Expr {
	if rate.Known() {
		return rate
	}
	if rate.Op == expr.OpJet {
		e.linear = append(e.linear, term{row, rate.Jet, factor})
		return expr.Number(0)
	}
	switch a, b := rate.Args[0], rate.Args[len(rate.Args)-1]; {
	case rate.Op == expr.OpAdd:
		return rate.With(e.split(a, row, factor), e.split(b, row, factor))
	case rate.Op == expr.OpSub:
		return rate.With(e.split(a, row, factor), e.split(b, row, -factor))
	case rate.Op == expr.OpNeg:
		return rate.With(e.split(a, row, -factor))
	case rate.Op == expr.OpMul && a.Op == expr.OpNumber:
		return rate.With(a, e.split(b, row, factor*a.Value))
	case rate.Op == expr.OpMul && b.Op == expr.OpNumber:
		return rate.With(e.split(a, row, factor*b.Value), b)
	case rate.Op == expr.OpDiv && b.Op == expr.OpNumber:
		return rate.With(e.split(a, row, factor/b.Value), b)
	}
	return rate
}

// axis is the problem's axis in a slot, or -1.
func (e *equations) axis(slot int) int {
	if space := e.Space(); slot+len(space) >= slots {
		return space[slot+len(space)-slots]
	}
	return -1
}

// duration is the length of the time axis.
func (e *equations) duration() float64 { return e.Axes[e.Time()].Length() }

// cell is the part of space that is solved on: the length of each axis from its lower end, or 1 in an empty slot.
type cell [slots]float64

// cell is one of so many copies along each axis.
func (e *equations) cell(copies grid) (c cell) {
	for slot := range c {
		if c[slot] = 1; e.axis(slot) >= 0 {
			c[slot] = e.Axes[e.axis(slot)].Length() / float64(copies[slot])
		}
	}
	return c
}

// points are those of a grid on a cell, at one time.
func (e *equations) points(c cell, g grid, time float64) system.Points {
	coordinates := slices.Repeat([][]float64{{time}}, len(e.Axes))
	for slot, n := range g {
		if a := e.axis(slot); a >= 0 {
			coordinates[a] = make([]float64, n)
			for i := range n {
				coordinates[a][i] = e.Axes[a].Min + c[slot]*(0.5+float64(harmonic(i, n))/float64(n))
			}
		}
	}
	return system.Product(coordinates...)
}

// derivative is what a jet multiplies a harmonic along one axis by.
func (e *equations) derivative(c cell, jet expr.Jet, slot int, harmonic float64) complex128 {
	factor := complex(1, 0)
	if a := e.axis(slot); a >= 0 {
		for range jet.Order[a] {
			factor *= complex(0, 2*math.Pi*harmonic/c[slot])
		}
	}
	return factor
}

// sample is the spectrum of known expressions.
func (e *equations) sample(knowns []*expr.Expr, c cell, t transform, time float64) spectrum {
	s, points, program := newSpectrum(t.grid, len(knowns)), e.points(c, t.grid, time), expr.Compile(knowns...)
	inParts(points.Len(), evaluatedAtOnce, func(from, to int) {
		for f, values := range program.Eval(expr.Env{Columns: points.Slice(from, to)}) {
			copy(reals(s.field(f))[from:], values)
		}
	})
	t.forward(s.Values)
	return s
}

// evaluatedAtOnce is the number of points whose intermediate values fit a cache.
const evaluatedAtOnce = 1024
