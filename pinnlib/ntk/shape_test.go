package ntk_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
)

const pierced = `
shape = "not hole"
domain = { x = [-1, 1], y = [-1, 1] }
regions.hole = "ball(0, 0, 0.3)"
network = { depth = 1, width = 4, embeddings = [{ sigmas = [1] }] }
training.method = "adam"
[equations]
pde = "laplacian(u) = if(y > 0, sin(12*pi*y), 0)"
frame = "u_n = sin(9*pi*x) on box"
rim = "u_n = 0 on hole"
level = "integral(u) = 0"
`

func TestTermsAndDiagnosisOnAShape(t *testing.T) {
	m := must(pinnlib.Init(must(pinnlib.ParseProblem(pierced)), pinnlib.Options{Backend: "go"}))
	blocks := must(ntk.Terms(m, 8))
	for _, b := range blocks {
		n, _ := b.Points.Dims()
		if b.Of == "level" && n != 1 {
			t.Errorf("the integral has %d rows, want one", n)
		}
		for i := 0; i < n && b.Of == "rim"; i++ { // Out of the domain is into the hole.
			if miss := math.Hypot(b.Points.At(i, 0)+0.3*b.Points.At(i, 2), b.Points.At(i, 1)+0.3*b.Points.At(i, 3)); !(miss < 1e-12) {
				t.Errorf("point %d of the rim misses it, or its normal, by %v", i, miss)
			}
		}
	}
	kernel, row := must(ntk.Compute(m, blocks...)), 0
	for _, trace := range must(ntk.Traces(m, blocks...)) {
		for _, v := range trace.Diagonal {
			if !(math.Abs(v-kernel.Matrix.At(row, row)) < 1e-10*v) {
				t.Errorf("row %d, of %s: the trace has %v and the kernel %v", row, trace.Of, v, kernel.Matrix.At(row, row))
			}
			row++
		}
	}
	var found []string
	for _, r := range must(ntk.Diagnose(m)).Responses {
		if r.Known != nil {
			found = append(found, fmt.Sprint(r.Of, " ", r.Axis, r.Known))
		}
	}
	if want := []string{"frame x[9]", "pde y[12]"}; !slices.Equal(found, want) {
		t.Errorf("the known frequencies are %q, want %q", found, want)
	}
}
