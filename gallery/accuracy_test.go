package gallery_test

import (
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// The errors were measured, and rounded up to a power of ten and to at least 1e-13, below which they differ between
// processors. A problem that is slow to reach rounding stops after some steps.
var measured = []struct {
	name  string
	steps int
	error float64
}{
	{"boundary-layer", 0, 1e-13},
	{"composite", 0, 1e-13},
	{"cantilever", 0, 1e-13},
	{"wall", 0, 1e-13},
	{"limit-cycle", 0, 1e-13},
	{"cubic", 0, 1e-12},
	{"helmholtz", 0, 1e-13},
	{"kovasznay", 0, 1e-13},
	{"drum", 0, 1e-13},
	{"steel-bar", 0, 1e-12},
	{"beam", 0, 1e-12},
	{"kdv", 2, 1e-8},
	{"holes", 4, 1e-6},
	{"inclusion", 4, 1e-6},
	{"l-shape", 6, 1e-3},
}

func TestAccuracy(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	// An error may grow by slack, so that the loss of two digits shows. Its estimate may be off by as much.
	const slack, rounding = 10, 1e-11
	for _, c := range measured {
		t.Run(c.name, func(t *testing.T) {
			p, err := gallery.Problem(c.name, nil)
			if err != nil {
				t.Fatal(err)
			}
			p.Training.Steps = c.steps
			result, err := pinnlib.Solve(t.Context(), p, pinnlib.Options{Backend: "go", Time: time.Minute})
			if err != nil {
				t.Fatal(err)
			}
			estimate := 0.0
			for _, e := range result.EstimatedError {
				if e == nil {
					t.Fatal(result.Verdict)
				}
				estimate = max(estimate, *e)
			}
			t.Logf("the error is %.1e, and its estimate %.1e", result.RelL2, estimate)
			if result.RelL2 == 0 || result.RelL2 > slack*c.error {
				t.Errorf("the error was up to %.0e", c.error)
			}
			if ratio := max(estimate, rounding) / max(result.RelL2, rounding); ratio > slack || ratio < 1.0/slack {
				t.Error("the estimate is far off")
			}
			if c.steps == 0 && !result.Converged {
				t.Error(result.Verdict)
			}
		})
	}
}
