package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if !served() {
		os.Exit(m.Run())
	}
}

func TestEveryProblemLoadsAndCanBeScored(t *testing.T) {
	for _, target := range expand([]string{"targets", "ten", "sixteen", scaledPrefix + "2"}) {
		p, err := load(target.name, t.TempDir())
		if err != nil || p.Exact == nil && references[target.name] == nil && published[target.name] == nil {
			t.Errorf("%s has no solution to be scored by: %v", target.name, err)
		}
	}
	for _, name := range awkwardNames() {
		if _, err := load(name, t.TempDir()); err != nil { // Whether the solver accepts it is for the benchmark to say.
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestALedgerResumes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "kept.json")
	run := func(name string) outcome {
		l, err := openLedger(path)
		if err != nil {
			t.Fatal(err)
		}
		o, err := l.run(trial{Name: name, Time: 20 * time.Second, Backend: backendOfPatches})
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	first := run("bratu")
	if e := first.Scores[0].Error; e == nil || *e > 1e-10 {
		t.Errorf("the error is %s: %s", short(e), first.summary())
	}
	if again := run("bratu"); again.Seconds != first.Seconds {
		t.Error("it ran again")
	}
	if run("absent").Failure == "" {
		t.Error("a problem that does not exist did not fail")
	}
}

func TestATallyNamesEachFault(t *testing.T) {
	var sum tally
	for _, c := range []struct {
		truth, estimate *float64
		converged       bool
		tolerance       float64
		fault           string
	}{
		{new(1e-6), new(2e-6), true, 0, ""},
		{new(1e-15), new(1e-12), true, 0, ""},
		{new(2e-4), new(1e-4), true, 1e-3, ""},
		{new(2e-4), new(1e-6), true, 0, "wrongly converged"},
		{nil, new(1e-9), true, 0, "wrongly converged"},
		{new(1e-3), nil, false, 0, "no estimate"},
		{new(1e-3), new(0.05), false, 0, "50 times too large"},
		{new(5.0), new(2e-3), false, 0, "50 times too small"},
	} {
		o := outcome{Scores: []score{{Of: ofFields, Error: c.truth, Estimate: c.estimate}}, Converged: c.converged}
		if fault := sum.add(trial{Tolerance: c.tolerance}, o); fault != c.fault {
			t.Errorf("an error of %s, estimated at %s, has the fault %q", short(c.truth), short(c.estimate), fault)
		}
	}
	if sum.wrongly != 2 || sum.compared != 5 || sum.wellEstimated != 2 {
		t.Errorf("the tally is %v", sum)
	}
	near(t, "the worst underestimate", sum.worstRatio, 200, 1e-9)
}
