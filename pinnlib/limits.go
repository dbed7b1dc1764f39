package pinnlib

import (
	"cmp"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// Limits, checked before anything is allocated. Those on expressions are in package expr.
const (
	maxProblemBytes     = 1 << 20
	maxFields           = 64
	maxTerms            = 256
	maxDefinitions      = 1000 // and as many regions, tables and outputs
	maxUnknownFunctions = 16
	maxTableValues      = 1_000_000
	maxLawTableValues   = 10_000 // of a table of a field, all of which a network visits at every point
	maxTableInputs      = 4
	maxDepth            = 64
	maxWidth            = 1 << 14
	maxTowers           = 256 // combinations of them
	maxParameters       = 20_000_000
	maxBatch            = 1_000_000   // points of one term, also on a grid
	maxActivations      = 500_000_000 // hidden values in one step
	maxGaussNewtonRows  = 12_000
	maxFeatures         = 7000 // given coefficients of one window
	maxPatchAxes        = 6    // beyond which the automatic path trains a network
	maxWindows          = 10_000
)

func (p Problem) checkLimits() error {
	limit := func(what string, count, most int) error {
		return refuse(count > most, "a problem may have up to %d %s, and this has %d", most, what, count)
	}
	return cmp.Or(
		limit("axes", len(p.Domain), expr.MaxAxes),
		limit("fields", len(p.Fields), maxFields),
		limit("equations and sets of data", len(p.Equations)+len(p.Data), maxTerms),
		limit("unknowns", len(p.Unknowns), maxTerms),
		limit("unknown functions", len(p.UnknownFunctions), maxUnknownFunctions),
		limit("tables", len(p.Tables), maxDefinitions),
		limit("regions", len(p.Regions), maxDefinitions),
		limit("definitions", len(p.Definitions), maxDefinitions),
		limit("outputs", len(p.Outputs), maxDefinitions),
	)
}
