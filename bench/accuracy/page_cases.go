package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/gallery"
)

const (
	// roundingError is the least error that a closed form, in floating point, can show.
	roundingError = 1e-15
	// standardErrors is how many of them an unknown function may be off by.
	standardErrors = 3
	// uselessFrom is the error from which an answer is no better than any other, as a field of zeros has an error of 1.
	uselessFrom = 0.5
)

func (s solved) score(of string) score {
	if i := slices.IndexFunc(s.Scores, func(s score) bool { return s.Of == of }); i >= 0 {
		return s.Scores[i]
	}
	if of == ofPlain { // With no reference there is still an estimate.
		return s.score(ofFields)
	}
	return score{}
}

func (s score) ownError() float64 {
	if s.OwnError == nil {
		return roundingError
	}
	return *s.OwnError
}

// factor is how many times better than the published best a result is at least: the reference's error counts as ours.
func (c benchmarkCase) factor(s solved) float64 {
	score := s.score(c.of)
	if score.Error == nil || *score.Error >= uselessFrom {
		return 0
	}
	return c.best / (*score.Error + score.ownError())
}

// audit tells whether a result was called converged and is not, or else whether the reference leaves that open.
func (c benchmarkCase) audit(s solved) (wrong, open bool) {
	score, allowed := s.score(ofFields), defaultTolerance
	if c.of != ofPlain {
		if score = s.score(c.of); score.Estimate != nil {
			allowed = standardErrors * *score.Estimate
		}
	}
	if !s.Converged || score.Error == nil {
		return false, s.Converged
	}
	wrong = *score.Error-score.ownError() > allowed
	return wrong, !wrong && *score.Error+score.ownError() > allowed
}

func benchmarkSection(solves map[string]solved) string {
	table := header("case", "error", "reference, and its error", "estimate", "verdict", "seconds", "published best", "factor")
	var short, belowHundred, wrongly, unchecked []string
	var run, converged, unchanged, unchangedBetter, unchangedHundred int
	for _, c := range benchmarkCases {
		s, found := solves[c.name]
		if !found {
			continue
		}
		score, factor := s.score(c.of), c.factor(s)
		best := strings.Replace(fmt.Sprintf("%.2e", c.best), "e-0", "e-", 1)
		table += row(strings.TrimSpace(linkTo(c.name)+" "+c.mark), brief(score.Error), referenceOf(c.name, score), brief(score.Estimate),
			s.verdict(), s.took(), best, roundedDown(factor))
		wrong, open := c.audit(s)
		short, belowHundred = appendIf(factor <= 1, short, c.name), appendIf(factor > 1 && factor < 100, belowHundred, c.name)
		wrongly, unchecked = appendIf(wrong, wrongly, c.name), appendIf(open, unchecked, c.name)
		run, converged = run+1, converged+count(s.Converged)
		if c.mark == "" {
			unchanged, unchangedBetter, unchangedHundred = unchanged+1, unchangedBetter+count(factor > 1), unchangedHundred+count(factor >= 100)
		}
	}
	if run == 0 {
		return "`make gallery` fills this in."
	}
	return fmt.Sprintf(`- **%d of the %d cases are better than the published best, and %d are at least 100 times better.** %d have been run.
- Of the %d that are unchanged, %d are better, and %d at least 100 times.
- Not shown to be better: %s. Better by less than 100 times: %s.
- %d were called converged. **Wrongly so: %s.** With a reference too coarse to tell: %s.

%s`, run-len(short), len(benchmarkCases), run-len(short)-len(belowHundred), run, unchanged, unchangedBetter, unchangedHundred,
		listed(short), listed(belowHundred), converged, listed(wrongly), listed(unchecked), table)
}

