// Package estimate says how wrong a model is, and why, from an answer of the automatic path: the model's own, or for
// a network one that was solved from it.
package estimate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Truth is the best guess at the exact solution: an answer plus its correction. It is a system.Solution.
type Truth struct {
	model, correction patch.Model
}

// TruthOf needs an answer with an estimate of its errors.
func TruthOf(s *system.System, a *adapt.Answer) Truth { return Truth{a.Model(s), a.Correction(s)} }

// Jets is part of system.Solution.
func (t Truth) Jets(points system.Points, jets []expr.Jet) map[expr.Jet][]float64 {
	values := t.model.Jets(points, jets)
	for jet, change := range t.correction.Jets(points, jets) {
		floats.Add(values[jet], change)
	}
	return values
}

// RawUnknowns is part of system.Solution.
func (t Truth) RawUnknowns() []float64 {
	raw := slices.Clone(t.model.Unknowns)
	if len(t.correction.Unknowns) == len(raw) {
		floats.Add(raw, t.correction.Unknowns)
	}
	return raw
}

// Cells is part of system.Piecewise.
func (t Truth) Cells() []region.Box { return t.model.Cells() }

// An answer measures another model well if it is sharper by this factor, and at all if it is blunter by no more.
const sharper = 3

// boundsBelow is the error under which an answer that agrees with a still better model bounds its error usefully.
const boundsBelow = 1e-5

// Errors gives the relative error of each field of a model other than the answer's own, or nil if the answer is
// too rough for that. sharp is set if a better answer would change little.
func Errors(s *system.System, u system.Solution, a *adapt.Answer) (errors []float64, sharp bool) {
	if a == nil || a.Errors == nil {
		return nil, false
	}
	errors = adapt.Distances(s, u, TruthOf(s, a))
	for f, own := range a.Errors {
		if errors[f] = math.Hypot(errors[f]/a.Units[f], own/sharper); system.NotFinite(errors[f]) {
			errors[f] = math.MaxFloat32
		}
	}
	worst := slices.Max(errors)
	if a.Worst() > min(1, max(sharper*worst/math.Sqrt2, boundsBelow)) {
		return nil, false
	}
	return errors, sharper*a.Worst() < min(1, worst)
}

// slices in time, and the points in each, on which another model's error is followed.
const timeSlices, slicePoints = 32, 128

// Until is the time up to which a model other than the answer's own has a relative error below a bound.
func Until(s *system.System, u system.Solution, a *adapt.Answer, bound float64) float64 {
	axis, truth, rng := s.Axes[s.Time()], TruthOf(s, a), system.Stream(0, system.ForVerdict, 3)
	points := s.Uniform(region.Place{}, timeSlices*slicePoints, rng)
	for i := range points[s.Time()] {
		points[s.Time()][i] = axis.At((float64(i) + rng.Float64()) / float64(points.Len()))
	}
	ours, theirs, good := u.Jets(points, s.FieldJets()), truth.Jets(points, s.FieldJets()), timeSlices
	for f, jet := range s.FieldJets() {
		floats.Sub(ours[jet], theirs[jet])
		for k := range good {
			if !(system.RMS(ours[jet][k*slicePoints:][:slicePoints]) <= bound*a.Units[f]) {
				good = min(good, k)
			}
		}
	}
	return axis.At(float64(good) / timeSlices)
}

const (
	// brokenPoints is about how many points of a condition are tried, and brokenShare the share of them at which it
	// must fail. At a singular point a few always do.
	brokenPoints, brokenShare = 256, 0.1
	// A condition fails if its relative residual exceeds both brokenAbove and so many times the fields' error.
	brokenAbove, timesError = 1e-4, 1e4
)

// Broken names the conditions that a solution with a small error still fails to meet, which means that they
// contradict the others or the equations.
func Broken(s *system.System, u system.Solution, check system.Check, fieldError float64) (names []string) {
	for i, t := range s.Terms {
		if s.IsData(t) || s.OverDomain(t) {
			continue
		}
		points := s.Cover(t.Site, brokenPoints, system.Stream(0, system.ForVerdict, 4))
		bound := max(brokenAbove, timesError*fieldError) * check.Scale[i]
		residuals := t.Residual.Eval(s.Env(u, points, t.Residual))
		failed := floats.Count(func(r float64) bool { return math.Abs(r) > bound }, residuals)
		if check.Scale[i] > 0 && expr.Integrals(t.Residual) == nil && float64(failed) > brokenShare*float64(len(residuals)) {
			names = append(names, t.Name)
		}
	}
	return names
}
