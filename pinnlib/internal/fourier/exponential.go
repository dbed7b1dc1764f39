package fourier

import (
	"math"
	"slices"
)

// pattern is the entries that the functions of a small matrix may have, and which of them meet in a product.
type pattern struct {
	entries  [][2]int // row and column, with the diagonal first
	products [][3]int // the first entry gains the second times the third
}

func patternOf(size int, terms []term) (p pattern) {
	include := func(entry [2]int) int {
		if !slices.Contains(p.entries, entry) {
			p.entries = append(p.entries, entry)
		}
		return slices.Index(p.entries, entry)
	}
	for i := range size {
		include([2]int{i, i})
	}
	for _, t := range terms {
		include([2]int{t.row, t.jet.Field})
	}
	for known := 0; known < len(p.entries); {
		known, p.products = len(p.entries), nil
		for i, left := range p.entries[:known] {
			for j, right := range p.entries[:known] {
				if left[1] == right[0] {
					p.products = append(p.products, [3]int{include([2]int{left[0], right[1]}), i, j})
				}
			}
		}
	}
	return p
}

// matrices has, for each entry of a pattern, its value at each of some modes.
type matrices [][]complex128

func (p pattern) matrices(modes int) matrices {
	return slices.Collect(slices.Chunk(make([]complex128, len(p.entries)*modes), modes))
}

// multiply sets out to a b + shift I.
func (p pattern) multiply(out, a, b matrices, shift float64) {
	for i, entry := range p.entries {
		if clear(out[i]); entry[0] == entry[1] {
			for k := range out[i] {
				out[i][k] = complex(shift, 0)
			}
		}
	}
	for _, product := range p.products {
		to := out[product[0]]
		left, right := a[product[1]][:len(to)], b[product[2]][:len(to)]
		for k := range to {
			to[k] += left[k] * right[k]
		}
	}
}

// phis are exp(z) - 1, φ₁, φ₂ and φ₃, where φₖ(z) = Σ zʲ/(j+k)!. Leaving out the 1 keeps the digits of a short step.
type phis [4]matrices

const (
	// Taylor's series is taken up to taylorDegree, where the norm of z is below taylorReach.
	taylorDegree, taylorReach = 13, 0.25
	// modesAtOnce share their number of halvings.
	modesAtOnce = 64
)

// exponentiate gives the functions of hL/2, but for the last, and of hL, by halving the matrices and doubling again.
func (p pattern) exponentiate(half, whole phis, l matrices, h float64) {
	inParts(len(l[0]), partSize/4, func(from, to int) {
		z, spare := p.matrices(modesAtOnce), p.matrices(modesAtOnce)
		var f phis
		for k := range f {
			f[k] = p.matrices(modesAtOnce)
		}
		keep := func(out []matrices, at int) {
			for k, function := range out {
				for i, entry := range function {
					copy(entry[at:to], f[k][i])
				}
			}
		}
		for at := from; at < to; at += modesAtOnce {
			var largest float64
			for i := range z {
				clear(z[i][copy(z[i], l[i][at:to]):])
				for _, v := range z[i] {
					if size := math.Abs(real(v)) + math.Abs(imag(v)); size > largest {
						largest = size
					}
				}
			}
			_, halvings := math.Frexp(h * largest * float64(len(p.products)) / float64(len(p.entries)) / taylorReach)
			halvings = max(halvings, 1)
			for _, entry := range z {
				scale(entry, math.Ldexp(h, -halvings))
			}
			p.taylor(&f, &spare, z)
			for ; halvings > 0; halvings-- {
				if halvings == 1 {
					keep(half[:3], at)
				}
				p.double(f, spare)
			}
			keep(whole[:], at)
		}
	})
}

func scale(values []complex128, factor float64) {
	parts := reals(values)
	for i := range parts {
		parts[i] *= factor
	}
}

// taylor uses φₖ = z φₖ₊₁ + 1/k!.
func (p pattern) taylor(f *phis, spare *matrices, z matrices) {
	for _, entry := range f[3] {
		clear(entry)
	}
	for k := taylorDegree; k >= 3; k-- {
		p.multiply(*spare, z, f[3], 1/math.Gamma(float64(k+1)))
		f[3], *spare = *spare, f[3]
	}
	p.multiply(f[2], z, f[3], 0.5)
	p.multiply(f[1], z, f[2], 1)
	p.multiply(f[0], z, f[1], 0)
}

// double uses 2ᵏ φₖ(2z) = (exp(z) + 1) φₖ + Σ φⱼ/(k-j)! over 0 < j < k.
func (p pattern) double(f phis, spare matrices) {
	for k := 3; k >= 0; k-- {
		p.multiply(spare, f[0], f[k], 0)
		weights, shrink := [4][2]float64{2: {1, 0}, 3: {0.5, 1}}[k], 1/float64(int(1)<<k)
		for i := range spare {
			own, first, second := reals(f[k][i]), reals(f[1][i]), reals(f[2][i])
			for m, v := range reals(spare[i]) {
				own[m] = (v + 2*own[m] + weights[0]*first[m] + weights[1]*second[m]) * shrink
			}
		}
	}
}
