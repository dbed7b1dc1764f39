package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/linalg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// maxGridLine bounds a grid's coordinates along one axis, whose cube a fit costs.
const maxGridLine = 2048

// fitGrid serves data that cover every field on a full grid, too fine for one dense solve. It fits a head of any size to
// the data alone, one axis at a time, drops what is noise, and then fits the unknowns to the equations. It is nil
// for other data, and unrivalled if it meets the equations roughly and needs more coefficients than a dense solve can have.
func (s *Solver) fitGrid() (u system.Solution, unrivalled bool) {
	coordinates, fields := gridded(s.System)
	if fields == nil || len(fields)*len(fields[0]) <= MaxFeatures {
		return nil, false
	}
	bases := make([]head.Basis, len(coordinates))
	for a, axis := range s.System.Axes {
		n := len(coordinates[a])
		if n > maxGridLine {
			return nil, false
		}
		degree := min(n-1, int(3*math.Sqrt(float64(n)))) // Higher polynomials swing between evenly spaced points.
		if axis.Periodic {
			degree = (n - 1) / 2
		}
		bases[a] = head.Basis{Axis: axis, Bands: []head.Band{{Degree: degree}}}
	}
	w := head.FitGrid(s.Engine, bases, coordinates, fields, s.System.Starts())
	fit, n := w.Jets(system.Product(coordinates...), s.System.FieldJets()), len(fields[0])
	sure, kept, gains := w, 0, s.noiseGains(bases, coordinates)
	sure.Params = slices.Clone(w.Params)
	for f, values := range fields {
		noise := floats.Distance(values, fit[expr.Jet{Field: f}], 2) / math.Sqrt(float64(max(1, n-head.Size(bases))))
		kept += keepAbove(w.Coefficients(f), gains, 3.5*noise)
		keepAbove(sure.Coefficients(f), gains, 30*noise)
	}
	s.Steps++
	s.fitUnknowns(w, sure)
	u = head.Head{Windows: []head.Window{w}}
	equations, _ := s.System.Worst(s.check(s.System, u, nil))
	return u, kept > MaxFeatures && equations < 0.3
}

// noiseGains is each coefficient's deviation in a fit to unit noise: the product, over the axes, of the norms of the
// pseudo-inverse's rows.
func (s *Solver) noiseGains(bases []head.Basis, coordinates [][]float64) []float64 {
	gains := []float64{1}
	for a, b := range bases {
		units := make([][]float64, len(coordinates[a]))
		for i := range units {
			units[i] = make([]float64, len(units))
			units[i][i] = 1
		}
		inverse := mat.NewDense(len(units), b.Size(), head.FitGrid(s.Engine, bases[a:a+1], coordinates[a:a+1], units, nil).Params)
		product := make([]float64, len(gains)*b.Size())
		for j := range b.Size() {
			own := mat.Norm(inverse.ColView(j), 2)
			for i, gain := range gains {
				product[i*b.Size()+j] = gain * own
			}
		}
		gains = product
	}
	return gains
}

// keepAbove clears the values below their gain times the threshold, and counts the rest.
func keepAbove(values, gains []float64, threshold float64) (kept int) {
	for i, v := range values {
		if math.Abs(v) < gains[i]*threshold {
			values[i] = 0
		} else {
			kept++
		}
	}
	return kept
}

// fitUnknowns solves Zᵀr = 0, with r the residual of w and Z its derivative by the unknowns as sure has it. Least squares
// would take Z from w too, and the noise that the two share would pull a diffusion rate towards zero.
func (s *Solver) fitUnknowns(w, sure head.Window) {
	for i := 0; i < 30 && len(s.System.Unknowns) > 0 && !s.interrupted(); i++ {
		copy(sure.RawUnknowns(), w.RawUnknowns())
		r := s.equationRows(w)
		z := r.byUnknowns(sure)
		var slope mat.Dense
		var value mat.VecDense
		slope.Mul(z.T(), r.byUnknowns(w))
		value.MulVec(z.T(), mat.NewVecDense(r.len(), r.residual(w)))
		step := linalg.NewQR(s.Engine, &slope, linalg.Damping(&slope, 1e-10), nil).Solve(value.RawVector().Data)
		if floats.AddScaled(w.RawUnknowns(), -s.trusted(step), step); !(norm(step) > 1e-7) {
			return
		}
	}
}

// equationRows takes the equations alone, on fresh points.
func (s *Solver) equationRows(u system.Solution) rows {
	equations := &system.System{Axes: s.System.Axes, Domain: s.System.Domain, Fields: s.System.Fields, Unknowns: s.System.Unknowns}
	for _, t := range s.System.Terms {
		if !s.System.IsData(t) {
			equations.Add(t.Name, t.Residual, s.System.Sites[t.Site].Places)
		}
	}
	r := rows{System: equations, weights: s.weigh(equations, s.check(equations, u, nil), 1)}
	for site := range equations.Sites {
		r.points = append(r.points, equations.Cover(site, 1<<18, system.Stream(s.Seed, system.ForTraining, 0)))
	}
	return r
}

// gridded finds a table that holds every field at every combination of its coordinates, in any order of rows.
func gridded(sys *system.System) (coordinates, fields [][]float64) {
	for site := range sys.Sites {
		table := sys.Sites[site].Rows
		if table == nil || len(table) != len(sys.Axes)+len(sys.Fields) || len(sys.Residuals(site)) != len(sys.Fields) {
			continue
		}
		cells, index := 1, make([]int, table.Len())
		coordinates = nil
		for _, column := range table[:len(sys.Axes)] {
			distinct := slices.Compact(slices.Sorted(slices.Values(column)))
			coordinates, cells = append(coordinates, distinct), min(cells*len(distinct), table.Len()+1)
			for i, x := range column {
				at, _ := slices.BinarySearch(distinct, x)
				index[i] = index[i]*len(distinct) + at
			}
		}
		if cells != table.Len() || len(slices.Compact(slices.Sorted(slices.Values(index)))) != cells {
			continue
		}
		for _, column := range table[len(sys.Axes):] {
			values := make([]float64, cells)
			for i, v := range column {
				values[index[i]] = v
			}
			fields = append(fields, values)
		}
		return coordinates, fields
	}
	return nil, nil
}
