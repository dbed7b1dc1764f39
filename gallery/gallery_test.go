package gallery_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func TestEveryProblemTrainsUnderAdam(t *testing.T) {
	for _, name := range gallery.Names() {
		t.Run(name, func(t *testing.T) {
			p, err := gallery.Problem(name, nil)
			if err != nil {
				t.Fatal(err)
			}
			p.Network = pinnlib.Network{Depth: 1, Width: 4, Embeddings: []pinnlib.Embedding{}}
			p.Training = pinnlib.Training{Method: pinnlib.Adam, Steps: 3, Batch: 8, Precision: "float64"}
			trained := errors.New("trained")
			stopBeforeVerdict := func(m *pinnlib.Model) error {
				if m.Step() < p.Training.Steps {
					return nil
				}
				return trained
			}
			// A loss that is not finite would end the solve with another error.
			options := pinnlib.Options{Backend: "go", Time: time.Minute, Observe: stopBeforeVerdict, ObserveEvery: 3}
			if _, err := pinnlib.Solve(t.Context(), p, options); !errors.Is(err, trained) {
				t.Errorf("the solve ended with %v", err)
			}
		})
	}
}

func TestEveryProblemHasItsOwnNameAndSaysWhatItIs(t *testing.T) {
	names := slices.Concat(gallery.Names(), paper.Names())
	if distinct := slices.Compact(slices.Sorted(slices.Values(names))); len(distinct) != len(names) {
		t.Errorf("a name occurs twice in %q", names)
	}
	if n := len(gallery.Pinnacle()); n != 22 {
		t.Errorf("%d of PINNacle's 22 cases are here", n)
	}
	for _, name := range gallery.Names() {
		if text, err := gallery.Text(name); !strings.HasPrefix(text, "# ") {
			t.Errorf("%s does not start with a comment: %v", name, err)
		}
	}
}
