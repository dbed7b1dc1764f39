package system

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// JumpMisfit finds the equation whose flux differs most between the two sides of a surface, relative to the size that
// the flux's parts have. It looks only at fluxes with a coefficient that jumps, since a smooth model keeps the others
// continuous. Where the surfaces cannot be followed, the misfit is 1.
func (s *System) JumpMisfit(u Solution, sizes Sizes) (term string, worst float64) {
	for _, t := range s.Terms {
		for _, flux := range s.Fluxes(t) {
			if !flux.Jumps() {
				continue
			}
			if misfit := s.jumpMisfit(u, flux, t.Switches(), sizes); misfit > worst {
				term, worst = t.Name, misfit
			}
		}
	}
	return term, worst
}

const (
	// jumpPoints is about how many points a rule on the surfaces would have if it filled the box.
	jumpPoints = 4096
	// sideStep is the share of the box by which a point leaves a surface: far above rounding, and far below any scale.
	sideStep = 1e-9
)

func (s *System) jumpMisfit(u Solution, flux *expr.Expr, switches []*expr.Expr, sizes Sizes) float64 {
	if len(s.Space()) > maxCellAxes || slices.ContainsFunc(switches, (*expr.Expr).CallsGo) {
		return 1
	}
	n := int(math.Pow(jumpPoints, 1/float64(max(2, len(s.Axes)))))
	rule := s.Domain.Interface(s.Domain.Box, cutsOf(switches), slices.Repeat([]int{n}, len(s.Axes)))
	if len(rule.Weights) == 0 {
		return 0
	}
	var values [2][]float64
	var scale float64
	for side, sign := range []float64{-1, 1} {
		env := s.Env(u, s.beside(rule, sign), flux)
		values[side] = flux.Eval(env)
		scale = max(scale, RMS(values[side]))
		for jet, gain := range s.gains(u, flux, env) {
			scale = max(scale, gain*max(sizes[jet], sizes[expr.Jet{Field: jet.Field}]/s.lengths(jet.Order)))
		}
	}
	floats.Sub(values[0], values[1])
	return relative(RMS(values[0]), scale)
}

// beside moves a rule's points a little along their normals, or against them.
func (s *System) beside(rule region.Rule, sign float64) Points {
	points := Points(nil).Append(PointsOf(rule, true))
	for i := range rule.Weights {
		step := math.Inf(1)
		for a, axis := range s.Axes {
			step = min(step, sideStep*axis.Length()/math.Abs(rule.Normals[a][i]))
		}
		for a := range s.Axes {
			points[a][i] += sign * step * rule.Normals[a][i]
		}
	}
	return points
}
