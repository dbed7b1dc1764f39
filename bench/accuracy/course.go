package main

import (
	"fmt"
	"io"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// course is what all the rivals of a case are asked for: the fields at the points of one file, or else the published outputs.
type course struct {
	name, points string
	truth        map[string][]float64
	ownError     float64
}

// The points of a case with no stored reference are laid out as bench/peers/reference.py does it.
const coursePoints, courseTimes = 2000, 20

func newCourse(name, scratch string) (c course, err error) {
	p, err := load(name, scratch)
	if err != nil {
		return c, err
	}
	// Any model knows the shape, and evaluates formulas.
	p.Network = pinnlib.Network{Depth: 1, Width: 2, Embeddings: []pinnlib.Embedding{}}
	p.Training = pinnlib.Training{Method: pinnlib.Adam}
	model, err := pinnlib.Init(p, pinnlib.Options{Backend: backendOfPatches})
	if err != nil {
		return c, err
	}
	truth, err := trueSolution(name, model, p.Exact, pointsOnLevels)
	if err != nil {
		return c, err
	}
	c = course{name: name, points: filepath.Join(scratch, "points.npz"), truth: truth.values}
	if len(c.truth) == 0 {
		for output, value := range published[name] {
			c.truth[output] = []float64{value}
		}
	}
	if len(c.truth) == 0 {
		return c, fmt.Errorf("%s has no reference", name)
	}
	if truth.coarser != nil {
		c.ownError, _ = c.errorOf(truth.coarser) // They are as many as the values.
	}
	axes := map[string]dataset.Array{}
	for a, axis := range p.Domain {
		column := mat.Col(nil, a, truth.points)
		axes[axis.Name] = dataset.Array{Shape: []int{len(column)}, Values: column}
	}
	return c, atomicfile.Write(c.points, func(w io.Writer) error { return dataset.WriteNPZ(w, axes) })
}

// pointsOnLevels puts time on a few even levels, at which a peer's steps can end.
func pointsOnLevels(model *pinnlib.Model) (*mat.Dense, error) {
	spread, err := spreadPoints(model)
	if err != nil {
		return nil, err
	}
	axes := model.Problem().Domain
	points := mat.DenseCopyOf(spread.Slice(0, coursePoints, 0, len(axes)))
	points.Apply(func(i, a int, coordinate float64) float64 {
		if axes[a].Name != "t" {
			return coordinate
		}
		return axes[a].Min + (axes[a].Max-axes[a].Min)*float64(1+i*courseTimes/coursePoints)/courseTimes
	}, points)
	return points, nil
}

// errorOf is the worst plain relative L2 error.
func (c course) errorOf(values map[string][]float64) (worst float64, err error) {
	for name, truth := range c.truth {
		if len(values[name]) != len(truth) {
			return 0, fmt.Errorf("%s has %d values, and not %d", name, len(values[name]), len(truth))
		}
		_, byNorm := relativeErrors(values[name], truth, nil)
		worst = max(worst, byNorm)
	}
	return worst, nil
}
