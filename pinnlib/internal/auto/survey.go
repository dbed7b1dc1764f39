package auto

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spectrum"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Survey is the scales that a network for a problem should have.
type Survey struct {
	// Means and Deviations are each field's.
	Means, Deviations []float64
	// Peaks are each axis's distinct frequencies, in rising order and in cycles per length of the axis.
	Peaks [][]float64
}

// Probe surveys a problem through a small linear head, which reveals the scales that only the equations imply.
// It is bounded in steps and not in time, so that it always gives the same answer.
func Probe(ctx context.Context, e *engine.Engine, sys *system.System) Survey {
	s := &Solver{Engine: e, System: sys, Deadline: time.Now().Add(math.MaxInt64 / 2), MaxSteps: 60, ctx: ctx, score: math.Inf(1)}
	s.pass(2*firstBudget, 1e-4)
	if s.score > 0.1 && !s.interrupted() {
		if grid, _ := s.fitGrid(); grid != nil {
			s.offer("grid fit", grid, false)
		}
	}
	return s.survey()
}

// survey takes the spectra of the known functions, and of the best model if it is any good.
func (s *Solver) survey() Survey {
	const maxPeaks = 12
	sys := s.System
	_, check := s.judge(s.Best)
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
			if s.score < 0.05 {
				lines = append(lines, spectrum.Lines(sys, func(p system.Points) []float64 { return s.Best.Jets(p, []expr.Jet{jet})[jet] }, region.Place{}, a)...)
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

// firstBases sizes each axis for its known functions. If those are a few fast tones, bands around them take far
// fewer features than a polynomial that spans them all. Windows deal with the axis that is marched along.
func (s *Solver) firstBases(marched int) []head.Basis {
	const least, slow, envelope = 6, 12, 2
	bases := make([]head.Basis, len(s.System.Axes))
	for a, axis := range s.System.Axes {
		var lines []spectrum.Line
		if a != marched {
			lines = spectrum.Known(s.System, a)
		}
		degree := least
		for _, line := range lines {
			degree = max(degree, spectrum.Degree(axis, line, 1e-3))
		}
		bases[a] = head.Basis{Axis: axis, Bands: []head.Band{{Degree: degree}}}
		banded := head.Basis{Axis: axis, Bands: []head.Band{{Degree: least}}}
		for _, f := range spectrum.Frequencies(axis, lines, 14, 1e-7, 0.5) {
			if f > slow {
				banded.Bands = append(banded.Bands, head.Band{Frequency: math.Round(f*1e10) / 1e10, Degree: envelope})
			}
		}
		if 2*banded.Size() < bases[a].Size() && s.spans(banded, lines) {
			bases[a] = banded
		}
	}
	return bases
}

// spans reports whether the basis, with some more degrees for slow parts and envelopes, holds all the lines.
func (s *Solver) spans(b head.Basis, lines []spectrum.Line) bool {
	b.Bands = slices.Clone(b.Bands)
	for i := range b.Bands {
		b.Bands[i].Degree *= 4
	}
	if b.Size() > firstBudget {
		return false
	}
	nodes := b.Nodes(3)
	for _, line := range lines {
		values := line.At(nodes)
		fit := head.FitGrid(s.Engine, []head.Basis{b}, [][]float64{nodes}, [][]float64{values}, nil)
		misfit := fit.Jets(system.Points{nodes}, []expr.Jet{{}})[expr.Jet{}]
		for i := range misfit {
			misfit[i] -= values[i]
		}
		if !(system.RMS(misfit) <= 1e-3*system.RMS(values)) {
			return false
		}
	}
	return true
}
