// Package patch is the model of the automatic path: a tree of boxes, on each of which a field is a weighted sum
// of products of one feature an axis. It has no hidden layer, and runs on the host.
package patch

import "math"

// Band is the features around one frequency f, in cycles per length of the patch.
type Band struct {
	Frequency float64 `json:"frequency,omitempty"`
	Degree    int     `json:"degree"`
}

// Line is the features along one axis, as functions of a local coordinate ξ in [-1, 1]. Its first band has
// frequency zero. A band holds cos πfξ and sin πfξ times the Chebyshev polynomials up to its degree, or, if the
// line is periodic, the whole harmonics from f - degree to f + degree.
type Line struct {
	Bands    []Band `json:"bands"`
	Periodic bool   `json:"periodic,omitempty"`
	// Apart marks the time of a solution that is found step by step. It is neither truncated nor raised with the others.
	Apart bool `json:"apart,omitempty"`
}

// Polynomials is the line of the Chebyshev polynomials up to a degree.
func Polynomials(degree int) Line { return Line{Bands: []Band{{Degree: degree}}} }

// IsPolynomial reports whether the line has no waves.
func (l Line) IsPolynomial() bool { return len(l.Bands) == 1 && !l.Periodic }

// Degree is that of the band at zero.
func (l Line) Degree() int { return l.Bands[0].Degree }

// Raised adds to the degree of every band.
func (l Line) Raised(by int) Line {
	if l.Apart {
		return l
	}
	bands := make([]Band, len(l.Bands))
	for i, band := range l.Bands {
		bands[i] = Band{band.Frequency, max(0, band.Degree+by)}
	}
	return Line{Bands: bands, Periodic: l.Periodic}
}

// Cycles is the highest frequency of a band.
func (l Line) Cycles() float64 { return l.Bands[len(l.Bands)-1].Frequency }

// Size is the number of features.
func (l Line) Size() (n int) {
	for _, band := range l.Bands {
		perLevel, first := 1, 1
		if band.Frequency != 0 {
			perLevel, first = 2, 2
		}
		if l.Periodic {
			perLevel *= 2
		}
		n += first + perLevel*band.Degree
	}
	return n
}

// feature is Tₙ(ξ)·cos(πfξ - phase·π/2).
type feature struct {
	n, phase  int
	frequency float64
}

// features lists the line band after band, and within a band in the order that a rising degree brings them in.
func (l Line) features() (features []feature) {
	pair := func(n int, f float64) {
		if features = append(features, feature{n, 0, f}); f != 0 {
			features = append(features, feature{n, 1, f})
		}
	}
	for _, band := range l.Bands {
		for level := range band.Degree + 1 {
			if !l.Periodic {
				pair(level, band.Frequency)
				continue
			}
			if pair(0, band.Frequency+float64(level)); level > 0 && band.Frequency > 0 {
				pair(0, band.Frequency-float64(level))
			}
		}
	}
	return features
}

// Table gives a derivative by ξ of every feature, one row a coordinate.
func (l Line) Table(coordinates []float64, order int) []float64 {
	features, degree := l.features(), 1
	for _, f := range features {
		degree = max(degree, f.n)
	}
	table, polynomials := make([]float64, len(coordinates)*len(features)), make([][]float64, order+1)
	for k := range polynomials {
		polynomials[k] = make([]float64, degree+1)
	}
	for at, x := range coordinates {
		chebyshev(x, polynomials)
		row := table[at*len(features):][:len(features)]
		var wave [4]float64 // cos θ and its derivatives
		for i, f := range features {
			if f.frequency == 0 {
				row[i] = polynomials[order][f.n]
				continue
			}
			if i == 0 || f.frequency != features[i-1].frequency {
				sin, cos := math.Sincos(2 * math.Pi * math.Remainder(f.frequency*x/2, 1))
				wave = [4]float64{cos, -sin, -cos, sin}
			}
			// Leibniz's rule, with k derivatives on the wave.
			for k, gain := 0, 1.0; k <= order; k++ {
				row[i] += gain * wave[(k+3*f.phase)%4] * polynomials[order-k][f.n]
				gain *= math.Pi * f.frequency * float64(order-k) / float64(k+1)
			}
		}
	}
	return table
}

// chebyshev fills t[k][n] with Tₙ⁽ᵏ⁾(x), from the k-th derivative of Tₙ₊₁ = 2xTₙ - Tₙ₋₁.
func chebyshev(x float64, t [][]float64) {
	t[0][0], t[0][1] = 1, x
	for k, row := range t {
		if k == 1 {
			row[1] = 1
		}
		for n := 1; n+1 < len(row); n++ {
			if row[n+1] = 2*x*row[n] - row[n-1]; k > 0 {
				row[n+1] += 2 * float64(k) * t[k-1][n]
			}
		}
	}
}

// Fractions gives, for each feature of a line with the same bands at higher degrees, its degree as a fraction of what
// this line holds. Those above 1 are the ones that this line lacks.
func (l Line) Fractions(richer Line) (fractions []float64) {
	for i, band := range richer.Bands {
		for level := range band.Degree + 1 {
			upTo := Line{Bands: []Band{{band.Frequency, level}}, Periodic: l.Periodic}
			for below := upTo.Raised(-1).Size() * min(level, 1); below < upTo.Size(); below++ {
				fractions = append(fractions, float64(level)/(float64(l.Bands[i].Degree)+slack))
			}
		}
	}
	return fractions
}
