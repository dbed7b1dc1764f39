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
