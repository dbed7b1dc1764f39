// Package theory is section 3 of the paper: its figures 2 to 7, and its claims put to the test.
// All of it is computed live.
package theory

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
)

// target is sin 2πx plus a sine of other cycles, known at evenly spaced points of [0, 1].
type target struct {
	formula string
	cycles  float64
	points  int
}

var (
	twoScales = target{"sin 20πx + sin 2πx", 10, 100} // eq. 3.15
	sparse    = target{"sin πx + sin 2πx", 0.5, 20}
)

func (t target) x() []float64 { return pinnlib.Linspace(0, 1, t.points) }

func (t target) at(x []float64) (y []float64) {
	for _, x := range x {
		y = append(y, math.Sin(2*math.Pi*t.cycles*x)+math.Sin(2*math.Pi*x))
	}
	return y
}

// problem fits the target on all its points at every step, by Adam with no decay.
func (t target) problem(network pinnlib.Network, steps int) pinnlib.Problem {
	return pinnlib.Problem{
		Domain:   []pinnlib.Axis{{Name: "x", Min: 0, Max: 1}},
		Data:     map[string]pinnlib.Data{"samples": {Table: &dataset.Table{Names: []string{"x", "u"}, Columns: [][]float64{t.x(), t.at(t.x())}}}},
		Network:  network,
		Training: pinnlib.Training{Method: pinnlib.Adam, Steps: steps, Batch: t.points, Decay: 1},
	}
}

// fourier is the section's network.
func fourier(sigma float64) pinnlib.Network {
	return pinnlib.Network{Depth: 4, Width: 100, Embeddings: []pinnlib.Embedding{{Sigmas: []float64{sigma}}}}
}

// asInTheCode is the same in the conventions of the authors' code: standardised inputs with no 2π,
// an embedding that counts as a layer, and biases from N(0, 1).
func asInTheCode(sigma float64) pinnlib.Network {
	n := fourier(0.55 * sigma)
	n.Depth, n.BiasStd = 3, 1
	return n
}

// atStart is the kernel of an untrained network on evenly spaced points.
type atStart struct {
	*ntk.Eigensystem
	x []float64
	// spectra are those of the six leading eigenvectors, and centroid the mean of their centroids.
	spectra  []ntk.Spectrum
	centroid float64
}

func analyse(ctx context.Context, sigma float64, points int, seed uint64) (a atStart, err error) {
	if err := ctx.Err(); err != nil {
		return a, err
	}
	a.x = pinnlib.Linspace(0, 1, points)
	m, err := pinnlib.Init(twoScales.problem(fourier(sigma), 1), pinnlib.Options{Seed: seed})
	if err != nil {
		return a, err
	}
	if a.Eigensystem, err = eigensystem(ntk.Compute(m, ntk.Block{Of: "u", Points: pinnlib.Grid(a.x)})); err != nil {
		return a, err
	}
	for _, q := range a.Vectors[:6] {
		s, err := ntk.Frequencies(q, pinnlib.Grid(a.x), 0)
		if err != nil {
			return a, err
		}
		a.spectra, a.centroid = append(a.spectra, s), a.centroid+s.Centroid()/6
	}
	return a, nil
}

func eigensystem(k *ntk.Kernel, err error) (*ntk.Eigensystem, error) {
	if err != nil {
		return nil, err
	}
	return k.Eigen()
}

// testPoints are where a fit is drawn and scored.
var testPoints = pinnlib.Linspace(0, 1, 500)

// course is a fit at some of its steps.
type course struct {
	ntk.Recorder
	predictions [][]float64 // at testPoints
	train, test []float64   // relative L2 errors
	low, high   []float64   // the error's amplitude at 1 and at 10 cycles
}

// fit trains up to the last of the steps, and records each of them. They are multiples of the second.
func fit(ctx context.Context, t target, network pinnlib.Network, seed uint64, steps []int) (*course, error) {
	c := &course{Recorder: ntk.Recorder{Blocks: []ntk.Block{{Of: "u", Points: pinnlib.Grid(t.x())}}}}
	train, test := t.at(t.x()), t.at(testPoints)
	observe := func(m *pinnlib.Model) error {
		if !slices.Contains(steps, m.Step()) {
			return nil
		}
		if err := c.Observe(m); err != nil {
			return err
		}
		u, err := m.Evaluate("u", pinnlib.Grid(testPoints))
		if err != nil {
			return err
		}
		c.predictions = append(c.predictions, u)
		c.train = append(c.train, floats.Distance(c.Values[len(c.Values)-1], train, 2)/floats.Norm(train, 2))
		c.test = append(c.test, floats.Distance(u, test, 2)/floats.Norm(test, 2))
		s, err := ntk.Frequencies(floats.SubTo(make([]float64, len(u)), u, test), pinnlib.Grid(testPoints), 0)
		if err == nil {
			c.low, c.high = append(c.low, s[1]), append(c.high, s[10])
		}
		return err
	}
	_, err := pinnlib.Solve(ctx, t.problem(network, steps[len(steps)-1]), pinnlib.Options{Seed: seed, Observe: observe, ObserveEvery: steps[1]})
	return c, err
}

// logSteps is 0, and then some steps in each decade from first to last.
func logSteps(first, last int, multiples ...int) []int {
	steps := []int{0}
	for decade := first; decade < last; decade *= 10 {
		for _, m := range multiples {
			steps = append(steps, m*decade)
		}
	}
	return append(steps, last)
}
