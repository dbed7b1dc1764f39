package pinnlib

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/estimate"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/gridfit"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/inverse"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// patchState is how far a solve on patches has come: a fit if the problem has unknowns and data, and else a solver.
type patchState struct {
	Solver adapt.State   `json:"solver,omitzero"`
	Fit    inverse.State `json:"fit,omitzero"`
	// Earlier counts the steps of the first release that the run goes on from. Its model stands until it is bettered.
	Earlier int `json:"earlier,omitempty"`
}

func (s *patchState) trees() []*patch.Cell { return append(s.Solver.Trees(), s.Fit.Trees()...) }

func (s *patchState) steps() int { return s.Earlier + s.Solver.Steps + s.Fit.Steps }

// evidence is what patches say of a problem. It is about the model itself, or is a solve that measures the model.
type evidence struct {
	inverse.Estimate
	Own    bool        `json:"own,omitempty"`
	Halted adapt.Cause `json:"halted,omitempty"`
}

// solveOnPatches advances the state, and calls report with a way to get what it has found so far.
func solveOnPatches(ctx context.Context, solver adapt.Solver, state *patchState, report func(adapt.Progress, func() *evidence) error) (*evidence, error) {
	s, fresh := solver.System, state.steps() == state.Earlier && state.Fit.Stage == 0
	if grid := gridfit.Find(s); grid != nil && fresh && solver.Basis == nil {
		if solver.MaxWork > 0 && solver.MaxWork < gridfit.Work*float64(grid.Values()) {
			return &evidence{Estimate: inverse.Estimate{Answer: solver.Result()}}, adapt.ErrLimit
		}
		if e, err := grid.Fit(ctx); err != nil {
			return &evidence{Estimate: inverse.Estimate{Answer: solver.Result()}}, err
		} else if e != nil {
			return &evidence{Estimate: *e}, nil
		}
	}
	var found func() *evidence
	solver.Report = func(p adapt.Progress) error { return report(p, found) }
	if inverse.Suits(s) {
		fit := &inverse.Fit{Template: solver, State: state.Fit}
		found = func() *evidence {
			state.Fit = fit.State
			return &evidence{Estimate: *fit.Result(), Halted: fit.Halted}
		}
		err := fit.Solve(ctx)
		return found(), err
	}
	solver.State = state.Solver
	found = func() *evidence {
		state.Solver = solver.State
		return &evidence{Estimate: inverse.Estimate{Answer: solver.Result()}, Halted: solver.Halted}
	}
	err := solver.Solve(ctx)
	return found(), err
}

// automatic solves on patches.
func (r *run) automatic(ctx context.Context) error {
	solver, err := r.patchSolver()
	if err != nil {
		return err
	}
	limited, cancel := context.WithDeadline(ctx, r.deadline())
	defer cancel()
	began, before := time.Now(), r.Stepping
	e, err := solveOnPatches(limited, solver, r.Patches, func(p adapt.Progress, found func() *evidence) error {
		r.Stepping = before + time.Since(began).Seconds()
		if p.Improved || r.checkpointDue() {
			if err := r.adopt(found(), p.Improved, false); err != nil {
				return err
			}
		}
		steps := r.Patches.steps()
		fraction := float64(steps) / cmp.Or(float64(r.stepLimit()), math.Inf(1))
		r.report(Progress{Stage: p.Stage, Step: steps, Loss: min(p.Error, 1), Fraction: fraction}, false)
		return r.checkpoint()
	})
	r.Stepping = before + time.Since(began).Seconds()
	ended := err == nil
	switch {
	case errors.Is(err, adapt.ErrLimit):
		r.Limit, err = reasonSteps, nil
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		// The steps that were completed give the same result on any machine.
		r.Limit, r.Training.Steps, err = reasonTime, r.Patches.steps(), nil
	}
	return cmp.Or(err, r.adopt(e, len(r.Result.History.Steps) == 0 && err == nil, ended))
}

// patchSolver has the problem's settings. It also takes up the checkpoint's state, or makes the first.
func (r *run) patchSolver() (solver adapt.Solver, err error) {
	n, t := r.problem.Network, r.problem.Training
	solver = adapt.Solver{System: r.system, Weights: termWeights(r.system, t.Weights), Tolerance: t.Tolerance, Windows: n.Windows}
	if solver.Basis, err = r.givenBasis(); err != nil {
		return solver, err
	}
	if r.From != nil {
		solver.Guide = startingPoint{r.From.solution, r.startingUnknowns()}
	}
	m := r.Result.Model
	if r.Patches == nil {
		r.Patches, r.Auto = &patchState{}, nil
		if m != nil && m.evidence == nil || m != nil && !m.evidence.Own {
			r.Patches.Earlier = m.step
		}
	} else if rest, err := patch.Unpack(r.system, r.arrays["patches"], r.Patches.trees()...); err != nil || len(rest) > 0 {
		r.Result.Model = nil
		return solver, usererror.Mark(store.Damaged(r.Dir, errors.New("its solver's state does not fit its parameters")))
	}
	if r.arrays = nil; r.Patches.Earlier > 0 {
		solver.Guide = m.solution
	}
	if t.Steps > 0 {
		solver.MaxSteps = max(1, t.Steps-r.Patches.Earlier)
	}
	if t.Method, t.Batch = GaussNewton, 0; r.system.Linear() {
		t.Method = LeastSquares
	}
	r.Training, r.Result.Method = t, t.Method
	return solver, nil
}

