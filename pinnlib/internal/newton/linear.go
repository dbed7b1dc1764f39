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
	ErrLimit     = errors.New("the limit on steps or work is reached")
	ErrNotFinite = errors.New("a residual or its slope is not finite")
)

// Budget is the cost of the factorisations and steps so far, with the bounds on it and on the memory of one.
type Budget struct {
	// Work counts floating-point operations, with other work at the rate that makes it take about as long.
	Work float64 `json:"work"`
	// Factoring is the part of the work that a cache can save.
	Factoring      float64 `json:"factoring"`
	Factorisations int     `json:"factorisations"`
	Bytes          int     `json:"-"` // of the last factorisation
	MaxWork        float64 `json:"-"` // zero for no limit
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

// evaluate gives every sample its jets of x, and every integral its value.
func (s *Space) evaluate(x []float64) expr.Env {
	s.evaluateJets(x, s.instant.pasts)
	env := expr.Env{Unknowns: s.Values(s.unknowns(x))}
	s.integrate(func(g *group) []float64 { return s.eval(env, g.sample, g.form, g.form.Expr)[0] })
	return env
}

func (s *Space) evaluateJets(x []float64, pasts [][]float64) {
	derivatives := s.derivatives(x, pasts)
	parallel.For(len(s.leaves), func(i int) {
		for _, sample := range s.leaves[i].samples {
			sample.values = make(map[expr.Jet][]float64, len(sample.jets))
			for _, jet := range sample.jets {
				order, rated := sample.leaf.inSpace(jet.Order)
				sample.values[jet] = sample.jet(derivatives[rated], expr.Jet{Field: jet.Field, Order: order})
			}
		}
	})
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
	work := budget.Work + l.tree.Cost.Work + rowSetup*float64(s.rows)
	if budget.MaxWork > 0 && work > budget.MaxWork {
		return nil, ErrLimit
	}
	budget.Work = work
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
