package inverse

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/noise"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// A misfit below leastMisfit of the observations' spread, or within modelErrors of the fields' error, is no fault.
	leastMisfit, modelErrors = 1e-5, 30
)

// patterned reports whether the residuals are not noise: if they exceed the given sigmas, or if neighbours share them.
func (s series) patterned(axes int, kept, modelError float64) bool {
	if system.RMS(s.residuals) < s.spread*max(leastMisfit, modelErrors*modelError) {
		return false
	}
	residuals := slices.Clone(s.residuals)
	if s.sigmas != nil {
		floats.Div(residuals, s.sigmas)
		if noise.Exceeds(residuals, kept*float64(len(residuals))) {
			return true
		}
	}
	return noise.Clustered(system.Points(s.env.Columns[:axes]), residuals)
}
