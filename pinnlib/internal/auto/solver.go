// Package auto is the automatic path. It tries models in order of cost and keeps the one with the smallest
// residual on fresh points: a linear head of growing size, a head fitted axis by axis if the data are a
// full grid, and a tanh network under Gauss-Newton.
package auto

import (
	"context"
	"math"
	"runtime/debug"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Relative residuals.
const (
	tolerance = 1e-12 // what a head aims for
	finished  = 1e-10 // nothing more is tried below this
	adequate  = 1e-7  // nothing expensive is tried below this
)

const (
	// MaxFeatures bounds a head's coefficients in one window, which keeps a solve under 4 GB.
	MaxFeatures = 7000
	// firstBudget is the bound in the first pass. It doubles from pass to pass.
	firstBudget = MaxFeatures / 16
	checkPoints = 2048
)

// State is what a solve needs, beside its models, to go on after a stop.
type State struct {
	Steps int `json:"steps"` // factorisations
	// Budget is the bound on the head in the last finished pass, and PassSeconds how long that took.
	Budget      int     `json:"budget"`
	PassSeconds float64 `json:"pass_seconds"`
	// HeadDone is set once a larger head would not help.
	HeadDone bool `json:"head_done"`
	// Ambiguous is set if the equations leave the best head undetermined.
	Ambiguous bool    `json:"ambiguous"`
	Damping   float64 `json:"damping"`
	// Sensitivity is how far the fields moved, relative to their deviation and per unit of residual, while the
	// residual last fell fourfold. Where it is large, a small residual proves little.
	Sensitivity float64 `json:"sensitivity"`
}

// Solver runs the automatic path on one problem.
type Solver struct {
	Engine   *engine.Engine
	System   *system.System
	Seed     uint64
	Deadline time.Time
	MaxSteps int       // zero for no limit
	Weights  []float64 // on each term, after it is freed of units
	Batch    int       // points a term for the network; zero to suit its size

	// Head allows linear heads. Bases, if given, fix the features, over Windows equal windows.
	Head    bool
	Bases   []head.Basis
	Windows int
	// Network, if not nil, allows a network and makes it. Grow lets it be widened.
	Network func(Survey) (network.Fit, error)
	Grow    bool
	// Guide, if not nil, is a first guess.
	Guide system.Solution

	State
	// Best is the best model so far, and Working the network in training, if any.
	Best    system.Solution
	Working *network.Fit
	// Report is called after every step, with a check if Best has just changed. An error stops the solve.
	Report func(stage string, residual float64, improved *system.Check) error

	ctx   context.Context
	err   error
	score float64 // of Best

	anchor      system.Solution // an earlier Best
	anchorScore float64
}

// Solve runs until it converges, stops improving or meets a limit. Unless it fails, Best is then set.
func (s *Solver) Solve(ctx context.Context) error {
	s.ctx, s.score = ctx, math.Inf(1)
	if s.Best != nil {
		s.score, _ = s.judge(s.Best)
	}
	var grid system.Solution
	var unrivalled bool
	if s.Head && s.Working == nil {
		if s.Bases == nil {
			grid, unrivalled = s.fitGrid()
		}
		if !unrivalled {
			s.growHeads()
		}
		if grid != nil {
			s.offer("grid fit", grid, false)
		}
	}
	if s.Network != nil && !unrivalled && (s.Best == nil || s.unresolved() && !s.stopped()) {
		release(s.Budget)
		s.trainNetwork()
	}
	if s.err == nil {
		return ctx.Err()
	}
	return s.err
}

// release hands the last factorisation's memory back if a head is large. Go's collector would wait for the heap to
// double, and XLA cannot use what Go keeps.
func release(features int) {
	if features > MaxFeatures/3 {
		debug.FreeOSMemory()
	}
}

// unresolved reports whether a network might do better. It cannot remove noise from data.
func (s *Solver) unresolved() bool {
	if !s.System.HasData() || !s.Head || s.Working != nil {
		return s.score > adequate
	}
	_, check := s.judge(s.Best)
	equations, data := s.System.Worst(check)
	return equations > max(1e-5, data/100) || data > 0.2 || data > 1e-5 && !s.HeadDone
}

// interrupted reports whether work must end at once. It is safe for concurrent use.
func (s *Solver) interrupted() bool {
	return s.err != nil || s.ctx.Err() != nil || time.Now().After(s.Deadline)
}

// stopped reports whether no further step may begin.
func (s *Solver) stopped() bool { return s.interrupted() || s.MaxSteps > 0 && s.Steps >= s.MaxSteps }

func (s *Solver) report(stage string, residual float64, improved *system.Check) {
	if s.Report != nil && s.err == nil {
		s.err = s.Report(stage, residual, improved)
	}
}

// check uses the same points every time, which no model is trained on.
func (s *Solver) check(sys *system.System, u system.Solution, atLeast system.Sizes) system.Check {
	return sys.Check(u, checkPoints, system.Stream(s.Seed, system.ForChecking, 0), atLeast)
}

// score is the worst relative residual. With data it adds their misfit, counting the equations thrice.
func score(sys *system.System, c system.Check) float64 {
	equations, data := sys.Worst(c)
	if sys.HasData() {
		return 3*equations + data
	}
	return equations
}

func (s *Solver) judge(u system.Solution) (float64, system.Check) {
	c := s.check(s.System, u, nil)
	value := score(s.System, c)
	if h, ok := u.(head.Head); ok {
		_, seam := h.Seam(s.System, c.Sizes)
		value = max(value, seam)
	}
	return value, c
}

// offer keeps a model if it is the best so far, and returns its score.
func (s *Solver) offer(stage string, u system.Solution, ambiguous bool) float64 {
	value, check := s.judge(u)
	if value < s.score || s.Best == nil {
		s.Best, s.score, s.Ambiguous = u, value, ambiguous
		if s.anchor == nil || value < s.anchorScore/4 {
			if s.anchor != nil {
				s.Sensitivity = s.distance(s.anchor, u, check.Sizes) / s.anchorScore
			}
			s.anchor, s.anchorScore = u, value
		}
		s.report(stage, value, &check)
	}
	return value
}

// Doubt estimates the error of Best from its residual and the Sensitivity.
func (s *Solver) Doubt() float64 { return s.Sensitivity * s.score }

// distance is the largest difference between two solutions' fields, relative to the fields' sizes and at most 1.
func (s *Solver) distance(u, v system.Solution, sizes system.Sizes) (worst float64) {
	points, fields := s.System.Jittered(system.Everywhere, checkPoints, system.Stream(s.Seed, system.ForChecking, 0)), s.System.FieldJets()
	others := v.Jets(points, fields)
	for jet, values := range u.Jets(points, fields) {
		floats.Sub(values, others[jet])
		if d := system.RMS(values); d != 0 {
			worst = max(worst, min(norm([]float64{d / sizes[jet]}), 1))
		}
	}
	return worst
}

// The boost of the conditions for each kind of model.
const headBoost, networkBoost = 30, 2

// weigh gives the factor on each term's residual that frees it of units. Conditions count boost times as much as
// equations over the whole domain, or the fit would rather break them than resolve the solution. Data count less as
// far as they fit worse than the equations hold, which is the likelihood's answer to noise.
func (s *Solver) weigh(sys *system.System, c system.Check, boost float64) []float64 {
	equations, data := sys.Worst(c)
	weights := make([]float64, len(sys.Terms))
	for i, t := range sys.Terms {
		if weights[i] = 1 / c.Scale[i]; !(weights[i] > 0) || math.IsInf(weights[i], 0) {
			weights[i] = 1
		}
		switch {
		case sys.IsData(t) && data > 0 && equations > 0:
			weights[i] *= min(1, max(1e-3, 10*equations/data))
		case !sys.IsData(t) && !sys.OverDomain(t):
			weights[i] *= boost
		}
		if k := slices.IndexFunc(s.System.Terms, func(own system.Term) bool { return own.Name == t.Name }); k >= 0 && s.Weights != nil {
			weights[i] *= math.Sqrt(s.Weights[k])
		}
	}
	return weights
}