// adopt makes what the patches have found the result, and perhaps adds it to the history.
func (r *run) adopt(e *evidence, improved, ended bool) error {
	steps := max(r.Patches.steps(), 1)
	if limit := r.stepLimit(); limit > 0 {
		steps = min(steps, limit)
	}
	if old := r.Result.Model; r.Patches.Earlier > 0 && (old.evidence == nil || !old.evidence.Own) {
		if _, bettered := estimate.Errors(r.system, old.solution, e.Answer); !bettered && !(ended && e.Answer.Errors != nil) {
			r.Result.Model = r.model(old.solution, old.network, steps).with(e)
			return nil
		}
	}
	chosen := Network{Features: []Band{}}
	if len(r.problem.Network.Features) > 0 {
		chosen = r.problem.Network
	}
	e.Own = true
	if r.Result.Model = r.model(e.Answer.Model(r.system), chosen, steps).with(e); !improved {
		return nil
	}
	const historyPoints = 256
	check := r.system.Check(r.Result.Model.solution, historyPoints, system.Stream(r.Seed, system.ForChecking, 0), nil)
	r.record(r.Result.Model, check.Losses(), nil)
	return r.observe(r.Result.Model)
}

// givenBasis turns network.features into a basis, with each axis's band at zero first. It is nil if none are given.
func (r *run) givenBasis() (*patch.Basis, error) {
	n, s := r.problem.Network, r.system
	if len(n.Features) == 0 {
		return nil, nil
	}
	lines, size := make([]patch.Line, len(s.Axes)), len(s.Fields)
	for _, band := range n.Features {
		a, err := r.axes("network.features", []string{band.Axis})
		err = cmp.Or(err, within("network.features: degree", band.Degree, maxFeatures), within("network.features: frequency", band.Frequency, 1e9))
		if err != nil {
			return nil, err
		}
		if s.Axes[a[0]].Periodic && band.Frequency != math.Round(band.Frequency) {
			return nil, usererror.Input("network.features: %s is periodic, so its frequencies must be whole", band.Axis)
		}
		lines[a[0]].Bands = append(lines[a[0]].Bands, patch.Band{Frequency: band.Frequency, Degree: band.Degree})
	}
	for a, axis := range s.Axes {
		line := &lines[a]
		if line.Periodic = axis.Periodic; len(line.Bands) == 0 {
			return nil, usererror.Input("network.features has nothing for axis %s; add { axis = %[1]q, degree = 16 }", axis.Name)
		}
		slices.SortFunc(line.Bands, func(p, q patch.Band) int { return cmp.Compare(p.Frequency, q.Frequency) })
		if line.Bands[0].Frequency != 0 {
			line.Bands = slices.Insert(line.Bands, 0, patch.Band{})
		}
		if size *= line.Size(); size > maxFeatures {
			return nil, usererror.Input("network.features multiply to more than %d coefficients; lower the degrees, or use windows", maxFeatures)
		}
	}
	marched := adapt.Marched(s) >= 0 && len(s.Unknowns) == 0
	return &patch.Basis{Lines: lines}, refuse(n.Windows > 1 && !marched,
		"network.windows needs an initial-value problem in t, with no data or unknowns; leave it out")
}

const (
	// measuringShare is the work that measuring a model may take, beside the operations of its training, and
	// leastMeasuring what it may take in any case: about a second.
	measuringShare, leastMeasuring = 0.25, 6e10
)

var errMeasured = errors.New("the model is measured")

// measure solves the problem on patches, from a model that has no evidence of its own, until it is clear how far off
// the model is.
func (r *run) measure(ctx context.Context, m *Model) (*evidence, error) {
	limited, cancel := context.WithDeadline(ctx, r.end())
	defer cancel()
	solver := adapt.Solver{System: r.system, Guide: m.solution, MaxWork: max(leastMeasuring, measuringShare*r.trainingWork(m))}
	e, _ := solveOnPatches(limited, solver, &patchState{}, func(p adapt.Progress, found func() *evidence) error {
		if r.report(Progress{Stage: "estimating the error", Step: m.step, Loss: min(p.Error, 1), Fraction: 1}, false); !p.Improved {
			return nil
		}
		e := found()
		if _, sharp := estimate.Errors(r.system, m.solution, e.Answer); sharp && p.Final && !inverse.Suits(r.system) {
			return errMeasured
		}
		return nil
	}) // Wherever it has stopped, what it has is evidence.
	return e, ctx.Err()
}

// trainingWork is roughly the floating-point operations behind a model.
func (r *run) trainingWork(m *Model) float64 {
	const passes, jets = 6, 3 // operations a weight and a point in a step, and the derivatives that a point carries
	size, steps := float64(len(m.Parameters())), float64(m.step)
	switch {
	case r.problem.firstOrder():
		return passes * jets * size * steps * float64(r.Training.Batch)
	case r.SecondOrder != nil:
		return r.SecondOrder.Work
	}
	return steps * math.Pow(min(size, maxFeatures), 3)
}
