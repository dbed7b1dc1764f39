package head

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/linalg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// FitGrid fits fields given on a product grid. The least-squares problem separates, so it is solved one axis at a time.
func FitGrid(e *engine.Engine, bases []Basis, coordinates, fields [][]float64, rawUnknowns []float64) Window {
	values := slices.Concat(fields...)
	for a := len(bases) - 1; a >= 0; a-- {
		n, size, table := len(coordinates[a]), bases[a].Size(), bases[a].Table(0)
		design := mat.NewDense(n, size, nil)
		for i, x := range coordinates[a] {
			design.SetRow(i, table(x))
		}
		qr, lines := linalg.NewQR(e, design, slices.Repeat([]float64{1e-13}, size), nil), len(values)/n
		next := make([]float64, size*lines) // The fitted axis moves from last to first.
		for line := range lines {
			for k, c := range qr.Solve(values[line*n:][:n]) {
				next[k*lines+line] = c
			}
		}
		values = next
	}
	w := Window{Bases: bases, Fields: len(fields)}
	for f := range fields { // The fields have ended up last.
		for i := f; i < len(values); i += len(fields) {
			w.Params = append(w.Params, values[i])
		}
	}
	w.Params = append(w.Params, rawUnknowns...)
	return w
}

// Project approximates any solution in the bases.
func Project(e *engine.Engine, u system.Solution, fields []expr.Jet, bases []Basis) Window {
	var nodes, values [][]float64
	for _, b := range bases {
		nodes = append(nodes, b.Nodes(1))
	}
	jets := u.Jets(system.Product(nodes...), fields)
	for _, field := range fields {
		values = append(values, jets[field])
	}
	return FitGrid(e, bases, nodes, values, u.RawUnknowns())
}

// Each visits every coefficient of a field with its feature along each axis.
func Each(bases []Basis, visit func(index int, features []Feature)) {
	lists, features := make([][]Feature, len(bases)), make([]Feature, len(bases))
	for a, b := range bases {
		lists[a] = b.Features()
	}
	for index := range Size(bases) {
		for a, rest := len(bases)-1, index; a >= 0; a-- {
			features[a], rest = lists[a][rest%len(lists[a])], rest/len(lists[a])
		}
		visit(index, features)
	}
}

// Spectrum is the size of the coefficients at each level, as [axis][band][level], for the field in which they are
// largest relative to its deviation. The mean is left out.
func (w Window) Spectrum(sizes system.Sizes) [][][]float64 {
	spectrum := make([][][]float64, len(w.Bases))
	for a, b := range w.Bases {
		for _, band := range b.Bands {
			spectrum[a] = append(spectrum[a], make([]float64, band.Degree+1))
		}
	}
	for field := range w.Fields {
		coefficients, size := w.Coefficients(field), sizes[expr.Jet{Field: field}]
		Each(w.Bases, func(index int, features []Feature) {
			for a, f := range features {
				if level := &spectrum[a][f.Band][f.Level]; index > 0 && size > 0 {
					*level = max(*level, math.Abs(coefficients[index])/size)
				}
			}
		})
	}
	return spectrum
}

// Seam is the largest jump of a field from one window to the next, as a root mean square and relative to its deviation.
func (h Head) Seam(s *system.System, sizes system.Sizes) (rms, relative float64) {
	rng := system.Stream(0, system.ForVerdict, 1)
	for i, after := range h.Windows[1:] {
		points := s.Jittered([]region.Place{{At: map[int]float64{h.Time: after.Bases[h.Time].Axis.Min}}}, 64, rng)
		left := h.Windows[i].Jets(points, s.FieldJets())
		for jet, jump := range after.Jets(points, s.FieldJets()) {
			for k := range jump {
				jump[k] -= left[jet][k]
			}
			if r := system.RMS(jump); r > relative*sizes[jet] {
				rms, relative = r, min(1, r/sizes[jet])
			}
		}
	}
	return rms, relative
}
