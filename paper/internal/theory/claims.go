package theory

import (
	"context"
	"fmt"
	"slices"
)

// Claim is a statement of the paper beside what we measure.
type Claim struct {
	Subject, Paper, Ours string
	// Reproduced is true only if the statement holds, as printed, for every seed.
	Reproduced bool
}

// Claims measures section 3 for seeds 0 to 4. It takes a minute or two on XLA.
func Claims(ctx context.Context) ([]Claim, error) {
	s, err := measure(ctx, 5)
	if err != nil {
		return nil, err
	}
	return s.claims(), nil
}

// samples holds each measured quantity by name, with one value a seed.
type samples map[string][]float64

func (s samples) add(name string, value float64) { s[name] = append(s[name], value) }

func measure(ctx context.Context, seeds uint64) (samples, error) {
	s := samples{}
	for seed := range seeds {
		for _, experiment := range []func(context.Context, uint64) error{s.twoLayer, s.blocks, s.decay, s.eigenvectors, s.order, s.orderBySigma, s.overfitting} {
			if err := experiment(ctx, seed); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// span is the range of a quantity over the seeds.
func (s samples) span(format, name string) string {
	least, most := fmt.Sprintf(format, slices.Min(s[name])), fmt.Sprintf(format, slices.Max(s[name]))
	if least == most {
		return least
	}
	return least + " to " + most
}

func (s samples) below(name string, limit float64) bool { return slices.Max(s[name]) < limit }

// rising counts the seeds for which the quantities rise strictly, in the order given.
func (s samples) rising(names ...string) (count int) {
	for seed := range s[names[0]] {
		rises := true
		for i, name := range names[1:] {
			rises = rises && s[name][seed] > s[names[i]][seed]
		}
		if rises {
			count++
		}
	}
	return count
}

func (s samples) claims() []Claim {
	seeds := len(s["decay"])
	always := func(names ...string) bool { return s.rising(names...) == seeds }
	halving := func(run string) string {
		return fmt.Sprintf("the error halves by step %s at 1 cycle and %s at 10", s.span("%.0f", "low "+run), s.span("%.0f", "high "+run))
	}
	var centroids []string
	centroidText := "centroid of the first six, in cycles"
	for _, sigma := range frequencySigmas {
		centroids = append(centroids, fmt.Sprint("centroid ", sigma))
		centroidText += fmt.Sprintf("; σ = %v: %s", sigma, s.span("%.1f", centroids[len(centroids)-1]))
	}
	orderText, anySigma := "seeds in which it does, and the kernel's rate at 10 cycles over that at 1", false
	for _, sigma := range orderSigmas {
		high, low := fmt.Sprint("high left ", sigma), fmt.Sprint("low left ", sigma)
		orderText += fmt.Sprintf("; σ = %v: %d, %s", sigma, s.rising(high, low), s.span("%.2f", fmt.Sprint("rate ratio ", sigma)))
		anySigma = anySigma || always(high, low)
	}
	return []Claim{
		{"Eq. 3.8", "the error decays along each eigenvector at a rate set by its eigenvalue",
			fmt.Sprintf("at width %d the worst of the five leading rates is off by %s%%", wideWidth, s.span("%.1f", "decay")), s.below("decay", 10)},
		{"Lemma 3.1", "every eigenfunction of the two-layer kernel solves Δg = −‖B‖²g/m",
			fmt.Sprintf("relative misfit %s with one frequency, but %s with 50", s.span("%.0e", "lemma 1"), s.span("%.2f", "lemma 50")), s.below("lemma 50", 1e-2)},
		{"Proposition 3.2", "the kernel cos b(x − x′) has eigenvalues (1 ± sin b/b)/2",
			fmt.Sprintf("off by %s on %d points", s.span("%.0e", "cosine"), quadraturePoints), s.below("cosine", 1e-4)},
		{"Proposition 3.3", "QᵀKQ = PᵀΛP, with Λ = diag(Λu, Λr − BᵀΛu⁻¹B)",
			fmt.Sprintf("relative misfit %s as printed, and %s for P(QᵀKQ)Pᵀ = diag(Λu, Λr − BΛu⁻¹Bᵀ)", s.span("%.0e", "printed"), s.span("%.0e", "corrected")), s.below("printed", 1e-2)},
		{"Figures 2 and 3", "the eigenvalues fall more slowly for σ = 10 than for σ = 1",
			fmt.Sprintf("%s of 100 exceed 0.001 of the first, against %s", s.span("%.0f", "rank 10"), s.span("%.0f", "rank 1")), always("rank 1", "rank 10")},
		{"Figure 4", "the frequency of the leading eigenvectors rises with σ", centroidText, always(centroids...)},
		{"Figure 5", "σ = 1 learns the low frequency first", halving("1"), always("low 1", "high 1")},
		{"Figure 6", "σ = 10 learns the high frequency first",
			fmt.Sprintf("in %d of %d seeds: %s; in the code's conventions in %d: %s", s.rising("high 10", "low 10"), seeds, halving("10"), s.rising("high code", "low code"), halving("code")),
			always("high 10", "low 10")},
		{"Figure 6, at any σ", "some σ learns the high frequency first", orderText, anySigma},
		{"Figures 5 and 6, speed", "σ = 10 fits the target much sooner",
			fmt.Sprintf("test error %s at step 100, against %s for σ = 1", s.span("%.1e", "error 10"), s.span("%.2f", "error 1")), always("error 10", "error 1")},
		{"Figures 5 and 6, change", "the parameters and the kernel move less for σ = 10",
			fmt.Sprintf("by step %d the parameters move by %s against %s, and the kernel by %s against %s", orderSteps,
				s.span("%.2f", "change 10"), s.span("%.2f", "change 1"), s.span("%.2f", "drift 10"), s.span("%.2f", "drift 1")),
			always("change 10", "change 1") && always("drift 10", "drift 1")},
		{"Figure 7", "σ = 10 overfits 20 points",
			fmt.Sprintf("training error %s and test error %s; σ = 1 has test error %s", s.span("%.0e", "train 10"), s.span("%.2f", "test 10"), s.span("%.0e", "test 1")),
			s.below("train 10", 1e-2) && slices.Min(s["test 10"]) > 0.1 && always("test 1", "test 10")},
	}
}
