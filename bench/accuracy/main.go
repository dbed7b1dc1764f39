// Command accuracy runs the automatic path on a set of problems and prints a Markdown table. The solver never sees
// an exact solution: it is removed from the problem, and scores the model afterwards.
//
//	go run ./bench/accuracy [-seeds 0,1,2] [-time 60s] [-method gauss-newton] [NAME...]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

var fromPaper = []string{"poisson", "heat", "wave"}

func main() {
	seeds := flag.String("seeds", "0", "comma-separated seeds")
	limit := flag.Duration("time", time.Minute, "the limit on each solve")
	method := flag.String("method", "", "a method in place of the automatic choice")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = allNames()
	}
	fmt.Println("| problem | seed | error | residual | seconds | method | model |\n| --- | --- | --- | --- | --- | --- | --- |")
	for _, name := range names {
		for text := range strings.SplitSeq(*seeds, ",") {
			seed, err := strconv.ParseUint(text, 10, 64)
			if err != nil {
				log.Fatal(err)
			}
			began := time.Now()
			result, exact, err := solve(name, *method, pinnlib.Options{Seed: seed, Time: *limit})
			if err != nil {
				log.Fatal(name, ": ", err)
			}
			seconds, residual := time.Since(began).Seconds(), 0.0
			for _, r := range result.Residuals {
				residual = max(residual, r.Relative)
			}
			score, err := worstError(name, result.Model, exact)
			if err != nil {
				log.Fatal(name, ": ", err)
			}
			model, _, _ := strings.Cut(result.Architecture, " (")
			fmt.Printf("| %s | %d | %.1e | %.1e | %.1f | %s | %s |\n", name, seed, score, residual, seconds, result.Method, model)
		}
	}
}

func allNames() []string {
	return append(slices.Clone(fromPaper), strings.Fields(`allen-cahn beam boundary-layer burgers cantilever chirp composite
		convection cubic fast-string fisher helmholtz kdv kovasznay limit-cycle liouville membrane plate pulse resonator
		schrodinger steel-bar three-tones`)...)
}

// solve returns the result, and the exact solution that it was not given.
func solve(name, method string, options pinnlib.Options) (*pinnlib.Result, map[string]string, error) {
	problem, err := load(name)
	if err != nil {
		return nil, nil, err
	}
	exact := problem.Exact
	problem.Exact, problem.Network, problem.Training = nil, pinnlib.Network{}, pinnlib.Training{Method: method}
	result, err := pinnlib.Solve(context.Background(), problem, options)
	return result, exact, err
}

func load(name string) (pinnlib.Problem, error) {
	if slices.Contains(fromPaper, name) {
		return paper.Problem(context.Background(), name, nil)
	}
	return gallery.Problem(name, nil)
}

// worstError is the L2 error of the worst field, relative to its deviation from its mean.
func worstError(name string, model *pinnlib.Model, exact map[string]string) (worst float64, err error) {
	problem := model.Problem()
	points, rng := mat.NewDense(20_000, len(problem.Domain), nil), rand.New(rand.NewPCG(1, 2))
	points.Apply(func(_, a int, _ float64) float64 {
		return problem.Domain[a].Min + rng.Float64()*(problem.Domain[a].Max-problem.Domain[a].Min)
	}, points)
	for _, field := range problem.Fields {
		var truth []float64
		if reference, ok := references[name]; ok {
			points, truth = reference()
		} else if truth, err = model.Evaluate(exact[field], points); err != nil {
			return 0, err
		}
		values, err := model.Evaluate(field, points)
		if err != nil {
			return 0, err
		}
		floats.Sub(values, truth)
		floats.AddConst(-stat.Mean(truth, nil), truth)
		worst = max(worst, floats.Norm(values, 2)/floats.Norm(truth, 2))
	}
	return worst, nil
}
