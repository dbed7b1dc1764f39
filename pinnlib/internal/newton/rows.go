package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Rows is one entry for each row of a space.
type Rows []float64

// rowsOf scales what values gives for each group, and adds its heavy moments. A nil stands for zeros.
func (l *Linear) rowsOf(values func(*group, scaled) []float64) Rows {
	b := make(Rows, l.rows+l.sumRows())
	parallel.For(len(l.leaves), func(i int) {
		for k, g := range l.leaves[i].groups {
			own := values(g, l.scaled[i][k])
			if own == nil {
				continue
			}
			light := floats.MulTo(own, own, g.roots)
			if floats.Scale(l.scaled[i][k].factor, light); g.trace != nil {
				floats.Scale(0.5, light) // The trace stands half-way between the two sides of the jump.
			}
			copy(b[g.lightAt:][:g.light()], light)
			for m, q := range g.moments {
				b[g.heavyAt+m] = heaviness * floats.Dot(q, light)
			}
		}
	})
	return b
}

// Defect is minus the residual of x: the right side of a step.
func (l *Linear) Defect(x []float64) Rows {
	env := l.evaluate(x)
	return l.rowsOf(func(g *group, _ scaled) []float64 {
		if g.kind == integralRows { // Integrals are always taken afresh, so their rows hold.
			return nil
		}
		values := l.eval(env, g.sample, g.form, g.form.Expr)[0]
		switch {
		case l.Relief > 0 && g.kind <= conditionRows:
			floats.AddScaled(values, -l.Relief, l.atRest(env, g))
		case g.target != nil:
			floats.Sub(values, g.target)
		case g.other != nil:
			floats.Sub(values, l.eval(env, g.other, g.form, g.form.Expr)[0])
		}
		floats.Scale(-1, values)
		return values
	})
}

// Rounding is a right side of the size of the rounding in the terms of the equations and conditions.
func (l *Linear) Rounding() Rows {
	const ulp = 0x1p-52
	return l.rowsOf(func(g *group, own scaled) []float64 {
		if g.kind > conditionRows || own.factor == 0 {
			return nil
		}
		values, rng := make([]float64, len(g.roots)), system.Stream(uint64(g.lightAt), system.ForChecking, 2)
		for i := range values {
			values[i] = ulp * rng.NormFloat64() / own.factor
		}
		return values
	})
}

// atRest is a group's residual where all fields are zero.
func (s *Space) atRest(env expr.Env, g *group) []float64 {
	rest := *g.sample
	rest.values = map[expr.Jet][]float64{}
	for _, jet := range g.form.jets {
		rest.values[jet] = make([]float64, len(g.roots))
	}
	return s.eval(env, &rest, g.form, g.form.Expr)[0]
}

// Effect is the Jacobian times a change of the vector. It is exact where the matrix has been rounded.
func (l *Linear) Effect(change []float64) Rows {
	l.evaluateJets(change, nil)
	direct := func(g *group, own scaled) []float64 {
		values := make([]float64, len(g.roots))
		for j, jet := range g.form.jets {
			for i := range values {
				if values[i] += own.near[j][i] * g.values[jet][i]; g.other != nil {
					values[i] -= own.far[j][i] * g.other.values[jet][i]
				}
			}
		}
		for k, slopes := range own.unknowns {
			floats.AddScaled(values, l.unknowns(change)[k], slopes)
		}
		return values
	}
	l.integrate(func(g *group) []float64 {
		i := slices.Index(l.leaves, g.leaf)
		return direct(g, l.scaled[i][slices.Index(g.leaf.groups, g)])
	})
	return l.rowsOf(func(g *group, own scaled) []float64 {
		if g.kind == integralRows {
			return nil
		}
		values, integrals := direct(g, own), l.integralsAt(g.sample)
		for j, slopes := range own.integrals {
			change := integrals[l.integrals[j].Integral]
			floats.Add(values, floats.MulTo(change, change, slopes))
		}
		return values
	})
}

// Sensitivity returns a function that gives the right side for the change of x with each raw unknown. No other
// method may be called on the space in between, but Inherited and Step.
func (l *Linear) Sensitivity(x []float64) func(unknown int) Rows {
	env := l.evaluate(x)
	return func(unknown int) Rows {
		return l.rowsOf(func(g *group, _ scaled) []float64 {
			if g.form.byUnknown()[unknown].Is(0) {
				return nil
			}
			values := l.byUnknown(env, x, g, unknown)
			floats.Scale(-1, values)
			return values
		})
	}
}

