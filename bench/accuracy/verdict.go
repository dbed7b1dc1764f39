package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/multiscalepinn/multiscalepinn/gallery"
)

const (
	defaultTolerance = 1e-5 // the verdict's
	// Each problem is also stopped at earlyTolerance, and after half of its steps or earlySteps, whichever is fewer.
	earlyTolerance, earlySteps = 1e-3, 4
	// An estimate is good within this factor of the error, and a converged result within it of the tolerance.
	factor = 10
	// Estimates are compared for errors between these. Below lies rounding, and above no digit is right.
	leastCompared, mostCompared = 1e-11, 0.1
	// Patches need no XLA, and so do not wait for it to load.
	backendOfPatches = "go"
)

// networks are the paper's under Adam: the recorded models, and runs that are cut short.
func networks() (trials []trial) {
	for _, run := range []string{"poisson", "poisson-deep", "poisson-sigma1", "poisson-sigma50", "heat", "wave", "wave-unweighted"} {
		name, _, _ := strings.Cut(run, "-")
		trials = append(trials, trial{Name: name, Recorded: filepath.Join("data", run+"-seed0.pinn")})
	}
	return append(trials,
		trial{Name: "poisson", Network: true, Steps: 300}, trial{Name: "poisson", Network: true, Steps: 3000},
		trial{Name: "heat", Network: true, Steps: 30}, trial{Name: "heat", Network: true, Steps: 300},
		trial{Name: "wave", Network: true, Steps: 10}, trial{Name: "wave", Network: true, Steps: 50},
	)
}

// everyKnown names the problems with no data whose fields are known, and then the sets that are only for verdicts.
func everyKnown() ([]string, error) {
	names := []string{"poisson", "heat", "wave"}
	for _, name := range gallery.Names() {
		p, err := gallery.Problem(name, nil)
		if err != nil {
			return nil, err
		}
		if p.Data == nil && (p.Exact != nil || references[name] != nil) {
			names = append(names, name)
		}
	}
	return append(names, "awkward", "networks"), nil
}

func printVerdicts(ledger *ledger, names []string, limit time.Duration) (err error) {
	if len(names) == 0 {
		if names, err = everyKnown(); err != nil {
			return err
		}
	}
	printHeader("problem", "run", "error", "estimate", "steps", "CPU seconds", "verdict", "fault")
	var sum tally
	run := func(t trial) (o outcome) {
		if err == nil {
			o, err = ledger.run(t)
		}
		if err == nil {
			s := o.Scores[0]
			printRow(t.Name, t.label(), short(s.Error), short(s.Estimate), o.Steps, tenths(o.CPUSeconds), o.summary(), sum.add(t, o))
		}
		return o
	}
	for _, target := range expand(names) {
		if target.name == "networks" {
			for _, t := range networks() {
				t.Time = max(limit, time.Minute) // Their steps end them.
				run(t)
			}
			continue
		}
		full := trial{Name: target.name, Time: limit, Backend: backendOfPatches}
		fewSteps, loose := full, full
		fewSteps.Steps, loose.Tolerance = max(1, min(run(full).Steps/2, earlySteps)), earlyTolerance
		run(fewSteps)
		run(loose)
	}
	fmt.Print(sum)
	return err
}

func (t trial) label() string {
	switch {
	case t.Recorded != "":
		return filepath.Base(t.Recorded)
	case t.Network:
		return fmt.Sprint("Adam, steps = ", t.Steps)
	case t.Steps > 0:
		return fmt.Sprint("steps = ", t.Steps)
	case t.Tolerance > 0:
		return fmt.Sprint("tolerance = ", t.Tolerance)
	}
	return "to its end"
}

// tally counts how the verdicts have fared.
type tally struct {
	problems                            []string
	runs, failed, converged, wrongly    int
	compared, wellEstimated, noEstimate int
	worstRatio                          float64 // of the error to its estimate
	worstRun                            string
}

// add counts a run, and names its fault if it has one. A run with no true error is of a problem with no one solution.
func (sum *tally) add(t trial, o outcome) (fault string) {
	if sum.runs++; !slices.Contains(sum.problems, t.Name) {
		sum.problems = append(sum.problems, t.Name)
	}
	if o.Failure != "" {
		sum.failed++
		return "failed"
	}
	s := o.Scores[0]
	if s.Error != nil && *s.Error > leastCompared {
		fault = sum.compare(t, *s.Error, s.Estimate)
	}
	if !o.Converged {
		return fault
	}
	if sum.converged++; s.Error == nil || *s.Error > factor*cmp.Or(t.Tolerance, defaultTolerance) {
		sum.wrongly++
		return "wrongly converged"
	}
	return fault
}

// compare also takes an underestimate of an error beyond mostCompared, as if the error were that.
func (sum *tally) compare(t trial, truth float64, estimate *float64) (fault string) {
	ratio := 0.0
	if estimate != nil {
		ratio = min(truth, mostCompared) / *estimate
	}
	if ratio > sum.worstRatio {
		sum.worstRatio, sum.worstRun = ratio, t.Name+", "+t.label()
	}
	if truth <= mostCompared {
		sum.compared++
	}
	switch {
	case ratio > factor:
		return fmt.Sprintf("%.0f times too small", ratio)
	case truth > mostCompared:
	case estimate == nil:
		sum.noEstimate++
		return "no estimate"
	case ratio < 1.0/factor:
		return fmt.Sprintf("%.0f times too large", 1/ratio)
	default:
		sum.wellEstimated++
	}
	return ""
}

func (sum tally) String() string {
	return fmt.Sprintf(`
- %d runs of %d problems, of which %d failed.
- %d were called converged, and %d of those with an error over %d times the tolerance, or with no one solution.
- %d have an error between %g and %g. The estimate is within %d times of it in %d (%.1f%%), and %d have none.
- The worst underestimate is by a factor of %.3g (%s).
`, sum.runs, len(sum.problems), sum.failed, sum.converged, sum.wrongly, factor,
		sum.compared, leastCompared, mostCompared, factor, sum.wellEstimated,
		100*float64(sum.wellEstimated)/float64(sum.compared), sum.noEstimate, sum.worstRatio, sum.worstRun)
}
