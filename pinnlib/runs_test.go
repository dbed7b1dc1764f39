package pinnlib_test

import (
	"errors"
	"math"
	"os"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func TestRunsKeepsEachProblemApart(t *testing.T) {
	options := pinnlib.Options{Runs: t.TempDir()}
	solve := func(slope float64) *pinnlib.Result {
		result, err := pinnlib.Solve(t.Context(), pinnlib.Problem{
			Domain:    []pinnlib.Axis{{Name: "x", Max: 1}},
			Constants: map[string]float64{"slope": slope},
			Equations: map[string]string{"ode": "u_x = slope", "left": "u = 0 at x = 0"},
		}, options)
		if err != nil {
			t.Fatal(err)
		}
		end, err := result.Model.Evaluate("u", pinnlib.Grid([]float64{1}))
		if err != nil || math.Abs(end[0]-slope) > 1e-9 {
			t.Fatalf("u(1) = %v, %v; want %v", end, err, slope)
		}
		return result
	}
	first := solve(2)
	solve(3)
	if again := solve(2); again.Seconds != first.Seconds {
		t.Errorf("an unchanged problem was solved again")
	}
	if entries, _ := os.ReadDir(options.Runs); len(entries) != 2 {
		t.Errorf("%d runs are kept, want 2", len(entries))
	}
	options.Dir = t.TempDir()
	if _, err := pinnlib.Solve(t.Context(), first.Model.Problem(), options); !errors.Is(err, pinnlib.ErrInput) {
		t.Errorf("Dir with Runs gave %v", err)
	}
}
