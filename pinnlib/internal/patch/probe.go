package patch

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// Local maps points to the coordinates ξ of a box. Along an axis on which the box is flat, ξ is 0.
func Local(span region.Box, points [][]float64) [][]float64 {
	local := make([][]float64, len(span.Low))
	for a, low := range span.Low {
		local[a] = make([]float64, len(points[a]))
		for i := 0; i < len(local[a]) && span.High[a] > low; i++ {
			local[a][i] = 2*(points[a][i]-low)/(span.High[a]-low) - 1
		}
	}
	return local
}

// Stretch is the factor that turns a derivative by ξ into one in the user's units.
func Stretch(span region.Box, order expr.Order) float64 {
	stretch := 1.0
	for a, low := range span.Low {
		for range order[a] {
			stretch *= 2 / (span.High[a] - low)
		}
	}
	return stretch
}

// Probe is a basis at fixed points. Its derivatives are by ξ. It is not safe for concurrent use.
type Probe struct {
	Basis
	runs     layout
	distinct [][]float64 // coordinates along each axis
	index    [][]int32   // of each point's coordinate among those
	sorted   []int32     // the points, with the last axis varying slowest
	tables   [][expr.MaxOrder + 1][]float64
	partial  [][]float64 // one entry for each product of the axes up to one
	sizes    []int       // of the lines
}

// At prepares the basis for points in local coordinates.
func (b Basis) At(local [][]float64) *Probe {
	axes := len(b.Lines)
	p := &Probe{Basis: b, runs: b.layout(), distinct: make([][]float64, axes), index: make([][]int32, axes)}
	p.tables = make([][expr.MaxOrder + 1][]float64, axes)
	for a, column := range local {
		seen := map[uint64]int32{}
		p.index[a] = make([]int32, len(column))
		for i, x := range column {
			at, ok := seen[math.Float64bits(x)]
			if !ok {
				at, p.distinct[a] = int32(len(seen)), append(p.distinct[a], x)
				seen[math.Float64bits(x)] = at
			}
			p.index[a][i] = at
		}
		p.partial, p.sizes = append(p.partial, make([]float64, len(p.runs[a]))), append(p.sizes, b.Lines[a].Size())
	}
	p.sorted = make([]int32, len(local[0]))
	for i := range p.sorted {
		p.sorted[i] = int32(i)
	}
	slices.SortFunc(p.sorted, func(i, j int32) int {
		for _, index := range slices.Backward(p.index[1:]) {
			if index[i] != index[j] {
				return cmp.Compare(index[i], index[j])
			}
		}
		return 0
	})
	return p
}

// features is a derivative of an axis's features at a point.
func (p *Probe) features(axis int, order int8, point int) []float64 {
	table := &p.tables[axis][order]
	if *table == nil {
		*table = p.Lines[axis].Table(p.distinct[axis], int(order))
	}
	return (*table)[int(p.index[axis][point])*p.sizes[axis]:][:p.sizes[axis]]
}

// Values is a derivative of the sum with the given coefficients. It sums over one axis at a time, and keeps the
// partial sums while points share their later coordinates, so a grid costs little more than its points.
func (p *Probe) Values(coefficients []float64, order expr.Order) []float64 {
	values := make([]float64, len(p.sorted))
	for k, i := range p.sorted {
		summands, same := coefficients, k > 0
		for a := len(p.runs) - 1; a >= 0; a-- {
			if same = same && p.index[a][i] == p.index[a][p.sorted[k-1]]; !same {
				features, partial := p.features(a, order[a], int(i)), p.partial[a]
				for r, run := range p.runs[a] {
					var sum float64
					if run > shortRun {
						sum = floats.Dot(features[:run], summands[:run])
					} else {
						for j, v := range summands[:run] {
							sum += v * features[j]
						}
					}
					partial[r], summands = sum, summands[run:]
				}
			}
			summands = p.partial[a]
		}
		values[i] = summands[0]
	}
	return values
}

// shortRun is the longest sum that is not worth a call. A total degree along many axes leaves few longer ones.
const shortRun = 3

// AddRow adds to row a derivative of every product at one point, times a gain.
func (p *Probe) AddRow(row []float64, point int, order expr.Order, gain float64) {
	p.partial[0][0] = gain
	for a, runs := range p.runs {
		features, out := p.features(a, order[a], point), row
		if a < len(p.runs)-1 {
			out = p.partial[a+1]
			clear(out)
		}
		for r, run := range runs {
			floats.AddScaled(out[:run], p.partial[a][r], features[:run])
			out = out[run:]
		}
	}
}

// Spread adds to the coefficients the transpose of Values, with no derivative, applied to one value a point.
func (p *Probe) Spread(coefficients, values []float64) {
	for a := range p.partial {
		clear(p.partial[a])
	}
	for k, i := range p.sorted {
		// An axis passes its sums on once the next point differs along it or a later one.
		last := len(p.runs) - 1
		for k+1 < len(p.sorted) && last > 0 && p.index[last][i] == p.index[last][p.sorted[k+1]] {
			last--
		}
		p.partial[0][0] = values[i]
		for a := range last + 1 {
			features, out := p.features(a, 0, int(i)), coefficients
			if a < len(p.runs)-1 {
				out = p.partial[a+1]
			}
			for r, run := range p.runs[a] {
				floats.AddScaled(out[:run], p.partial[a][r], features[:run])
				out = out[run:]
			}
			clear(p.partial[a])
		}
	}
}
