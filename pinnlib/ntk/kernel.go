// Package ntk analyses a model through its neural tangent kernel, Kᵢⱼ = ⟨∂rᵢ/∂θ, ∂rⱼ/∂θ⟩, where rᵢ is a field
// or a residual at a point and θ is all that is trained. Under gradient descent the error decays along each
// eigenvector of K at a rate in proportion to its eigenvalue, so the kernel tells what is learned first.
//
// [Compute] gives the kernel of any problem, network and points, [Recorder] follows it through training, and
// [Diagnose] puts it into words. Everything is float64. Errors that the caller can mend match [pinnlib.ErrInput].
package ntk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// maxBytes bounds a kernel together with its factors and its eigensystem.
const maxBytes = 4 << 30

// Kernel is the NTK of a model at one step of its training.
type Kernel struct {
	Step int
	// Matrix has one row for each point of each block, block after block.
	Matrix *mat.SymDense
	// Values holds each row's own value: for a term of the loss, its residual.
	Values []float64

	sizes   []int
	weights []float64 // of each block in the loss
	descent modelparts.Descent
}

// Compute returns the kernel between all the blocks' rows. It is put together layer by layer, and never holds
// the Jacobian of a network unless a block has an integral. A kernel that would need more than 4 GiB is refused before any work is done.
func Compute(m *pinnlib.Model, blocks ...Block) (k *Kernel, err error) {
	defer engine.Guard(&err)
	p := partsOf(m)
	k = &Kernel{Step: m.Step(), descent: p.Descent}
	var rows []network.Block
	var n, factors float64
	for _, b := range blocks {
		e, count, weight := p.resolve(b)
		rows, k.sizes, k.weights = append(rows, network.Block{Expr: e}), append(k.sizes, count), append(k.weights, weight)
		n, factors = n+float64(count), factors+float64(count)*float64(p.factorSize(e))
	}
	if slices.ContainsFunc(rows, func(b network.Block) bool { return network.Nonlocal(b.Expr) }) {
		factors = n * float64(len(m.Parameters()))
	}
	if err := checkSize(n, factors); err != nil {
		return nil, err
	}
	for i, b := range blocks {
		rows[i].Points = columns(b.Points)
		k.Values = append(k.Values, rows[i].Expr.Eval(p.env(rows[i]))...)
	}
	k.Matrix = p.kernel(rows...)
	return k, nil
}

func checkSize(rows, factors float64) error {
	const copies, gib = 3, 1 << 30 // the kernel, its eigenvectors, and the solver's own
	switch bytes := 8 * (copies*rows*rows + factors); {
	case rows == 0:
		return usererror.Input("a kernel needs points; give at least one block")
	case bytes > maxBytes:
		return usererror.Input("a kernel of %.0f × %.0f needs %.1f GiB with its factors and eigenvectors, and the limit is %d GiB; take fewer points, or only its diagonal",
			rows, rows, bytes/gib, maxBytes/gib)
	}
	return nil
}

// Block returns a copy of the kernel between the rows of block i and those of block j, such as K_ur.
// Like an index into a slice, it panics if there is no such block.
func (k *Kernel) Block(i, j int) *mat.Dense {
	starts := []int{0}
	for _, size := range k.sizes {
		starts = append(starts, starts[len(starts)-1]+size)
	}
	block := mat.NewDense(k.sizes[i], k.sizes[j], nil)
	block.Apply(func(r, c int, _ float64) float64 { return k.Matrix.At(starts[i]+r, starts[j]+c) }, block)
	return block
}

// Trace is the diagonal of one block's kernel.
type Trace struct {
	Step     int
	Of       string
	Diagonal []float64
	// Sum is the trace. Mean, the trace per point, is how strongly the block pulls on a mean squared loss.
	Sum, Mean float64
}

// Traces returns each block's diagonal without forming a kernel, at a cost linear in the points.
func Traces(m *pinnlib.Model, blocks ...Block) (traces []Trace, err error) {
	defer engine.Guard(&err)
	p := partsOf(m)
	for _, b := range blocks {
		e, n, _ := p.resolve(b)
		diagonal := p.diagonal(network.Block{Expr: e, Points: columns(b.Points)})
		sum := floats.Sum(diagonal)
		traces = append(traces, Trace{m.Step(), b.Of, diagonal, sum, sum / float64(n)})
	}
	return traces, nil
}

func (p parts) factorSize(e *expr.Expr) int {
	if fit, ok := p.Solution.(network.Fit); ok {
		return fit.FactorSize(e)
	}
	return p.headSize()
}

func (p parts) kernel(blocks ...network.Block) *mat.SymDense {
	var values []float64
	if fit, ok := p.Solution.(network.Fit); ok {
		values = fit.Kernel(p.System.Unknowns, blocks, true)
	} else {
		values = p.headKernel(blocks)
	}
	return mat.NewSymDense(int(math.Sqrt(float64(len(values)))), finite(values))
}

func (p parts) diagonal(b network.Block) []float64 {
	if fit, ok := p.Solution.(network.Fit); ok {
		return finite(fit.Diagonal(p.System.Unknowns, b))
	}
	return finite(p.headDiagonal(b))
}

func finite(values []float64) []float64 {
	if slices.ContainsFunc(values, system.NotFinite) {
		panic(usererror.Input("the kernel is not finite; keep the arguments of log, sqrt and / in range at its points"))
	}
	return values
}
