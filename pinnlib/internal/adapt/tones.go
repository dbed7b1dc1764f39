package adapt

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spectrum"
)

// Where the known functions are a few fast tones, as in the paper's problems, one patch with Fourier features at those
// tones takes the place of many with polynomials. If the solution turns out to need more, the polynomials take over.
const (
	// slowTone is the cycles per axis up to which polynomials do as well.
	slowTone = 12
	// A tone is a peak that reaches toneFloor of the largest, under a taper that leaks less than that.
	toneFloor, toneTaper = 1e-7, 14
	// toneEnvelope is the first degree of the polynomials that multiply a tone.
	toneEnvelope = 2
	// toneCost is the cycles that polynomials resolve with as many features as a tone's band comes to.
	toneCost = 8
)

// withTones adds the known functions' tones to a basis, if there are any that pay.
func (s *Solver) withTones(basis patch.Basis) (_ patch.Basis, ok bool) {
	sys, box := s.System, s.System.Domain.Box
	plain := sys.Domain.Shape == nil && len(s.landmarks.surfaces) == 0 && len(sys.Axes) < newton.ManyAxes && !sys.HasData()
	if !plain || slices.ContainsFunc(s.features, func(f feature) bool { return !f.wave && f.spread(box) > f.reach }) {
		return basis, false
	}
	basis.Lines = slices.Clone(basis.Lines)
	for a, axis := range sys.Axes {
		fast := func(f feature) bool { return f.wave && f.across(box, a) > 2*math.Pi*slowTone }
		if a == s.time || len(s.landmarks.planes[a]) > 0 || !slices.ContainsFunc(s.features, fast) {
			continue
		}
		bands := slices.Clone(basis.Lines[a].Bands)
		for _, f := range spectrum.Frequencies(axis, spectrum.Known(sys, a), toneTaper, toneFloor, 0.5) {
			if f > slowTone {
				bands = append(bands, patch.Band{Frequency: math.Round(f*1e10) / 1e10, Degree: toneEnvelope})
			}
		}
		if line := (patch.Line{Bands: bands}); line.Cycles() > toneCost*float64(len(bands)) {
			basis.Lines[a], ok = line, true
		}
	}
	return basis, ok && s.limits.allow(basis, len(sys.Fields))
}
