package inverse

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/parallel"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// series is the residuals of one term that the unknowns must meet: data, or an equation in the unknowns alone.
type series struct {
	system.Term
	env       expr.Env
	residuals []float64
	// spread is the deviation of the observations, or for an equation what a change of 1 in the raw unknowns does to it.
	spread float64
	sigmas []float64 // as given, or nil
	exact  bool      // it is an equation
	weight float64   // the user's, on its squares
}

type observations []series

// equationPoints is about how many points stand for an equation in the unknowns alone.
const equationPoints = 256

func (f *Fit) observe(e *Estimate) (all observations) {
	s, model := f.system, e.Answer.Model(f.system)
	for i, t := range s.Terms {
		own := series{Term: t, exact: !s.IsData(t), weight: f.weight(i)}
		if own.exact && t.Jets() != nil || own.weight == 0 {
			continue
		}
		points := s.Sites[t.Site].Rows
		if own.exact {
			points = s.Cover(t.Site, equationPoints, system.Stream(0, system.ForTraining, 0))
		}
		own.env = s.AccurateEnv(model, points, t.Residual)
		if own.residuals = t.Residual.Eval(own.env); t.Sigma != nil {
			own.sigmas = t.Sigma.Eval(own.env)
		}
		if own.exact {
			for k, unknown := range s.Unknowns {
				slope := system.RMS(t.Residual.Partial(expr.Unknown(k)).Eval(own.env))
				own.spread = max(own.spread, slope*unknown.Slope(model.Unknowns[k]))
			}
		} else {
			own.spread = spreadOf(t, own.env)
		}
		all = append(all, own)
	}
	return all
}

// spreadOf is the deviation of a data term's observations, or their size if they are all the same.
func spreadOf(t system.Term, env expr.Env) float64 {
	observed := t.Residual.Args[len(t.Residual.Args)-1].Eval(env)
	if spread := max(stat.PopStdDev(observed, nil), 1e-6*system.RMS(observed)); spread > 0 {
		return spread
	}
	return 1
}

// misfit is that of the worst data, relative to their spread.
func (all observations) misfit() (worst float64) {
	for _, s := range all {
		if !s.exact {
			worst = max(worst, system.RMS(s.residuals)/s.spread)
		}
	}
	return worst
}

func (all observations) count() (n int) {
	for _, s := range all {
		if !s.exact {
			n += len(s.residuals)
		}
	}
	return n
}

// exactness is the noise that an equation in the unknowns is taken to have, relative to its spread.
const exactness = 1e-4

// noise is the deviation of a series' observations: as given, or from its residuals, of which the share kept has
// not been used up by the fit. It is never below the floor, relative to the spread.
func (s series) noise(kept, floor float64) float64 {
	switch {
	case s.exact:
		return max(exactness*s.spread, system.RMS(s.residuals)/10, math.SmallestNonzeroFloat32)
	case s.sigmas != nil:
		return system.RMS(s.sigmas)
	}
	return math.Hypot(system.RMS(s.residuals)/math.Sqrt(kept), floor*s.spread)
}

// weights gives every residual the factor that makes its noise 1. With one level of noise for all the data a user's
// weights would be the whole story; here they are a further opinion, and so keep a mean of 1.
func (all observations) weights(kept, floor float64) (weights []float64) {
	var mean float64
	for _, s := range all {
		mean += s.weight / float64(len(all))
	}
	for _, s := range all {
		own := slices.Repeat([]float64{math.Sqrt(s.weight / mean)}, len(s.residuals))
		floats.Div(own, s.deviations(kept, floor))
		weights = append(weights, own...)
	}
	return weights
}

func (all observations) residuals() (residuals []float64) {
	for _, s := range all {
		residuals = append(residuals, s.residuals...)
	}
	return residuals
}

// jacobian has one column for each raw unknown, given the fields' derivatives by those.
func (all observations) jacobian(sys *system.System, raw []float64, tangents []patch.Model) [][]float64 {
	columns := make([][]float64, len(raw))
	for _, s := range all {
		jets, slopes := expr.Jets(s.Residual), [][]float64(nil)
		for _, jet := range jets {
			slopes = append(slopes, s.Residual.Partial(expr.Field(jet)).Eval(s.env))
		}
		parallel.For(len(raw), func(k int) {
			column := s.Residual.Partial(expr.Unknown(k)).Eval(s.env)
			floats.Scale(sys.Unknowns[k].Slope(raw[k]), column)
			if jets != nil {
				changes := tangents[k].Jets(s.env.Columns, jets)
				for j, jet := range jets {
					floats.Mul(changes[jet], slopes[j])
					floats.Add(column, changes[jet])
				}
			}
			columns[k] = append(columns[k], column...)
		})
	}
	return columns
}