func appendIf(holds bool, names []string, name string) []string {
	if holds {
		return append(names, name)
	}
	return names
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// roundedDown keeps two digits of a factor.
func roundedDown(factor float64) string {
	if factor < 0.01 {
		return "none"
	}
	unit := math.Pow(10, math.Floor(math.Log10(factor))-1)
	if factor = math.Floor(factor/unit) * unit; factor >= 1e4 {
		return brief(&factor)
	}
	return fmt.Sprintf("%.4g", factor)
}

func referenceOf(name string, s score) string {
	switch {
	case s.Error == nil:
		return "none"
	case s.OwnError != nil:
		return "computed, " + brief(s.OwnError)
	case references[name] != nil:
		return "exact integral"
	}
	return "closed form"
}

func (s solved) verdict() string {
	if s.Failure != "" {
		return "failed"
	}
	return s.summary()
}

func (s solved) took() string {
	if s.Failure != "" {
		return fmt.Sprintf("none of %.0f", s.Limit)
	}
	return fmt.Sprintf("%.1f of %.0f", s.Seconds, s.Limit)
}

func flowsSection(solves map[string]solved) string {
	table := header("case", "of", "value", "published", "by", "difference", "relative error", "estimate", "verdict", "seconds")
	for _, f := range flows {
		s, found := solves[f.name]
		if !found {
			continue
		}
		for _, of := range slices.Sorted(maps.Keys(published[f.name])) {
			score, truth, value, difference := s.score(of), published[f.name][of], "none", "none"
			if score.Value != nil {
				value, difference = fmt.Sprintf("%.10g", *score.Value), brief(new(math.Abs(*score.Value-truth)))
			}
			table += row(linkTo(f.name), of, value, truth, f.source, difference, brief(score.Error), brief(score.Estimate), s.verdict(), s.took())
		}
	}
	return table
}

func casesSection(solves map[string]solved) (section string, err error) {
	for i, name := range pageCases() {
		about, lines, err := statement(name)
		if err != nil {
			return "", err
		}
		section += fmt.Sprintf("### %s\n\n%s\n\n", name, about)
		scored := slices.Sorted(maps.Keys(published[name]))
		if i < len(benchmarkCases) {
			c := benchmarkCases[i]
			if scored = []string{c.of}; c.mark != "" {
				section += c.mark + " " + c.change + "\n\n"
			}
		}
		s, found := solves[name]
		if found && exists(picturePath(name)) {
			section += fmt.Sprintf("![The solution of %s](../%s)\n\n", name, picturePath(name))
		}
		// The word after toml keeps docs_test.go from running it.
		if section += "```toml case\n" + strings.Join(lines, "\n") + "\n```\n\n"; found {
			section += s.figures(scored) + "\n\n"
		}
	}
	return section, nil
}

func (s solved) figures(scored []string) (text string) {
	if s.Failure != "" {
		return "The solve failed: " + s.Failure
	}
	for _, of := range scored {
		subject := "Error"
		if of != ofPlain {
			subject += " of " + of
		}
		text += fmt.Sprintf("%s: %s, estimate %s. ", subject, brief(s.score(of).Error), brief(s.score(of).Estimate))
	}
	return text + fmt.Sprintf("Verdict: %s. Seconds: %s. Cores: %d. Coefficients: %d.", s.verdict(), s.took(), s.Cores, s.Coefficients)
}

// statement is what a case's file says of it, and the lines that a user writes: no comments, blanks or exact solution.
func statement(name string) (about string, lines []string, err error) {
	file := name
	if name == fastLid {
		file = "unit-lid"
	}
	text, err := gallery.Text(file)
	about, _, _ = strings.Cut(strings.TrimPrefix(text, "# "), "\n")
	if name == fastLid {
		about = "The lid-driven cavity with its singular corners, at Reynolds number 1,000: `pinn solve unit-lid --set nu=" + fastLidViscosity + "`."
		text = strings.Replace(text, "nu = 0.01\n", "nu = "+fastLidViscosity+"\n", 1)
	}
	text, _, _ = strings.Cut(text, "[exact]")
	return about, codeLines(text), err
}
