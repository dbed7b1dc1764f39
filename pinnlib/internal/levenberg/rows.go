package levenberg

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Rows are worked on in tiles of a fixed size, so that their number can change with no new program, and a step can stop
// between any two. The kernel's tiles are small enough for the products between jet components to stay in the cache.
const kernelTile, wideTile = 64, 256

// machine holds the programs for one network and system.
type machine struct {
	*network.Runner
	sys      *system.System
	stop     func() bool
	programs map[string]*engine.Program
	work     float64 // counted in floating-point operations
}

func newMachine(runner *network.Runner, sys *system.System, stop func() bool) *machine {
	return &machine{Runner: runner, sys: sys, stop: stop, programs: map[string]*engine.Program{}}
}

func (m *machine) close() {
	for _, program := range m.programs {
		program.Close()
	}
}

func (m *machine) program(key string, inputs [][]int, build func(in []*graph.Node) []*graph.Node) *engine.Program {
	if m.programs[key] == nil {
		m.programs[key] = m.Engine.Compile(dtypes.Float64, inputs, build)
	}
	return m.programs[key]
}

// rows is a least-squares problem: each term at its site's points, term after term, with a weight for each row.
type rows struct {
	points  []system.Points // by site
	weights []float64
	inputs  map[int][]tile // by the size of a tile
}

// tile is count rows of one term, from a row on, and padded to the size of its probe.
type tile struct {
	network.Probe
	term, from, count int
	input             []float64
}

// newRows weighs the rows so that their sum of squares is Σ weight² × the term's mean square.
func newRows(sys *system.System, points []system.Points, termWeights []float64) rows {
	r := rows{points: points, inputs: map[int][]tile{}}
	for i, t := range sys.Terms {
		n := points[t.Site].Len()
		r.weights = append(r.weights, slices.Repeat([]float64{termWeights[i] / math.Sqrt(float64(n))}, n)...)
	}
	return r
}

// addLosses adds the squares of a vector of rows to the sums of their sites.
func (r rows) addLosses(sys *system.System, sums, v []float64) {
	for _, t := range sys.Terms {
		own := v[:r.points[t.Site].Len()]
		if sum := sums[t.Site] + floats.Dot(own, own); !system.NotFinite(sum) { // The sums are saved as JSON.
			sums[t.Site] = sum
		}
		v = v[len(own):]
	}
}

func (m *machine) tiles(r rows, size int) []tile {
	if r.inputs[size] != nil {
		return r.inputs[size]
	}
	first := 0
	for i, t := range m.sys.Terms {
		points, probe := r.points[t.Site], network.Probe{Expr: t.Residual, Points: size}
		if n := points.Len(); n <= size/8 {
			probe.Points = size / 8
		}
		for from := 0; from < points.Len(); from += size {
			count := min(size, points.Len()-from)
			input := m.Input(t.Residual, points.Slice(from, from+count).Padded(probe.Points))
			r.inputs[size] = append(r.inputs[size], tile{probe, i, first + from, count, input})
		}
		first += points.Len()
	}
	return r.inputs[size]
}

// part is the tile's share of a vector with an entry a row, padded with zeros.
func (t tile) part(v []float64) []float64 {
	part := make([]float64, t.Points)
	copy(part, v[t.from:][:t.count])
	return part
}

// tileGraph builds something of a tile from the network's weights, the tile's input, and a vector with an entry a row.
type tileGraph func(w network.Weights, probe network.Probe, input, vector *graph.Node) []*graph.Node

// each runs a graph on every tile, until the machine is told to stop. visit owns the outputs.
func (m *machine) each(name string, params []float64, tiles []tile, vector []float64, build tileGraph, visit func(tile, *engine.Program, []engine.Array)) {
	var uploaded engine.Array
	for i, t := range tiles {
		program := m.program(fmt.Sprint(name, t.Points, t.Expr.Shape()), [][]int{{m.Size()}, {len(t.input)}, {t.Points}},
			func(in []*graph.Node) []*graph.Node { return build(m.Unpack(in[0]), t.Probe, in[1], in[2]) })
		if i == 0 {
			uploaded = program.Upload(0, params)
			defer uploaded.Free()
		}
		if m.stop() {
			return
		}
		input, part := program.Upload(1, t.input), program.Upload(2, t.part(vector))
		visit(t, program, program.Call(uploaded, input, part))
		input.Free()
		part.Free()
		m.work += m.passCost(t)
	}
}

func (m *machine) passCost(t tile) float64 { return passWork(m.Net, m.sys.Terms[t.term], t.Points) }

// residual is the weighted rows.
func (m *machine) residual(params []float64, r rows) []float64 {
	values := make([]float64, len(r.weights))
	build := func(w network.Weights, probe network.Probe, input, weights *graph.Node) []*graph.Node {
		return []*graph.Node{graph.Mul(m.Values(w, m.sys.Unknowns, probe, input), weights)}
	}
	m.each("values", params, m.tiles(r, wideTile), r.weights, build, func(t tile, _ *engine.Program, out []engine.Array) {
		copy(values[t.from:], out[0].Take()[:t.count])
	})
	return values
}

// pullBack is Jᵀv, with J the Jacobian of the weighted rows.
func (m *machine) pullBack(params []float64, r rows, v []float64) []float64 {
	sum := make([]float64, len(params))
	build := func(w network.Weights, probe network.Probe, input, v *graph.Node) []*graph.Node {
		product := graph.ReduceAllSum(graph.Mul(m.Values(w, m.sys.Unknowns, probe, input), v))
		return []*graph.Node{network.Weights(graph.Gradient(product, w...)).Pack()}
	}
	weighted := floats.MulTo(make([]float64, len(v)), v, r.weights)
	m.each("pull back", params, m.tiles(r, wideTile), weighted, build, func(t tile, _ *engine.Program, out []engine.Array) {
		floats.Add(sum, out[0].Take())
		m.work += 2 * m.passCost(t)
	})
	return sum
}
