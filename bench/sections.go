package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// forward is one of the paper's forward problems.
type forward struct {
	name       string
	steps      int     // for a timing of a few seconds
	paperError float64 // after its 40,000 steps
	// rows counts points, towers and derivatives: all that passes through the hidden layers in a step.
	rows, depth, width float64
}

var problems = []forward{
	{"poisson", 4000, 1.36e-3, 2 * (3*128 + 2), 2, 100},
	{"heat", 3000, 1.78e-3, (3*128 + 128 + 2) + (2*128 + 1 + 128), 3, 100},
	{"wave", 1500, 9.83e-4, (3*120 + 40 + 2 + 120) + 2*(3*120+1+80+2), 2, 200},
}

// flops counts three products a layer, for the values, the adjoints and the gradient. The first needs no adjoints.
func (p forward) flops() float64 { return 2 * p.rows * p.width * p.width * (3*p.depth - 1) }

func (b *bench) steps() {
	var stdout bytes.Buffer
	run(&stdout, b.python, "bench/matmul_rate.py")
	rate := must(strconv.ParseFloat(strings.TrimSpace(stdout.String()), 64))
	table(fmt.Sprintf("An Adam step, median of %d. The floor is its matrix products at %.0f GFLOP/s.", b.rounds, rate/1e9),
		"problem", "pinn, ms", "JAX, ms", "JAX / pinn", "floor, ms", "compile, s (JAX)", "peak MB (JAX)")
	for _, p := range problems {
		steps := fmt.Sprint("--steps=", p.steps)
		m := b.medians(func() timing { return b.solve(b.freshDir(), p.name, steps, "--backend=xla") }, func() timing { return b.peer(p.name, steps) })
		ours, peer := m[0], m[1]
		fmt.Printf("| %s | %.2f | %.2f | %.2f | %.2f | %.1f (%.1f) | %.0f (%.0f) |\n", p.name, 1e3*ours.SecondsPerStep, 1e3*peer.SecondsPerStep,
			peer.SecondsPerStep/ours.SecondsPerStep, 1e3*p.flops()/rate, ours.CompileSeconds, peer.CompileSeconds, ours.megabytes, peer.megabytes)
	}
}

func (b *bench) goal() {
	table("Whole solves with seed 0, and the seconds until the error first falls to a level.",
		"problem", "path", "to 1e-2", "to the paper's error", "whole process", "final error", "peak MB")
	for _, p := range problems {
		row := func(path, problem string, flags ...string) {
			t := b.solve(b.freshDir(), problem, flags...)
			until := func(level float64) string {
				if i := slices.IndexFunc(t.History.RelL2, func(e float64) bool { return e <= level }); i >= 0 {
					return fmt.Sprintf("%.1f", t.History.Seconds[i])
				}
				return "never"
			}
			fmt.Printf("| %s | %s | %s | %s | %.1f | %.1e | %.0f |\n", p.name, path, until(1e-2), until(p.paperError), t.seconds, t.RelL2, t.megabytes)
		}
		row("Adam", p.name)
		if p.name != "poisson" {
			row("Adam on grids", b.variant(p.name, "[training]", "[training]\nsampling = \"grid\""))
		}
		row("method auto", p.name, "--method=auto")
		row("automatic", p.name, "--auto")
	}
}

func (b *bench) scale() {
	table("Ten times the work.", "work", "time", "ratio", "peak MB", "ratio")
	row := func(work, unit string, time, timeBefore, megabytes, megabytesBefore float64) {
		fmt.Printf("| %s | %.3g %s | %.1f | %.0f | %.1f |\n", work, time, unit, time/timeBefore, megabytes, megabytes/megabytesBefore)
	}
	large := b.variant("heat", "batch = 128", "batch = 1280")
	m := b.medians(func() timing { return b.solve(b.freshDir(), "heat", "--steps=1000") }, func() timing { return b.solve(b.freshDir(), large, "--steps=600") })
	for i, batch := range []string{"128", "1,280"} {
		row("a step of heat, batch "+batch, "ms", 1e3*m[i].SecondsPerStep, 1e3*m[0].SecondsPerStep, m[i].megabytes, m[0].megabytes)
	}
	dir := b.freshDir()
	b.solve(dir, "poisson", "--steps=100")
	var before usage
	for _, n := range []int{1e6, 1e7} {
		u := run(nil, b.pinn, "predict", dir, "--at", b.points(n))
		if before == (usage{}) {
			before = u
		}
		row(fmt.Sprintf("`pinn predict` of poisson, %d million points", n/1e6), "s", u.seconds, before.seconds, u.megabytes, before.megabytes)
	}
}

// points writes a CSV file of n points in [0, 1).
func (b *bench) points(n int) string {
	file := must(os.Create(filepath.Join(b.scratch, "points.csv")))
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "x")
	for i := range n {
		fmt.Fprintln(w, float64(i)/float64(n))
	}
	return must(file.Name(), w.Flush())
}

func (b *bench) trials() {
	table("Ten trials of Poisson with σ = 1, of 5,000 steps each.", "how", "seconds", "trials a minute")
	row := func(how string, processes int, flags ...string) {
		data, began := b.freshDir(), time.Now()
		var group sync.WaitGroup
		for i := range processes {
			shard := fmt.Sprintf("--shard=%d/%d", i, processes)
			group.Go(func() {
				run(nil, b.pinn, append([]string{"reproduce", "--retrain", "poisson-sigma1", "--steps=5000", "--data", data, shard}, flags...)...)
			})
		}
		group.Wait()
		fmt.Printf("| %s | %.1f | %.1f |\n", how, time.Since(began).Seconds(), 10/time.Since(began).Minutes())
	}
	row("`pinn reproduce --retrain`", 1)
	row("one process a core, started by hand", runtime.NumCPU(), "--jobs=1")
	row("one after another, each on all cores", 1, "--jobs=1")
}

func (b *bench) pureGo() {
	table("An Adam step on each backend.", "problem", "pure Go, ms", "XLA, ms", "ratio")
	for _, p := range problems {
		xla := b.solve(b.freshDir(), p.name, fmt.Sprint("--steps=", p.steps), "--backend=xla").SecondsPerStep
		pure := b.solve(b.freshDir(), p.name, "--steps=1000", "--time=15s", "--backend=go").SecondsPerStep
		fmt.Printf("| %s | %.1f | %.2f | %.0f |\n", p.name, 1e3*pure, 1e3*xla, pure/xla)
	}
}
