package fourier

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// survey is what the starts, sources and coefficients ask of a grid. Its harmonics are those of the whole domain.
type survey struct {
	// They all repeat so many times along each axis.
	copies grid
	// highest is the last harmonic in them, and gap the longest way from one strong harmonic to the next.
	highest, gap grid
	// noise is the share of them, and so of the fields, that no grid holds: rounding, or a faint kink.
	noise float64
}

const (
	// rounding is the share of a field's size that is lost in evaluating and transforming it.
	rounding = 2e-15
	// A function that is not smooth or not periodic by less than roughest of its deviation is taken to be noisy.
	roughest = 1e-8
	// A harmonic counts towards a period from faintest of a function's size, and towards a gap from strong of its peak.
	faintest, strong = 1e-14, 1e-2
	// A box in which no feature can hide gets so many points along an axis of space, and of time.
	pointsInBox, timesInBox = 16, 4
	// mostSampled bounds the values that one known function is sampled for on a grid.
	mostSampled = 1 << 22
)

// survey fails if some known function is not smooth and periodic.
func (e *equations) survey(boxes []region.Box, breaks []float64) (v survey, ok bool) {
	first, start := grid{1, 1, 1}, e.Axes[e.Time()].Min
	for slot := range first {
		for _, box := range boxes {
			if a := e.axis(slot); a >= 0 {
				first[slot] = max(first[slot], sizeFrom(int(min(mostAlong+1, pointsInBox*e.Axes[a].Length()/(box.High[a]-box.Low[a])))))
			}
		}
	}
	var times []float64
	for i, end := range breaks[1:] {
		for k := range timesInBox {
			times = append(times, breaks[i]+(end-breaks[i])*(float64(k)+1/math.Phi)/timesInBox)
		}
	}
	knowns := slices.Clone(e.starts)
	for _, rate := range e.rest {
		knowns = append(knowns, rate.Knowns()...)
	}
	v.noise = rounding
	for i, known := range knowns {
		when, t := times, e.Time()
		if i < len(e.starts) || !known.Uses(t, t+1) {
			when = []float64{start}
		}
		if (known.Uses(0, t) || known.Uses(t+1, len(e.Axes))) && !v.include(e, known, first, when) {
			return v, false
		}
	}
	for slot := range v.copies {
		v.copies[slot] = max(v.copies[slot], 1)
	}
	return v, true
}

// include refines a grid until the next gives the same spectrum, or one that is hardly better.
func (v *survey) include(e *equations, known *expr.Expr, g grid, times []float64) bool {
	for before := math.Inf(1); ; {
		finer := g
		for slot, n := range g {
			if n > 1 {
				finer[slot] = sizeFrom(n + n/3)
			}
		}
		if slices.Max(finer[:]) > mostAlong || finer.points()*len(times) > mostSampled {
			return false
		}
		var all energies
		var size, distance float64
		whole, transforms := e.cell(grid{1, 1, 1}), []transform{newTransform(g), newTransform(finer)}
		for _, time := range times {
			coarse, fine := e.sample([]*expr.Expr{known}, whole, transforms[0], time), e.sample([]*expr.Expr{known}, whole, transforms[1], time)
			all.add(1, fine.energies(0))
			size = math.Hypot(size, fine.rms(0))
			fine.add(-1, coarse)
			distance = math.Hypot(distance, fine.rms(0))
		}
		switch {
		case math.IsNaN(distance) || math.IsInf(size, 0):
			return false
		case size == 0:
			return true
		case distance <= rounding*size || distance <= roughest*all.deviation() && distance > before/2:
			v.add(all, size, max(rounding*size, 2*distance))
			return true
		}
		g, before = finer, distance
	}
}

func (v *survey) add(all energies, size, noise float64) {
	v.noise = max(v.noise, noise/size)
	for slot, line := range all {
		v.highest[slot] = max(v.highest[slot], needed(line, noise))
		last, peak := 0, slices.Max(line)
		for k, square := range line {
			if math.Sqrt(square) <= faintest*size {
				continue
			}
			if v.copies[slot] = gcd(v.copies[slot], k); square > strong*strong*peak {
				v.gap[slot], last = max(v.gap[slot], k-last), k
			}
		}
	}
}

func gcd(a, b int) int {
	for b > 0 {
		a, b = b, a%b
	}
	return a
}
