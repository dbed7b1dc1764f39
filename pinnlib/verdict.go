package pinnlib

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/estimate"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// defaultTolerance is the estimated error up to which a result has converged, unless the problem gives its own.
	defaultTolerance = 1e-5
	// approximateBelow is the error up to which a result is still of some use.
	approximateBelow = 0.05
	verdictPoints    = 4096
)

// judgement is all that a verdict rests on.
type judgement struct {
	*Model
	limit     string // the reason, if a limit has ended the solve
	tolerance float64
	check     system.Check
	// errors is each field's estimated relative error, or nil, and worst the largest, or infinite.
	errors []float64
	worst  float64
}

// judge gives the verdict. A model that is not of the automatic path is first measured against a solve that is.
func (r *run) judge(ctx context.Context) error {
	m := r.Result.Model
	if m.evidence == nil {
		e, err := r.measure(ctx, m)
		if err != nil {
			return err
		}
		m = m.with(e)
	}
	j := &judgement{Model: m, limit: r.Limit, tolerance: cmp.Or(r.problem.Training.Tolerance, defaultTolerance), worst: math.Inf(1)}
	j.check = m.system.Check(m.solution, verdictPoints, system.Stream(r.Seed, system.ForVerdict, 0), nil)
	if j.errors = m.errors(); j.errors != nil {
		j.worst = slices.Max(j.errors)
	}
	r.Result.Model, r.Tolerance = m, r.problem.Training.Tolerance
	j.fill(&r.Result)
	return nil
}

// contradicts reports whether a residual stays that matters. One that was seen only once, on a tree that was still too
// coarse, says little.
func (m *Model) contradicts() bool {
	a := m.evidence.Answer
	return a.Unmet > defaultTolerance && (m.evidence.Halted != "" || a.Worst() < a.Unmet)
}

// errors is each field's estimated error, or nil if there is no one solution to be in error of, or no way to tell.
func (m *Model) errors() []float64 {
	if m.evidence == nil {
		return nil
	}
	a := m.evidence.Answer
	if a.Free != nil || a.Unseen || m.contradicts() || m.system.Unjoinable() != "" || adapt.Regression(m.system) {
		return nil
	}
	errors := slices.Clone(a.Errors)
	if !m.evidence.Own {
		errors, _ = estimate.Errors(m.system, m.solution, a)
	}
	for f := range errors {
		errors[f] = max(errors[f], a.Unmet, a.Rounding)
	}
	return errors
}

func (j *judgement) fill(r *Result) {
	s := j.system
	r.Residuals, r.ReliableUntil, r.Reasons = nil, nil, []string{}
	for i, t := range s.Terms {
		r.Residuals = append(r.Residuals, Residual{t.Name, bounded(j.check.RMS[i]), j.check.Relative(i)})
	}
	objections := j.objections()
	if slices.ContainsFunc(objections, func(o finding) bool { return o.reason == reasonContradictory }) {
		j.errors, j.worst = nil, math.Inf(1)
	}
	r.EstimatedError = map[string]*float64{}
	for f, name := range s.Fields {
		if r.EstimatedError[name] = nil; j.errors != nil {
			r.EstimatedError[name] = &j.errors[f]
		}
	}
	if until, ok := j.reliableUntil(); ok && len(objections) == 0 || ok && j.evidence.Halted != "" {
		r.ReliableUntil = &until
	}
	findings := objections
	if !j.accurate() {
		findings = append(findings, j.shortfalls(len(objections) > 0, r.ReliableUntil)...)
	}
	sentences := []string{j.headline(objections)}
	for _, f := range findings {
		if r.Reasons = append(r.Reasons, f.reason); f.text != "" {
			sentences = append(sentences, f.text)
		}
	}
	r.Converged, r.Verdict = len(findings) == 0, strings.Join(append(sentences, j.misfit()...), " ")
	j.fillUnknowns(r)
	r.Notes = append(r.Notes, j.functionNotes()...)
}

// accurate reports whether the error is within the tolerance. A regression must meet its data, with some to spare.
func (j *judgement) accurate() bool {
	if !adapt.Regression(j.system) {
		return j.worst <= j.tolerance
	}
	_, misfit := j.system.Worst(j.check)
	return misfit <= j.tolerance && adapt.Observations(j.system) > len(j.Parameters())
}

func (j *judgement) headline(objections []finding) string {
	const noiseLimits = "The noise of the data leaves fewer digits than that."
	field := ""
	if len(j.errors) > 1 {
		field = " in " + j.system.Fields[slices.Index(j.errors, j.worst)]
	}
	switch {
	case len(objections) > 0:
		return "Not converged. Do not rely on this result."
	case adapt.Regression(j.system):
		return "A fit to data: no equation checks it between the observations."
	case j.errors == nil:
		return "Not converged: its error could not be estimated."
	case j.accurate() && j.noisy():
		return fmt.Sprintf("Converged: the equations are solved to an estimated error of %.0e%s. %s", j.worst, field, noiseLimits)
	case j.worst < approximateBelow && j.noisy():
		return fmt.Sprintf("Approximate: the equations are solved to an estimated error of %.0e%s, above the tolerance of %.2g. %s",
			j.worst, field, j.tolerance, noiseLimits)
	case j.accurate():
		return fmt.Sprintf("Converged: the estimated error is %.0e%s, so %s can be trusted.", j.worst, field, digitsText(j.worst))
	case j.worst < approximateBelow:
		return fmt.Sprintf("Approximate: %s can be trusted. The estimated error, %.0e%s, is above the tolerance of %.2g.",
			digitsText(j.worst), j.worst, field, j.tolerance)
	case slices.Min(j.errors) < approximateBelow:
		return fmt.Sprintf("Not converged: the estimated error is %.0e%s. Do not rely on that field.", j.worst, field)
	}
	return fmt.Sprintf("Not converged: the estimated error is %.0e%s. Do not rely on this result.", j.worst, field)
}

