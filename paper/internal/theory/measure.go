package theory

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
)

const wideWidth, orderSteps = 4096, 500

func gaussian(count int, sigma float64, seed uint64) []float64 {
	rng, values := rand.New(rand.NewPCG(seed, uint64(count))), make([]float64, count)
	for i := range values {
		values[i] = sigma * rng.NormFloat64()
	}
	return values
}

// decay trains a wide network by small steps of gradient descent. It measures, in per cent, how far the rate
// of decay along any of the five leading eigenvectors is from the predicted one, until it is down to 1/e or the run ends.
func (s samples) decay(ctx context.Context, seed uint64) error {
	const steps = 400
	var frequencies [][]float64
	for _, f := range gaussian(16, 3, seed) {
		frequencies = append(frequencies, []float64{f})
	}
	t := twoScales
	t.points = 40
	p := t.problem(pinnlib.Network{Depth: 1, Width: wideWidth, BiasStd: 1, Parameterization: "ntk", Embeddings: []pinnlib.Embedding{{Frequencies: frequencies}}}, steps)
	p.Training.Method, p.Training.LearningRate = pinnlib.GradientDescent, 0.03
	var recorder ntk.Recorder
	_, err := pinnlib.Solve(ctx, p, pinnlib.Options{Seed: seed, ObserveEvery: 20, Observe: func(m *pinnlib.Model) (err error) {
		if recorder.Blocks, err = ntk.Terms(m, t.points); err != nil {
			return err
		}
		return recorder.Observe(m)
	}})
	e, err := eigensystem(recorder.First, err)
	if err != nil {
		return err
	}
	predicted, err := recorder.First.Predict(recorder.Steps...)
	if err != nil {
		return err
	}
	var worst float64
	for _, q := range e.Vectors[:5] {
		folds := func(residual []float64) float64 {
			return math.Log(floats.Dot(q, predicted[0]) / floats.Dot(q, residual))
		}
		i := slices.IndexFunc(predicted, func(residual []float64) bool { return folds(residual) >= 1 })
		if i < 0 {
			i = len(predicted) - 1
		}
		worst = max(worst, math.Abs(folds(recorder.Values[i])/folds(predicted[i])-1))
	}
	s.add("decay", 100*worst)
	return nil
}

// eigenvectors measures what figures 2 to 4 show.
func (s samples) eigenvectors(ctx context.Context, seed uint64) error {
	for _, sigma := range frequencySigmas {
		a, err := analyse(ctx, sigma, frequencyPoints, seed)
		if err != nil {
			return err
		}
		s.add(fmt.Sprint("centroid ", sigma), a.centroid)
	}
	return nil
}

// order measures what figures 5 and 6 show, and the kernels that they start from.
func (s samples) order(ctx context.Context, seed uint64) error {
	every := []int{1, 2, 3, 4, 5, 6, 7, 8, 9}
	for _, run := range []struct {
		name    string
		network pinnlib.Network
		steps   []int
	}{
		{"1", fourier(1), []int{0, 10, 20, 50, 100, 150, 200, 250, 300, 400, orderSteps}},
		{"10", fourier(10), append(logSteps(1, 10, every...), 20, 100, orderSteps)},
		{"code", asInTheCode(10), append(logSteps(1, 10, every...), 15, 20, 25, 30, 40, 100)},
	} {
		c, err := fit(ctx, twoScales, run.network, seed, run.steps)
		if err != nil {
			return err
		}
		values, last := c.Eigenvalues[0], len(c.Steps)-1
		s.add("rank "+run.name, float64(len(slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 1e-3*values[0] }))))
		s.add("low "+run.name, c.halving(c.low))
		s.add("high "+run.name, c.halving(c.high))
		s.add("error "+run.name, c.test[slices.Index(c.Steps, 100)])
		s.add("change "+run.name, c.ParameterChange[last])
		s.add("drift "+run.name, c.Drift[last])
	}
	return nil
}

// orderSigmas reach a σ at which the kernel on 100 points is all but diagonal, and nothing changes any more.
var orderSigmas = []float64{5, 10, 20, 50}

// orderBySigma measures which wave is learned first, by the share of its first error that is left on the samples, summed
// over the early steps. It also takes the first kernel's Rayleigh quotient for each wave.
func (s samples) orderBySigma(ctx context.Context, seed uint64) error {
	x := twoScales.x()
	for _, sigma := range orderSigmas {
		c, err := fit(ctx, twoScales, fourier(sigma), seed, []int{0, 2, 4, 6, 8})
		if err != nil {
			return err
		}
		var rates []float64
		for _, wave := range []struct {
			name   string
			cycles float64
		}{{"low", 1}, {"high", twoScales.cycles}} {
			e := mat.NewVecDense(len(x), nil)
			for i, x := range x {
				e.SetVec(i, math.Sin(2*math.Pi*wave.cycles*x))
			}
			along := func(u []float64) float64 {
				return math.Abs(floats.Dot(e.RawVector().Data, floats.SubTo(make([]float64, len(x)), u, twoScales.at(x))))
			}
			var left float64
			for _, u := range c.Values {
				left += along(u) / along(c.Values[0])
			}
			s.add(fmt.Sprint(wave.name, " left ", sigma), left)
			rates = append(rates, mat.Inner(e, c.First.Matrix, e))
		}
		s.add(fmt.Sprint("rate ratio ", sigma), rates[1]/rates[0])
	}
	return nil
}

// halving is the first recorded step at which an error is below half of what it was at first, or infinity.
func (c *course) halving(amplitudes []float64) float64 {
	if i := slices.IndexFunc(amplitudes, func(a float64) bool { return a < amplitudes[0]/2 }); i >= 0 {
		return float64(c.Steps[i])
	}
	return math.Inf(1)
}

// overfitting measures what figure 7 shows, with σ = 1 as a control.
func (s samples) overfitting(ctx context.Context, seed uint64) error {
	for _, sigma := range []float64{1, 10} {
		c, err := fit(ctx, sparse, fourier(sigma), seed, []int{0, 1000})
		if err != nil {
			return err
		}
		s.add(fmt.Sprint("train ", sigma), c.train[1])
		s.add(fmt.Sprint("test ", sigma), c.test[1])
	}
	return nil
}
