package pinnlib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/estimate"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/inverse"
)

// The codes of [Result.Reasons]. They never change.
const (
	reasonAboveTolerance = "above-tolerance"
	reasonNoEstimate     = "no-estimate"
	reasonTime           = "time-limit"
	reasonSteps          = "step-limit"
	reasonMemory         = "memory-limit"
	reasonStopped        = "stopped"
	reasonStalled        = "stalled"
	reasonSingular       = "singular-point"
	reasonGrowth         = "error-growth"
	reasonMissing        = "missing-condition"
	reasonNotUnique      = "not-unique"
	reasonContradictory  = "contradictory"
	reasonBlowUp         = "blow-up"
	reasonNoSolution     = "no-solution-found"
	reasonNotFinite      = "not-finite"
	reasonNarrow         = "narrow-feature"
	reasonJump           = "jump"
	reasonUndetermined   = "undetermined-unknown"
	reasonUnsettled      = "fit-unsettled"
	reasonMisfit         = "misfit"
)

// finding is a reason, and a sentence or two with its cause and remedy.
type finding struct{ reason, text string }

func found(reason, format string, args ...any) []finding {
	return []finding{{reason, fmt.Sprintf(format, args...)}}
}

// objections are what speaks against a result whatever its error.
func (j *judgement) objections() []finding {
	return slices.Concat(j.illPosed(), j.unsolved(), j.unresolvable(), j.unfitted())
}

func (j *judgement) illPosed() []finding {
	s, a := j.system, j.evidence.Answer
	var broken []string
	if j.evidence.Own && a.Errors != nil && !s.HasData() {
		broken = estimate.Broken(s, j.solution, j.check, a.Worst())
	}
	if j.contradicts() || broken != nil {
		which := ""
		if broken != nil && len(broken) < len(s.Terms) {
			which = fmt.Sprintf(", and %s cannot be met", quoted(broken))
		}
		return found(reasonContradictory, "The equations and conditions contradict one another%s, so there is no solution. "+
			"Remove a condition that is one too many, or make the sources and the fluxes through the boundary balance.", which)
	}
	if a.Free == nil {
		return nil
	}
	switch free := estimate.Explain(s, a); {
	case free.Level && (len(s.Space()) > 1 || free.Open == nil):
		return found(reasonMissing, "Nothing fixes the level of %s. Add the condition that is missing, such as \"%[1]s = 0\" at one point.", free.Field)
	case free.Open != nil:
		return found(reasonMissing, "The equations leave %s undetermined. Add the condition that is missing on %[1]s %s.",
			free.Field, strings.Join(free.Open, ", or "))
	default:
		return found(reasonNotUnique, "The solution is not unique: a change of %s that is largest near %s meets the equations too. "+
			"Add a condition that rules it out, such as the value of %[1]s there.", free.Field, estimate.Point(s, free.Peak))
	}
}

