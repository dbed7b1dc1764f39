package paper

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// The scorecard's tables on why a claim is missed.

// smallSigmas are those below figure 10's, for the range in which figure 11 holds.
var smallSigmas = []float64{0.125, 0.25, 0.5}

// oneScale tests figure 11's claim that a network has one of "slow" and "fast", and lacks the other.
func oneScale(m Measures, has, lacks string) (ours string, holds bool) {
	const tolerance = 0.25
	ours = fmt.Sprintf("%.2f of the slow amplitude and %.2f of the fast", m["slow"], m["fast"])
	return ours, math.Abs(m[has]-1) < tolerance && math.Abs(m[lacks]-1) >= tolerance
}

func (s shelf) smallSigmaTable() (string, error) {
	rows := [][]string{{"Poisson, one tower, seed 0", "learns", "the slow scale alone"}}
	add := func(label, name string) error {
		m, err := s.measuresOf(name)
		if err == nil {
			ours, holds := oneScale(m, "slow", "fast")
			rows = append(rows, []string{label, joined("; ", ours, s.of(name).shortened()), yesOrNo[holds]})
		}
		return unlessMissing(err)
	}
	var errs []error
	for _, sigma := range append(slices.Clone(smallSigmas), 1) {
		errs = append(errs, add(sigmaLabel(sigma), sweepName("poisson", sigma)+"-seed0"))
	}
	errs = append(errs, add("σ = 1 in the code's conventions", "poisson-code-sigma1"))
	return markdown(rows...), errors.Join(errs...)
}

func unlessMissing(err error) error {
	if errors.Is(err, ErrNotRecorded) {
		return nil
	}
	return err
}

func (s shelf) waveSwitchTable() (string, error) {
	rows := [][]string{{"switched", fmt.Sprintf("error after %d steps", switchSteps)}}
	for _, w := range waveSwitches() {
		b := s.of(w.name)
		rows = append(rows, []string{w.what, b.cell(func() string { return fmt.Sprintf("%.2f", b.relL2()[0]) })})
	}
	return markdown(rows...), nil
}

// labelled is an experiment, with its name in a table.
type labelled struct{ experiment, label string }

func (s shelf) dilutionTable() (string, error) {
	rows := [][]string{{"Gray-Scott", "steps", "error of Δu, Δv", "dilution", "ε₁, ε₂ as shares of the exact"}}
	for _, v := range []labelled{
		{"gray-scott", "printed, σ = 30"}, {"gray-scott-sigma16.5", "printed, in the code's units: σ = 16.5"},
		{"gray-scott-three-scales", "the code's three scales"}, {"gray-scott-weighted", "weighted equations, σ = 8"},
		{"gray-scott-plain", "plain, figure 18b"},
	} {
		m, err := s.measuresOf(v.experiment)
		if err := unlessMissing(err); err != nil {
			return "", err
		}
		if m == nil {
			continue
		}
		result := s.of(v.experiment).records[0].Result
		rows = append(rows, []string{v.label, fmt.Sprint(result.Steps),
			fmt.Sprintf("%.2f, %.2f", m["laplacian_error_u"], m["laplacian_error_v"]),
			fmt.Sprintf("%.2f, %.2f", m["dilution_u"], m["dilution_v"]), sharesAt(result.History, len(result.History.Steps)-1)})
	}
	return markdown(rows...), nil
}

// sharesAt gives the learned rates over the exact ones, at an entry of the history.
func sharesAt(h pinnlib.History, entry int) (text string) {
	for _, e := range rates() {
		text = joined(", ", text, fmt.Sprintf("%.2f", h.Unknowns[e.name][entry]/e.exact))
	}
	return text
}

// sameStepTable compares runs of any length at one step, or at the first that each recorded after it.
func (s shelf) sameStepTable(step int, variants ...labelled) (string, error) {
	rows := [][]string{{"Gray-Scott", "step", "mean square misfit of u", "ε₁, ε₂ as shares of the exact"}}
	for _, v := range variants {
		for _, r := range s.of(v.experiment).records {
			h := r.Result.History
			if i, _ := slices.BinarySearch(h.Steps, step); i < len(h.Steps) {
				rows = append(rows, []string{v.label, fmt.Sprint(h.Steps[i]), fmt.Sprintf("%.1e", h.Losses["observed.u"][i]), sharesAt(h, i)})
			}
		}
	}
	return markdown(rows...), nil
}

func (s shelf) plainTable() (string, error) {
	return s.sameStepTable(partingStep,
		labelled{"gray-scott-baseline", "figure 18, on x and y"},
		labelled{"gray-scott-baseline-harmonics", "the same, on their first harmonics"},
		labelled{"gray-scott-plain", "figure 18b, on the first harmonics"})
}

func (s shelf) earlyRatesTable() (string, error) {
	const settled = 10_200 // By this step the rates have fallen from their start.
	return s.sameStepTable(settled,
		labelled{"gray-scott", "printed, σ = 30"},
		labelled{"gray-scott-sigma16.5", "printed, in the code's units: σ = 16.5"},
		labelled{"gray-scott-three-scales", "the code's three scales"},
		labelled{"gray-scott-weighted", "weighted equations, σ = 8"},
		labelled{"gray-scott-plain", "plain, figure 18b"})
}
