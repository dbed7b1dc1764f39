package newton

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// damping holds back the nearly dependent features of a cut patch. It acts on a step, and so biases nothing.
	damping = 1e-13
	// heaviness is the weight of the low moments of every residual and jump, which makes each patch balance. Plain
	// least squares would rather drop a small smooth load than pay for a singular corner.
	heaviness = 1e4
)

// The ways in which a linearisation fails, beside the end of its context.
var (
	ErrMemory    = errors.New("the factorisation needs more memory than is allowed")
	ErrNotFinite = errors.New("a residual or its slope is not finite")
)

// Budget is the cost of the factorisations and steps so far, and the bound on the memory of one.
type Budget struct {
	// Work counts floating-point operations, with other work at the rate that makes it take about as long.
	Work float64 `json:"work"`
	// Factoring is the part of the work that a cache can save.
	Factoring      float64 `json:"factoring"`
	Factorisations int     `json:"factorisations"`
	Bytes          int     `json:"-"` // of the last factorisation
	MaxBytes       int     `json:"-"`
}

// What one row costs, in operations of a factorisation that take as long: to set up, and in each step.
const rowSetup, rowStep = 4e4, 5e3

// rowBytes is about what a row takes outside the factorisation: its point, tables, jets and slopes.
const rowBytes = 500

// Linear is the Jacobian of a space's rows at one vector, factored.
type Linear struct {
	*Space
	budget *Budget
	tree   *lsq.Tree
	sizes  [][]float64 // of each field on each piece: the units of the columns
	scaled [][]scaled  // by leaf and group

	integralUnits []float64
	largestSize   float64 // of a field over the domain, as it was taken for the sizes
}

// scaled is a group's slopes and what its rows are multiplied by.
type scaled struct {
	near, far           [][]float64 // by jet, on the group's own sample and on the other
	unknowns, integrals [][]float64
	scale, factor       float64
}

// evaluate gives every sample its jets of x.
func (s *Space) evaluate(x []float64) expr.Env {
	parallel.For(len(s.leaves), func(i int) {
		for _, sample := range s.leaves[i].samples {
			sample.values = make(map[expr.Jet][]float64, len(sample.jets))
			for _, jet := range sample.jets {
				sample.values[jet] = sample.jet(x, jet)
			}
		}
	})
	env := expr.Env{Unknowns: s.Values(s.unknowns(x))}
	s.integrate(env)
	return env
}

// eval gives expressions of a form their values on a sample, after evaluate.
func (s *Space) eval(env expr.Env, on *sample, f *form, exprs ...*expr.Expr) [][]float64 {
	if env.Columns, env.Jets = on.columns, on.values; len(f.switches) > 0 {
		env.Columns = on.aside
	}
	env.Integrals = s.integralsAt(on)
	values := make([][]float64, len(exprs))
	for k, e := range exprs {
		values[k] = e.Eval(env)
	}
	return values
}

// byUnknown is the slope of a group's rows by a raw unknown.
func (s *Space) byUnknown(env expr.Env, x []float64, g *group, k int) []float64 {
	slope := g.form.byUnknown()[k]
	values := s.eval(env, g.sample, g.form, slope)[0]
	if g.other != nil {
		floats.Sub(values, s.eval(env, g.other, g.form, slope)[0])
	}
	floats.Scale(s.Unknowns[k].Slope(s.unknowns(x)[k]), values)
	return values
}

// Linearise factors the Jacobian at x. The cache serves linear problems, and may be nil.
func (s *Space) Linearise(ctx context.Context, x []float64, budget *Budget, cache *lsq.Cache) (*Linear, error) {
	l := &Linear{Space: s, budget: budget, sizes: make([][]float64, len(s.pieces)), scaled: make([][]scaled, len(s.leaves))}
	env, sizes := s.evaluate(x), s.Deviations(x)
	if floats.Max(sizes) == 0 {
		sizes = slices.Repeat([]float64{1}, len(sizes))
	}
	l.largestSize = floats.Max(sizes)
	parallel.For(len(s.leaves), func(i int) { l.takeSlopes(i, env, x, sizes) })
	l.findIntegralUnits(env, sizes)
	finite := make([]bool, len(s.leaves))
	parallel.For(len(s.leaves), func(i int) { finite[i] = l.scaleRows(i, sizes) })
	if slices.Contains(finite, false) {
		return nil, ErrNotFinite
	}
	root, blocks := l.nodes()
	l.tree = lsq.NewTree(root, blocks, max(damping, s.Damping), cache)
	if budget.Bytes = l.tree.Cost.Bytes + rowBytes*s.rows; budget.Bytes > budget.MaxBytes {
		return nil, ErrMemory
	}
	budget.Work += l.tree.Cost.Work + rowSetup*float64(s.rows)
	budget.Factoring += l.tree.Cost.Work
	budget.Factorisations++
	return l, l.tree.Factor(ctx)
}

