// Package survey finds the scales that a network for a problem should have.
package survey

import (
	"context"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/gridfit"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spectrum"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Survey is the scales of a problem.
type Survey struct {
	// Means and Deviations are each field's.
	Means, Deviations []float64
	// Peaks are each axis's distinct frequencies, in rising order and in cycles per length of the axis.
	Peaks [][]float64
}

const (
	// A rough solve is enough, and may cost about half a second.
	tolerance, work = 1e-3, 3e10
	// tellsBelow is the error under which its spectrum is believed.
	tellsBelow = 0.1
	maxPeaks   = 12
)

// Probe takes the spectra of the known functions and of a rough solve, which reveals the scales that only the
// equations imply. It is bounded in work and not in time, so that it always gives the same answer.
func Probe(ctx context.Context, sys *system.System) Survey {
	if grid := gridfit.Find(sys); grid != nil {
		return of(sys, grid.Smooth().Model(sys), true)
	}
	solver := adapt.Solver{System: sys, Tolerance: tolerance, MaxWork: work}
	_ = solver.Solve(ctx) // However it ends, it has an answer, and the caller asks ctx.
	return of(sys, solver.Result().Model(sys), solver.Result().Worst() < tellsBelow)
}

func of(sys *system.System, u system.Solution, tells bool) Survey {
	check := sys.Check(u, 2048, system.Stream(0, system.ForChecking, 0), nil)
	v := Survey{Means: check.Means}
	for f, jet := range sys.FieldJets() {
		deviation := check.Sizes[jet]
		if !(deviation > 0) || math.IsInf(deviation, 0) {
			v.Means[f], deviation = 0, 1
		}
		v.Deviations = append(v.Deviations, deviation)
	}
	for a, axis := range sys.Axes {
		lines := spectrum.Known(sys, a)
		for _, jet := range sys.FieldJets() {
			if tells {
				lines = append(lines, spectrum.Lines(sys, func(p system.Points) []float64 { return u.Jets(p, []expr.Jet{jet})[jet] }, region.Place{}, a)...)
			}
		}
		// Hidden layers make up to a few cycles by themselves, unless fast features drown them.
		peaks := spectrum.Frequencies(axis, lines, 10, 0.01, 1)
		if !slices.ContainsFunc(peaks, func(f float64) bool { return f >= 2.5 }) {
			peaks = nil
		}
		var kept []float64
		for k := range min(len(peaks), maxPeaks) {
			kept = append(kept, peaks[k*len(peaks)/min(len(peaks), maxPeaks)])
		}
		v.Peaks = append(v.Peaks, kept)
	}
	return v
}

// Frequencies is one embedding for all the axes: each peak along its own axis, and the first harmonic if that is periodic.
func (v Survey) Frequencies(axes []system.Axis) (frequencies [][]float64) {
	for a, axis := range axes {
		peaks := v.Peaks[a]
		if axis.Periodic {
			peaks = slices.Compact(append([]float64{1}, peaks...))
		}
		for _, peak := range peaks {
			frequency := make([]float64, len(axes))
			frequency[a] = math.Round(peak*1e4) / 1e4
			frequencies = append(frequencies, frequency)
		}
	}
	return frequencies
}

// Sigmas is 1, and then half of each peak along the axes that lies well below the one before, from the highest down.
func (v Survey) Sigmas(axes []int) []float64 {
	var peaks []float64
	for _, a := range axes {
		peaks = append(peaks, v.Peaks[a]...)
	}
	slices.Sort(peaks)
	sigmas := []float64{1}
	for _, peak := range slices.Backward(peaks) {
		if sigma := math.Round(peak / 2); sigma > 1 && (len(sigmas) == 1 || sigma < sigmas[1]/4) {
			sigmas = slices.Insert(sigmas, 1, sigma)
		}
	}
	return sigmas
}
