package main

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// usage is what a process cost.
type usage struct{ seconds, megabytes float64 }

// timing is a solve by pinn or by the peer, which prints the same keys.
type timing struct {
	usage
	pinnlib.Result
}

func run(stdout io.Writer, name string, args ...string) usage {
	var stderr bytes.Buffer
	cmd, began := exec.Command(name, args...), time.Now()
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Run(); err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return usage{time.Since(began).Seconds(), peakBytes(cmd.ProcessState) / 1e6}
}

func (b *bench) freshDir() string { return must(os.MkdirTemp(b.scratch, "")) }

func (b *bench) solve(dir, problem string, flags ...string) (t timing) {
	t.usage = run(nil, b.pinn, append([]string{"solve", problem, "--out", dir}, flags...)...)
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join(dir, "result.json"))), &t.Result))
	return t
}

func (b *bench) peer(problem string, flags ...string) (t timing) {
	var stdout bytes.Buffer
	t.usage = run(&stdout, b.python, append([]string{"bench/jax_pinn.py", problem}, flags...)...)
	must(0, json.Unmarshal(stdout.Bytes(), &t.Result))
	return t
}

// variant writes one of the paper's problem files with one text replaced.
func (b *bench) variant(problem, old, replacement string) string {
	text, path := string(must(os.ReadFile("paper/problems/"+problem+".toml"))), filepath.Join(b.freshDir(), problem+".toml")
	if !strings.Contains(text, old) {
		log.Fatalf("%s.toml has no %q", problem, old)
	}
	return must(path, os.WriteFile(path, []byte(strings.Replace(text, old, replacement, 1)), 0o644))
}

// medians runs the rivals in turn, round after round, and gives each one's median step, compile time and usage.
func (b *bench) medians(rivals ...func() timing) []timing {
	runs, medians := make([][]timing, len(rivals)), make([]timing, len(rivals))
	for range b.rounds {
		for i, rival := range rivals {
			runs[i] = append(runs[i], rival())
		}
	}
	for _, field := range []func(*timing) *float64{
		func(t *timing) *float64 { return &t.SecondsPerStep }, func(t *timing) *float64 { return &t.CompileSeconds },
		func(t *timing) *float64 { return &t.seconds }, func(t *timing) *float64 { return &t.megabytes },
	} {
		for i := range rivals {
			var values []float64
			for _, t := range runs[i] {
				values = append(values, *field(&t))
			}
			slices.Sort(values)
			*field(&medians[i]) = values[len(values)/2]
		}
	}
	return medians
}
