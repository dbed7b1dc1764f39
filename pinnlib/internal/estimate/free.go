package estimate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Freedom describes a change of the fields that the equations do not feel.
type Freedom struct {
	Field string
	// Level is set if the change is a constant in space.
	Level bool
	// Open lists the places that have fewer conditions on the field than its derivatives call for, such as "at x = 1".
	Open []string
	// Peak is a point near which the change is largest.
	Peak []float64
}

const (
	freePoints = 1024
	// levelBelow is the slope, over the length of an axis and relative to the change, under which it is a constant.
	levelBelow = 1e-3
)

// Explain describes an answer's free change.
func Explain(s *system.System, a *adapt.Answer) Freedom {
	points := s.Uniform(region.Place{}, freePoints, system.Stream(0, system.ForVerdict, 5))
	if t := s.Time(); t >= 0 { // The change is that of the first window.
		for i, time := range points[t] {
			points[t][i] = a.Free.Box.Low[t] + (s.Axes[t].Unit(time)+0.5)*(a.Free.Box.High[t]-a.Free.Box.Low[t])
		}
	}
	mode := patch.Model{System: s, Windows: []*patch.Cell{a.Free}}
	values, sizes := mode.Jets(points, s.FieldJets()), make([]float64, len(s.Fields))
	for f, jet := range s.FieldJets() {
		if sizes[f] = system.RMS(values[jet]); f < len(a.Units) && slices.Min(a.Units) > 1e-9*slices.Max(a.Units) {
			sizes[f] /= a.Units[f]
		}
	}
	field := expr.Jet{Field: floats.MaxIdx(sizes)}
	free := Freedom{Field: s.Fields[field.Field], Open: openPlaces(s, field.Field), Level: len(s.Space()) > 0}
	peak := slices.Index(values[field], slices.MaxFunc(values[field], func(u, v float64) int { return int(math.Copysign(1, u*u-v*v)) }))
	for _, column := range points {
		free.Peak = append(free.Peak, column[peak])
	}
	for _, axis := range s.Space() {
		slope := field
		slope.Order[axis] = 1
		steepness := system.RMS(mode.Jets(points, []expr.Jet{slope})[slope]) * s.Axes[axis].Length()
		free.Level = free.Level && steepness < levelBelow*system.RMS(values[field])
	}
	return free
}

// openPlaces counts conditions: along an axis of order k a field needs k at the start of time, or k between the
// two ends in space.
func openPlaces(s *system.System, field int) (open []string) {
	count := func(holds func(region.Place) bool) (n int) {
		for _, t := range s.Terms {
			onField := slices.ContainsFunc(t.Jets(), func(j expr.Jet) bool { return j.Field == field })
			if onField && slices.ContainsFunc(s.Sites[t.Site].Places, holds) {
				n++
			}
		}
		return n
	}
	for a, axis := range s.Axes {
		order, ends := int(newton.Orders(s)[field][a]), [2]float64{axis.Min, axis.Max}
		var counts [2]int
		for side, end := range ends {
			counts[side] = count(func(p region.Place) bool {
				at, fixed := p.At[a]
				return fixed && at == end || a != s.Time() && (p.Boundary || p.BoxOnly)
			})
		}
		for side, end := range ends {
			face := region.Place{At: map[int]float64{a: end}}
			short := counts[side] < (order+1)/2
			if a == s.Time() {
				short = side == 0
			}
			if short && counts[0]+counts[1] < order && !axis.Periodic && !s.Domain.Sampler(face, nil).Empty() {
				open = append(open, fmt.Sprintf("at %s = %.6g", axis.Name, end))
			}
		}
	}
	if s.Domain.Shape != nil && count(func(p region.Place) bool { return p.On != nil || p.Boundary && !p.BoxOnly }) == 0 {
		open = append(open, "on the shape's boundary")
	}
	return open
}

// Point writes coordinates as a place does.
func Point(s *system.System, point []float64) string {
	var parts []string
	for a, axis := range s.Axes {
		// Digits beyond a thousandth of the axis would only tell of the patch that the point came from.
		step := math.Pow(10, math.Floor(math.Log10(axis.Length()))-3)
		parts = append(parts, fmt.Sprintf("%s = %.7g", axis.Name, math.Round(point[a]/step)*step+0))
	}
	return strings.Join(parts, " and ")
}