// Inherited is the right side for the effect, within the window, of a change in the solution before it.
func (l *Linear) Inherited(change system.Solution) Rows {
	return l.rowsOf(func(g *group, _ scaled) []float64 {
		if g.kind != startRows {
			return nil
		}
		return change.Jets(g.columns, g.form.jets)[g.form.jets[0]]
	})
}

// WithoutData returns the rows with those of the data at zero.
func (s *Space) WithoutData(b Rows) Rows {
	b = slices.Clone(b)
	for _, leaf := range s.leaves {
		for _, g := range leaf.groups {
			if g.kind == dataRows {
				clear(b[g.lightAt:][:len(g.roots)])
			}
		}
	}
	return b
}

// Step is the change of the vector that best meets a right side.
func (l *Linear) Step(b Rows) []float64 {
	l.budget.Work += rowStep*float64(l.rows) + float64(4*l.tree.Cost.Bytes)
	return l.inUnits(l.tree.Solve(b))
}

// inUnits multiplies the vector's part of the tree's columns by the fields' sizes.
func (l *Linear) inUnits(columns []float64) []float64 {
	for _, p := range l.pieces {
		for f, size := range l.sizes[p.block] {
			floats.Scale(size, p.field(columns, f))
		}
	}
	return columns[:l.size:l.size]
}

// Adjoint returns the z for which z·b is g·Step(b). The amplification is the most that g·x can be for a change x
// that moves the rows by 1, and mode is that change, times the amplification.
func (l *Linear) Adjoint(g []float64) (z Rows, mode []float64, amplification float64) {
	columns := make([]float64, l.tree.Columns())
	copy(columns, g)
	l.inUnits(columns)
	l.budget.Work += float64(8 * l.tree.Cost.Bytes)
	z, mode, amplification = l.tree.Adjoint(columns)
	return z, l.inUnits(mode), amplification
}

// Shares splits z·b among the leaves.
func (s *Space) Shares(z, b Rows) []float64 {
	shares := make([]float64, len(s.leaves))
	for i, l := range s.leaves {
		shares[i] = floats.Dot(z[l.first:][:l.rows], b[l.first:][:l.rows])
	}
	return shares
}

// Misfit is the size of some rows.
type Misfit struct {
	// Equations is the root mean square of the light rows, over the domain by the patches' volumes, and Data that of
	// the data's, without their weight.
	Equations, Data float64
	// Imbalance is the norm of the low moments, without their weight, and Pull with it. Unless the equations
	// contradict one another, a solve leaves next to none.
	Imbalance, Pull float64
	// Slack is the Pull that the light rows account for, as the moments are only weighted and not held exactly.
	// At a singular point it stays, however small the patches.
	Slack float64
	// Leak is the largest of those moments over the relative width of its patch, since a tiny patch's rows make light
	// of a flux that matters far from it.
	Leak float64
}

// Misfit measures some rows.
func (s *Space) Misfit(b Rows) Misfit {
	var equations, data, heavy, strain, leak float64
	for _, l := range s.leaves {
		heavy += floats.Dot(b[l.first:][:l.heavy], b[l.first:][:l.heavy])
		for _, g := range l.groups {
			leak = max(leak, floats.Norm(b[g.heavyAt:][:len(g.moments)], 2)/heaviness/s.narrowness(g))
			light := b[g.lightAt:][:g.light()]
			if squares := floats.Dot(light, light); g.kind == dataRows {
				data += squares / (s.DataWeight * s.DataWeight)
			} else {
				equations += squares * g.inside.measure / s.measure
				strain += squares
			}
		}
	}
	return Misfit{math.Sqrt(equations), math.Sqrt(data), math.Sqrt(heavy) / heaviness, math.Sqrt(heavy), math.Sqrt(strain) / heaviness, leak}
}

// narrowness is the least width in space, relative to the domain, of the pieces that a group touches.
func (s *Space) narrowness(g *group) float64 {
	steep, least := g.steepness(), 1.0
	for a, axis := range s.Axes {
		if a != s.Time() {
			least = min(least, spanSlope/steep[a]/axis.Length())
		}
	}
	return least
}
