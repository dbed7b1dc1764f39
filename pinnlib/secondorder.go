package pinnlib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/levenberg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// secondOrderState is what a checkpoint holds, beside its best model, while Gauss-Newton trains a network.
// The first release kept the same keys under "auto".
type secondOrderState struct {
	levenberg.State
	handOver
	// Working is the network in training, which may be behind the best model, and Network its description.
	Working *network.Net `json:"working,omitempty"`
	Network Network      `json:"network"`
}

// trainsNetwork reports whether a run that is not by Adam is for secondOrder.
func (r *run) trainsNetwork() bool {
	n, method := r.problem.Network, r.problem.Training.Method
	var fromNetwork bool
	if r.From != nil {
		_, fromNetwork = r.From.solution.(network.Fit)
	}
	return !n.linear() && method != LeastSquares && (n.layered() || method == GaussNewton || fromNetwork || len(r.system.Axes) > maxPatchAxes)
}

// secondOrder trains a network by Gauss-Newton. The result is the model with the smallest residual on fresh points.
func (r *run) secondOrder(ctx context.Context) error {
	t := r.problem.Training
	if t.Batch*len(r.system.Terms) > maxGaussNewtonRows {
		return usererror.Input("gauss-newton takes up to %d points over all terms; lower training.batch, or leave it out", maxGaussNewtonRows)
	}
	trainer := &levenberg.Trainer{
		System: r.system, Seed: r.Seed, TermWeights: termWeights(r.system, t.Weights), Batch: t.Batch, MaxSteps: t.Steps,
		Grow: r.problem.Network.Width == 0 && r.problem.Network.Embeddings == nil && r.From == nil,
		Stop: r.stopper(ctx),
	}
	if err := r.startTrainer(ctx, trainer); err != nil {
		return err
	}
	t.Method = cmp.Or(t.Method, GaussNewton)
	r.Training, r.Result.Method = t, t.Method

	best := &leader{run: r, ctx: ctx, trainer: trainer, score: math.Inf(1)}
	if m := r.Result.Model; m != nil {
		best.score = levenberg.Score(r.system, trainer.Check(m.solution, nil))
	}
	began, before := time.Now(), r.Stepping
	trainer.Report = func(check *system.Check) error {
		r.Stepping = before + time.Since(began).Seconds()
		if err := best.offer(check); err != nil {
			return err
		}
		fraction := max(float64(trainer.Steps)/cmp.Or(float64(t.Steps), math.Inf(1)), trainer.Work/cmp.Or(best.maxWork, math.Inf(1)))
		stage := GaussNewton
		if r.SecondOrder.AdamStep < r.SecondOrder.AdamSteps {
			stage = Adam
		}
		r.report(Progress{Stage: stage, Step: trainer.Steps, Loss: best.score, Fraction: fraction}, false)
		return r.checkpoint()
	}
	train := trainer.Train
	if t.Method == Auto {
		train = best.chooseAndTrain
	}
	look := func() error { return trainer.Report(new(trainer.Check(trainer.Fit, nil))) }
	for _, stage := range []func() error{look, train, ctx.Err, look} {
		if err := stage(); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(trainer.Check(r.Result.Model.solution, nil).RMS, system.NotFinite); i >= 0 {
		return fmt.Errorf("the loss of %q is not finite at step %d; keep the arguments of log, sqrt and / in range, or start from another run",
			r.system.Terms[i].Name, trainer.Steps)
	}
	return nil
}

// startTrainer gives it the checkpoint's network, or else a new one.
func (r *run) startTrainer(ctx context.Context, trainer *levenberg.Trainer) error {
	if old := r.Auto; old != nil && old.Working != nil && r.SecondOrder == nil {
		r.SecondOrder, r.Auto = old, nil
	}
	if state := r.SecondOrder; state != nil {
		working, err := r.restore(shape{Net: state.Working}, r.arrays["working"], r.engine)
		if err = cmp.Or(err, state.Fits(r.system)); err != nil {
			r.Result.Model = nil
			return usererror.Mark(store.Damaged(r.Dir, err))
		}
		trainer.State, trainer.Fit = state.State, working.(network.Fit)
		return nil
	}
	m, err := r.guided(ctx)
	if err != nil {
		return err
	}
	trainer.Fit, r.SecondOrder = m.solution.(network.Fit), &secondOrderState{Network: m.network}
	return nil
}

// leader keeps the best model of a training as the run's result.
type leader struct {
	*run
	ctx     context.Context
	trainer *levenberg.Trainer
	score   float64
	maxWork float64 // at which the training ends, unless zero
}

// offer notes the trainer's state, and takes its network if a check shows it to be the best so far.
func (l *leader) offer(check *system.Check) error {
	state, fit := l.SecondOrder, l.trainer.Fit
	state.State, state.Working, state.Network.Width = l.trainer.State, fit.Net, fit.Width
	l.arrays = with(l.arrays, "working", fit.Params)
	if m := l.Result.Model; m != nil {
		l.Result.Model = l.model(m.solution, m.network, state.Steps)
	}
	if check == nil {
		return nil
	}
	score := levenberg.Score(l.system, *check)
	if score >= l.score {
		return nil
	}
	l.score, l.Result.Model = score, l.model(fit, state.Network, state.Steps)
	l.record(l.Result.Model, check.Losses(), nil)
	return l.observe(l.Result.Model)
}
