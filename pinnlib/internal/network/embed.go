package network

import (
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// sinCycles is sin(2πp). XLA's CPU sine is a scalar call, so this is a Taylor polynomial, which is
// exact to rounding once p is folded into [-1/4, 1/4].
func sinCycles(p node) node {
	shifted := graph.AddScalar(p, -0.25)
	fromCrest := graph.Abs(graph.Sub(shifted, graph.Floor(graph.AddScalar(shifted, 0.5))))
	angle := graph.AddScalar(times(fromCrest, -2*math.Pi), math.Pi/2)
	series := make([]float64, 6)
	if p.DType() == dtypes.Float64 {
		series = make([]float64, 11)
	}
	for k, term := 0, 1.0; k < len(series); k++ {
		series[k], term = term, -term/float64((2*k+2)*(2*k+3))
	}
	return graph.Mul(angle, horner(graph.Square(angle), series))
}

// embed is the jet of the features of a stack of streams. Feature k is sin 2π(bₖ·x + phaseₖ), with a phase of
// 1/4 for the cosines, or else a coordinate. What differs between streams is spread over their rows by small
// matrix products, since XLA would fuse a concatenation of whole features into scalar code.
func (n *Net) embed(stack []*stream, orders []expr.Order) jet {
	like, width, axes := stack[0].coordinates[0], n.Features(n.Groups[0], 0), 0
	for _, s := range stack {
		axes = max(axes, len(s.coordinates))
	}
	// inputs holds, for each stream, a column of ones and one for each axis, zero outside the stream's rows.
	var blocks []node
	for i, s := range stack {
		zeros := graph.ZerosLike(s.coordinates[0])
		columns := slices.Repeat([]node{zeros}, len(stack)*(axes+1))
		copy(columns[i*(axes+1):], append([]node{graph.OnesLike(zeros)}, s.coordinates...))
		blocks = append(blocks, graph.Concatenate(columns, 1))
	}
	inputs := graph.Concatenate(blocks, 0)
	// affine gives each feature a constant and a slope along each axis, or is nil if all are zero.
	affine := func(wave func(frequency []float64, cosine bool) []float64, coordinate func(axis int) []float64) node {
		table, used := make([]float64, len(stack)*(axes+1)*width), false
		for i, s := range stack {
			var terms [][]float64
			tower := n.Groups[s.group].Towers[s.tower]
			for k, frequency := range slices.Repeat(tower, 2) {
				terms = append(terms, wave(frequency, k < len(tower)))
			}
			for _, axis := range n.passed(n.Groups[s.group]) {
				terms = append(terms, coordinate(axis))
			}
			for k := range terms {
				for j, v := range terms[k] {
					table[(i*(axes+1)+j)*width+k], used = v, used || v != 0
				}
			}
		}
		if !used {
			return nil
		}
		return product(inputs, 1, graph.Reshape(graph.ConstAs(like, table), -1, width), 0)
	}
	noWave, noCoordinate := func([]float64, bool) []float64 { return nil }, func(int) []float64 { return nil }
	cycles := affine(func(frequency []float64, cosine bool) []float64 {
		if cosine {
			return append([]float64{0.25}, frequency...)
		}
		return append([]float64{0}, frequency...)
	}, noCoordinate)

	features := jet{}
	for _, order := range orders {
		total := order.Total()
		sum := affine(noWave, func(axis int) []float64 {
			term := make([]float64, axis+2)
			if total == 0 {
				term[axis+1] = 1
			} else if total == 1 && order[axis] == 1 {
				term[0] = 1
			}
			return term
		})
		gain := affine(func(frequency []float64, _ bool) []float64 {
			gain := float64(1 - total&2)
			for i, f := range frequency {
				gain *= math.Pow(2*math.Pi*f, float64(order[i]))
			}
			for a, w := range stack[0].laplacian.added(order) {
				gain -= w * math.Pow(2*math.Pi*frequency[a], 2)
			}
			return []float64{gain}
		}, noCoordinate)
		switch {
		case gain != nil && total == 0 && sum == nil:
			sum = lower(sinCycles(lift(cycles)))
		case gain != nil:
			sum = plus(sum, lower(graph.Mul(lift(gain), sinCycles(graph.AddScalar(lift(cycles), float64(total%2)/4)))))
		case sum == nil:
			sum = graph.BroadcastToDims(graph.ConstAs(like, 0), rowsOf(inputs), width)
		}
		features[order] = sum
	}
	return features
}
