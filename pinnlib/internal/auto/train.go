package auto

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Depth and Width are the first size of a network under Gauss-Newton.
const Depth, Width = 4, 16

const (
	widest       = 36
	firstDamping = 1e-2
	// round is the number of steps between checks, and patience the number of rounds that may pass without progress.
	round, patience = 10, 6
	// maxRows bounds the matrix of a step for a large network.
	maxRows = 3000
	// copyingSteps are spent on fitting a new network to a head.
	copyingSteps = 30
)

// trainNetwork trains until the residual on fresh points stops falling, and then widens the network if it may.
func (s *Solver) trainNetwork() {
	if s.Working == nil && !s.startNetwork() {
		return
	}
	for {
		before := s.score
		reached := s.descend()
		wider := s.Working.Width * 3 / 2
		// Growing helps neither a network that is far behind the head, nor one that has met the noise of its data.
		hopeless := reached > 10*s.score || s.System.HasData() && reached > 0.8*before
		if s.stopped() || reached <= adequate/100 || !s.Grow || wider > widest || hopeless || !s.unresolved() {
			return
		}
		fit := s.Working.Widened(wider, system.Stream(s.Seed, system.ForWeights, wider))
		s.Working = &fit
	}
}

// startNetwork makes the network and, if a head has the rough shape of the solution, fits it to that. This puts it in
// the right basin, where a fresh network might fall to a trivial solution.
func (s *Solver) startNetwork() bool {
	guide, survey := s.Guide, Survey{}
	if s.Best == nil {
		survey = Probe(s.ctx, s.Engine, s.System)
	} else if survey = s.survey(); s.score < 0.3 {
		guide = s.Best
	}
	fit, err := s.Network(survey)
	if err != nil {
		s.err = err
		return false
	}
	if _, isNetwork := guide.(network.Fit); guide != nil && !isNetwork {
		copying := &system.System{Axes: s.System.Axes, Domain: s.System.Domain, Fields: s.System.Fields, Unknowns: s.System.Unknowns}
		r := rows{System: copying}
		for f, jet := range copying.FieldJets() {
			copying.Add("", matching(copying, guide, jet), system.Everywhere)
			r.weights = append(r.weights, 1/survey.Deviations[f])
		}
		copy(fit.RawUnknowns(), guide.RawUnknowns())
		l := newLevenberg(fit.Runner, copying, s.counts(copying, fit.Size()), firstDamping)
		defer l.close()
		for step := 0; step < copyingSteps && !s.interrupted(); step++ {
			r.points = []system.Points{copying.Draw(0, l.counts[0], system.Stream(s.Seed, system.ForBalancing, step))}
			fit.Params = l.step(fit.Params, r)
		}
	}
	s.Working, s.Damping = &fit, firstDamping
	return true
}

// descend trains the working network at its present size, and returns the best score that it reached.
func (s *Solver) descend() float64 {
	const stage = "gauss-newton"
	fit, sys := *s.Working, s.System
	reached := s.offer(stage, fit, false)
	if s.stopped() {
		return reached
	}
	l := newLevenberg(fit.Runner, sys, s.counts(sys, fit.Size()), s.Damping)
	defer l.close()
	atLeast := system.Sizes{}
	for f, jet := range sys.FieldJets() {
		atLeast[jet] = fit.Scale[f]
	}
	for mark, idle := reached, 0; idle < patience && reached > adequate/100 && !s.stopped(); idle++ {
		r := rows{System: sys, weights: s.weigh(sys, s.check(sys, fit, atLeast), networkBoost)}
		for step := 0; step < round && !s.stopped(); step++ {
			r.points = s.sample(fit, r, l.counts, system.Stream(s.Seed, system.ForTraining, s.Steps))
			fit = fit.With(l.step(fit.Params, r))
			s.Steps, s.Damping, s.Working = s.Steps+1, min(l.damping, 1e6), &fit
			s.report(stage, reached, nil)
		}
		if reached = min(reached, s.offer(stage, fit, false)); reached < 0.7*mark {
			mark, idle = reached, -1
		}
	}
	return reached
}

// counts shares out a few rows a parameter among the sites, with fewer for boundaries than for the whole domain.
func (s *Solver) counts(sys *system.System, parameters int) []int {
	total := 3 * float64(parameters)
	if parameters > 2*maxRows {
		total = maxRows / 2
	}
	shares, sum := make([]float64, len(sys.Sites)), 0.0
	for _, t := range sys.Terms {
		if shares[t.Site] = 1; !sys.IsData(t) && !sys.OverDomain(t) {
			shares[t.Site] = 0.1
		}
		sum += shares[t.Site]
	}
	counts := make([]int, len(sys.Sites))
	for site := range counts {
		for _, share := range sys.Shares(site, cmp.Or(s.Batch, int(total*shares[site]/sum))) {
			counts[site] += share
		}
	}
	return counts
}

// sample draws fresh points, half of them evenly and half in proportion to the residual. Data are drawn evenly.
func (s *Solver) sample(u system.Solution, r rows, counts []int, rng *rand.Rand) []system.Points {
	const candidates = 5
	points := make([]system.Points, len(counts))
	for site, n := range counts {
		if r.Sites[site].Rows != nil {
			points[site] = r.Draw(site, n, rng)
			continue
		}
		pool := r.Draw(site, candidates*n, rng)
		if pool.Len() <= n {
			points[site] = pool
			continue
		}
		env, density := r.Env(u, pool, r.Residuals(site)...), make([]float64, pool.Len())
		for i, t := range r.Terms {
			if t.Site == site {
				for k, v := range t.Residual.Eval(env) {
					density[k] += math.Abs(r.weights[i] * v)
				}
			}
		}
		// The n smallest of Exp(1)/density are a weighted sample without replacement.
		mean, order := floats.Sum(density)/float64(len(density)), make([]int, len(density))
		for k := range density {
			density[k] = rng.ExpFloat64() / (density[k] + mean)
		}
		floats.Argsort(density, order)
		points[site] = pool.Pick(slices.Clip(order[:n]))
	}
	return points
}
