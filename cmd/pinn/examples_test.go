package main

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func solved(t *testing.T, arguments string) (result pinnlib.Result) {
	t.Helper()
	stdout, _ := pinn(t, 0, "solve --json --time 30s "+arguments)
	check(t, json.Unmarshal([]byte(stdout), &result))
	return result
}

func TestExamplesAreListedAndPrinted(t *testing.T) {
	list, _ := pinn(t, 0, "examples")
	for _, want := range []string{"gray-scott", "A wall of two layers.", "kuramoto-sivashinsky"} {
		if !strings.Contains(list, want) {
			t.Errorf("%q is missing from\n%s", want, list)
		}
	}
	for line := range strings.Lines(list) {
		if strings.HasPrefix(line, " ") && !strings.HasSuffix(line, ".\n") {
			t.Errorf("this ends in mid-sentence: %s", line)
		}
	}
	if text, _ := pinn(t, 0, "examples wave"); !strings.Contains(text, "[network]") {
		t.Errorf("wave is not the paper's:\n%s", text)
	}
	if _, stderr := pinn(t, 2, "examples ../go.mod"); !strings.Contains(stderr, "no example") {
		t.Error(stderr)
	}
}

func TestACopyOfAnExampleGivesItsResult(t *testing.T) {
	text, hint := pinn(t, 0, "examples pipe")
	if !strings.Contains(hint, "pinn examples readings/pipe.csv") {
		t.Errorf("the hint is %q", hint)
	}
	readings, _ := pinn(t, 0, "examples readings/pipe.csv")
	inScratch(t, "copy.toml", text)
	check(t, os.Mkdir("readings", 0o755))
	check(t, os.WriteFile("readings/pipe.csv", []byte(readings), 0o644))
	own, copied := solved(t, "pipe").Unknowns["mu"], solved(t, "copy.toml").Unknowns["mu"]
	if own != copied || math.Abs(own/0.003-1) > 0.05 {
		t.Errorf("mu is %v, and %v from the copy", own, copied)
	}
}

func TestAnExampleSweeps(t *testing.T) {
	inScratch(t)
	solved(t, "bratu")
	if peak := solved(t, "bratu --set lambda=2 --from runs/bratu").Outputs["peak"]; math.Abs(peak-0.3289524213) > 1e-9 {
		t.Errorf("the peak is %v", peak)
	}
}

func TestAFileComesBeforeAnExampleOfItsName(t *testing.T) {
	inScratch(t, "wall", transport)
	if method := solved(t, "wall").Method; method != pinnlib.Adam {
		t.Errorf("the method is %s, and not the file's", method)
	}
}
