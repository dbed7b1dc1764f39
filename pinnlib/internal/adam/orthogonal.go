package adam

import (
	"math"

	"github.com/gomlx/gomlx/core/graph"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
)

// Muon (Jordan et al., 2024) moves a matrix of weights along its mean gradient with all singular values set to about one.
// Like a step that solves with the kernel, this lets weak directions keep up with strong ones.
const (
	// An odd quintic, applied so many times, takes any singular value above 0.002 of the norm to between 0.7 and 1.2.
	newtonSchulzSteps      = 5
	linear, cubic, quintic = 3.4445, -4.775, 2.0315
	// adamSize is the usual root mean square of Adam's direction, which the orthogonal one is given too.
	adamSize = 0.2
	// leastSide keeps biases, unknowns and thin layers with Adam.
	leastSide = 9
)

func isWide(dims ...int) bool { return len(dims) == 2 && min(dims[0], dims[1]) >= leastSide }

// orthogonalised is about UVᵀ for x = USVᵀ, scaled to adamSize.
func orthogonalised(x *graph.Node) *graph.Node {
	dims := x.Shape().Dimensions
	x = graph.Div(x, graph.AddScalar(graph.Sqrt(graph.ReduceAllSum(graph.Square(x))), 1e-20))
	for range newtonSchulzSteps {
		gram := graph.Einsum("ik,jk->ij", x, x)
		higher := graph.Add(graph.MulScalar(gram, cubic), graph.MulScalar(graph.Einsum("ik,kj->ij", gram, gram), quintic))
		x = graph.Add(graph.MulScalar(x, linear), graph.Einsum("ik,kj->ij", higher, x))
	}
	return graph.MulScalar(x, adamSize*math.Sqrt(float64(max(dims[0], dims[1]))))
}

// OrthogonalWork counts the floating-point operations that Settings.Orthogonal adds to a step.
func OrthogonalWork(net *network.Net) (work float64) {
	for _, l := range net.Layers() {
		if isWide(l.In, l.Out) {
			work += newtonSchulzSteps * 2 * math.Pow(float64(l.In), 2) * float64(l.In+2*l.Out)
		}
	}
	return work
}
