package pinnlib

import (
	"fmt"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/auto"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// conclude gives the verdict and the standard errors. An objection, if there is one, denies convergence.
func (r *run) conclude(objection string) {
	result := &r.Result
	result.Notes, result.StandardErrors = nil, nil
	if len(r.system.Unknowns) > 0 {
		errors, fieldsFixed := (&auto.Solver{Engine: r.engine, System: r.system, Seed: r.Seed}).StandardErrors(result.Model.solution)
		for k, u := range r.system.Unknowns {
			if !math.IsNaN(errors[k]) {
				result.StandardErrors = with(result.StandardErrors, u.Name, errors[k])
			} else if objection == "" {
				objection = fmt.Sprintf("the data and equations do not determine %s; add data or conditions that depend on it, or fix it as a constant", u.Name)
			}
		}
		result.Notes = []string{"Standard errors assume that the equations are right, that the fit is at its optimum, and that the residuals are independent noise. They leave out bias."}
		if fieldsFixed {
			result.Notes = append(result.Notes, "They also take the fitted fields as exact, so they understate the effect of noise.")
		}
	}
	result.judge(objection)
}

// The relative residuals up to which a solve counts as converged, and as approximate.
const convergedBelow, approximateBelow = 1e-5, 1e-2

// judge fills in the residuals and the verdict.
func (r *Result) judge(objection string) {
	s := r.Model.system
	check := s.Check(r.Model.solution, 4096, system.Stream(r.Seed, system.ForVerdict, 0), nil)
	r.Residuals = nil
	var worst, worstData Residual
	for i, t := range s.Terms {
		residual := Residual{t.Name, bounded(check.RMS[i]), check.Relative(i)}
		r.Residuals = append(r.Residuals, residual)
		if s.IsData(t) && residual.Relative >= worstData.Relative {
			worstData = residual
		} else if !s.IsData(t) && residual.Relative >= worst.Relative {
			worst = residual
		}
	}
	if h, ok := r.Model.solution.(head.Head); ok && len(h.Windows) > 1 {
		seam := Residual{Name: "(continuity)"}
		seam.RMS, seam.Relative = h.Seam(s, check.Sizes)
		seam.RMS = bounded(seam.RMS)
		if r.Residuals = append(r.Residuals, seam); seam.Relative > worst.Relative {
			worst = seam
		}
	}
	if name, misfit := s.JumpMisfit(r.Model.solution, check.Sizes); misfit > convergedBelow {
		objection = fmt.Sprintf("a coefficient of equation %q jumps, and this model could not honour it: the flux differs across the jump "+
			"by %.1e of its size. Do not rely on this result", name, misfit)
	}
	equations := slices.ContainsFunc(s.Terms, func(t system.Term) bool { return !s.IsData(t) })
	r.Converged = false
	switch {
	case objection != "":
		r.Verdict = "Not converged: " + objection + "."
	case !equations:
		r.Converged = worstData.Relative <= convergedBelow
		r.Verdict = "A fit to data: no equation checks it between the observations."
	case worst.Relative > approximateBelow:
		r.Verdict = fmt.Sprintf("Not converged: equation %q has a relative residual of %.1e on fresh points. Do not rely on this result.", worst.Name, worst.Relative)
	case worstData.Relative > 0.5:
		r.Verdict = "Not converged: the solution explains little of the data. Do not rely on this result."
	case worst.Relative > convergedBelow:
		r.Verdict = fmt.Sprintf("Approximate, not converged: equation %q has a relative residual of %.1e on fresh points. The error can be larger than that.", worst.Name, worst.Relative)
	default:
		r.Converged = true
		r.Verdict = fmt.Sprintf("Converged: no equation has a relative residual above %.1e on fresh points.", worst.Relative)
	}
	if s.HasData() {
		r.Verdict += fmt.Sprintf(" The misfit of %q is %.1e of the field's deviation.", worstData.Name, worstData.Relative)
	}
}
