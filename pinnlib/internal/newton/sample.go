package newton

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// sample is some points of one piece.
type sample struct {
	*piece
	// columns holds the axes, and then the normals or the observed values. aside is the same a hair inside the
	// piece, where an expression that switches is on the piece's own side.
	columns, aside system.Points
	local          [][]float64
	probe          *patch.Probe
	measure        float64     // the sum of the rule's weights
	weights        []float64   // the rule's, over measure
	roots          []float64   // their square roots, rounded
	lowMoments     [][]float64 // the low polynomials times the roots, orthonormal
	jets           []expr.Jet  // that its rows need
	values         map[expr.Jet][]float64
}

func (p *piece) newSample(columns, aside system.Points, weights []float64) *sample {
	s := &sample{piece: p, columns: columns, aside: aside, local: patch.Local(p.span, columns), measure: floats.Sum(weights)}
	s.probe = p.leaf.Basis.At(s.local)
	s.weights = floats.ScaleTo(make([]float64, len(weights)), 1/s.measure, weights)
	for _, w := range s.weights {
		s.roots = append(s.roots, roundRelative(math.Sqrt(w), weightBits))
	}
	p.leaf.samples = append(p.leaf.samples, s)
	return s
}

func (s *sample) need(jets ...expr.Jet) {
	for _, jet := range jets {
		if !slices.Contains(s.jets, jet) {
			s.jets = append(s.jets, jet)
		}
	}
}

// jet is the value of a jet of x at the points.
func (s *sample) jet(x []float64, jet expr.Jet) []float64 {
	values := s.probe.Values(s.field(x, jet.Field), jet.Order)
	floats.Scale(patch.Stretch(s.span, jet.Order), values)
	return values
}

// independent is the least share of a monomial that the lower ones must leave for it to count. On a flat or a
// short piece of surface most depend on the others.
const independent = 1e-3

// lowMoments orthonormalises, on the points, the polynomials up to degree 2, and those of time alone up to a degree.
// A patch must balance at every moment.
func lowMoments(local [][]float64, roots []float64, time, degreeInTime int) (moments [][]float64) {
	add := func(v []float64) {
		floats.Mul(v, roots)
		for _, q := range moments {
			floats.AddScaled(v, -floats.Dot(q, v), q)
		}
		if norm := floats.Norm(v, 2); norm > independent {
			floats.Scale(1/norm, v)
			moments = append(moments, v)
		}
	}
	factors, times := [][]float64{slices.Repeat([]float64{1}, len(roots))}, []float64(nil)
	for a, column := range roundAbsolute(local) {
		if low, high := floats.Min(column), floats.Max(column); high-low > 1e-6 {
			floats.AddConst(-(low+high)/2, column)
			floats.Scale(2/(high-low), column)
			if factors = append(factors, column); a == time {
				times = column
			}
		}
	}
	for i, first := range factors {
		for _, second := range factors[i:] {
			add(floats.MulTo(make([]float64, len(roots)), first, second))
		}
	}
	if times != nil && degreeInTime > 2 {
		table := mat.NewDense(len(times), degreeInTime+1, patch.Polynomials(degreeInTime).Table(times, 0))
		for k := 3; k <= degreeInTime; k++ {
			add(mat.Col(nil, k, table))
		}
	}
	return moments
}

// What a matrix is made from is rounded. Patches that differ only by rounding then get the same matrix, bit for bit,
// and share its factorisation. Residuals keep all the bits of points and slopes, so the next step makes up for it.
// Weights are the same in both, and need only so many bits that the heavy moments stay true.
const keptBits, weightBits = 40, 26

func roundRelative(v float64, bits int) float64 {
	half := uint64(1) << (51 - bits)
	return math.Float64frombits((math.Float64bits(v) + half) &^ (2*half - 1))
}

func roundAbsolute(local [][]float64) [][]float64 {
	rounded := make([][]float64, len(local))
	for a, column := range local {
		rounded[a] = make([]float64, len(column))
		for i, x := range column {
			rounded[a][i] = math.Round(x*(1<<keptBits))/(1<<keptBits) + 0 // Adding zero drops the sign of -0.
		}
	}
	return rounded
}

// hair is how far a point moves to leave a surface, relative to the coordinates: some hundred roundings.
const hair = 5e-14

// nudged moves the points a hair along their normals, which follow the axes as columns, or against them.
func (e *Equations) nudged(columns system.Points, sense float64) system.Points {
	axes := len(e.Axes)
	if len(columns) == axes {
		return columns
	}
	moved, reach, direction := slices.Clone(columns), make([]float64, axes), make([]float64, axes)
	for a, axis := range e.Axes {
		moved[a], reach[a] = slices.Clone(columns[a]), max(axis.Length(), math.Abs(axis.Min), math.Abs(axis.Max))
	}
	for i := range columns.Len() {
		for a := range direction {
			direction[a] = reach[a] * columns[axes+a][i]
		}
		norm := floats.Norm(direction, 2)
		for a := 0; a < axes && norm > 0; a++ {
			moved[a][i] += sense * hair * reach[a] * direction[a] / norm
		}
	}
	return moved
}

func withNormals(r region.Rule) system.Points { return slices.Concat(r.Points, r.Normals) }

func pick(values []float64, indices []int) []float64 { return system.Points{values}.Pick(indices)[0] }

// partition groups the indices of equal keys, in the order in which the keys first appear.
func partition[K comparable](keys []K) (groups [][]int) {
	at := map[K]int{}
	for i, key := range keys {
		g, ok := at[key]
		if !ok {
			g, at[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], i)
	}
	return groups
}
