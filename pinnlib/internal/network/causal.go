package network

import (
	"github.com/gomlx/gomlx/core/graph"
)

// causalMean is the mean of squares at points in time, given in unit coordinates. Its gradient is that of the mean with
// the weights wᵢ = exp(−ε Σ_{tⱼ<tᵢ} squaresⱼ/n) held fixed, so a time counts once the earlier ones are solved
// (Wang, Sankaran and Perdikaris, arXiv:2203.07404).
func causalMean(squares, t node, epsilon float64) node {
	const slabs = 32 // Points of one slab of time do not hold each other back.
	edges := make([]float64, slabs)
	for k := range edges {
		edges[k] = float64(k)/slabs - 0.5
	}
	n := rowsOf(t)
	starts := graph.BroadcastToDims(graph.Reshape(graph.ConstAs(t, edges), 1, slabs), n, slabs)
	// from says whether a point is in a slab or a later one.
	from := graph.ConvertDType(graph.GreaterOrEqual(graph.BroadcastToDims(t, n, slabs), starts), t.DType())
	within := graph.Sub(from, graph.Concatenate([]node{graph.SliceAxis(from, 1, graph.AxisRangeToEnd(1)), graph.ZerosLike(t)}, 1))
	earlier := product(graph.OneMinus(from), 0, graph.Reshape(squares, n, 1), 0)
	weights := graph.Reshape(product(within, 1, graph.Exp(times(earlier, -epsilon/float64(n))), 0), n)
	weighted := graph.ReduceAllMean(graph.Mul(graph.StopGradient(weights), squares))
	return graph.Add(weighted, graph.StopGradient(graph.Sub(graph.ReduceAllMean(squares), weighted)))
}
