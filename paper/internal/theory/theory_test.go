package theory

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

func skipIfSlow(t *testing.T) {
	if backend, _ := pinnlib.Backend(""); testing.Short() || backend == "go" {
		t.Skip("too slow without XLA")
	}
}

func TestPropositions(t *testing.T) {
	s := samples{}
	for seed := range uint64(2) {
		if err := errors.Join(s.twoLayer(t.Context(), seed), s.blocks(t.Context(), seed)); err != nil {
			t.Fatal(err)
		}
	}
	if !s.below("cosine", 1e-4) || !s.below("lemma 1", 1e-10) || !s.below("corrected", 1e-12) {
		t.Errorf("a true statement fails: %v", s)
	}
	if slices.Min(s["lemma 50"]) < 0.1 || slices.Min(s["printed"]) < 0.1 {
		t.Errorf("a misprinted statement holds: %v", s)
	}
}

func TestClaims(t *testing.T) {
	skipIfSlow(t)
	orderSigmas = orderSigmas[:1] // Each takes seconds.
	s, err := measure(t.Context(), 3)
	if err != nil {
		t.Fatal(err)
	}
	// Figure 6's order does not reproduce: N(0, σ²) is denser at 1 cycle than at 10, whatever σ is.
	fail := []string{"Lemma 3.1", "Proposition 3.3", "Figure 6", "Figure 6, at any σ"}
	for _, c := range s.claims() {
		if c.Reproduced == slices.Contains(fail, c.Subject) {
			t.Errorf("%+v", c)
		}
	}
	for seed, slow := range s["high 1"] {
		if quick := s["high 10"][seed]; quick > slow/10 {
			t.Errorf("seed %d: the high frequency takes %v steps with σ = 10, and %v with σ = 1", seed, quick, slow)
		}
	}
}

// The order of learning follows the kernel: features around 10 cycles do put the high frequency first.
func TestABandOfFeaturesLearnsTheHighFrequencyFirst(t *testing.T) {
	skipIfSlow(t)
	for seed := range uint64(2) {
		var band pinnlib.Embedding
		for _, offset := range gaussian(50, 1, seed) {
			band.Frequencies = append(band.Frequencies, []float64{10 + offset})
		}
		network := fourier(10)
		network.Embeddings[0] = band
		c, err := fit(t.Context(), twoScales, network, seed, []int{0, 5, 10})
		if err != nil {
			t.Fatal(err)
		}
		if c.halving(c.high) >= c.halving(c.low) {
			t.Errorf("seed %d: the error is %v at 10 cycles, and %v at 1", seed, c.high, c.low)
		}
	}
}

func TestFigure(t *testing.T) {
	for _, number := range []int{1, 8} {
		if _, err := Figure(t.Context(), number); !errors.Is(err, pinnlib.ErrInput) || Name(number) != "" {
			t.Errorf("figure %d: got %v, want bad input and no name", number, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for number := 2; number <= 7; number++ {
		if _, err := Figure(cancelled, number); !errors.Is(err, context.Canceled) || Name(number) == "" {
			t.Errorf("figure %d: got %v, want a cancellation and a name", number, err)
		}
	}
	skipIfSlow(t)
	draw := func(figure viz.Figure, err error) {
		t.Helper()
		if err == nil {
			_, err = figure.PNG()
		}
		if err != nil {
			t.Error(err)
		}
	}
	draw(Figure(t.Context(), 2)) // one of each kind
	draw(Figure(t.Context(), 4))
	draw(fitFigure(t.Context(), sparse, 10, []int{1, 10}))
}
