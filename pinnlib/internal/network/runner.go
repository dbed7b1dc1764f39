package network

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Runner evaluates one architecture in float64 at any number of points, in chunks of a few fixed
// sizes. It keeps what it compiles, and is safe for concurrent use.
type Runner struct {
	*Net
	Engine   *engine.Engine
	programs sync.Map // of key to func() *engine.Program
}

// Fit is a network with its parameters. It is a system.Solution.
type Fit struct {
	*Runner
	Params []float64
}

// With returns the same network with other parameters.
func (r *Runner) With(params []float64) Fit { return Fit{r, params} }

// RawUnknowns are the last parameters.
func (f Fit) RawUnknowns() []float64 { return f.Params[len(f.Params)-f.Unknowns:] }

func (r *Runner) program(key string, inputs [][]int, build func(in []node) []node) *engine.Program {
	once, _ := r.programs.LoadOrStore(key, sync.OnceValue(func() *engine.Program { return r.Engine.Compile(dtypes.Float64, inputs, build) }))
	return once.(func() *engine.Program)()
}

// chunks visits the points in equal chunks, the last one padded. count is how many of a chunk are real.
func chunks(points system.Points, size int, visit func(chunk system.Points, count int)) {
	for from := 0; from < points.Len(); from += size {
		count := min(size, points.Len()-from)
		visit(points.Slice(from, from+count).Padded(size), count)
	}
}

// Jets evaluates fields and derivatives.
func (f Fit) Jets(points system.Points, jets []expr.Jet) map[expr.Jet][]float64 {
	const size = 512
	values := map[expr.Jet][]float64{}
	if len(jets) == 0 {
		return values
	}
	program := f.program(fmt.Sprint("jets", jets), [][]int{{f.Size()}, {size * len(f.Axes)}}, func(in []node) (out []node) {
		q, input := query{jets: jets}, reader{input: in[1]}
		for range f.Axes {
			q.coordinates = append(q.coordinates, input.column(size))
		}
		answer := (&pass{Net: f.Net, weights: f.Unpack(in[0])}).run([]query{q})[0]
		for _, jet := range jets {
			out = append(out, answer[jet])
		}
		return out
	})
	params := program.Upload(0, f.Params)
	defer params.Free()
	chunks(points, size, func(chunk system.Points, count int) {
		input := program.Upload(1, f.Input(expr.Number(0), chunk))
		defer input.Free()
		for i, out := range program.Call(params, input) {
			values[jets[i]] = append(values[jets[i]], out.Take()[:count]...)
		}
	})
	return values
}

// Block is the rows of a Jacobian that one expression has at some points.
type Block struct {
	Expr   *expr.Expr
	Points system.Points
}

// kernelChunk keeps the products between components within the cache.
const kernelChunk = 64

// factored runs a function of the factors on each chunk of a block. The key names the function.
func (f Fit) factored(key string, unknowns []system.Unknown, b Block, build func(Factors) []node, visit func(*engine.Program, []engine.Array, int)) {
	probe := Probe{b.Expr, kernelChunk}
	program := f.program(key+b.Expr.Shape(), [][]int{{f.Size()}, {f.InputSize(probe)}}, func(in []node) []node {
		_, factors := f.Factors(f.Unpack(in[0]), unknowns, probe, in[1])
		return build(factors)
	})
	params := program.Upload(0, f.Params)
	defer params.Free()
	chunks(b.Points, kernelChunk, func(chunk system.Points, count int) {
		input := program.Upload(1, f.Input(b.Expr, chunk))
		defer input.Free()
		visit(program, program.Call(params, input), count)
	})
}

// Diagonal is the squared norm of each row of the Jacobian.
func (f Fit) Diagonal(unknowns []system.Unknown, b Block) (diagonal []float64) {
	if Nonlocal(b.Expr) {
		return f.nonlocalDiagonal(unknowns, b)
	}
	f.factored("diagonal", unknowns, b, func(factors Factors) []node { return []node{factors.Diagonal()} },
		func(_ *engine.Program, out []engine.Array, count int) {
			diagonal = append(diagonal, out[0].Take()[:count]...)
		})
	return diagonal
}

