package levenberg

import (
	"fmt"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
)

// factors are those of a tile's weighted rows.
func (m *machine) factors(w network.Weights, probe network.Probe, input, weights *graph.Node) network.Factors {
	_, factors := m.Factors(w, m.sys.Unknowns, probe, input)
	return factors.Scaled(weights)
}

// kernel is the lower triangle of JJᵀ, the NTK of the rows, from the Jacobian's factors.
func (m *machine) kernel(params []float64, r rows) []float64 {
	type factored struct {
		tile
		arrays []engine.Array
		dims   [][]int
	}
	var all []factored
	defer func() {
		for _, f := range all {
			free(f.arrays)
		}
	}()
	build := func(w network.Weights, probe network.Probe, input, weights *graph.Node) (out []*graph.Node) {
		for _, factor := range m.factors(w, probe, input, weights).Nodes() {
			out = append(out, graph.Transpose(factor, 0, 1))
		}
		return out
	}
	m.each("factors", params, m.tiles(r, kernelTile), r.weights, build, func(t tile, p *engine.Program, out []engine.Array) {
		all = append(all, factored{t, out, p.Outputs()})
	})
	n := len(r.weights)
	kernel := make([]float64, n*n)
	work := make([]float64, len(all))
	engine.Parallel(len(all), func(i int) { // One product of tiles is too small to share among cores.
		a := all[i]
		for _, b := range all[:i+1] {
			if m.stop() {
				return
			}
			dims := slices.Concat(a.dims, b.dims)
			program := m.Engine.Cached(fmt.Sprint("rows' kernel", dims), func() *engine.Program {
				return m.Engine.Compile(dtypes.Float64, dims, func(in []*graph.Node) []*graph.Node {
					for k := range in { // XLA cancels this against the transposition in Kernel.
						in[k] = graph.Transpose(in[k], 0, 1)
					}
					return []*graph.Node{network.FactorsOf(in[:len(in)/2]).Kernel(network.FactorsOf(in[len(in)/2:]))}
				})
			})
			block := program.Call(slices.Concat(a.arrays, b.arrays)...)[0].Take()
			for row := range a.count {
				copy(kernel[(a.from+row)*n+b.from:], block[row*b.Points:][:b.count])
			}
			for k, d := range a.dims {
				work[i] += 2 * float64(d[0]*d[1]*d[2]) * float64(b.dims[k][0]*b.dims[k][1])
			}
		}
	})
	m.work += floats.Sum(work)
	return kernel
}

// gram is the lower triangle of JᵀJ, in blocks that each pair two layers.
func (m *machine) gram(params []float64, r rows) []float64 {
	build := func(w network.Weights, probe network.Probe, input, weights *graph.Node) []*graph.Node {
		return m.factors(w, probe, input, weights).Jacobian()
	}
	var blocks []engine.Array
	var layers [][]int
	n := m.Size()
	m.each("jacobian", params, m.tiles(r, wideTile), r.weights, build, func(t tile, p *engine.Program, out []engine.Array) {
		layers = p.Outputs()
		inputs := slices.Clone(layers)
		for a := range layers {
			for b := range a + 1 {
				inputs = append(inputs, []int{layers[a][1], layers[b][1]})
			}
		}
		add := m.program(fmt.Sprint("gram", t.Points), inputs, func(in []*graph.Node) (sums []*graph.Node) {
			for a := range layers {
				for b := range a + 1 {
					sums = append(sums, graph.Add(in[len(layers)+len(sums)], graph.Einsum("ni,nj->ij", in[a], in[b])))
				}
			}
			return sums
		})
		for k := len(layers) + len(blocks); k < len(inputs); k++ {
			blocks = append(blocks, add.Upload(k, make([]float64, inputs[k][0]*inputs[k][1])))
		}
		arrays := slices.Concat(out, blocks)
		blocks = add.Call(arrays...)
		free(arrays)
		m.work += float64(t.Points) * float64(n) * float64(n)
	})
	gram, top := make([]float64, n*n), 0
	for a := range layers {
		left := 0
		for b := range a + 1 {
			block, width := blocks[0].Take(), layers[b][1]
			for i := range layers[a][1] {
				copy(gram[(top+i)*n+left:], block[i*width:][:width])
			}
			blocks, left = blocks[1:], left+width
		}
		top += layers[a][1]
	}
	return gram
}

// jacobian forms J on the host.
func (m *machine) jacobian(params []float64, r rows) *mat.Dense {
	var entries []float64
	for _, t := range m.sys.Terms {
		block := network.Block{Expr: t.Residual, Points: r.points[t.Site]}
		entries = append(entries, m.With(params).Jacobian(m.sys.Unknowns, block)...)
	}
	jacobian := mat.NewDense(len(r.weights), m.Size(), entries)
	for i, w := range r.weights {
		floats.Scale(w, jacobian.RawRowView(i))
	}
	return jacobian
}

// outright is the smaller matrix from J itself, for rows that hold an integral and so have no factors.
func (m *machine) outright(params []float64, r rows) ([]float64, int) {
	const chunk = 128 // columns between two chances to stop
	var j mat.Matrix = m.jacobian(params, r)
	if !m.inRows(r) {
		j = j.T()
	}
	wide := mat.DenseCopyOf(j)
	n, columns := wide.Dims()
	product := mat.NewSymDense(n, nil)
	for from := 0; from < columns && !m.stop(); from += chunk {
		product.SymRankK(product, 1, wide.Slice(0, n, from, min(from+chunk, columns)))
	}
	m.work += float64(n) * float64(n) * float64(columns)
	return mat.DenseCopyOf(product).RawMatrix().Data, n
}

func free(arrays []engine.Array) {
	for _, array := range arrays {
		array.Free()
	}
}
