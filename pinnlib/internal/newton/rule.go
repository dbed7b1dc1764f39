package newton

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// ManyAxes is the number from which a product of Gauss rules has far more points than a patch has features.
	// The points are then random, and a tree is one patch.
	ManyAxes = 4
	// pointsPerFeature is how many of them keep a fit stable.
	pointsPerFeature = 3
)

// counts gives each axis a few more Gauss points than features.
func counts(b patch.Basis) (counts []int) {
	for _, line := range b.Lines {
		switch {
		case !line.IsPolynomial(): // Gauss points are sparse mid-way, and one band must not pass for another.
			counts = append(counts, line.Size()*min(len(line.Bands)+3, 5)/2+2)
		case len(b.Lines) > 2:
			counts = append(counts, line.Size())
		default:
			counts = append(counts, line.Size()+1)
		}
	}
	return counts
}

// rule gives the points of a place within a box, for a basis.
func (s *Space) rule(place region.Place, within region.Box, cuts []region.Surface, basis patch.Basis) region.Rule {
	if len(s.Axes) < ManyAxes {
		return s.Domain.Rule(place, within, cuts, counts(basis))
	}
	// The basis has fewer features on a surface, or along fewer axes, than in the volume.
	domain, free := s.Domain, basis.Raised(func(int) int { return 0 })
	place.At = cloneAt(place.At)
	for a, low := range within.Low {
		if low == within.High[a] {
			place.At[a] = low
		} else {
			domain.Box = patch.Narrowed(domain.Box, a, low, within.High[a])
		}
		if at, fixed := place.At[a]; fixed && (at < low || at > within.High[a]) {
			return region.Rule{}
		} else if fixed {
			free.Lines[a] = patch.Polynomials(0)
		}
	}
	n := pointsPerFeature * free.Size()
	if domain.Dimension(place) == 0 {
		n = 1
	}
	rule := domain.Sampler(place, cuts).Uniform(n, system.Stream(0, system.ForTraining, n))
	if domain.Shape == nil && place.Where == nil {
		crowd(rule, domain.Box)
	}
	return rule
}

func cloneAt(at map[int]float64) map[int]float64 {
	clone := map[int]float64{}
	for a, value := range at {
		clone[a] = value
	}
	return clone
}

// crowd moves uniform points of a box towards its faces, as Gauss points are, and makes up for it in the weights.
// Coordinates that lie on a face, or are the same throughout, stay.
func crowd(rule region.Rule, box region.Box) {
	for a, local := range patch.Local(box, rule.Points) {
		if len(local) == 0 || slices.Min(local) == slices.Max(local) {
			continue
		}
		for i, x := range local {
			if sin, cos := math.Sincos(math.Pi / 2 * x); math.Abs(x) < 1 {
				rule.Points[a][i] = box.Low[a] + (sin+1)/2*(box.High[a]-box.Low[a])
				rule.Weights[i] *= math.Pi / 2 * cos
			}
		}
	}
}
