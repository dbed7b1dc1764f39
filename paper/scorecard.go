package paper

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"time"
)

// scorecardPage is the prose, with a place in braces for each table.
//
//go:embed scorecard.md
var scorecardPage string

// test says what a batch of records shows, and whether that bears a claim out. The page states the thresholds.
type test func(batch) (ours string, holds bool)

func reaches(printed float64) test {
	return func(b batch) (string, bool) { return b.spread(), median(b.relL2()) <= slack*printed }
}

func staysAbove(floor float64) test {
	return func(b batch) (string, bool) { return b.spread(), median(b.relL2()) >= floor }
}

func (e rate) recovered(b batch) (string, bool) {
	learned := b.records[0].Result.Unknowns[e.name]
	return e.text(learned), e.miss(learned) <= 0.05
}

// fieldsFit judges the worst snapshot of the worse field.
func fieldsFit(b batch) (ours string, holds bool) {
	worst := func(field string) float64 {
		return slices.Max(append([]float64{0}, b.records[0].SnapshotErrors[field]...))
	}
	return fmt.Sprintf("errors up to %.2e for u and %.2e for v", worst("u"), worst("v")), max(worst("u"), worst("v")) < 0.1
}

func inverseFails(b batch) (string, bool) {
	ours, succeeds := fieldsFit(b)
	for _, e := range rates() {
		text, recovered := e.recovered(b)
		ours, succeeds = ours+"; "+e.symbol+" = "+text, succeeds || recovered
	}
	return ours, !succeeds
}

var yesOrNo = map[bool]string{true: "yes", false: "**no**"}

// row judges a claim by the named experiment. Shortened runs settle nothing, and missing seeds might change it.
func (s shelf) row(subject, claim, name string, t test) []string {
	b := s.of(name)
	if len(b.records) == 0 {
		return []string{subject, claim, ErrNotRecorded.Error(), ""}
	}
	ours, holds := t(b)
	verdict := yesOrNo[holds]
	if b.shortened() != "" {
		verdict = "not judged: " + b.shortened()
	} else if len(b.records) < b.planned {
		verdict += fmt.Sprintf(" so far, with %d of %d seeds", len(b.records), b.planned)
	}
	return []string{subject, claim, ours, verdict}
}

func (s shelf) experimentRows() (rows [][]string, err error) {
	add := func(subject, claim, name string, t test) { rows = append(rows, s.row(subject, claim, name, t)) }
	sweep := func(subject, claim, problem string, sigmas []float64, floor float64) {
		for _, sigma := range sigmas {
			add(subject+", "+sigmaLabel(sigma), claim, sweepName(problem, sigma), staysAbove(floor))
		}
	}
	add("Figure 1: Poisson, plain 5 × 200", "fails", "poisson-deep", staysAbove(0.1))
	add("Figure 9: Poisson, multi-scale", "1.36e-03", "poisson", reaches(poissonError))
	sweep("Figure 10: Poisson", "0.1 to over 1", "poisson", poissonSigmas, 0.1)
	for k, claim := range []string{"σ = 1 learns the slow scale alone", "σ = 50 learns the fast scale alone"} {
		m, err := s.measuresOf(oneScaleRuns[k])
		if err := unlessMissing(err); err != nil {
			return nil, err
		}
		add("Figure 11", claim, oneScaleRuns[k], func(batch) (string, bool) {
			names := []string{"slow", "fast"}
			ours, holds := oneScale(m, names[k], names[1-k])
			return ours + " (one seed)", holds
		})
	}
	add("Figure 12: heat, spatio-temporal", "1.78e-03", "heat", reaches(heatError))
	sweep("Figure 13: heat", "about 1", "heat", heatSigmas, 0.5)
	for i, cells := range waveCells {
		for _, c := range cells {
			subject, t := "Table 1", staysAbove(0.5)
			switch c.experiment {
			case "wave-unweighted":
				subject += ", figure 14"
			case "wave":
				subject, t = subject+", figure 15", reaches(c.printed)
			}
			add(fmt.Sprintf("%s: wave, %s, %s", subject, c.network, waveRows[i]), fmt.Sprintf("%.2e", c.printed), c.experiment, t)
		}
	}
	add("Figure 15, with the code's three terms for the edges", "9.83e-04", "wave-three-edges", reaches(waveError))
	add("Figure 15 at its printed settings", "9.83e-04", "wave-printed", reaches(waveError))
	for _, v := range inverseVariants {
		add("Figure 17: Gray-Scott, "+v.label, "the fields agree with the data", v.experiment, fieldsFit)
		for _, e := range rates() {
			add(fmt.Sprintf("Table 2: %s, %s", e.symbol, v.label), e.text(e.printed), v.experiment, e.recovered)
		}
	}
	const fails = "learns neither the fields nor the rates"
	add("Figure 18: Gray-Scott, plain", fails, "gray-scott-baseline", inverseFails)
	add("Figure 18b: Gray-Scott, plain, trained as in figure 17", fails, "gray-scott-plain", inverseFails)
	return rows, nil
}

func scorecard(s shelf) (string, error) {
	head := []string{"", "the paper", "ours", "reproduced"}
	experiments, err := s.experimentRows()
	if err != nil {
		return "", err
	}
	claims := [][]string{head, {"Section 3", "its propositions, and figures 2 to 7", ErrNotRecorded.Error(), ""}}
	if record := s.records[theoryRun]; record != nil {
		claims = claims[:1]
		for _, c := range record.Claims {
			claims = append(claims, []string{c.Subject, c.Paper, c.Ours, yesOrNo[c.Reproduced]})
		}
	}
	var full int
	var seconds float64
	for _, r := range s.runs {
		if record := s.records[r.name]; record != nil && !record.Shortened() {
			full, seconds = full+1, seconds+record.Result.Seconds
		}
	}
	places := []string{
		"{state}", fmt.Sprintf("%d of the %d runs are recorded in full, in %s of wall time summed over the runs.", full, len(s.runs), roughly(time.Duration(seconds)*time.Second)),
		"{experiments}\n", markdown(slices.Insert(experiments, 0, head)...), "{theory}\n", markdown(claims...),
	}
	for place, table := range map[string]func() (string, error){
		"{small sigmas}\n": s.smallSigmaTable, "{wave switches}\n": s.waveSwitchTable,
		"{dilution}\n": s.dilutionTable, "{early rates}\n": s.earlyRatesTable, "{plain}\n": s.plainTable,
	} {
		text, err := table()
		if err != nil {
			return "", err
		}
		places = append(places, place, text)
	}
	return strings.NewReplacer(places...).Replace(scorecardPage), nil
}