// Jacobian is the derivative of each row by each parameter, row-major.
func (f Fit) Jacobian(unknowns []system.Unknown, b Block) (jacobian []float64) {
	if Nonlocal(b.Expr) {
		return f.nonlocalJacobian(unknowns, b)
	}
	f.factored("jacobian", unknowns, b, func(factors Factors) []node { return []node{graph.Concatenate(factors.Jacobian(), 1)} },
		func(_ *engine.Program, out []engine.Array, count int) {
			jacobian = append(jacobian, out[0].Take()[:count*f.Size()]...)
		})
	return jacobian
}

// FactorSize bounds how many numbers the factors of an expression hold for each point.
func (n *Net) FactorSize(e *expr.Expr) (size int) {
	jets, components := expr.Jets(e), 0
	for _, g := range n.Groups {
		wanted := []expr.Order{{}}
		for _, jet := range jets {
			wanted = append(wanted, local(g, jet.Order))
		}
		components += len(g.Towers) * len(closure(wanted))
	}
	for i, l := range n.Layers() {
		if i == n.Depth {
			components = max(1, len(jets))
		}
		size += components * (l.In + 1 + l.Out)
	}
	return size + 1 + n.Unknowns
}

// Kernel is J·Jᵀ over all the blocks' rows, row-major. It leaves the unknowns out unless withUnknowns is set.
func (f Fit) Kernel(unknowns []system.Unknown, blocks []Block, withUnknowns bool) []float64 {
	if slices.ContainsFunc(blocks, func(b Block) bool { return Nonlocal(b.Expr) }) {
		return f.nonlocalKernel(unknowns, blocks, withUnknowns)
	}
	type tile struct {
		factors     []engine.Array
		dims        [][]int
		from, count int
	}
	var tiles []tile
	n := 0
	for _, b := range blocks {
		f.factored("factors", unknowns, b, Factors.Nodes, func(p *engine.Program, out []engine.Array, count int) {
			tiles, n = append(tiles, tile{out, p.Outputs(), n, count}), n+count
		})
	}
	used := 2 * (f.Depth + 1)
	if withUnknowns && f.Unknowns > 0 {
		used += 2
	}
	kernel := make([]float64, n*n)
	for i, a := range tiles {
		for _, b := range tiles[i:] {
			dims := slices.Concat(a.dims[:used], b.dims[:used])
			program := f.Engine.Cached(fmt.Sprint("kernel", dims), func() *engine.Program { // It holds no frequency, so networks share it.
				return f.Engine.Compile(dtypes.Float64, dims, func(in []node) []node {
					return []node{FactorsOf(in[:used]).Kernel(FactorsOf(in[used:]))}
				})
			})
			block := program.Call(slices.Concat(a.factors[:used], b.factors[:used])...)[0].Take()
			for r := range a.count {
				for c, value := range block[r*kernelChunk:][:b.count] {
					kernel[(a.from+r)*n+b.from+c], kernel[(b.from+c)*n+a.from+r] = value, value
				}
			}
		}
		for _, array := range a.factors {
			array.Free()
		}
	}
	return kernel
}

// Widened returns the same function from wider layers. The new units start at random, and nothing listens to them yet.
func (f Fit) Widened(width int, rng *rand.Rand) Fit {
	net := *f.Net
	net.Width = width
	params := net.Initial(0, f.RawUnknowns(), rng)
	from, to := f.Params, params
	for i, old := range f.Layers() {
		l := net.Layers()[i]
		for row := range l.In + 1 {
			clear(to[row*l.Out:][:old.Out])
		}
		for row := range old.In + 1 {
			moved := row
			if i > 0 { // The inputs are whole towers, and then the bias.
				moved = row/f.Width*width + row%f.Width
			}
			copy(to[moved*l.Out:], from[row*old.Out:][:old.Out])
		}
		from, to = from[old.Size():], to[l.Size():]
	}
	return (&Runner{Net: &net, Engine: f.Engine}).With(params)
}
