package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"strings"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// trial is one solve.
type trial struct {
	Name      string
	Seed      uint64
	Time      time.Duration
	Method    string
	Steps     int
	Tolerance float64
	Backend   string
	// Network keeps the file's network and training. Recorded is the file of a trained model, which is only judged.
	Network  bool
	Recorded string
}

// outcome is what a trial gave. Its costs are those of the solve with its verdict, and leave out the scoring.
type outcome struct {
	Scores                         []score // the fields' first
	Seconds, CPUSeconds, Megabytes float64
	Coefficients, Steps            int
	Converged                      bool
	Reasons                        []string
	Verdict                        string
	Failure                        string // of a solve that ended with an error, or crashed
}

func (o outcome) summary() string {
	switch {
	case o.Failure != "":
		return "failed: " + o.Failure
	case o.Converged:
		return "converged"
	}
	return strings.Join(o.Reasons, ", ")
}

// serve runs a trial for the parent process.
func serve(request string) {
	var t trial
	if err := json.Unmarshal([]byte(request), &t); err != nil {
		log.Fatal(err)
	}
	o, err := t.run()
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(o)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (t trial) run() (o outcome, err error) {
	scratch, err := os.MkdirTemp("", "accuracy")
	if err != nil {
		return o, err
	}
	defer os.RemoveAll(scratch)
	p, err := load(t.Name, scratch)
	if err != nil {
		return o, err
	}
	exact, options := p.Exact, pinnlib.Options{Seed: t.Seed, Time: t.Time, Backend: t.Backend}
	if p.Exact = nil; !t.Network {
		p.Network, p.Training = pinnlib.Network{}, pinnlib.Training{Method: t.Method}
	}
	p.Training.Steps, p.Training.Tolerance = t.Steps, t.Tolerance
	if t.Recorded != "" {
		const rateThatMovesNothing = 1e-20
		p.Training = pinnlib.Training{Method: pinnlib.Adam, Steps: 1, LearningRate: rateThatMovesNothing}
		if options.From, err = pinnlib.LoadModel(t.Recorded, t.Backend); err != nil {
			return o, err
		}
	}
	began := time.Now()
	result, err := pinnlib.Solve(context.Background(), p, options)
	if err != nil {
		return o, err
	}
	o = outcome{
		Seconds: time.Since(began).Seconds(), Coefficients: len(result.Model.Parameters()), Steps: result.Steps,
		Converged: result.Converged, Reasons: result.Reasons, Verdict: result.Verdict,
	}
	o.CPUSeconds, o.Megabytes = usage()
	o.Scores, err = scores(t.Name, result, exact)
	return o, err
}
