package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// rows is a least-squares problem: each term at its site's points, term after term, times weight/√points.
type rows struct {
	*system.System
	points  []system.Points // by site
	weights []float64       // by term
}

// collocate takes the equations on the grid of the bases' nodes, and as much of the data as memory allows.
func (s *Solver) collocate(sys *system.System, bases []head.Basis, weights []float64) rows {
	const excess, dataEntries = 1.1, 40_000_000
	r := rows{System: sys, weights: weights}
	for i, site := range sys.Sites {
		if site.Rows != nil {
			room := dataEntries / (head.Size(bases) * len(sys.Fields) * len(sys.Fields))
			r.points = append(r.points, sys.Draw(i, min(room, 100_000), system.Stream(s.Seed, system.ForTraining, 0)))
			continue
		}
		if !sys.Simple(i) {
			r.points = append(r.points, sys.Draw(i, 3*head.Size(bases), system.Stream(s.Seed, system.ForTraining, i)))
			continue
		}
		r.points = append(r.points, sys.Grids(site.Places, func(a int, _ region.Place) []float64 { return bases[a].Nodes(excess) }))
	}
	return r
}

func (r rows) len() (n int) {
	for _, t := range r.Terms {
		n += r.points[t.Site].Len()
	}
	return n
}

// factor is the weight of each row of a term.
func (r rows) factor(term int) float64 {
	return r.weights[term] / math.Sqrt(float64(r.points[r.Terms[term].Site].Len()))
}

// each visits the terms with their first row and the solution's jets.
func (r rows) each(u system.Solution, visit func(term, first int, env expr.Env)) {
	envs := make([]expr.Env, len(r.Sites))
	for site := range envs {
		envs[site] = r.Env(u, r.points[site], r.Residuals(site)...)
	}
	first := 0
	for i, t := range r.Terms {
		visit(i, first, envs[t.Site])
		first += r.points[t.Site].Len()
	}
}

// column evaluates, in every row, an expression made from the term's residual.
func (r rows) column(u system.Solution, of func(residual *expr.Expr) *expr.Expr) (values []float64) {
	r.each(u, func(term, first int, env expr.Env) {
		values = append(values, of(r.Terms[term].Residual).Eval(env)...)
		floats.Scale(r.factor(term), values[first:])
	})
	return values
}

func (r rows) residual(u system.Solution) []float64 {
	return r.column(u, func(residual *expr.Expr) *expr.Expr { return residual })
}

// byUnknowns is the derivative of the rows by the raw unknowns, with the fields held fixed.
func (r rows) byUnknowns(u system.Solution) *mat.Dense {
	columns := mat.NewDense(r.len(), len(r.Unknowns), nil)
	for k, raw := range u.RawUnknowns() {
		slope := expr.Number(r.Unknowns[k].Slope(raw))
		columns.SetCol(k, r.column(u, func(residual *expr.Expr) *expr.Expr {
			return expr.New(expr.OpMul, slope, residual.Partial(expr.Unknown(k)))
		}))
	}
	return columns
}

func (r rows) jacobian(w head.Window) *mat.Dense {
	jacobian := mat.NewDense(r.len(), len(w.Params), nil)
	r.each(w, func(term, first int, env expr.Env) {
		row := func(i int) []float64 { return jacobian.RawRowView(first + i) }
		w.AddJacobian(row, r.System, r.Terms[term].Residual, env, slices.Repeat([]float64{r.factor(term)}, len(env.Columns[0])))
	})
	return jacobian
}

// norm is infinite for a vector that holds NaN, so that it loses every comparison.
func norm(values []float64) float64 {
	if n := floats.Norm(values, 2); !math.IsNaN(n) {
		return n
	}
	return math.Inf(1)
}
