package pinnlib

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adam"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
)

// adamSettings fills in the training. Automatic embeddings come with NTK weights, unless weights are given.
func (c *compiled) adamSettings() Training {
	t := c.problem.Training.withAdamDefaults()
	t.NTKWeights = t.NTKWeights || c.problem.Network.Embeddings == nil && t.Weights == nil && len(c.system.Terms) > 1
	return t
}

// descent tells package ntk of the training.
func (c *compiled) descent() modelparts.Descent {
	t, used := c.adamSettings(), c.problem.firstOrder()
	rate := func(step int) float64 { return t.LearningRate * math.Pow(t.Decay, float64(step)/float64(t.DecaySteps)) }
	return modelparts.Descent{Used: used, Balanced: used && t.NTKWeights, Weights: termWeights(c.system, t.Weights), Rate: rate}
}

// descend runs Adam or gradient descent.
func (r *run) descend(ctx context.Context) error {
	t := r.adamSettings()
	m, state, err := r.firstState(ctx, t)
	if err != nil {
		return err
	}
	fit := m.solution.(network.Fit)
	if err := r.checkBatch(fit.Net, t); err != nil {
		return err
	}
	r.Training, r.Result.Method = t, t.Method
	keep := func() {
		m = r.model(fit.With(state.Params), m.network, state.Step)
		r.Result.Model, r.arrays = m, map[string][]float64{"first": state.First, "second": state.Second, "weights": state.Weights}
		if state.Focus != nil {
			r.arrays["focus"] = state.Focus
		}
	}
	keep()
	if err := r.save(); err != nil {
		r.Result.Model = nil
		return err
	}
	if state.Step == 0 {
		if err := r.observe(m); err != nil {
			return err
		}
	}

	began := time.Now()
	trainer := adam.New(fit.Runner, r.system, adam.Settings{
		Seed: r.Seed, Batch: t.Batch, Grid: t.Sampling == "grid", Float64: t.Precision == "float64", Rate: t.LearningRate,
		Decay: t.Decay, DecaySteps: t.DecaySteps, Balance: t.NTKWeights, Plain: t.Method == GradientDescent,
		Causal: t.Causal, Focus: t.Sampling == "residual",
	})
	defer trainer.Close()
	m.relL2(1)
	r.Result.CompileSeconds += time.Since(began).Seconds()

	recordEvery := adam.Period * max(1, t.Steps/(200*adam.Period))
	if t.Steps <= 5*adam.Period {
		recordEvery = 10
	}
	observeEvery := cmp.Or(r.ObserveEvery, adam.Period)
	if r.Observe == nil {
		observeEvery = recordEvery
	}
	// A call lasts up to half a second, so that a cancellation is heard soon.
	perCall, deadline := 1, r.deadline()
	for state.Step < t.Steps && time.Now().Before(deadline) {
		if err := ctx.Err(); err != nil {
			return err
		}
		began, from := time.Now(), state.Step
		losses, err := trainer.Advance(&state, min(perCall, t.Steps-from, recordEvery-from%recordEvery, observeEvery-from%observeEvery))
		if keep(); err != nil {
			return err
		}
		perCall = max(1, int(min(0.5, time.Until(deadline).Seconds())*float64(state.Step-from)/time.Since(began).Seconds()))
		if state.Step == 1 || state.Step%recordEvery == 0 || state.Step == t.Steps {
			var weights []float64
			if t.NTKWeights {
				weights = state.Weights
			}
			r.record(m, losses, weights)
		}
		r.report(Progress{Stage: t.Method, Step: state.Step, Loss: floats.Sum(losses), Fraction: float64(state.Step) / float64(t.Steps)}, false)
		err = r.checkpoint()
		r.Stepping += time.Since(began).Seconds()
		if err == nil && state.Step%observeEvery == 0 {
			err = r.observe(m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// firstState is that of the checkpoint, or else that of step zero.
func (r *run) firstState(ctx context.Context, t Training) (*Model, adam.State, error) {
	m := r.Result.Model
	if m == nil {
		m, err := r.guided(ctx)
		if err != nil {
			return nil, adam.State{}, err
		}
		return m, adam.Start(m.Parameters(), termWeights(r.system, t.Weights)), nil
	}
	state := adam.State{Step: m.step, Params: m.Parameters(), First: r.arrays["first"], Second: r.arrays["second"], Weights: r.arrays["weights"], Focus: r.arrays["focus"]}
	if _, ok := m.solution.(network.Fit); !ok || state.Step < 0 || !floats.EqualLengths(state.Params, state.First, state.Second) || len(state.Weights) != len(r.system.Terms) {
		r.Result.Model = nil
		return nil, state, usererror.Mark(store.Damaged(r.Dir, errors.New("it lacks Adam's moments")))
	}
	return m, state, nil
}

// checkBatch refuses a step that would not fit in memory.
func (r *run) checkBatch(net *network.Net, t Training) error {
	if t.Sampling == "grid" && (len(net.Groups) < 2 || math.Pow(float64(t.Batch), float64(len(net.Groups))) > maxBatch) {
		return usererror.Input("grid sampling needs two embeddings or more, and at most %d combinations of their batches; change training.sampling or training.batch", maxBatch)
	}
	var towers, values int
	for _, g := range net.Groups {
		towers += len(g.Towers)
	}
	for site := range r.system.Sites {
		components := 1
		for _, jet := range expr.Jets(r.system.Residuals(site)...) {
			components += jet.Order.Total()
		}
		for _, share := range r.system.Shares(site, t.Batch) {
			values += share * components * towers * (net.Depth + 1) * net.Width
		}
	}
	return refuse(values > maxActivations, "a step would hold about %d hidden values and the limit is %d; lower training.batch or the network's size", values, maxActivations)
}
