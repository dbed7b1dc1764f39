package fourier

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// slots is the most axes of space. Fewer fill the last slots.
const slots = 3

// grid is the number of points along each axis, which is even, or 1 in an empty slot. Point 0 is in the middle.
type grid [slots]int

// shape is that of a spectrum. The last axis has the harmonics from 0 to n/2 - 1, and the others also their negatives.
func (g grid) shape() [slots]int { return [slots]int{g[0], g[1], g[2] / 2} }

func (g grid) points() int { return g[0] * g[1] * g[2] }
func (g grid) modes() int  { return g.points() / 2 }

// harmonic is the one at an index of n, and place is the reverse.
func harmonic(index, n int) int { return (index+n/2)%n - n/2 }
func place(harmonic, n int) int { return (harmonic + n) % n }

// rows visits the runs along the last axis, with the harmonics along the others.
func (g grid) rows(visit func(at, first, second int)) {
	for i := range g[0] {
		for j := range g[1] {
			visit((i*g[1]+j)*g[2]/2, harmonic(i, g[0]), harmonic(j, g[1]))
		}
	}
}

// fewestPoints is the least along an axis.
const fewestPoints = 16

// sizeFrom is the least number of points from n on that transforms fast: 4, 5, 6 or 7 times a power of two.
func sizeFrom(n int) int {
	n = max(n, fewestPoints)
	unit := 1 << (bits.Len(uint(n)) - 3)
	return (n + unit - 1) / unit * unit
}

// sizeBelow is the largest such number under n.
func sizeBelow(n int) int {
	unit := 1 << (bits.Len(uint(n-1)) - 3)
	return (n - 1) / unit * unit
}

// spectrum is the Fourier coefficients of some real fields, one after another. Only its maker changes it.
type spectrum struct {
	Grid   grid    `json:"grid"`
	Values numbers `json:"values"`
}

func newSpectrum(g grid, fields int) spectrum { return spectrum{g, make(numbers, fields*g.modes())} }

func (s spectrum) fields() int              { return len(s.Values) / s.Grid.modes() }
func (s spectrum) field(f int) []complex128 { return s.Values[f*s.Grid.modes():][:s.Grid.modes()] }
func (s spectrum) mean(f int) float64       { return real(s.field(f)[0]) }
func (s spectrum) clone() spectrum          { return spectrum{s.Grid, slices.Clone(s.Values)} }

// first shares so many of the fields.
func (s spectrum) first(fields int) spectrum {
	return spectrum{s.Grid, s.Values[:fields*s.Grid.modes()]}
}

// on copies the harmonics that another grid holds.
func (s spectrum) on(g grid) spectrum {
	moved := newSpectrum(g, s.fields())
	moved.add(1, s)
	return moved
}

// add adds a multiple of the harmonics that both grids hold.
func (s spectrum) add(factor float64, other spectrum) {
	g, o := s.Grid, other.Grid
	run := min(g[2], o[2]) / 2
	o.rows(func(at, i, j int) {
		if 2*max(i, -i) >= min(g[0], o[0]) || 2*max(j, -j) >= min(g[1], o[1]) {
			return
		}
		for f := range s.fields() {
			to := reals(s.field(f)[(place(i, g[0])*g[1]+place(j, g[1]))*g[2]/2:][:run])
			for k, v := range reals(other.field(f)[at:][:run]) {
				to[k] += factor * v
			}
		}
	})
}

// energies is a field's variance, split by the size of the harmonic along each axis in turn.
type energies [slots][]float64

func (s spectrum) energies(f int) (e energies) {
	for a, n := range s.Grid {
		e[a] = make([]float64, n/2+1)
	}
	s.Grid.rows(func(at, i, j int) {
		var sum float64
		for k, v := range s.field(f)[at:][:s.Grid[2]/2] {
			if square := float64(1+min(k, 1)) * (real(v)*real(v) + imag(v)*imag(v)); at+k > 0 {
				e[2][k], sum = e[2][k]+square, sum+square
			}
		}
		e[0][max(i, -i)] += sum
		e[1][max(j, -j)] += sum
	})
	return e
}

// add adds a multiple of others.
func (e *energies) add(factor float64, others energies) {
	for a, line := range others {
		e[a] = append(e[a], make([]float64, max(0, len(line)-len(e[a])))...)
		for k, v := range line {
			e[a][k] += factor * v
		}
	}
}

// from is the root mean square of the harmonics along an axis from one on.
func (e energies) from(axis, harmonic int) float64 {
	var sum float64
	for _, v := range e[axis][min(harmonic, len(e[axis])):] {
		sum += v
	}
	return math.Sqrt(sum)
}

func (e energies) deviation() float64 { return e.from(0, 0) }

func (s spectrum) rms(f int) float64 { return math.Hypot(s.mean(f), s.energies(f).deviation()) }

// needed is the last index to keep, if the squares beyond it may add up to that of a tolerance.
func needed(squares []float64, tolerance float64) int {
	k := len(squares) - 1
	for sum := squares[k]; k > 0 && sum <= tolerance*tolerance; sum += squares[k] {
		k--
	}
	return k
}

// numbers are saved as their bits, in base 64.
type numbers []complex128

// MarshalText is part of encoding.TextMarshaler.
func (n numbers) MarshalText() ([]byte, error) {
	raw, err := binary.Append(nil, binary.LittleEndian, reals(n))
	return base64.StdEncoding.AppendEncode(nil, raw), err
}

// UnmarshalText is part of encoding.TextUnmarshaler.
func (n *numbers) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.AppendDecode(nil, text)
	if *n = make(numbers, len(raw)/16); err == nil {
		_, err = binary.Decode(raw, binary.LittleEndian, reals(*n))
	}
	return err
}
