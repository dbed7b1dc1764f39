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
	// pointsPerFeature is how many of them keep a fit stable. Chance evens out in a large one, which makes do with
	// leanPoints for each feature and sparePoints more.
	pointsPerFeature, leanPoints, sparePoints = 3, 1.25, 1000
)

// counts gives each axis a few more Gauss points than features.
func counts(b patch.Basis) (counts []int) {
	for _, line := range b.Lines {
		switch {
		case !line.IsPolynomial(): // Gauss points are sparse mid-way, and one band must not pass for another.
			counts = append(counts, line.Size()*min(len(line.Bands)+3, 5)/2+2)
		case line.Apart || len(b.Lines) > 2 && !b.IsSnapshot():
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
	n := min(pointsPerFeature*free.Size(), int(leanPoints*float64(free.Size()))+sparePoints)
	if domain.Dimension(place) == 0 {
		n = 1
	}
	rule := domain.Sampler(place, cuts).Uniform(n, system.Stream(0, system.ForTraining, n))
	if place.Where == nil && (domain.Shape == nil || place.On == nil) {
		crowd(rule, domain)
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
// Coordinates that lie on a face, are the same throughout, or that the shape depends on, stay.
func crowd(rule region.Rule, domain region.Domain) {
	box := domain.Box
	for a, local := range patch.Local(box, rule.Points) {
		if len(local) == 0 || slices.Min(local) == slices.Max(local) || domain.Shape != nil && domain.Shape.Uses(a, a+1) {
			continue
		}
		for i, x := range local {
			if sin, cos := math.Sincos(math.Pi / 2 * onLattice(x)); math.Abs(x) < 1-1e-9 {
				rule.Points[a][i] = box.Low[a] + (onLattice(sin*(1-0x1p-20))+1)/2*(box.High[a]-box.Low[a])
				rule.Weights[i] *= math.Pi / 2 * cos
			}
		}
	}
}

// onLattice moves a local coordinate to the middle of a fine cell. Equal windows then have the same points whatever the
// rounding of their times, and share their factorisation.
func onLattice(x float64) float64 { return (math.Floor(x*0x1p20) + 0.5) * 0x1p-20 }
