package adapt

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// A solution is unique if no change of the fields leaves the residual as it is. The change that moves it least is
// found by inverse iteration, and so whatever its shape.
const (
	// Amplifications from which rounding may have hidden a free change, and from which it must be one.
	doubtfulAmplification, certainAmplification = 1e5, 1e11
	// lostAbove is the share of a change that its own effect on the rows must fail to restore for it to be free.
	lostAbove = 0.3
	// A well-posed problem amplifies alike in every space. Growth by this factor in the richer one is suspect.
	suspectGrowth, suspectAbove = 5, 30
	// doubtedTries is the number of trees on which a free change is believed without a suspicion.
	doubtedTries = 2
	// freeDamping keeps the free changes from swamping the rest of a solution.
	freeDamping = 1e-4
)

// amplification is the most that the fields can change, in their units, for a change of 1 in the rows. The
// mode is that change, of size 1.
func amplification(l *newton.Linear, units []float64) (gain float64, mode []float64) {
	rng, weights := system.Stream(0, system.ForChecking, 1), make([]float64, len(units))
	for f, unit := range units {
		weights[f] = 1 / (unit * unit)
	}
	mode = l.Random(units, rng)
	for range 2 {
		floats.Scale(1/relativeSize(l, mode, units), mode)
		_, mode, gain = l.Adjoint(l.Gradient(mode, weights))
	}
	floats.Scale(1/relativeSize(l, mode, units), mode)
	return gain, mode
}

func relativeSize(l *newton.Linear, x, units []float64) float64 {
	sizes := l.Measure(x).RMS()
	floats.Div(sizes, units)
	return max(floats.Norm(sizes, 2), math.SmallestNonzeroFloat32)
}

// probe looks for a free change in the rich space.
func (a *attempt) probe(l *newton.Linear, inDoubt bool) {
	units := l.Scales()
	gain, mode := amplification(l, units)
	a.amplification[1], a.mode = gain, l.Model(mode).Windows[0]
	if !inDoubt && !a.suspect() {
		return
	}
	if a.free = gain > certainAmplification; !a.free && gain > doubtfulAmplification {
		floats.Sub(mode, l.Step(l.Effect(mode)))
		a.free = relativeSize(l, mode, units) > lostAbove
	}
}

// suspect reports whether richer spaces may yet show a free change.
func (a *attempt) suspect() bool {
	return !a.graded && a.amplification[1] > suspectAbove && a.amplification[1] > suspectGrowth*a.amplification[0]
}

// provesFree reports whether a free change is certain, after so many suspicions in a row.
func (a *attempt) provesFree(suspicions int) bool {
	return a.free || suspicions >= mostSuspicions && a.amplification[1] > doubtfulAmplification
}

// gradedBelow is the share of the domain's length under which a patch blurs the test.
const gradedBelow = 1e-3

func (s *Solver) graded(tree *patch.Cell) bool {
	for leaf := range tree.Leaves() {
		for a, low := range leaf.Box.Low {
			if leaf.Box.High[a]-low < gradedBelow*(tree.Box.High[a]-tree.Box.Low[a]) {
				return true
			}
		}
	}
	return false
}
