package network

import (
	"math"
	"testing"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
)

func TestCausalMeanWeighsTheGradientAlone(t *testing.T) {
	e, err := engine.Open("")
	if err != nil {
		t.Fatal(err)
	}
	program := e.Compile(dtypes.Float64, [][]int{{4}, {4, 1}}, func(in []node) []node {
		mean := causalMean(in[0], in[1], 2)
		return []node{mean, graph.Gradient(mean, in[0])[0]}
	})
	defer program.Close()
	out := program.Run([]float64{1, 2, 3, 4}, []float64{0.5, -0.5, 0.01, 0.02}) // The last two share a slab.
	want := []float64{math.Exp(-4.5) / 4, 0.25, math.Exp(-1) / 4, math.Exp(-1) / 4}
	if math.Abs(out[0][0]-2.5) > 1e-12 || !floats.EqualApprox(out[1], want, 1e-12) {
		t.Errorf("the mean is %v and its gradient %v; want 2.5 and %v", out[0], out[1], want)
	}
}
