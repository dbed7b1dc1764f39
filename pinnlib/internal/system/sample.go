package system

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// Purpose separates the random streams that one seed gives.
type Purpose uint64

// The purposes of random numbers.
const (
	ForWeights Purpose = iota + 1
	ForFrequencies
	ForTraining
	ForBalancing
	ForChecking
	ForVerdict
	ForScoring
)

// Stream is the random numbers of one seed, purpose and step, the same on every backend.
func Stream(seed uint64, purpose Purpose, step int) *rand.Rand {
	const odd = 0x9e3779b97f4a7c15 // Multiplying spreads neighbouring seeds and steps over the state.
	return rand.New(rand.NewPCG((seed+1)*odd, (uint64(step)<<8|uint64(purpose))*odd))
}

// Shares splits a batch equally among a site's places. A single point is taken once, and a table
// gives at most its rows.
func (s *System) Shares(site, batch int) []int {
	places := s.Sites[site].Places
	if places == nil {
		return []int{min(batch, s.Sites[site].Rows.Len())}
	}
	shares := make([]int, len(places))
	for i, place := range places {
		shares[i] = max(1, (batch+len(places)-1-i)/len(places))
		if len(place.At) == len(s.Axes) {
			shares[i] = 1
		}
	}
	return shares
}

// Draw samples a site, place after place: uniformly, but that small features are sure of some points.
func (s *System) Draw(site, batch int, rng *rand.Rand) (points Points) {
	if rows := s.Sites[site].Rows; rows != nil {
		if rows.Len() <= batch {
			return rows
		}
		indices := make([]int, batch)
		for i := range indices {
			indices[i] = rng.IntN(rows.Len())
		}
		return rows.Pick(indices)
	}
	for i, n := range s.Shares(site, batch) {
		if place := s.Sites[site].Places[i]; s.Simple(site) {
			points = points.Append(s.Uniform(place, n, rng))
		} else {
			points = points.Append(PointsOf(s.sampler(place).Draw(n, rng), s.Sites[site].Normals))
		}
	}
	return points
}

// Simple reports whether a site's places are whole boxes, and its terms hold neither the normal nor a condition.
// Each axis is then drawn by itself, and saved runs depend on those very points.
func (s *System) Simple(site int) bool {
	own := s.Sites[site]
	return !own.Normals && !own.branches && !slices.ContainsFunc(own.Places, func(p region.Place) bool { return !s.Domain.Plain(p) })
}

// samplers keeps those that a system has made, since each costs a search of its place.
type samplers struct {
	sync.Mutex
	places []region.Place
	made   []*region.Sampler
}

// maxSampledCuts is the most surfaces among which a sampler looks for thin layers. More, as in an image, are a texture.
const maxSampledCuts = 256

func (s *System) sampler(place region.Place) *region.Sampler {
	c := &s.samplers
	c.Lock()
	defer c.Unlock()
	if i := slices.IndexFunc(c.places, func(p region.Place) bool { return samePlace(p, place) }); i >= 0 {
		return c.made[i]
	}
	var switches []*expr.Expr
	for _, t := range s.Terms {
		if slices.ContainsFunc(s.Sites[t.Site].Places, func(p region.Place) bool { return samePlace(p, place) }) {
			switches = append(switches, t.Switches()...)
		}
	}
	if len(switches) > maxSampledCuts {
		switches = nil
	}
	sampler := s.Domain.Sampler(place, cutsOf(switches))
	c.places, c.made = append(c.places, place), append(c.made, sampler)
	return sampler
}

// cutsOf is the surfaces of the switches that geometry can follow, which are those with no Go function.
func cutsOf(switches []*expr.Expr) []region.Surface {
	return region.Surfaces(slices.DeleteFunc(switches, (*expr.Expr).CallsGo)...)
}

// Uniform draws n independent points of a place, without normals.
func (s *System) Uniform(place region.Place, n int, rng *rand.Rand) Points {
	if !s.Domain.Plain(place) {
		return s.sampler(place).Uniform(n, rng).Points
	}
	points := make(Points, len(s.Axes))
	for a, axis := range s.Axes {
		value, fixed := place.At[a]
		points[a] = slices.Repeat([]float64{value}, n)
		for i := 0; i < n && !fixed; i++ {
			points[a][i] = axis.At(rng.Float64())
		}
	}
	return points
}

// Grids joins the product grids of some places, with the coordinates of each free axis from along. It heeds only the
// axes that a place fixes, and so neither the shape nor a condition.
func (s *System) Grids(places []region.Place, along func(axis int, place region.Place) []float64) (points Points) {
	for _, place := range places {
		coordinates := make([][]float64, len(s.Axes))
		for a := range coordinates {
			if value, fixed := place.At[a]; fixed {
				coordinates[a] = []float64{value}
			} else {
				coordinates[a] = along(a, place)
			}
		}
		points = points.Append(Product(coordinates...))
	}
	return points
}

// Everywhere is the whole domain as a list of places.
var Everywhere = []region.Place{{}}

// Jittered covers places evenly with about n points, without normals. A whole box gets a product grid with one random
// coordinate in each of an axis's equal cells: no frequency can hide between them, and a linear head is quick on a grid.
func (s *System) Jittered(places []region.Place, n int, rng *rand.Rand) (points Points) {
	for _, place := range places {
		if !s.Domain.Plain(place) {
			points = points.Append(s.Uniform(place, max(1, n/len(places)), rng))
			continue
		}
		cells := math.Ceil(math.Pow(float64(n)/float64(len(places)), 1/float64(len(s.Axes)-len(place.At))))
		points = points.Append(s.Grids([]region.Place{place}, func(a int, _ region.Place) []float64 {
			xs := make([]float64, int(cells))
			for i := range xs {
				xs[i] = s.Axes[a].At((float64(i) + rng.Float64()) / cells)
			}
			return xs
		}))
	}
	return points
}

// Cover is about n fresh points of a site. A long table gives runs of neighbouring rows, which
// share coordinates if it is a grid.
func (s *System) Cover(site, n int, rng *rand.Rand) (points Points) {
	rows := s.Sites[site].Rows
	switch {
	case rows == nil && s.Simple(site):
		return s.Jittered(s.Sites[site].Places, n, rng)
	case rows == nil:
		return s.Draw(site, n, rng)
	case rows.Len() <= n:
		return rows
	}
	const run = 16
	for points.Len() < n {
		from := rng.IntN(rows.Len())
		points = points.Append(rows.Slice(from, min(from+run, rows.Len())))
	}
	return points
}

// Faces replaces the boundary by the faces of the box that are not periodic, and returns any other place as it is.
func (s *System) Faces(place region.Place) (faces []region.Place) {
	if !place.Boundary || slices.ContainsFunc(s.Space(), expr.Place(place).Fixes) {
		return []region.Place{place}
	}
	for _, a := range s.Space() {
		for _, end := range []float64{s.Axes[a].Min, s.Axes[a].Max} {
			if !s.Axes[a].Periodic {
				at := map[int]float64{a: end}
				maps.Copy(at, place.At)
				faces = append(faces, region.Place{At: at, Where: place.Where})
			}
		}
	}
	return faces
}

// Straight lists the parts of a site through which lines run along the axes: all but the surfaces of regions.
func (s *System) Straight(site int) (places []region.Place) {
	for _, place := range s.Sites[site].Places {
		for _, face := range s.Faces(place) {
			if face.On == nil && !face.Boundary && !(place.Boundary && s.sampler(face).Empty()) {
				places = append(places, face)
			}
		}
	}
	return places
}
