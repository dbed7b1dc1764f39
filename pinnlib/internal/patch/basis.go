package patch

import (
	"slices"
)

// Truncation says which products of features a basis keeps, by their degrees k relative to the lines' degrees p.
// Lines with waves are never truncated.
type Truncation int

const (
	// Full keeps every product.
	Full Truncation = iota
	// Simplex keeps Σ k/p ≤ 1, the polynomials of a total degree, which stay few along many axes.
	Simplex
	// Ball keeps Σ (k/p)² ≤ 1, which resolves every direction alike.
	Ball
)

// Basis is products of one feature from each line, with the last axis varying fastest.
type Basis struct {
	Lines      []Line     `json:"lines"`
	Truncation Truncation `json:"truncation,omitempty"`
}

// Raised adds to the degree of each line.
func (b Basis) Raised(by func(axis int) int) Basis {
	b.Lines = slices.Clone(b.Lines)
	for a, line := range b.Lines {
		b.Lines[a] = line.Raised(by(a))
	}
	return b
}

// Equal reports whether two bases hold the same features.
func (b Basis) Equal(c Basis) bool {
	return b.Truncation == c.Truncation && slices.EqualFunc(b.Lines, c.Lines, func(l, m Line) bool {
		return l.Periodic == m.Periodic && l.Apart == m.Apart && slices.Equal(l.Bands, m.Bands)
	})
}

// IsPolynomial reports whether no line has waves.
func (b Basis) IsPolynomial() bool {
	return !slices.ContainsFunc(b.Lines, func(l Line) bool { return !l.IsPolynomial() })
}

// Share is what feature k of an axis adds to the sum that the truncation bounds by 1.
func (b Basis) Share(axis, k int) float64 {
	line := b.Lines[axis]
	if b.Truncation == Full || !line.IsPolynomial() || line.Apart {
		return 0
	}
	share := float64(k) / (float64(line.Degree()) + slack)
	if b.Truncation == Ball {
		return share * share
	}
	return share
}

// slack, added to a degree, gives the highest degrees of one axis some features of the others.
const slack = 0.5

// layout gives, for each axis and each kept product of the axes before it, how many of its features follow.
type layout [][]int

func (b Basis) layout() layout {
	runs, sums := make(layout, len(b.Lines)), []float64{0}
	for a, line := range b.Lines {
		shares := make([]float64, line.Size())
		for k := range shares {
			shares[k] = b.Share(a, k)
		}
		var longer []float64
		for _, sum := range sums {
			run := len(shares)
			for sum+shares[run-1] > 1 {
				run--
			}
			runs[a] = append(runs[a], run)
			for k := 0; k < run && a < len(b.Lines)-1; k++ {
				longer = append(longer, sum+shares[k])
			}
		}
		sums = longer
	}
	return runs
}

// size is the number of products of the axes up to one.
func (l layout) size(axis int) (n int) {
	for _, run := range l[axis] {
		n += run
	}
	return n
}

// Size is the number of products: a field's coefficients.
func (b Basis) Size() int { return b.layout().size(len(b.Lines) - 1) }

// Each visits the products in order, with the index of each one's feature along every axis.
func (b Basis) Each(visit func(index int, features []int)) {
	runs, next, features, index := b.layout(), make([]int, len(b.Lines)), make([]int, len(b.Lines)), 0
	var walk func(axis int)
	walk = func(axis int) {
		if axis == len(runs) {
			visit(index, features)
			index++
			return
		}
		next[axis]++
		for k := range runs[axis][next[axis]-1] {
			features[axis] = k
			walk(axis + 1)
		}
	}
	walk(0)
}

// Transfer copies the coefficients of the products that two bases share, for fields that follow one another.
func Transfer(from Basis, source []float64, to Basis, target []float64) {
	// partners gives each feature of a line its index in the other basis, or -1.
	partners := make([][]int, len(from.Lines))
	for a, line := range from.Lines {
		others := to.Lines[a].features()
		for _, f := range line.features() {
			partners[a] = append(partners[a], slices.Index(others, f))
		}
	}
	runs, sizeFrom, sizeTo := to.layout(), from.Size(), to.Size()
	firsts := make([][]int, len(runs)) // of each run
	for a := range runs {
		at := 0
		for _, run := range runs[a] {
			firsts[a], at = append(firsts[a], at), at+run
		}
	}
	from.Each(func(index int, features []int) {
		at := 0
		for a, k := range features {
			partner := partners[a][k]
			if partner < 0 || partner >= runs[a][at] {
				return
			}
			at = firsts[a][at] + partner
		}
		for field := range len(source) / sizeFrom {
			target[field*sizeTo+at] = source[field*sizeFrom+index]
		}
	})
}
