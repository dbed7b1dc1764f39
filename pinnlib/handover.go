package pinnlib

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adam"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/levenberg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Method auto has a budget of work, which is that of Adam's default run. It tries Gauss-Newton first. If a solution has
// more detail than a step's rows can pin down, that gets nowhere. Adam, whose many small steps average over far more
// points, then takes most of the budget, with orthogonalised steps. Gauss-Newton takes the rest.
const (
	// leastBudget, in floating-point operations, is some tens of seconds. Adam's run on a small network is far less.
	leastBudget = 1.5e12
	// Shares of the budget. Gauss-Newton's operations are in float64, and take about three times as long as Adam's.
	trialShare, adamShare, gaussNewtonCost = 0.04, 0.8, 3
	// The trial has got nowhere if it leaves a relative residual above this.
	nowhere = 0.5
	// Adam's rate starts at five times the paper's, and falls by the factor adamFall, until its noise no longer shows.
	adamRate, adamFall, adamBatch = 5e-3, 3e-3, 256
)

// handOver is how far method auto has come.
type handOver struct {
	// Tried is set once the trial has been judged. AdamSteps is then the length of Adam's run, if it has one.
	Tried     bool `json:"tried,omitempty"`
	AdamSteps int  `json:"adam_steps,omitempty"`
	AdamStep  int  `json:"adam_step,omitempty"`
}

// chooseAndTrain is method auto. A limit on steps or time that the user gives takes the place of the budget's end.
func (l *leader) chooseAndTrain() error {
	trainer, state, defaults := l.trainer, &l.SecondOrder.handOver, Training{}.withAdamDefaults()
	net := trainer.Fit.Net
	budget := max(leastBudget, float64(defaults.Steps)*levenberg.GradientWork(net, l.system, defaults.Batch))
	stepWork := levenberg.GradientWork(net, l.system, adamBatch) + adam.OrthogonalWork(net)
	if l.Time == 0 && trainer.MaxSteps == 0 {
		l.maxWork = budget / gaussNewtonCost
	}
	if !state.Tried {
		trainer.MaxWork = trialShare * budget / gaussNewtonCost
		if err := trainer.Train(); err != nil || trainer.Spent() {
			return err
		}
		if state.Tried = true; l.score > nowhere {
			state.AdamSteps = min(int(adamShare*budget/stepWork), defaults.Steps)
			if err := l.startAdam(); err != nil {
				return err
			}
		}
	}
	if state.AdamStep < state.AdamSteps {
		if err := l.runAdam(stepWork / gaussNewtonCost); err != nil {
			return err
		}
	}
	trainer.MaxWork = l.maxWork
	return trainer.Train()
}

// startAdam drops the trial's network, whose weights have grown to fit noise, and weighs the terms for a fresh one.
func (l *leader) startAdam() error {
	m, err := l.guided(l.ctx)
	if err != nil {
		l.SecondOrder.handOver = handOver{}
		return err
	}
	l.trainer.Restart(m.solution.(network.Fit))
	start := adam.Start(l.trainer.Fit.Params, l.trainer.EvenWeights())
	l.arrays["first"], l.arrays["second"], l.arrays["weights"] = start.First, start.Second, start.Weights
	return l.offer(nil)
}

func (l *leader) runAdam(stepWork float64) error {
	const checkEvery = 10 * adam.Period
	trainer, progress := l.trainer, &l.SecondOrder.handOver
	state := adam.State{Step: progress.AdamStep, Params: trainer.Fit.Params, First: l.arrays["first"], Second: l.arrays["second"], Weights: l.arrays["weights"]}
	if state.Step < 0 || !floats.EqualLengths(state.Params, state.First, state.Second) || len(state.Weights) != len(l.system.Terms) {
		l.Result.Model = nil
		return usererror.Mark(store.Damaged(l.Dir, errors.New("its optimiser's state does not fit its network")))
	}
	steps := adam.New(trainer.Fit.Runner, l.system, adam.Settings{
		Seed: l.Seed, Batch: adamBatch, Rate: adamRate, Decay: adamFall, DecaySteps: progress.AdamSteps, Orthogonal: true,
	})
	defer steps.Close()
	const workPerCall = 1e10 // A call lasts under a second, so that a cancellation is heard soon.
	for state.Step < progress.AdamSteps && !trainer.Spent() {
		from, count := state.Step, min(int(math.Ceil(workPerCall/stepWork)), progress.AdamSteps-state.Step)
		if trainer.MaxSteps > 0 {
			count = min(count, trainer.MaxSteps-trainer.Steps)
		}
		if _, err := steps.Advance(&state, count); err != nil { // Gauss-Newton goes on from the last finite step.
			progress.AdamSteps = state.Step
		}
		progress.AdamStep, l.arrays["first"], l.arrays["second"] = state.Step, state.First, state.Second
		trainer.Fit, trainer.Steps = trainer.Fit.With(state.Params), trainer.Steps+state.Step-from
		trainer.Work += float64(state.Step-from) * stepWork
		var check *system.Check
		if state.Step%checkEvery == 0 || state.Step == progress.AdamSteps {
			check = new(trainer.Check(trainer.Fit, nil))
		}
		if err := trainer.Report(check); err != nil {
			return err
		}
	}
	return nil
}
