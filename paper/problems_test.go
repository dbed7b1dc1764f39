package paper

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

func TestProblemsCompile(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Problem(cancelled, "gray-scott", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("making the data after a cancellation gave %v", err)
	}

	// A small data set in the cache is taken as it is. Its first snapshot is before the domain.
	cache, _ := os.UserCacheDir()
	file, err := os.Create(filepath.Join(cache, "multiscalepinn", "gray-scott.npz"))
	if err != nil {
		t.Fatal(err)
	}
	space := dataset.Array{Shape: []int{2}, Values: []float64{-1, 0}}
	field := dataset.Array{Shape: []int{2, 2, 3}, Values: floats.Span(make([]float64, 12), 0, 1)}
	arrays := map[string]dataset.Array{"x": space, "y": space, "t": {Shape: []int{3}, Values: []float64{0, 3500, 4000}}, "u": field, "v": field}
	if err := errors.Join(dataset.WriteNPZ(file, arrays), file.Close()); err != nil {
		t.Fatal(err)
	}
	for _, name := range Names() {
		p, err := Problem(t.Context(), name, nil)
		if err != nil {
			t.Fatal(err)
		}
		model, err := pinnlib.Init(p, pinnlib.Options{Backend: "go"})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if eps := model.Unknowns(); name == "gray-scott" && !floats.EqualApprox([]float64{math.Log(eps["eps1"]), math.Log(eps["eps2"])}, []float64{-10, -10}, 1e-12) {
			t.Errorf("the diffusion rates start at %v, want exp(-10)", eps)
		}
	}
	if _, err := Problem(t.Context(), "Poisson", nil); !errors.Is(err, pinnlib.ErrInput) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestCompare(t *testing.T) {
	for relL2, want := range map[float64]string{1e-4: "does better", 2.2e-3: "matches", 3e-3: "falls short"} {
		if got := Compare("poisson", &pinnlib.Result{RelL2: relL2}); !strings.Contains(got, want) {
			t.Errorf("an error of %v gives %q, which lacks %q", relL2, got, want)
		}
	}
	result := &pinnlib.Result{Unknowns: map[string]float64{"eps1": 1e-5, "eps2": 1e-5}}
	if got := Compare("gray-scott", result); !strings.HasPrefix(got, "eps1 is 1.00e-05 (off by 50.0%) here, and 1.95e-05") {
		t.Errorf("the rates give %q", got)
	}
	if got := Compare("poisson.toml", result); got != "" {
		t.Errorf("a user's file gives %q", got)
	}
}
