package adam

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// focusPoints is the size of the pool from which residual-based sampling draws, renewed every Period.
const focusPoints = 2048

// focus draws half of the points over the whole domain from a pool, in proportion to their squared residuals
// (after Wu et al., arXiv:2207.10307).
type focus struct {
	site       int
	pool       system.Points
	cumulative []float64
}

// domainSite is the site of the equations over the whole domain, or -1.
func domainSite(s *system.System) int {
	if i := slices.IndexFunc(s.Terms, s.OverDomain); i >= 0 {
		return s.Terms[i].Site
	}
	return -1
}

// refocus sets the pool of the state's period. At its first step it also measures the residuals, which the state keeps.
func (t *Trainer) refocus(s *State) {
	site := domainSite(t.system)
	pool := t.system.Draw(site, focusPoints, system.Stream(t.Seed, system.ForChecking, s.Step/Period+1))
	if s.Step%Period == 0 || len(s.Focus) != pool.Len() {
		env, squares := t.system.Env(t.runner.With(s.Params), pool, t.system.Residuals(site)...), make([]float64, pool.Len())
		for i, term := range t.system.Terms {
			if term.Site == site {
				for k, r := range term.Residual.Eval(env) {
					squares[k] += s.Weights[i] * r * r
				}
			}
		}
		s.Focus = floats.CumSum(squares, squares)
	}
	t.batch.Adjust = focus{site, pool, s.Focus}.adjust
}

func (f focus) adjust(site int, points system.Points, rng *rand.Rand) {
	for i := 0; site == f.site && i < points.Len()/2; i++ {
		k, _ := slices.BinarySearch(f.cumulative, rng.Float64()*f.cumulative[len(f.cumulative)-1])
		for a := range points {
			points[a][i] = f.pool[a][min(k, f.pool.Len()-1)]
		}
	}
}
