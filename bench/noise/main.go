// Command noise measures the fit of unknowns to noisy data, and prints a Markdown table for each benchmark that is
// named. Run it from the root of the checkout; docs/inverse.md has its results.
//
//	go run ./bench/noise [-seed 0] [gray-scott] [starts] [functions] [poisson] [heat] [coverage] [rod] [open-rod]
package main

import (
	"context"
	"flag"
	"log"
	"math/rand/v2"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

var (
	seed  = flag.Uint64("seed", 0, "fixes the noise and the solves")
	limit = flag.Duration("time", 10*time.Minute, "bounds each solve")
)

var benchmarks = map[string]func(){
	"gray-scott": grayScott,
	"starts":     starts,
	"functions":  func() { functions("conductivity", "reaction-law") },
	"poisson":    func() { functions("pinnacle/poisson-inverse") },
	"heat":       func() { functions("pinnacle/heat-inverse") },
	"coverage":   coverage,
	"rod":        func() { scattered(`equations.start = "u = sin(pi*x) at t = 0"`) },
	"open-rod":   func() { scattered("") },
}

func main() {
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"gray-scott"}
	}
	for _, name := range names {
		run, ok := benchmarks[name]
		if !ok {
			log.Fatalf("there is no benchmark %q; see go doc ./bench/noise", name)
		}
		run()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func solve(p pinnlib.Problem) *pinnlib.Result {
	return must(pinnlib.Solve(context.Background(), p, pinnlib.Options{Seed: *seed, Time: *limit}))
}

func stream(draw int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(draw))) }
