package gallery_test

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func TestEveryProblemTrainsUnderAdam(t *testing.T) {
	own, _ := filepath.Glob("*.toml") // The patterns are well formed.
	pinnacle, _ := filepath.Glob("pinnacle/*.toml")
	if own == nil || pinnacle == nil {
		t.Fatal("the gallery is missing")
	}
	for _, path := range append(own, pinnacle...) {
		t.Run(path, func(t *testing.T) {
			p, err := pinnlib.ReadProblem(path)
			if err != nil {
				t.Fatal(err)
			}
			p.Network = pinnlib.Network{Depth: 1, Width: 4, Embeddings: []pinnlib.Embedding{}}
			p.Training = pinnlib.Training{Method: pinnlib.Adam, Steps: 3, Batch: 8, Precision: "float64"}
			result, err := pinnlib.Solve(t.Context(), p, pinnlib.Options{Backend: "go"})
			if err != nil {
				t.Fatal(err)
			}
			if result.Steps != 3 || result.Converged || len(result.Outputs) != len(p.Outputs) {
				t.Errorf("%d steps, %d outputs, and the verdict %q", result.Steps, len(result.Outputs), result.Verdict)
			}
			for _, residual := range result.Residuals {
				if residual.RMS == math.MaxFloat64 {
					t.Errorf("the residual of %s is not finite", residual.Name)
				}
			}
		})
	}
}
