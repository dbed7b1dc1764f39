package pinnlib

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

var errNormalInside = errors.New(`a normal exists only on a place that bounds the domain, such as "on boundary" or "at x = 0", ` +
	"and not inside it, at a single point or on a periodic face")

// locate checks the places at which e is wanted against the domain. A plain box's boundary becomes its faces.
func (c *compiled) locate(e *expr.Expr, written []expr.Place) (places []region.Place, err error) {
	for i, place := range written {
		if err := c.snap(place); err != nil {
			return nil, err
		}
		before := len(places)
		for _, part := range c.parts(region.Place(place)) {
			found, err := c.exists(part, e.UsesNormal(len(c.system.Axes)))
			if err != nil {
				return nil, err
			}
			if found {
				places = append(places, part)
			}
		}
		if len(places) == before {
			which := "its place"
			if len(written) > 1 {
				which = fmt.Sprintf("place %d of %d", i+1, len(written))
			}
			return nil, fmt.Errorf("%s is empty: none of it lies in the domain or on its edge; "+
				"check it against [domain], shape and periodic", which)
		}
	}
	return places, nil
}

// exists reports whether a place has any point. It is an error if it has, and lacks a normal that is wanted.
func (c *compiled) exists(place region.Place, wantsNormal bool) (bool, error) {
	if c.system.Domain.Plain(place) && !wantsNormal {
		return true, nil
	}
	sampler := c.system.Domain.Sampler(place, nil)
	if !sampler.Empty() && wantsNormal && !sampler.Bounds() {
		return true, errNormalInside
	}
	return !sampler.Empty(), nil
}

// snapWithin is the share of an axis by which a place may miss its end through rounding.
const snapWithin = 1e-12

// snap moves a place that misses an end of its axis by rounding onto that end, and refuses one beyond it.
func (c *compiled) snap(place expr.Place) error {
	for _, a := range slices.Sorted(maps.Keys(place.At)) {
		axis, value := c.system.Axes[a], place.At[a]
		for _, end := range []float64{axis.Min, axis.Max} {
			if math.Abs(value-end) <= snapWithin*axis.Length() {
				place.At[a] = end
			}
		}
		if !(axis.Min <= place.At[a] && place.At[a] <= axis.Max) {
			return fmt.Errorf("%s = %v is outside the domain [%v, %v]; move the place or widen the domain",
				axis.Name, value, axis.Min, axis.Max)
		}
	}
	return nil
}

// parts splits the boundary of a domain with no shape into its faces, so that a short side gets as many points as a
// long one. Any other place stays whole.
func (c *compiled) parts(place region.Place) []region.Place {
	if c.system.Domain.Shape != nil {
		return []region.Place{place}
	}
	return c.system.Faces(place)
}

func (c *compiled) variesInSpace(e *expr.Expr) bool {
	return e.Holds(func(p *expr.Expr) bool {
		return p.Op == expr.OpJet || p.Op == expr.OpColumn && p.Index != c.scope.Time()
	})
}

// pinned gives the places of e, with none for the whole domain. If e is the same all over space, as in integral(p) = 0,
// it fixes space at one point inside the domain, which makes a single row for each time.
func (c *compiled) pinned(e *expr.Expr, places []expr.Place) []expr.Place {
	if places == nil {
		places = []expr.Place{{}}
	}
	if c.variesInSpace(e) {
		return places
	}
	point := c.system.Domain.Sampler(region.Place{}, nil).Uniform(1, system.Stream(0, system.ForChecking, 0)).Points
	for i, place := range places {
		if place.On != nil || place.Boundary || place.Where != nil || slices.ContainsFunc(c.system.Space(), place.Fixes) {
			continue
		}
		places[i].At = map[int]float64{}
		maps.Copy(places[i].At, place.At)
		for _, a := range c.system.Space() {
			places[i].At[a] = point[a][0]
		}
	}
	return places
}
