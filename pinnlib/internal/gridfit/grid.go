// Package gridfit serves data that hold every field on a grid too fine for the general solver. It fits one large
// patch to the data alone, one axis at a time, and then the unknowns to the equations. The fields are not made to
// meet the equations, so there is no estimate of their error.
package gridfit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// A grid is too fine for the general solver from so many values, in three axes or more and in fewer.
	manyInSpace, manyInPlane = 7000, 200_000
	// mostAlongAxis bounds the coordinates along one axis, whose cube a fit costs.
	mostAlongAxis = 2048
	// leastFilled is the share of the grid that each field must cover, and fillRounds how often gaps are refilled.
	leastFilled, fillRounds = 0.8, 12
	// signal is the size, in deviations of its noise, from which a coefficient is kept.
	signal = 3.5
)

// Grid is the data of a problem, and their fit.
type Grid struct {
	system      *system.System
	coordinates [][]float64
	values      [][]float64 // by field, with the last axis fastest and NaN for a gap
	names       []string    // of each field's term

	basis    patch.Basis
	inverses []mat.Matrix // of each axis: from values to coefficients
	gains    []float64    // the deviation that noise of 1 gives each coefficient
	// By field: the least-squares coefficients, which are unbiased, and the deviation of the noise.
	coefficients [][]float64
	noise        []float64
}

// Find returns nil unless the problem's data are such a grid.
func Find(s *system.System) *Grid {
	g := &Grid{system: s, values: make([][]float64, len(s.Fields)), names: make([]string, len(s.Fields))}
	terms := slices.DeleteFunc(slices.Clone(s.Terms), func(t system.Term) bool { return !s.IsData(t) })
	if len(terms) != len(s.Fields) || s.Domain.Shape != nil || s.Integrals() != nil {
		return nil
	}
	cells, largest := 1, slices.MaxFunc(terms, func(t, u system.Term) int { return s.Sites[t.Site].Rows.Len() - s.Sites[u.Site].Rows.Len() })
	rows := s.Sites[largest.Site].Rows
	if n := rows.Len() * len(terms); n < manyInSpace || n < manyInPlane && len(s.Axes) < 3 {
		return nil
	}
	for _, column := range rows[:len(s.Axes)] {
		distinct := distinctValues(column)
		if cells *= len(distinct); distinct == nil || float64(cells)*leastFilled > float64(rows.Len()) {
			return nil
		}
		g.coordinates = append(g.coordinates, distinct)
	}
	for _, t := range terms {
		if !g.place(t, cells) {
			return nil
		}
	}
	return g
}

// distinctValues lists them in order, or none if there are too many.
func distinctValues(column []float64) (values []float64) {
	for _, v := range column {
		if at, found := slices.BinarySearch(values, v); !found {
			if values = slices.Insert(values, at, v); len(values) > mostAlongAxis {
				return nil
			}
		}
	}
	return values
}

// place puts a term's observations on the grid, if they are of a field that has none yet, and cover it.
func (g *Grid) place(t system.Term, cells int) bool {
	rows, field := g.system.Sites[t.Site].Rows, t.Residual.Args[0]
	if field.Op != expr.OpJet || field.Jet.Order.Total() > 0 || g.values[field.Jet.Field] != nil {
		return false
	}
	values := slices.Repeat([]float64{math.NaN()}, cells)
	for i, v := range t.Residual.Args[1].Eval(expr.Env{Columns: rows}) {
		index := 0
		for a, distinct := range g.coordinates {
			at, found := slices.BinarySearch(distinct, rows[a][i])
			if !found {
				return false
			}
			index = index*len(distinct) + at
		}
		if !math.IsNaN(values[index]) {
			return false
		}
		values[index] = v
	}
	g.values[field.Jet.Field], g.names[field.Jet.Field] = values, t.Name
	return float64(rows.Len()) >= leastFilled*float64(cells)
}

// Smooth fits the data, and returns the fields without what is noise, with the unknowns at their starts.
func (g *Grid) Smooth() *adapt.Answer {
	g.chooseBasis()
	var smooth []float64
	g.coefficients, g.noise = nil, nil
	for f := range g.values {
		g.fitField(g.values[f])
		smooth = append(smooth, g.above(g.coefficients[f], f, signal)...)
	}
	box := g.system.Domain.Box
	cell := &patch.Cell{Box: box, Basis: g.basis, Patches: []*patch.Patch{{Span: box, Coefficients: smooth}}}
	return &adapt.Answer{Windows: []*patch.Cell{cell}, Unknowns: g.system.Starts()}
}

