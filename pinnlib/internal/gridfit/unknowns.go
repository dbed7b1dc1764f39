package gridfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/inverse"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// The unknowns solve Zᵀr = 0 over the grid. The residual r is that of the unsmoothed fit, so that noise leaves its
// linear terms unbiased. The instruments Z are its slopes by the unknowns, taken from the few coefficients that are
// beyond doubt. Least squares would take Z from the noisy fit too, and pull a diffusion rate towards zero.
const (
	// sure is the size, in deviations of its noise, from which a coefficient goes into the instruments.
	sure = 10
	// Newton's method stops after so many steps, or at a step this small; no logarithm moves further than widestMove.
	mostSteps, settledBelow, widestMove = 30, 1e-8, 2
	// meetsBelow is the relative residual above which the fit does not resolve the fields.
	meetsBelow = 0.3
	// Work is about what a fit costs for each value, in the operations that package adapt counts.
	Work = 1e5
)

// Values is the size of the grid, over all fields.
func (g *Grid) Values() int { return len(g.values) * len(g.values[0]) }

// Fit returns nil if the fit of the data is far from meeting the equations, as at a shock.
func (g *Grid) Fit(ctx context.Context) (*inverse.Estimate, error) {
	s := g.system
	e := &inverse.Estimate{Answer: g.Smooth(), Assimilated: true, Noise: map[string]float64{}}
	for f, name := range g.names {
		e.Noise[name] = g.noise[f]
	}
	if len(s.Unknowns) > 0 {
		if err := g.fitUnknowns(ctx, e); err != nil {
			return nil, err
		}
	}
	equations, data := s.Worst(s.Check(e.Answer.Model(s), 2048, system.Stream(0, system.ForChecking, 0), nil))
	if e.Misfit = data; equations > meetsBelow {
		return nil, ctx.Err()
	}
	return e, ctx.Err()
}

// equations are the terms over the domain, on the grid.
type equations struct {
	*Grid
	ctx    context.Context
	terms  []*expr.Expr
	points system.Points
}

func (q equations) env(coefficients func(field int) []float64) expr.Env {
	env := expr.Env{Columns: q.points, Jets: map[expr.Jet][]float64{}}
	for _, jet := range expr.Jets(q.terms...) {
		if env.Jets[jet] = q.points[0]; q.ctx.Err() == nil { // What is cut short is not used.
			env.Jets[jet] = apply(q.tables(jet.Order), coefficients(jet.Field))
		}
	}
	return env
}

func (q equations) eval(env expr.Env, raw []float64, e *expr.Expr) []float64 {
	env.Unknowns = q.system.Values(raw)
	return e.Eval(env)
}

// instruments gives Z by unknown and term, or nil where it is zero. It fades at the ends of an axis, where derivatives
// are least certain, and each term counts by the size of its own slopes.
func (q equations) instruments(env expr.Env, raw []float64) [][][]float64 {
	taper := slices.Repeat([]float64{1}, q.points.Len())
	for a, column := range patch.Local(q.system.Domain.Box, q.points) {
		for i := 0; i < len(column) && !q.system.Axes[a].Periodic; i++ {
			taper[i] *= math.Pow(1-column[i]*column[i], 2)
		}
	}
	z := make([][][]float64, len(raw))
	for k := range z {
		z[k] = make([][]float64, len(q.terms))
		for t, term := range q.terms {
			if slope := term.Partial(expr.Unknown(k)); !slope.Is(0) {
				z[k][t] = q.eval(env, raw, slope)
				floats.Scale(math.Pow(max(floats.Norm(z[k][t], 2), math.SmallestNonzeroFloat32), -2), z[k][t])
				floats.Mul(z[k][t], taper)
			}
		}
	}
	return z
}

// project gives Zᵀv, for v made of an expression of each term.
func (q equations) project(z [][][]float64, env expr.Env, raw []float64, of func(term *expr.Expr) *expr.Expr) []float64 {
	sums := make([]float64, len(z))
	for t, term := range q.terms {
		if e := of(term); !e.Is(0) && q.ctx.Err() == nil {
			values := q.eval(env, raw, e)
			for k := range z {
				if z[k][t] != nil {
					sums[k] += floats.Dot(z[k][t], values)
				}
			}
		}
	}
	return sums
}

func itself(e *expr.Expr) *expr.Expr { return e }

// moments is Zᵀr for the given coefficients of each field.
func (q equations) moments(coefficients [][]float64, raw []float64) []float64 {
	z := q.instruments(q.env(func(f int) []float64 { return q.above(coefficients[f], f, sure) }), raw)
	return q.project(z, q.env(func(f int) []float64 { return coefficients[f] }), raw, itself)
}

