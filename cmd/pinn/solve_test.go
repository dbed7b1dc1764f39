package main

import (
	"strings"
	"testing"
)

func TestMethodKeepsTheNetworkAndDropsTheTraining(t *testing.T) {
	inScratch(t)
	report, _ := pinn(t, 0, "solve mine.toml --method gauss-newton --steps 2")
	wantText(t, report, "gauss-newton, plain tanh network, 1 × 4", "mine-method-gauss-newton")
	_, stderr := pinn(t, 2, "solve mine.toml --method newton")
	wantText(t, stderr, `cannot be "newton"`, "gauss-newton")
	_, stderr = pinn(t, 2, "solve mine.toml --method adam --auto")
	wantText(t, stderr, "[auto method]")
}

func TestAProblemOfThePaperEndsBesideIt(t *testing.T) {
	inScratch(t)
	report, _ := pinn(t, 0, "solve poisson --steps 1")
	if !strings.HasSuffix(report, "and 1.36e-03 in the paper: this run falls short of it.\n") {
		t.Errorf("the report ends otherwise:\n%s", report)
	}
}

func TestSetReplacesAConstantAndWhatDependsOnIt(t *testing.T) {
	inScratch(t, "line.toml", "domain.x = [0, 1]\nconstants = { a = 1, b = '2*a' }\nequations.fit = 'u = b*x'\noutputs.end = 'u at x = 1'")
	report, _ := pinn(t, 0, "solve line.toml --set a=3/4 --strict")
	wantText(t, report, "end = 1.5", "line-a_3%2F4")
	for line, want := range map[string]string{
		"solve line.toml --set a":             "NAME=VALUE",
		"solve line.toml --set a=1 --set a=2": "once for each",
		"solve line.toml --set c=1":           `no constant "c"`,
		"solve poisson --set a=1":             "paper/problems",
		"solve line.toml --tolerance 0":       "above zero",
		"solve line.toml --tolerance 2":       "below 1",
	} {
		_, stderr := pinn(t, 2, line)
		wantText(t, stderr, want)
	}
}

func TestStrictFailsARunThatHasNotConverged(t *testing.T) {
	inScratch(t)
	report, _ := pinn(t, 3, "solve mine.toml --strict")
	wantText(t, report, "Not converged")
}

func TestOverflowNamesARemedyThatWorks(t *testing.T) {
	huge := strings.Replace(transport, "u = x at", "u = 1e25*x at", 1)
	inScratch(t, "huge.toml", huge, "wide.toml", strings.Replace(huge, "batch = 8", `batch = 8, precision = "float64"`, 1))
	_, stderr := pinn(t, 1, "solve huge.toml")
	wantText(t, stderr, "too large for float32", `precision = "float64"`)
	pinn(t, 0, "solve wide.toml")
}
