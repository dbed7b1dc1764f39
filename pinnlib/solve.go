package pinnlib

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/survey"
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
	// Zero means no limit for Adam, for Auto on a network or if Steps is given, and else two minutes.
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
	trains      bool // in this sitting, which then counts towards the run's seconds
	unwritable  bool // a save has failed
	firstReport Progress
	lastReport  time.Time
	reportedErr float64
}

// Solve trains a model for the problem, and judges it. If ctx is cancelled, or a loss stops being finite, it saves the
// last good state and returns it together with the error.
func Solve(ctx context.Context, p Problem, o Options) (result *Result, err error) {
	defer engine.Guard(&err)
	r, err := newRun(p, o)
	if err != nil {
		return nil, err
	}
	unlock, err := r.open()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if r.hasMoreToDo() {
		err = r.train(ctx)
	}
	// A run of the first release, or one that is asked for another tolerance, is judged again.
	judges := r.trains || r.Result.Reasons == nil || p.Training.Tolerance != r.Tolerance
	if err == nil && judges {
		err = r.judge(ctx)
	}
	if err != nil {
		return r.abandon(err)
	}
	r.Finished, r.Result.RelL2 = true, r.Result.Model.relL2(1<<15)
	r.Result.takeOutputs()
	if judges {
		r.report(Progress{Fraction: 1}, true)
		err = r.save()
	}
	if err == nil {
		err = r.writeResult()
	}
	return &r.Result, err
}

// train leaves the best model in the result, and in Limit whichever limit has ended the training.
func (r *run) train(ctx context.Context) error {
	r.started, r.trains = r.started.Add(-time.Duration(r.Result.Seconds*float64(time.Second))), true
	r.Finished, r.Limit, r.StepLimit, r.TimeLimit = false, "", r.stepLimit(), r.timeLimit().Seconds()
	r.Result.Backend, r.Result.Seed = r.engine.Name, r.Seed
	var err error
	switch {
	case r.problem.firstOrder():
		err = r.descend(ctx)
	case r.trainsNetwork():
		err = r.secondOrder(ctx)
	default:
		return r.automatic(ctx)
	}
	if time.Now().After(r.deadline()) {
		r.Limit = reasonTime
	}
	return err
}

// abandon saves what a failed or cancelled solve has, unless saving is what failed.
func (r *run) abandon(cause error) (*Result, error) {
	if r.Result.Model == nil {
		return nil, cause
	}
	r.Result.Converged, r.Result.Reasons = false, []string{reasonStopped}
	r.Result.Verdict = "Not converged: the solve was stopped before its end."
	r.Result.EstimatedError, r.Result.OutputErrors, r.Result.ReliableUntil = nil, nil, nil
	if r.unwritable || !r.trains {
		return &r.Result, cause
	}
	return &r.Result, errors.Join(cause, r.save())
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
		return nil, usererror.Input("a linear head has no initial weights; solve the problem, or give it hidden layers")
	}
	return r.initial(r.surveyor(context.Background()))
}

func newRun(p Problem, o Options) (r *run, err error) {
	r = &run{Options: o, started: time.Now()}
	if o.Time < 0 || o.ObserveEvery < 0 {
		return nil, usererror.Input("the time limit and the steps between observations cannot be negative")
	}
	if o.Dir != "" && o.Runs != "" {
		return nil, usererror.Input("give either Dir, for one run, or Runs, for a folder of them")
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
func (r *run) surveyor(ctx context.Context) func() survey.Survey {
	return sync.OnceValue(func() survey.Survey { return survey.Probe(ctx, r.system) })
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