// bias is what noise adds to Zᵀr, through the nonlinear terms and through its share in the instruments: the even part
// of the effect of one more draw of it. The moments are those without that draw.
func (q equations) bias(moments, raw []float64) []float64 {
	rng, bias := system.Stream(0, system.ForChecking, 3), floats.ScaleTo(make([]float64, len(raw)), -1, moments)
	var more, less [][]float64
	for f, own := range q.coefficients {
		draw := make([]float64, q.points.Len())
		for i := range draw {
			draw[i] = q.noise[f] * rng.NormFloat64()
		}
		draw = apply(q.inverses, draw)
		root := math.Sqrt(q.observed(f))
		for i, kept := range q.above(own, f, signal) { // Gaps repeat the noise of the kept coefficients, and hold no other.
			if kept != 0 {
				draw[i] /= root
			} else {
				draw[i] *= root
			}
		}
		more, less = append(more, floats.AddTo(make([]float64, len(own)), own, draw)), append(less, floats.SubTo(draw, own, draw))
	}
	floats.AddScaled(bias, 0.5, q.moments(more, raw))
	floats.AddScaled(bias, 0.5, q.moments(less, raw))
	return bias
}

func (g *Grid) fitUnknowns(ctx context.Context, e *inverse.Estimate) error {
	s, raw := g.system, e.Answer.Unknowns
	q := equations{Grid: g, ctx: ctx, points: system.Product(g.coordinates...)}
	for _, t := range s.Terms {
		if s.OverDomain(t) {
			q.terms = append(q.terms, t.Residual)
		}
	}
	smooth := q.env(func(f int) []float64 { return g.above(g.coefficients[f], f, sure) })
	rough := q.env(func(f int) []float64 { return g.coefficients[f] })
	p, z := len(raw), q.instruments(smooth, raw)
	bias, slopes := make([]float64, p), mat.NewDense(p, p, nil)
	var inverted mat.Dense
	for step, corrected := 0, false; step < mostSteps && !e.Settled && ctx.Err() == nil; step++ {
		for k, unknown := range s.Unknowns {
			column := q.project(z, rough, raw, func(term *expr.Expr) *expr.Expr { return term.Partial(expr.Unknown(k)) })
			floats.Scale(unknown.Slope(raw[k]), column)
			slopes.SetCol(k, column)
		}
		if inverted.Inverse(slopes) != nil {
			break
		}
		var change mat.VecDense
		change.MulVec(&inverted, mat.NewVecDense(p, floats.SubTo(make([]float64, p), q.project(z, rough, raw, itself), bias)))
		size := mat.Norm(&change, math.Inf(1))
		floats.AddScaled(raw, -min(1, widestMove/size), change.RawVector().Data)
		if e.Settled = corrected && size < settledBelow; !corrected && size < math.Sqrt(settledBelow) {
			z = q.instruments(smooth, raw) // They may depend on the unknowns.
			bias, corrected = q.bias(q.project(z, rough, raw, itself), raw), true
		}
	}
	for k := 0; k < p && !e.Settled; k++ {
		e.Undetermined = append(e.Undetermined, k)
	}
	if e.Settled {
		var covariance mat.Dense
		covariance.Product(&inverted, q.variance(z, smooth, raw), inverted.T())
		e.Covariance = covariance.RawMatrix().Data
	}
	return ctx.Err()
}

// variance is that of Zᵀr, from its derivative by every observation.
func (q equations) variance(z [][][]float64, smooth expr.Env, raw []float64) *mat.Dense {
	variance := mat.NewDense(len(z), len(z), nil)
	for f, values := range q.values {
		byData := mat.NewDense(len(z), len(values), nil)
		for k := range z {
			byCoefficient := make([]float64, len(q.gains))
			for t, term := range q.terms {
				for _, jet := range expr.Jets(term) {
					if jet.Field == f && z[k][t] != nil && q.ctx.Err() == nil {
						slope := q.eval(smooth, raw, term.Partial(expr.Field(jet)))
						floats.Mul(slope, z[k][t])
						floats.Add(byCoefficient, apply(transposed(q.tables(jet.Order)), slope))
					}
				}
			}
			byData.SetRow(k, apply(transposed(q.inverses), byCoefficient))
		}
		// Gaps take after their neighbours, which so count for more.
		var own mat.SymDense
		own.SymOuterK(q.noise[f]*q.noise[f]/q.observed(f), byData)
		variance.Add(variance, &own)
	}
	return variance
}
