package auto

import (
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/linalg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// levenberg takes damped Gauss-Newton steps on a network. The step Jᵀ(JJᵀ + μ)⁻¹r divides each eigendirection of the
// NTK JJᵀ by its eigenvalue, so all converge alike. It equals (JᵀJ + μ)⁻¹Jᵀr, and the smaller matrix is the one used.
type levenberg struct {
	*network.Runner
	sys     *system.System
	counts  []int // points of each site
	inRows  bool  // fewer rows than parameters
	damping float64

	// All take the parameters, the terms' inputs and a vector with one entry a row.
	residual *engine.Program // the rows, times the vector
	pullBack *engine.Program // Jᵀ times the vector
	gram     *engine.Program // blocks of JᵀJ, with the rows of J times the vector
}

func newLevenberg(runner *network.Runner, sys *system.System, counts []int, damping float64) *levenberg {
	l := &levenberg{Runner: runner, sys: sys, counts: counts, damping: damping}
	inputs, total := [][]int{{runner.Size()}}, 0
	probes := make([]network.Probe, len(sys.Terms))
	for i, t := range sys.Terms {
		probes[i] = network.Probe{Expr: t.Residual, Points: counts[t.Site]}
		inputs, total = append(inputs, []int{runner.InputSize(probes[i])}), total+counts[t.Site]
	}
	inputs, l.inRows = append(inputs, []int{total}), total < runner.Size() || sys.Integrals() != nil
	rows := func(in []*graph.Node) *graph.Node {
		var values []*graph.Node
		for i, probe := range probes {
			values = append(values, runner.Values(runner.Unpack(in[0]), sys.Unknowns, probe, in[1+i]))
		}
		return graph.Mul(graph.Concatenate(values, 0), in[len(in)-1])
	}
	l.residual = l.Engine.Compile(dtypes.Float64, inputs, func(in []*graph.Node) []*graph.Node { return []*graph.Node{rows(in)} })
	l.pullBack = l.Engine.Compile(dtypes.Float64, inputs, func(in []*graph.Node) []*graph.Node {
		return graph.Gradient(graph.ReduceAllSum(rows(in)), in[0])
	})
	if l.inRows {
		return l
	}
	l.gram = l.Engine.Compile(dtypes.Float64, inputs, func(in []*graph.Node) (blocks []*graph.Node) {
		at := 0
		for i, probe := range probes {
			_, factors := runner.Factors(runner.Unpack(in[0]), sys.Unknowns, probe, in[1+i])
			layers := factors.Scaled(graph.Slice(in[len(in)-1], graph.AxisRange(at, at+probe.Points))).Jacobian()
			k := 0
			for a := range layers {
				for b := range a + 1 {
					if block := graph.Einsum("ni,nj->ij", layers[a], layers[b]); i == 0 {
						blocks = append(blocks, block)
					} else {
						blocks[k] = graph.Add(blocks[k], block)
					}
					k++
				}
			}
			at += probe.Points
		}
		return blocks
	})
	return l
}

func (l *levenberg) close() {
	for _, program := range []*engine.Program{l.residual, l.pullBack, l.gram} {
		if program != nil {
			program.Close()
		}
	}
}

// step lowers the residual on the rows if it can. It adds the second-order term of the path along which the residual
// falls straight (geodesic acceleration), which costs no new factorisation and lets steps follow a curved valley.
func (l *levenberg) step(params []float64, r rows) []float64 {
	var inputs [][]float64
	var weights []float64
	for i, t := range r.Terms {
		inputs = append(inputs, l.Input(t.Residual, r.points[t.Site]))
		weights = append(weights, slices.Repeat([]float64{r.factor(i)}, l.counts[t.Site])...)
	}
	run := func(p *engine.Program, params, vector []float64) [][]float64 {
		return p.Run(slices.Concat([][]float64{params}, inputs, [][]float64{vector})...)
	}
	moved := func(from []float64, by float64, direction []float64) []float64 {
		return floats.AddScaledTo(make([]float64, len(from)), from, by, direction)
	}
	pullBack := func(v []float64) []float64 {
		return run(l.pullBack, params, floats.MulTo(make([]float64, len(v)), v, weights))[0]
	}

	var matrix []float64
	n := len(params)
	if l.inRows {
		n = len(weights)
		matrix = weightedKernel(l.With(params), r, weights, true)
	} else {
		matrix = l.assemble(run(l.gram, params, weights))
	}
	residual := run(l.residual, params, weights)[0]
	for range 8 {
		factor := linalg.NewCholesky(l.Engine, matrix, n, l.damping)
		if factor == nil {
			l.damping *= 10
			continue
		}
		solve := func(v []float64) []float64 {
			if l.inRows {
				return pullBack(factor.Solve(v))
			}
			return factor.Solve(pullBack(v))
		}
		const h = 0.1
		velocity := solve(residual)
		curvature := moved(run(l.residual, moved(params, h, velocity), weights)[0], -2, residual)
		floats.Add(curvature, run(l.residual, moved(params, -h, velocity), weights)[0])
		trial := moved(moved(params, -1, velocity), -0.5/(h*h), solve(curvature))
		if norm(run(l.residual, trial, weights)[0]) < norm(residual) {
			l.damping /= 3
			return trial
		}
		l.damping *= 3
	}
	return params
}

// assemble lays the blocks of JᵀJ into the lower triangle.
func (l *levenberg) assemble(blocks [][]float64) []float64 {
	starts, n := []int{0}, l.Size()
	for _, layer := range l.Layers() {
		starts = append(starts, starts[len(starts)-1]+layer.Size())
	}
	if l.Unknowns > 0 {
		starts = append(starts, n)
	}
	matrix := make([]float64, n*n)
	for a := range len(starts) - 1 {
		for b := range a + 1 {
			width := starts[b+1] - starts[b]
			for i := range starts[a+1] - starts[a] {
				copy(matrix[(starts[a]+i)*n+starts[b]:], blocks[0][i*width:][:width])
			}
			blocks = blocks[1:]
		}
	}
	return matrix
}

// weightedKernel is JJᵀ of the rows, given each one's weight.
func weightedKernel(fit network.Fit, r rows, weights []float64, withUnknowns bool) []float64 {
	var blocks []network.Block
	for _, t := range r.Terms {
		blocks = append(blocks, network.Block{Expr: t.Residual, Points: r.points[t.Site]})
	}
	kernel := fit.Kernel(r.Unknowns, blocks, withUnknowns)
	for i, w := range weights {
		row := kernel[i*len(weights):][:len(weights)]
		floats.Mul(row, weights)
		floats.Scale(w, row)
	}
	return kernel
}
