package fourier

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// node is the i-th extreme of the Chebyshev polynomial of a degree, as a share of a window.
func node(i, degree int) float64 { return (1 - math.Cos(math.Pi*float64(i)/float64(degree))) / 2 }

// polynomial is Tₖ at that node.
func polynomial(k, i, degree int) float64 {
	return math.Cos(math.Pi * float64(k*(degree-i)%(2*degree)) / float64(degree))
}

// share is what the value at a node adds to the coefficient of Tₖ.
func share(k, i, degree int) float64 {
	s := 2 * polynomial(k, i, degree) / float64(degree)
	for _, index := range []int{k, i} {
		if index%degree == 0 {
			s /= 2
		}
	}
	return s
}

// weight is a node's in the mean over the window, by Clenshaw and Curtis's rule.
func weight(i, degree int) (w float64) {
	for k := 0; k <= degree; k += 2 {
		w += share(k, i, degree) / float64(1-k*k)
	}
	return w
}

// series is the fields in a window: a spectrum for each Chebyshev polynomial in time, all on one grid.
type series []spectrum

// interpolate goes through snapshots at the nodes, or holds a lone one, and then drops the harmonics and the degrees
// that each field can spare within a tolerance.
func interpolate(snapshots []spectrum, tolerances []float64) series {
	degree, g := len(snapshots)-1, grid{1, 1, 2}
	for f, tolerance := range tolerances {
		var all energies
		for _, u := range snapshots {
			all.add(1/float64(len(snapshots)), u.energies(f))
		}
		for slot, line := range all {
			if k := needed(line, tolerance); k > 0 {
				g[slot] = max(g[slot], 2*k+2)
			}
		}
	}
	first := snapshots[0].on(g)
	if degree == 0 {
		return series{first}
	}
	s := make(series, degree+1)
	for k := range s {
		s[k] = newSpectrum(g, len(tolerances))
	}
	for i, u := range snapshots[1:] {
		change := u.on(g) // An offset would leave its rounding in every coefficient.
		change.add(-1, first)
		inParts(len(s), max(1, partSize/g.modes()), func(from, to int) {
			for k := from; k < to; k++ {
				s[k].add(share(k, i+1, degree), change)
			}
		})
	}
	s[0].add(1, first)
	kept := 0
	for f, tolerance := range tolerances {
		squares := make([]float64, len(s))
		for k, u := range s {
			squares[k] = math.Pow(u.rms(f), 2) / 2
		}
		kept = max(kept, needed(squares, tolerance))
	}
	return s[:kept+1]
}

// at is the value at a node.
func (s series) at(i, degree int) spectrum {
	u := newSpectrum(s[0].Grid, s[0].fields())
	for k, term := range slices.Backward(s) {
		u.add(polynomial(k, i, degree), term)
	}
	return u
}

// tree is the series as one patch, whose span is the cell. A field's coefficients are rounded to single precision,
// which halves a file, if that is well within its tolerance.
func (e *equations) tree(s series, c cell, from, to float64, tolerances []float64) *patch.Cell {
	t, g := e.Time(), s[0].Grid
	box := patch.Narrowed(e.Domain.Box, t, from, to)
	basis, span := patch.Basis{Lines: make([]patch.Line, len(e.Axes))}, box
	basis.Lines[t] = patch.Polynomials(len(s) - 1)
	for slot, n := range g {
		if a := e.axis(slot); a >= 0 {
			basis.Lines[a] = patch.Line{Bands: []patch.Band{{Degree: (n - 1) / 2}}, Periodic: true}
			span = patch.Narrowed(span, a, box.Low[a], box.Low[a]+c[slot])
		}
	}
	size, space := basis.Size(), e.Space()
	coefficients := make([]float64, size*len(tolerances))
	inParts(len(tolerances), 1, func(f, _ int) {
		var largest float64
		for _, u := range s {
			largest = math.Hypot(largest, u.rms(f))
		}
		single := tolerances[f] > max(3e-7*largest, 1e-30) && largest < 1e30
		basis.Each(func(index int, features []int) {
			var waves [slots]int
			for i, a := range space {
				waves[slots-len(space)+i] = features[a]
			}
			v := g.coefficient(s[features[t]].field(f), waves)
			if single {
				v = float64(float32(v))
			}
			coefficients[f*size+index] = v
		})
	})
	return &patch.Cell{Box: box, Basis: basis, Patches: []*patch.Patch{{Span: span, Coefficients: coefficients}}}
}

// coefficient is that of a product of one wave along each axis, in the order 1, cos θ, sin θ, cos 2θ and so on.
// It gathers exp(±ikθ) = cos kθ ± i sin kθ, of which the last axis holds one sign for both.
func (g grid) coefficient(field []complex128, waves [slots]int) float64 {
	part := func(wave, sign int) complex128 {
		if wave > 0 && wave%2 == 0 {
			return complex(0, float64(sign))
		}
		return 1
	}
	var sum complex128
	for i := 1; i >= -min(waves[0], 1); i -= 2 {
		for j := 1; j >= -min(waves[1], 1); j -= 2 {
			row := place(i*((waves[0]+1)/2), g[0])*g[1] + place(j*((waves[1]+1)/2), g[1])
			sum += part(waves[0], i) * part(waves[1], j) * field[row*g[2]/2+(waves[2]+1)/2]
		}
	}
	return float64(1+min(waves[2], 1)) * real(sum*part(waves[2], 1))
}
