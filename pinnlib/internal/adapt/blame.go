package adapt

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// rougher is how many times more of its solution a leaf must leave out than a neighbour, to be blamed for both.
const rougher = 10

// blamed passes each leaf's share of the error to its roughest neighbour, if that is far rougher. Least squares
// spreads a residual across faces, and the leaf would be refined in vain.
func blamed(leaves []*patch.Cell, diagnoses []diagnosis, shares []float64) []float64 {
	tails, weighted, order := make([]float64, len(leaves)), make([]float64, len(leaves)), make([]int, len(leaves))
	for i, leaf := range leaves {
		volume := floats.Prod(floats.SubTo(make([]float64, len(leaf.Box.Low)), leaf.Box.High, leaf.Box.Low))
		tails[i], weighted[i] = diagnoses[i].tail, diagnoses[i].tail*math.Sqrt(volume)
	}
	floats.ArgsortStable(slices.Clone(tails), order)
	shares = slices.Clone(shares)
	for _, i := range order {
		culprit, most := i, float64(rougher)
		for j := 0; j < len(leaves) && tails[i] > 0; j++ {
			if ratio := min(tails[j]/tails[i], weighted[j]/weighted[i]); ratio > most && touch(leaves[i].Box, leaves[j].Box) {
				culprit, most = j, ratio
			}
		}
		if culprit != i {
			shares[culprit], shares[i] = shares[culprit]+shares[i], 0
		}
	}
	return shares
}

func touch(a, b region.Box) bool {
	for axis, low := range a.Low {
		if low > b.High[axis] || a.High[axis] < b.Low[axis] {
			return false
		}
	}
	return true
}