func (g *Grid) chooseBasis() {
	g.basis, g.inverses, g.gains = patch.Basis{}, nil, []float64{1}
	for a, axis := range g.system.Axes {
		n := len(g.coordinates[a])
		line := patch.Polynomials(min(n-1, int(3*math.Sqrt(float64(n))))) // Higher ones swing between evenly spaced points.
		if axis.Periodic {
			line = patch.Line{Bands: []patch.Band{{Degree: (n - 1) / 2}}, Periodic: true}
		}
		g.basis.Lines = append(g.basis.Lines, line)
		table, inverse := g.table(a, 0), mat.NewDense(line.Size(), n, nil)
		qr, _ := lsq.Damped(context.Background(), n, line.Size(), 1e-13, func(i int, row []float64) { mat.Row(row, i, table) })
		for i := range n {
			inverse.SetCol(i, qr.Solve(append(make([]float64, i), 1)))
		}
		var gains []float64
		norms := make([]float64, line.Size())
		for k := range norms {
			norms[k] = floats.Norm(inverse.RawRowView(k), 2)
		}
		for _, gain := range g.gains {
			gains = append(gains, norms...)
			floats.Scale(gain, gains[len(gains)-len(norms):])
		}
		g.inverses, g.gains = append(g.inverses, inverse), gains
	}
}

// table is a derivative of an axis's features, one row a coordinate.
func (g *Grid) table(axis int, order int8) *mat.Dense {
	box, line := g.system.Domain.Box, g.basis.Lines[axis]
	var along expr.Order
	along[axis] = order
	values := line.Table(patch.Local(box, g.coordinates)[axis], int(order))
	floats.Scale(patch.Stretch(box, along), values)
	return mat.NewDense(len(g.coordinates[axis]), line.Size(), values)
}

func (g *Grid) tables(order expr.Order) (tables []mat.Matrix) {
	for a := range g.coordinates {
		tables = append(tables, g.table(a, order[a]))
	}
	return tables
}

// apply multiplies an array by one matrix along each axis.
func apply(matrices []mat.Matrix, values []float64) []float64 {
	for _, m := range slices.Backward(matrices) { // The axis that is done moves from last to first.
		_, n := m.Dims()
		var product mat.Dense
		product.Mul(m, mat.NewDense(len(values)/n, n, values).T())
		values = product.RawMatrix().Data
	}
	return values
}

func transposed(matrices []mat.Matrix) (transposes []mat.Matrix) {
	for _, m := range matrices {
		transposes = append(transposes, m.T())
	}
	return transposes
}

// fitField fills the gaps from the smoothed fit, over and over.
func (g *Grid) fitField(values []float64) {
	f, filled, gaps := len(g.noise), slices.Clone(values), 0
	g.coefficients, g.noise = append(g.coefficients, nil), append(g.noise, 0)
	for i, v := range values {
		if math.IsNaN(v) {
			filled[i], gaps = filled[max(i-1, 0)], gaps+1
			if i == 0 {
				filled[i] = values[slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) })]
			}
		}
	}
	for round := 0; ; round++ {
		g.coefficients[f] = apply(g.inverses, filled)
		freedom := float64(len(values)-len(g.gains)) * g.observed(f)
		g.noise[f] = floats.Distance(filled, apply(g.tables(expr.Order{}), g.coefficients[f]), 2) / math.Sqrt(max(1, freedom))
		if gaps == 0 || round == fillRounds {
			return
		}
		for i, v := range apply(g.tables(expr.Order{}), g.above(g.coefficients[f], f, signal)) {
			if math.IsNaN(values[i]) {
				filled[i] = v
			}
		}
	}
}

// above returns a field's coefficients, with those at zero that are less than so many deviations of their noise.
func (g *Grid) above(coefficients []float64, field int, deviations float64) []float64 {
	kept := slices.Clone(coefficients)
	for i, c := range kept {
		if math.Abs(c) < deviations*g.noise[field]*g.gains[i] {
			kept[i] = 0
		}
	}
	return kept
}

// observed is the share of the grid at which a field has no gap.
func (g *Grid) observed(field int) float64 {
	return 1 - float64(floats.Count(math.IsNaN, g.values[field]))/float64(len(g.values[field]))
}