func quoted(names []string) string {
	for i, name := range names {
		names[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(names, " and ")
}

// unsolved tells why the automatic path found no solution. A network may have one all the same.
func (j *judgement) unsolved() []finding {
	s, a := j.system, j.evidence.Answer
	if a.Errors != nil || !j.evidence.Own && j.evidence.Halted != adapt.BlewUp {
		return nil
	}
	end := ""
	if len(a.Growth) > 0 {
		end = fmt.Sprintf("t = %.6g", a.Windows[len(a.Growth)-1].Box.High[s.Time()])
	}
	switch halted := j.evidence.Halted; {
	case halted == adapt.BlewUp:
		return found(reasonBlowUp, "The solution blows up at about %s. End the domain before that.", end)
	case halted == adapt.NotFinite:
		return found(reasonNotFinite, "The equations are not finite at the first guess. Give a [guess] that keeps the arguments of log, sqrt and / in range.")
	case halted == adapt.Diverged && end != "":
		return found(reasonNoSolution, "No solution was found beyond %s, where it may turn singular. End the domain before that.", end)
	case halted == adapt.Diverged && a.Load > 0:
		return found(reasonNoSolution, "A solution was found only up to %.3g%% of the sources and boundary values, and there may be none beyond. "+
			"Lower them, or give a [guess] near the solution.", 100*a.Load)
	case halted == adapt.Diverged:
		return found(reasonNoSolution, "Newton's method found no solution, and there may be none. Give a [guess] near it, or start from another run.")
	}
	return nil
}

// unresolvable finds what no model here can follow.
func (j *judgement) unresolvable() (findings []finding) {
	if j.evidence.Answer.Unseen {
		findings = found(reasonNarrow, "A source, coefficient or boundary value has features too narrow or too many to be given points. "+
			"Widen them, or shrink the domain.")
	}
	if name := j.system.Unjoinable(); name != "" {
		findings = append(findings, found(reasonJump, "Only a field that jumps could meet equation %q, and fields are continuous. "+
			"Smooth the coefficient, or take the continuous flux as the field.", name)...)
	}
	return findings
}

// explainsLittle is the relative misfit above which a solution has nothing to do with its data.
const explainsLittle = 0.5

func (j *judgement) unfitted() (findings []finding) {
	s, e := j.system, j.evidence
	var names []string
	for _, k := range e.Undetermined {
		names = append(names, s.Unknowns[k].Name)
	}
	if names != nil {
		findings = found(reasonUndetermined, "The data and equations do not determine %s. Add data or conditions that depend on it, or fix it as a constant.",
			strings.Join(names, " and "))
	} else if inverse.Suits(s) && e.Own && !e.Settled {
		findings = found(reasonUnsettled, "The fit of the unknowns has not settled. Give it more time, or better starts.")
	}
	if _, misfit := s.Worst(j.check); misfit > explainsLittle && !adapt.Regression(s) {
		return append(findings, found(reasonMisfit, "The solution explains little of the data. Check the equations, the units and the starts.")...)
	}
	if e.Patterned != "" {
		findings = append(findings, found(reasonMisfit, "The misfit of %q is not noise: the equations do not quite describe the data, "+
			"and the standard errors are too small. Look for a missing term or a wrong constant.", e.Patterned)...)
	}
	return findings
}

// shortfalls say why the error is not within the tolerance. Beside an objection only a limit is worth a mention.
func (j *judgement) shortfalls(objected bool, until *float64) (findings []finding) {
	s, e := j.system, j.evidence
	if findings = found(reasonAboveTolerance, ""); j.errors == nil {
		findings = found(reasonNoEstimate, "")
	}
	add := func(reason, format string, args ...any) {
		findings = append(findings, found(reason, format, args...)...)
	}
	if until != nil {
		findings[0].text = fmt.Sprintf("It is reliable up to t = %.3g.", *until)
	}
	if name, misfit := s.JumpMisfit(j.solution, j.check.Sizes); !e.Own && misfit > j.tolerance {
		add(reasonJump, "A coefficient of equation %q jumps, and this model could not honour it: the flux differs across the jump "+
			"by %.1e of its size. The automatic path can.", name, misfit)
	}
	switch {
	case j.limit == reasonTime && j.Model.isPatches() || j.limit == reasonTime && j.errors != nil:
		add(reasonTime, "The solve ran out of time; give it more, and it goes on.")
	case j.limit == reasonTime:
		add(reasonTime, "The solve ran out of time, and left too little to estimate the error; give it more, and it goes on.")
	case j.limit == reasonSteps && e.Own:
		add(reasonSteps, "The solve has used up its steps; give it more, and it goes on.")
	case objected || adapt.Regression(s):
	case !e.Own && j.errors == nil:
		findings[0].text = "The automatic path, which measures other models, did not solve the problem in its share of the work."
	case !e.Own:
		findings[0].text = strings.TrimSpace(findings[0].text + " The automatic path would give more digits.")
	case e.Halted == adapt.NoMemory:
		add(reasonMemory, "Finer patches would need more than the %.1f GB allowed. Accept a larger tolerance, or solve a smaller domain.", adapt.MaxBytes/1e9)
	case j.errors == nil && e.Halted == "":
		findings[0].text = "The fields were fitted to the grid of data alone, and the unknowns then to the equations."
	case len(j.network.Features) > 0:
		findings[0].text = strings.TrimSpace(findings[0].text + " Raise the degrees of the features, or leave them out.")
	case until != nil:
		add(reasonGrowth, "The equations make errors grow with time, those of rounding too. End the domain there.")
	case e.Answer.Spot == nil:
		add(reasonStalled, "Refinement no longer lowers the error. Accept a larger tolerance.")
	}
	if spot := e.Answer.Spot; spot != nil && e.Own && !objected {
		add(reasonSingular, "Most of the error comes from %s, where the solution is singular or nearly so. "+
			"Smooth the corner or the jump in the conditions there, or accept a larger tolerance.", estimate.Point(s, spot))
	}
	return findings
}
