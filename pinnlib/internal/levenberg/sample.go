package levenberg

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// A small network gets rowsPerParameter rows, which determine it. A large one has far more parameters than a smooth
	// solution needs, so it starts on firstRows, and gets more as its steps fail to carry over to fresh points.
	rowsPerParameter, firstRows = 3, 512
	smallNetwork                = 1400
	// maxSide bounds the matrix of a step, to 300 MB.
	maxSide = 6000
	// candidates is how many points are looked at for each that is taken.
	candidates = 3
	// conditionShare is a condition's first share of the points, beside an equation over the whole domain.
	conditionShare = 0.1
	// conditionBoost is a condition's weight beside such an equation, or the fit would rather break it than resolve the solution.
	conditionBoost = 2
)

func isCondition(sys *system.System, t system.Term) bool {
	return !sys.IsData(t) && !sys.OverDomain(t)
}

func firstRowsFor(parameters int) int {
	if parameters <= smallNetwork {
		return rowsPerParameter * parameters
	}
	return firstRows
}

// shareOut gives each site its points, for about so many rows in all.
func shareOut(sys *system.System, rows int) []int {
	shares, sum := make([]float64, len(sys.Sites)), 0.0
	for _, t := range sys.Terms {
		if shares[t.Site] = 1; isCondition(sys, t) {
			shares[t.Site] = conditionShare
		}
		sum += shares[t.Site]
	}
	points := make([]int, len(sys.Sites))
	for site := range points {
		points[site] = wholeTiles(float64(rows) * shares[site] / sum)
	}
	return points
}

func wholeTiles(points float64) int { return kernelTile * max(1, int(math.Round(points/kernelTile))) }

// drawn is how many points a site gives when asked for so many: a single point, or a short table, gives fewer.
func drawn(sys *system.System, site, points int) (count int) {
	for _, share := range sys.Shares(site, points) {
		count += share
	}
	return count
}

// morePoints gives half as many again to the sites that have a good part of the gap between the loss on fresh points and
// on fitted ones. It returns nil if none can have more.
func morePoints(sys *system.System, points []int, gaps []float64, parameters int) []int {
	const growth, goodPart = 1.5, 0.25
	more, rows, grown := slices.Clone(points), 0, false
	for site, gap := range gaps {
		if gap >= goodPart*floats.Max(gaps) {
			more[site] = wholeTiles(growth * float64(points[site]))
			grown = grown || drawn(sys, site, more[site]) > drawn(sys, site, points[site])
		}
	}
	for _, t := range sys.Terms {
		rows += drawn(sys, t.Site, more[t.Site])
	}
	if !grown || rows > rowsPerParameter*parameters || min(rows, parameters) > maxSide {
		return nil
	}
	return more
}

// weigh gives the factor on each term's residual that frees it of units. Data count less as far as they fit worse than the
// equations hold, which is the likelihood's answer to noise.
func weigh(sys *system.System, c system.Check, boost float64) []float64 {
	equations, data := sys.Worst(c)
	weights := make([]float64, len(sys.Terms))
	for i, t := range sys.Terms {
		if weights[i] = 1 / c.Scale[i]; !(weights[i] > 0) || math.IsInf(weights[i], 0) {
			weights[i] = 1
		}
		switch {
		case sys.IsData(t) && data > 0 && equations > 0:
			weights[i] *= min(1, max(1e-3, 10*equations/data))
		case isCondition(sys, t):
			weights[i] *= boost
		}
	}
	return weights
}

// sample draws fresh rows, half of them evenly and half in proportion to the residual. Data are drawn evenly.
func sample(sys *system.System, u system.Solution, weights []float64, counts []int, rng *rand.Rand) rows {
	points := make([]system.Points, len(counts))
	for site, n := range counts {
		if sys.Sites[site].Rows != nil {
			points[site] = sys.Draw(site, n, rng)
			continue
		}
		pool := sys.Draw(site, candidates*n, rng)
		if pool.Len() <= n {
			points[site] = pool
			continue
		}
		env, density := sys.Env(u, pool, sys.Residuals(site)...), make([]float64, pool.Len())
		for i, t := range sys.Terms {
			if t.Site == site {
				for k, v := range t.Residual.Eval(env) {
					density[k] += math.Abs(weights[i] * v)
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
	return newRows(sys, points, weights)
}
