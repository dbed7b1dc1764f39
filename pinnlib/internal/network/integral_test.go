package network_test

import (
	"slices"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// nonlocal has a shape, normals, integrals that vary with time and that do not, a branch that is undefined where it
// is not taken, and the functions that GoMLX lacks.
const nonlocal = `
fields = ["u", "v"]
shape = "not 0 < x < 0.5"
[domain]
x = [-1, 2]
t = [0.5, 1]
[unknowns]
a = { start = 0.3, positive = true }
[equations]
branch = "u_t = if(x > 0, sqrt(x*(a + v^2)), erfc(u))"
functions = "besselj(2, 9*v) + sech(u) + atan2(u, v) = asin(u/9) + 2*acos(v/9) + atan(u_x)"
mass = "integral(a*u^2) = t"
mixed = "v_n = u*integral(v*n_x on boundary) + integral(x*u at t = 1)^2 on boundary"
[training]
method = "adam"
[network]
depth = 1
width = 4
bias_std = 0.5
embeddings = [{ axes = ["t"], sigmas = [1] }, { axes = ["x"], sigmas = [0.5] }]
`

var oneReading = &dataset.Table{Names: []string{"x", "t", "u"}, Columns: [][]float64{{1}, {0.6}, {1}}}

func TestTrainingLossWithIntegralsAndNormals(t *testing.T) {
	fit, s := started(t, "", nonlocal, oneReading)
	checkLosses(t, fit, s, false, false)
}

func TestNonlocalKernelMatchesFiniteDifferences(t *testing.T) {
	fit, s := started(t, "go", nonlocal, oneReading)
	var blocks []network.Block
	var entries []float64
	for _, term := range s.Terms {
		points := s.Draw(term.Site, 4, system.Stream(1, system.ForChecking, 0))
		want := mat.NewDense(points.Len(), fit.Size(), nil)
		fd.Jacobian(want, func(out, params []float64) {
			copy(out, term.Residual.Eval(s.Env(fit.With(params), points, term.Residual)))
		}, fit.Params, &fd.JacobianSettings{Formula: fd.Central})
		block := network.Block{Expr: term.Residual, Points: points}
		agree(t, "the Jacobian of "+term.Name, fit.Jacobian(s.Unknowns, block), want.RawMatrix().Data, 1e-7)
		blocks, entries = append(blocks, block), append(entries, want.RawMatrix().Data...)
	}
	var kernel mat.Dense
	jacobian := mat.NewDense(len(entries)/fit.Size(), fit.Size(), entries)
	kernel.Mul(jacobian, jacobian.T())
	agree(t, "the kernel", fit.Kernel(s.Unknowns, blocks, true), kernel.RawMatrix().Data, 1e-7)
	var got, want []float64
	for _, block := range blocks {
		got = append(got, fit.Diagonal(s.Unknowns, block)...)
	}
	for i := range got {
		want = append(want, kernel.At(i, i))
	}
	agree(t, "the diagonal", got, want, 1e-7)
}

// On a grid the normal goes with its x, and a place that ties x to t is sampled point by point.
func TestGridSamplingStaysOnThePlace(t *testing.T) {
	const problem = `
		fields = ["u", "v"]
		shape = "not 0 < x < 0.5"
		domain = { x = [-1, 2], t = [0.5, 1] }
		equations.inside = "if(0 < x < 0.5, u, 0) = 0"
		equations.normal = "if(n_x*(x - 0.25)*(abs(x) - 0.75) > 0, 0, v) = 0 on boundary"
		equations.tied = "if(x < 3*t - 1, v, 0) = 0 on box and x > 3*t - 1"
		training.method = "adam"
		network = { depth = 1, width = 4, embeddings = [{ axes = ["t"], sigmas = [1] }, { axes = ["x"], sigmas = [1] }] }`
	fit, s := started(t, "go", problem, oneReading)
	batch := network.NewBatch(fit.Net, s, 16, true)
	input := batch.Draw(nil, system.Stream(3, system.ForTraining, 0))
	program := fit.Engine.Compile(dtypes.Float64, [][]int{{fit.Size()}, {len(input)}}, func(in []*graph.Node) []*graph.Node {
		return []*graph.Node{batch.Losses(fit.Unpack(in[0]), in[1])}
	})
	if losses := program.Run(fit.Params, input)[0]; !slices.Equal(losses[:3], []float64{0, 0, 0}) || len(input) < 2*16*16 {
		t.Errorf("the losses are %v on %d inputs; each of the first three is zero on its own place", losses, len(input))
	}
}
