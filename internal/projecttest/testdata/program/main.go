// A user's program, written against the release. Do not adapt it to later versions.
// The release made runs/ and output.txt by running it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

const heat = `
domain = { x = [0, 1], t = [0, 1] }
constants.k = 0.1
equations = { pde = "u_t = k*u_xx", start = "u = sin(pi*x) at t = 0", ends = "u = 0 at x = 0 or x = 1" }
`

const drift = `
domain = { x = [0, 1], t = [0, 1] }
periodic = ["x"]
equations = { pde = "u_t + u_x/4 = 0", start = "u = sin(2*pi*x) at t = 0" }
`

const adam = `
network = { depth = 2, width = 8, embeddings = [{ axes = ["x"], sigmas = [1, 3] }, { axes = ["t"], sigmas = [1] }] }
training = { method = "adam", steps = 50, batch = 16 }
`

const gaussNewton = `
network = { depth = 1, width = 8 }
training = { method = "gauss-newton", steps = 3 }
`

var decay = pinnlib.Problem{
	Domain:    []pinnlib.Axis{{Name: "t", Min: 0, Max: 1}},
	Unknowns:  map[string]pinnlib.Unknown{"rate": {Start: 1, Positive: true}},
	Equations: map[string]string{"law": "u_t = -rate*u"},
	Data: map[string]pinnlib.Data{"readings": {Table: &dataset.Table{
		Names:   []string{"t", "u"},
		Columns: [][]float64{{0, 0.2, 0.4, 0.6, 0.8, 1}, {1, 0.67, 0.45, 0.3, 0.2, 0.14}},
	}}},
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// show prints the values of a kept run, as Solve and as LoadModel give them. The seconds show that it was not solved again.
func show(name string, p pinnlib.Problem, points ...[]float64) *pinnlib.Result {
	r := must(pinnlib.Solve(context.Background(), p, pinnlib.Options{Dir: "runs/" + name}))
	fmt.Printf("%s: %s, %d steps, converged %t\n", name, r.Method, r.Steps, r.Converged)
	fmt.Println("seconds =", r.Seconds)
	for _, model := range []*pinnlib.Model{r.Model, must(pinnlib.LoadModel("runs/"+name, ""))} {
		for _, expression := range []string{"u", "u_t"} {
			for _, value := range must(model.Evaluate(expression, pinnlib.Grid(points...))) {
				fmt.Println(expression, "=", value)
			}
		}
	}
	must(must(viz.Solution(r)).PNG())
	return r
}

func main() {
	x, t := []float64{0.3}, []float64{0.1, 0.95}
	show("heat", must(pinnlib.ParseProblem(heat)), x, t)
	show("drift", must(pinnlib.ParseProblem(drift)), x, t)
	show("gauss-newton", must(pinnlib.ParseProblem(heat+gaussNewton)), x, t)
	network := show("adam", must(pinnlib.ParseProblem(heat+adam)), x, t).Model
	fmt.Println("largest eigenvalue =", must(must(ntk.Compute(network, must(ntk.Terms(network, 16))...)).Eigen()).Values[0])
	fit := show("decay", decay, t)
	fmt.Println("rate =", fit.Unknowns["rate"])
	fmt.Println("standard error =", fit.StandardErrors["rate"])

	other := must(pinnlib.ParseProblem(strings.Replace(heat, "0.1", "0.2", 1)))
	_, err := pinnlib.Solve(context.Background(), other, pinnlib.Options{Dir: "runs/heat"})
	fmt.Println("another problem in that directory is refused:", errors.Is(err, pinnlib.ErrInput))
	fresh := must(pinnlib.Solve(context.Background(), other, pinnlib.Options{}))
	fmt.Printf("solved afresh: converged %t, u is %.4f\n", fresh.Converged, must(fresh.Model.Predict(pinnlib.Grid(x, t))).At(1, 0))
}