// digits is how many of a number can be trusted, given its relative error.
func digits(relativeError float64) int {
	return int(max(0, min(15, math.Floor(-math.Log10(relativeError)))))
}

func digitsText(relativeError float64) string { return plural(digits(relativeError), "digit") }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

// reliableUntil is the time up to which the error stays within the tolerance, if it then grows far beyond that.
func (j *judgement) reliableUntil() (until float64, ok bool) {
	s, a := j.system, j.evidence.Answer
	if s.Time() < 0 || len(a.Growth) == 0 || j.accurate() || a.Free != nil {
		return 0, false
	}
	reach := func(bound float64) float64 {
		if j.evidence.Own {
			return a.Until(s, bound)
		}
		return min(a.Until(s, bound), estimate.Until(s, j.solution, a, bound))
	}
	if axis := s.Axes[s.Time()]; j.evidence.Own || a.Errors != nil {
		until = reach(j.tolerance)
		return until, until > axis.Min && until < axis.Max && reach(100*j.tolerance) < axis.Max
	}
	return 0, false
}

// worstData is the term of data with the largest relative misfit, or -1.
func (j *judgement) worstData() int {
	worst := -1
	for i, t := range j.system.Terms {
		if j.system.IsData(t) && (worst < 0 || j.check.Relative(i) > j.check.Relative(worst)) {
			worst = i
		}
	}
	return worst
}

// noisy reports whether some data are missed by far more than the fields' error explains, or than rounding would.
func (j *judgement) noisy() bool {
	worst := j.worstData()
	return worst >= 0 && j.check.Relative(worst) > 10*max(j.worst, 1e-13)
}

func (j *judgement) misfit() []string {
	worst := j.worstData()
	if worst < 0 {
		return nil
	}
	return []string{fmt.Sprintf("The misfit of %q is %.1e of the field's deviation.", j.system.Terms[worst].Name, j.check.Relative(worst))}
}

// fillUnknowns gives the standard errors. Those of a model that was only measured include how far it is from the fit.
func (j *judgement) fillUnknowns(r *Result) {
	e, raw := j.evidence, j.solution.RawUnknowns()
	r.StandardErrors, r.Noise, r.Notes = nil, e.Noise, nil
	for k, u := range j.system.Scalars() {
		if j.covariance == nil || j.step == 0 || slices.Contains(e.Undetermined, k) {
			continue
		}
		fitted := u.Value(e.Answer.Unknowns[k])
		off, noise := math.Abs(u.Value(raw[k])-fitted), math.Sqrt(e.Covariance[k*len(raw)+k])*u.Slope(e.Answer.Unknowns[k])
		if off > noise {
			r.Notes = append(r.Notes, fmt.Sprintf("The best fit has %s = %s; the automatic path finds it.", u.Name, uncertain(fitted, noise)))
		}
		if off < math.Abs(u.Value(raw[k])-u.Start) || off <= noise {
			r.StandardErrors = with(r.StandardErrors, u.Name, bounded(math.Hypot(noise, off)))
		}
	}
	if r.StandardErrors != nil {
		r.Notes = append(r.Notes, "Standard errors assume that the equations are right, and that the noise is independent.")
	}
}

// vagueAbove is the standard error, relative to an unknown function's size, from which the data do not determine it.
const vagueAbove = 0.25

// functionNotes tell where a table or a law is used beyond its range, and where an unknown function is not determined.
func (j *judgement) functionNotes() (notes []string) {
	s := j.system
	points := s.Jittered(system.Everywhere, verdictPoints, system.Stream(0, system.ForVerdict, 6))
	for _, excess := range s.Excesses(j.solution, points) {
		notes = append(notes, excess.String())
	}
	for _, f := range s.Functions {
		band, err := j.standardError(f.Value, j.covariance)
		if err != nil {
			continue
		}
		env := s.Env(j.solution, points, append([]*expr.Expr{f.Value, band}, f.Inputs...)...)
		var vague []int
		bound := vagueAbove * system.RMS(f.Value.Eval(env))
		for i, e := range band.Eval(env) {
			if e > bound {
				vague = append(vague, i)
			}
		}
		var ranges []string
		for k := 0; k < len(f.Inputs) && vague != nil; k++ {
			values := system.Points{f.Inputs[k].Eval(env)}.Pick(vague)[0]
			ranges = append(ranges, fmt.Sprintf("%s from %.3g to %.3g", f.Ranges[k].Name, slices.Min(values), slices.Max(values)))
		}
		if vague != nil {
			notes = append(notes, fmt.Sprintf("The data do not determine %s on %.0f%% of the domain, within %s; stderr(%[1]s) shows where.",
				f.Name, math.Ceil(100*float64(len(vague))/float64(points.Len())), strings.Join(ranges, " and ")))
		}
	}
	return notes
}
