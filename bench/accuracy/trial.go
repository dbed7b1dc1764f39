package main

import (
	"context"
	"encoding/json"
	"io"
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
	// Dir keeps the run, and Picture is where it is drawn.
	Dir, Picture string `json:",omitempty"`
}

// outcome is what a trial gave. Its costs are those of the solve with its verdict, and leave out the scoring.
type outcome struct {
	Scores                         []score // the fields' first
	Seconds, CPUSeconds, Megabytes float64 `json:",omitempty"`
	Coefficients, Steps            int
	Converged                      bool
	Reasons                        []string `json:",omitempty"`
	Verdict                        string   `json:",omitempty"`
	Failure                        string   `json:",omitempty"` // of a solve that ended with an error, or crashed
	Undrawn                        string   `json:",omitempty"` // why there is no picture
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

// served does what a parent process has asked of this one, and reports whether it has asked anything.
func served() bool { return serves[trial](trialVariable) || serves[runner](runnerVariable) }

func serves[T interface{ serve(io.Writer) error }](variable string) bool {
	request := os.Getenv(variable)
	if request == "" {
		return false
	}
	var task T
	err := json.Unmarshal([]byte(request), &task)
	if err == nil {
		err = task.serve(os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
	return true
}

func (t trial) serve(w io.Writer) error {
	o, err := t.run()
	if err != nil {
		return err
	}
	return json.NewEncoder(w).Encode(o)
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
	exact, options := p.Exact, pinnlib.Options{Seed: t.Seed, Time: t.Time, Backend: t.Backend, Dir: t.Dir}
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
	if t.Dir != "" {
		o.Seconds = result.Seconds // of all its sittings
	}
	if o.Scores, err = scores(t.Name, result, exact); err == nil && t.Picture != "" {
		if err := drawPicture(result.Model, t.Picture); err != nil {
			o.Undrawn = err.Error()
		}
	}
	return o, err
}
