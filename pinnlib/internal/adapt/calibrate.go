package adapt

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// Estimates that fall by a factor between these two are those of a singularity.
	slowFall, noFall = 0.1, 0.85
	// mostCalibration bounds the factor on them.
	mostCalibration = 10
)

// calibrate raises estimates that fall slowly if the model has moved by more than they have fallen: the richer space
// then sees only a part of the error. The factor stands until they fall fast again.
func (s *Solver) calibrate(st *Steady, a *attempt, answer *Answer) {
	earlier, factors := st.Estimates, slices.Clone(st.Calibration)
	if st.Estimates = slices.Clone(answer.Errors); earlier == nil || st.Load < 1 || s.System.HasData() {
		st.Calibration = slices.Repeat([]float64{1}, len(answer.Errors))
		return
	}
	var moved []float64
	for f, now := range answer.Errors {
		switch fall := now / earlier[f]; {
		case fall < slowFall || now < noiseBelow || now > unresolvedAbove:
			factors[f] = 1
		case fall < noFall && s.Best.Step == s.Steps:
			if moved == nil {
				moved = Distances(s.System, s.Best.Model(s.System), a.model)
			}
			factors[f] = min(mostCalibration, max(1, moved[f]/a.units[f]/(earlier[f]-now)/2))
		}
	}
	st.Calibration = factors
	floats.Mul(answer.Errors, factors)
}
