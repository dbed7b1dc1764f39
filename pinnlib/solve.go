package pinnlib

import (
	"cmp"
	"context"
	"errors"
	"math"
	"path/filepath"
	"sync"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/bad"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/auto"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

// Options say how to run a solve. The zero value works.
type Options struct {
	// Dir keeps the run. If it is finished there it loads, if it was interrupted it resumes, and with more
	// steps or time it goes on. A different run in Dir is an error. Empty, nothing is written.
	Dir string
	// Runs, in place of Dir, is a folder that keeps each run in a directory named after its key. A changed problem
	// then starts afresh and overwrites nothing, and an unchanged one loads.
	Runs string
	// Seed fixes all that is random.
	Seed uint64
	// Time bounds the whole solve, over all its sittings, which then ends normally with its best model.
	// Zero means no limit for Adam or if Steps is given, and else two minutes.
	Time time.Duration
	// Backend is "go", "xla", "xla:cpu", "xla:cuda" or "xla:" and a plugin's path. Empty means
	// $GOMLX_BACKEND, or else the best one installed.
	Backend string
	// From is a model to start from, with the same domain and fields. A network keeps its architecture.
	From *Model
	// Progress is called a few times a second; see [ProgressBar].
	Progress func(Progress)
	// Observe is called with the model at the start, every ObserveEvery steps (100 by default) of Adam, and
	// at each record of the other methods. An error stops the solve.
	Observe      func(*Model) error
	ObserveEvery int
}

// run is one sitting of a solve.
type run struct {
	*compiled
	Options
	runState
	engine *engine.Engine
	arrays map[string][]float64 // of the checkpoint, beyond the model's own

	started     time.Time // as if all sittings had been one
	nextSave    time.Time
	firstReport Progress
	lastReport  time.Time
	reportedErr float64
}

// Solve trains a model for the problem. If ctx is cancelled, or a loss stops being finite, it saves the
// last good state and returns it together with the error.
func Solve(ctx context.Context, p Problem, o Options) (result *Result, err error) {
	defer engine.Guard(&err)
	r, err := newRun(p, o)
	if err != nil {
		return nil, err
	}
	if o.Runs != "" {
		r.Dir = filepath.Join(o.Runs, digest(r.key(o)))
	}
	if r.Dir != "" {
		unlock, err := lockRun(r.Dir)
		if err != nil {
			return nil, err
		}
		defer unlock()
		r.Key = r.key(o)
		if err := r.resume(); err != nil {
			return nil, err
		}
	}
	steps, seconds := r.stepLimit(), r.timeLimit().Seconds()
	if !r.Finished || exceeds(steps, r.StepLimit) || exceeds(seconds, r.TimeLimit) {
		r.started = r.started.Add(-time.Duration(r.Result.Seconds * float64(time.Second)))
		r.Finished, r.StepLimit, r.TimeLimit = false, steps, seconds
		r.Result.Backend, r.Result.Seed = r.engine.Name, o.Seed
		train := r.automatic
		if p.firstOrder() {
			train = r.descend
		} else if r.trainsNetwork() {
			train = r.secondOrder
		}
		if err := train(ctx); err != nil {
			if r.Result.Model == nil {
				return nil, err
			}
			r.Result.Converged, r.Result.Verdict = false, "Not converged: "+err.Error()+"."
			return &r.Result, errors.Join(err, r.save())
		}
		r.Finished = true
	}
	r.Result.RelL2 = r.Result.Model.relL2(1 << 15)
	r.Result.takeOutputs()
	if r.nextSave.IsZero() { // Loaded as it was.
		return &r.Result, r.writeResult()
	}
	r.report(Progress{Fraction: 1}, true)
	if err := r.save(); err != nil || r.Dir == "" {
		return &r.Result, err
	}
	return &r.Result, r.writeResult()
}

// Init returns the problem's network before any training, as Solve would start it with the same seed.
// Where the network is left to be chosen, it is the one that Gauss-Newton would train.
func Init(p Problem, o Options) (m *Model, err error) {
	defer engine.Guard(&err)
	r, err := newRun(p, o)
	if err != nil {
		return nil, err
	}
	if p.Network.linear() || p.Training.Method == LeastSquares {
		return nil, bad.Input("a linear head has no initial weights; solve the problem, or give it hidden layers")
	}
	return r.initial(r.surveyor(context.Background()))
}

func newRun(p Problem, o Options) (r *run, err error) {
	r = &run{Options: o, started: time.Now()}
	if o.Time < 0 || o.ObserveEvery < 0 {
		return nil, bad.Input("the time limit and the steps between observations cannot be negative")
	}
	if o.Dir != "" && o.Runs != "" {
		return nil, bad.Input("give either Dir, for one run, or Runs, for a folder of them")
	}
	if r.compiled, err = prepare(p); err != nil {
		return nil, err
	}
	if err = r.checkFrom(); err != nil {
		return nil, err
	}
	r.engine, err = openEngine(o.Backend)
	return r, err
}

// surveyor looks at the problem's scales when first asked.
func (r *run) surveyor(ctx context.Context) func() auto.Survey {
	return sync.OnceValue(func() auto.Survey { return auto.Probe(ctx, r.engine, r.system) })
}

// exceeds compares two limits, of which zero is none.
func exceeds[T int | float64](limit, before T) bool {
	return before != 0 && (limit == 0 || limit > before)
}

func (r *run) stepLimit() int {
	if r.problem.firstOrder() {
		return r.problem.Training.withAdamDefaults().Steps
	}
	return r.problem.Training.Steps
}

func (r *run) timeLimit() time.Duration {
	if r.stepLimit() > 0 {
		return r.Time
	}
	return cmp.Or(r.Time, 2*time.Minute)
}

// deadline is when training must stop for the verdict to be given in time.
func (r *run) deadline() time.Time {
	limit := r.timeLimit()
	if limit == 0 {
		return r.started.Add(math.MaxInt64 / 2)
	}
	reserve := min(limit/4, time.Second+limit/100)
	if len(r.system.Unknowns) > 0 {
		reserve = min(limit/3, reserve+3*time.Second)
	}
	return r.started.Add(limit - reserve)
}

func (r *run) elapsed() float64 { return time.Since(r.started).Seconds() }

// checkpoint saves every four seconds, or less often if saving would take over 2% of the time.
func (r *run) checkpoint() error {
	if time.Now().Before(r.nextSave) {
		return nil
	}
	return r.save()
}

func (r *run) save() (err error) {
	began := time.Now()
	r.Result.Seconds, r.Result.Steps, r.Result.Unknowns = r.elapsed(), r.Result.Model.step, r.Result.Model.Unknowns()
	r.Result.SecondsPerStep = r.Stepping / float64(max(1, r.Result.Steps))
	r.Result.Architecture, r.Result.Settings = r.Result.Model.describe(), settingsText(r.Result.Model.network, r.Training)
	if r.Dir != "" {
		err = r.Result.Model.save(filepath.Join(r.Dir, modelName), &r.runState, r.arrays)
	}
	r.nextSave = began.Add(max(4*time.Second, 50*time.Since(began)))
	return err
}

// record adds the model to the history.
func (r *run) record(m *Model, losses, weights []float64) {
	r.reportedErr = m.relL2(480)
	r.Result.History.add(m, r.elapsed(), losses, weights, r.reportedErr)
}

func (r *run) observe(m *Model) error {
	if r.Observe == nil {
		return nil
	}
	return r.Observe(m)
}
