package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

// trialVariable holds the trial of a child process.
const trialVariable = "ACCURACY_TRIAL"

// grace is how long beyond its limit a trial may take, scoring included, before it counts as hung.
const grace = time.Minute

// ledger runs each trial once, and keeps the outcomes in a file if it has one.
type ledger struct {
	path    string
	entries []entry
}

type entry struct {
	Trial   trial
	Outcome outcome
}

func openLedger(path string) (*ledger, error) {
	l := &ledger{path: path}
	text, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &l.entries)
	}
	return l, err
}

// run returns a failed trial as an outcome, which is not kept.
func (l *ledger) run(t trial) (outcome, error) {
	if i := slices.IndexFunc(l.entries, func(e entry) bool { return e.Trial == t }); i >= 0 {
		return l.entries[i].Outcome, nil
	}
	o, err := inProcessOfItsOwn(t)
	if err != nil {
		return outcome{Scores: []score{{Of: ofFields}}, Failure: err.Error()}, nil
	}
	if l.entries = append(l.entries, entry{t, o}); l.path == "" {
		return o, nil
	}
	return o, atomicfile.Write(l.path, func(w io.Writer) error { return json.NewEncoder(w).Encode(l.entries) })
}

func inProcessOfItsOwn(t trial) (o outcome, err error) {
	request, _ := json.Marshal(t) // It holds only plain values.
	self, err := os.Executable()
	if err != nil {
		return o, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), t.Time+grace)
	defer cancel()
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stderr = append(os.Environ(), trialVariable+"="+string(request)), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		firstLine, _, _ := strings.Cut(stderr.String(), "\n")
		return o, fmt.Errorf("%s (%w)", firstLine, err)
	}
	return o, json.Unmarshal(stdout, &o)
}
