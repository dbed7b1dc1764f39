// Package noise tests whether residuals are independent noise.
package noise

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// chance is how rarely noise may pass for a pattern, in each test.
	chance = 1e-5
	// leastRatio is the factor by which a variance must exceed what noise would give. With very many observations,
	// a pattern far too faint to matter can be proved.
	leastRatio = 2
	// smallestBin holds enough observations to tell their mean from their scatter.
	smallestBin = 3
)

// Exceeds reports whether residuals, with so many degrees of freedom, are larger than noise of deviation 1.
func Exceeds(residuals []float64, freedom float64) bool {
	squares := floats.Dot(residuals, residuals)
	return squares > leastRatio*freedom && (distuv.ChiSquared{K: freedom}).Survival(squares) < chance
}

// Clustered reports whether neighbours share their residuals. It halves the observations
// at their median, along one axis after another, and at each level compares the
// squares that the bins' means explain with the rest (an F test).
func Clustered(points [][]float64, residuals []float64) bool {
	all := make([]int, len(residuals))
	for i := range all {
		all[i] = i
	}
	total := floats.Dot(residuals, residuals)
	for bins, level := [][]int{all}, 0; len(bins[0]) >= smallestBin; level++ {
		var explained float64
		var halves [][]int
		for _, bin := range bins {
			var sum float64
			for _, i := range bin {
				sum += residuals[i]
			}
			explained += sum * sum / float64(len(bin))
			column := points[level%len(points)]
			slices.SortFunc(bin, func(i, j int) int { return cmp.Or(cmp.Compare(column[i], column[j]), i-j) })
			halves = append(halves, bin[:len(bin)/2], bin[len(bin)/2:])
		}
		between, within := float64(len(bins)), float64(len(residuals)-len(bins))
		ratio := explained / between / max((total-explained)/within, math.SmallestNonzeroFloat32*total)
		if ratio > leastRatio && (distuv.F{D1: between, D2: within}).Survival(ratio) < chance {
			return true
		}
		bins = halves
	}
	return false
}
