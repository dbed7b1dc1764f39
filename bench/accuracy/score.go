package main

import (
	"errors"
	"io/fs"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// What a score may be of, besides an output or an unknown function.
const (
	ofFields = "fields"        // the worst one's L2 error, relative to its deviation from its mean
	ofPlain  = "fields, plain" // the same relative to its norm, as PINNacle has it
	ofLeastU = "least u"       // on the cavity's vertical centre line
)

// score is a true relative error, the solver's estimate of it, and the error of the reference that it was measured
// against. Each is nil where there is none. An output also has its value.
type score struct {
	Of                               string
	Error, Estimate, OwnError, Value *float64 `json:",omitempty"`
}

// published has values from the literature, and from finite elements for the beam, to the digits that they have.
var published = map[string]map[string]float64{
	"cylinder":     {"drop": 0.11752016697, "drag": 5.57953523384, "lift": 0.010618948146},
	"steel-beam":   {"tip": -5.54545e-5},
	"unit-lid":     {ofLeastU: -0.2140424},
	fastLid:        {ofLeastU: -0.3885698},
	"cooled-plate": {"probe": 18.254},
	"robertson":    {"left": 0.7158270687},
}

// sample is the true solution at some points: a slice of values for each name. Weights of nil are equal.
// A computed one also has the values of its next coarser level, whose distance is taken as its own error.
type sample struct {
	points          *mat.Dense
	weights         []float64
	values, coarser map[string][]float64
}

func scores(name string, r *pinnlib.Result, exact map[string]string) ([]score, error) {
	truth, err := trueSolution(name, r.Model, exact, spreadPoints)
	if err != nil {
		return nil, err
	}
	fields, plain := score{Of: ofFields}, score{Of: ofPlain}
	for _, estimate := range r.EstimatedError {
		if estimate != nil {
			raise(&fields.Estimate, *estimate)
		}
	}
	var others []score
	for _, thing := range slices.Sorted(maps.Keys(truth.values)) {
		values, err := r.Model.Evaluate(thing, truth.points)
		if err != nil {
			return nil, err
		}
		byDeviation, byNorm := relativeErrors(values, truth.values[thing], truth.weights)
		if !slices.Contains(r.Model.Problem().Fields, thing) {
			others = append(others, score{Of: thing, Error: &byNorm, Estimate: standardError(r.Model, thing, truth)})
			continue
		}
		raise(&fields.Error, byDeviation)
		raise(&plain.Error, byNorm)
		if estimate := r.EstimatedError[thing]; estimate != nil {
			deviation, norm := sizes(truth.values[thing], truth.weights)
			raise(&plain.Estimate, *estimate*deviation/norm)
		}
		if coarser, ok := truth.coarser[thing]; ok {
			byDeviation, byNorm := relativeErrors(coarser, truth.values[thing], truth.weights)
			raise(&fields.OwnError, byDeviation)
			raise(&plain.OwnError, byNorm)
		}
	}
	if plain.Error != nil && slices.Contains(gallery.Pinnacle(), name) {
		others = append(others, plain)
	}
	for _, output := range slices.Sorted(maps.Keys(published[name])) {
		s, err := scoreOutput(r, output, published[name][output])
		if err != nil {
			return nil, err
		}
		others = append(others, s)
	}
	return append([]score{fields}, others...), nil
}

// standardError is that of an unknown function, relative to its norm, or nil if the model has none.
func standardError(model *pinnlib.Model, function string, truth sample) *float64 {
	const points = 1000
	rows, axes := truth.points.Dims()
	values, err := model.Evaluate("stderr("+function+")", truth.points.Slice(0, min(rows, points), 0, axes))
	if err != nil {
		return nil
	}
	_, size := sizes(values, nil)
	if _, norm := sizes(truth.values[function], nil); size/norm < math.MaxFloat64 {
		return new(size / norm)
	}
	return nil
}

func raise(worst **float64, v float64) {
	if *worst == nil || v > **worst {
		*worst = &v
	}
}

func scoreOutput(r *pinnlib.Result, output string, truth float64) (score, error) {
	value := r.Outputs[output]
	if output == ofLeastU {
		const points = 100_001 // A parabola's least value is then missed by about 1e-10.
		u, err := r.Model.Evaluate("u", pinnlib.Grid([]float64{0.5}, pinnlib.Linspace(0, 1, points)))
		if err != nil {
			return score{}, err
		}
		value = floats.Min(u)
	}
	s := score{Of: output, Error: new(math.Abs(value/truth - 1)), Value: &value}
	if estimate, ok := r.OutputErrors[output]; ok {
		s.Estimate = new(estimate / math.Abs(truth))
	}
	return s, nil
}

// relativeErrors divides the L2 error by the truth's deviation, and by its norm. What is not finite is as large as can be.
func relativeErrors(values, truth, weights []float64) (byDeviation, byNorm float64) {
	_, distance := sizes(floats.SubTo(make([]float64, len(values)), values, truth), weights)
	over := func(size float64) float64 {
		if ratio := distance / size; ratio < math.MaxFloat64 {
			return ratio
		}
		return math.MaxFloat64
	}
	deviation, norm := sizes(truth, weights)
	return over(deviation), over(norm)
}

// sizes are the root mean squares about the mean and about zero.
func sizes(values, weights []float64) (deviation, norm float64) {
	return stat.PopStdDev(values, weights), math.Sqrt(stat.MomentAbout(2, values, 0, weights))
}

// trueSolution has no values if the problem has neither a reference nor a formula. A stored reference has its own points.
func trueSolution(name string, model *pinnlib.Model, exact map[string]string, spread func(*pinnlib.Model) (*mat.Dense, error)) (truth sample, err error) {
	if stored, err := readReference(referencePath(name), model.Problem()); !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	if truth.points, err = spread(model); err != nil {
		return truth, err
	}
	if reference, ok := references[name]; ok {
		return reference(truth.points), nil
	}
	truth.values = map[string][]float64{}
	for thing, formula := range exact {
		if truth.values[thing], err = model.Evaluate(formula, truth.points); err != nil {
			return truth, err
		}
	}
	return truth, nil
}

// scoredPoints is the number of points of the box that are tried, and leastPoints how many must lie in the shape.
const scoredPoints, leastPoints = 40_000, 10_000

// spreadPoints fills the domain evenly, by Kronecker's sequence: the multiples of the roots of primes, modulo 1.
func spreadPoints(model *pinnlib.Model) (*mat.Dense, error) {
	axes, primes := model.Problem().Domain, []float64{2, 3, 5, 7, 11, 13, 17, 19}
	var kept []float64
	for from := 1; len(kept) < leastPoints*len(axes); from += scoredPoints {
		points := mat.NewDense(scoredPoints, len(axes), nil)
		points.Apply(func(i, a int, _ float64) float64 {
			_, share := math.Modf(float64(from+i) * math.Sqrt(primes[a]))
			return axes[a].Min + share*(axes[a].Max-axes[a].Min)
		}, points)
		inside, err := model.Contains(points)
		if err != nil {
			return nil, err
		}
		for i := range inside {
			if inside[i] {
				kept = append(kept, points.RawRowView(i)...)
			}
		}
	}
	return mat.NewDense(len(kept)/len(axes), len(axes), kept), nil
}
