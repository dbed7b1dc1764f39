package nb

import (
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func TestWarningOfPointsOutside(t *testing.T) {
	problem := Must(pinnlib.ParseProblem(`
		domain = { x = [0, 1], t = [0, 2] }
		periodic = ["x"]
		equations.pde = "u_t = u_x"
		network = { depth = 1, width = 2, embeddings = [] }`))
	model := Must(pinnlib.Init(problem, pinnlib.Options{Backend: "go"}))
	var warning strings.Builder
	warnIfOutside(&warning, model, pinnlib.Grid([]float64{-3, 1}, []float64{0, 2}))
	if warning.Len() > 0 {
		t.Errorf("on the edges and along a periodic axis: %s", &warning)
	}
	warnIfOutside(&warning, model, pinnlib.Grid([]float64{0.5}, []float64{-0.1, 1, 2.1}))
	if !strings.Contains(warning.String(), "2 of 3 points outside") {
		t.Errorf("the warning is %q", &warning)
	}
}