// takeSlopes also finds the sizes of the fields on the leaf's pieces.
func (l *Linear) takeSlopes(i int, env expr.Env, x, sizes []float64) {
	leaf, equations := l.leaves[i], map[*piece][][]float64{}
	l.scaled[i] = make([]scaled, len(leaf.groups))
	for k, g := range leaf.groups {
		own := &l.scaled[i][k]
		own.near = l.eval(env, g.sample, g.form, g.form.byJet...)
		for u := 0; u < len(l.Unknowns) && l.held == nil; u++ {
			own.unknowns = append(own.unknowns, l.byUnknown(env, x, g, u))
		}
		own.integrals = l.eval(env, g.sample, g.form, g.form.byIntegral...)
		if g.other != nil {
			own.far = l.eval(env, g.other, g.form, g.form.byJet...)
		}
		if g.kind == equationRows {
			equations[g.piece] = append(equations[g.piece], l.gainsByField(g.form, g.sample, own.near, g.steepness()))
		}
	}
	for _, p := range leaf.pieces {
		l.sizes[p.block] = balanced(sizes, equations[p])
	}
}

// scaleRows reports whether the leaf's slopes are finite.
func (l *Linear) scaleRows(i int, sizes []float64) bool {
	for k, g := range l.leaves[i].groups {
		own, steep, weight := &l.scaled[i][k], g.steepness(), g.weight
		gains := l.gainsByField(g.form, g.sample, own.near, steep)
		own.scale = floats.Dot(gains, l.sizes[g.block])
		switch {
		case g.kind == dataRows: // All observations of a set count alike, whatever their patch.
			own.scale, weight = floats.Dot(gains, sizes), weight*l.DataWeight*math.Sqrt(g.measure)
		case g.other != nil:
			own.scale = max(own.scale, floats.Dot(l.gainsByField(g.form, g.other, own.far, steep), l.sizes[g.other.block]))
		}
		for j, slopes := range own.integrals {
			if own.scale += meanSize(slopes, g.weights) * l.integralUnits[j]; slices.Contains(l.series[j].parts, g) {
				own.scale = l.integralUnits[j]
				break
			}
		}
		if system.NotFinite(own.scale) || slices.ContainsFunc(slices.Concat(own.unknowns...), system.NotFinite) {
			return false
		}
		own.scale = roundRelative(firstPositive(own.scale, floats.Norm(slices.Concat(own.unknowns...), math.Inf(1)), 1), weightBits)
		own.factor = weight / own.scale
	}
	return true
}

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
	l.evaluate(change)
	// An integral's own rows get the change of each part, which the rows that hold it then follow.
	return l.rowsOf(func(g *group, own scaled) []float64 {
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
}

// Misfit measures some rows.
func (s *Space) Misfit(b Rows) Misfit {
	var equations, data, heavy float64
	for _, l := range s.leaves {
		heavy += floats.Dot(b[l.first:][:l.heavy], b[l.first:][:l.heavy])
		for _, g := range l.groups {
			light := b[g.lightAt:][:g.light()]
			if squares := floats.Dot(light, light); g.kind == dataRows {
				data += squares / (s.DataWeight * s.DataWeight)
			} else {
				equations += squares * g.inside.measure / s.measure
			}
		}
	}
	return Misfit{math.Sqrt(equations), math.Sqrt(data), math.Sqrt(heavy) / heaviness, math.Sqrt(heavy)}
}
