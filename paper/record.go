package paper

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper/internal/theory"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// ErrNotRecorded matches, through [errors.Is], the error for a run that has no record at its present settings.
var ErrNotRecorded = errors.New("not yet recorded")

// Record is what is kept of one run, as NAME.json, with any model beside it as NAME.pinn.
type Record struct {
	Name string `json:"name"`
	// Commit is that of the program that ended the run, at the time Made and on so many Cores.
	Commit string    `json:"commit"`
	Made   time.Time `json:"made"`
	Cores  int       `json:"cores"`
	// Problem has the full run's settings. If Result has fewer steps, the run was shortened.
	Problem pinnlib.Problem `json:"problem,omitzero"`
	// Result has a thinned history, and a Model only for the runs whose fields a figure shows.
	Result *pinnlib.Result `json:"result"`
	// SnapshotErrors is each Gray-Scott field's relative L2 error at each snapshot, and under "t" their times.
	SnapshotErrors map[string][]float64 `json:"snapshot_errors,omitempty"`
	// Measures is filled for a run on Poisson or Gray-Scott that keeps no model.
	Measures Measures `json:"measures,omitempty"`
	// Claims is filled in the record called "theory".
	Claims []Claim `json:"claims,omitempty"`
}

// Claim is a statement of the paper beside what we measure. It has the strings Subject, Paper and Ours, and
// Reproduced, which is true only if the statement holds, as printed, for every seed.
type Claim = theory.Claim

// Shortened reports whether the run took fewer steps than the paper's.
func (r *Record) Shortened() bool { return r.Result.Steps < r.Problem.Training.Steps }

// Load reads a record from a directory, usually the repository's data/, with its model if it kept one.
// The name is a run's, such as "heat-plain-seed3", or an experiment's, such as "wave", which means its seed 0.
// "pinn reproduce --list" shows them all.
func Load(dir, name string) (*Record, error) {
	all := runs()
	i := slices.IndexFunc(all, func(r run) bool { return r.among(name) })
	if i < 0 {
		return nil, usererror.Input("there is no run %q; `pinn reproduce --list` shows them", name)
	}
	record, err := all[i].read(dir)
	if errors.Is(err, ErrNotRecorded) {
		err = fmt.Errorf("%w in %s; `pinn reproduce --retrain %s` makes it", err, dir, all[i].name)
	}
	if err != nil || !all[i].keepsModel || all[i].seed > 0 {
		return record, err
	}
	path := filepath.Join(dir, record.Name+".pinn")
	model, err := pinnlib.LoadModel(path, "")
	if err == nil && model.Step() != record.Result.Steps {
		err = damaged(path, fmt.Errorf("it has %d steps and its record %d", model.Step(), record.Result.Steps))
	}
	if err != nil {
		return nil, err
	}
	record.Result.Model = model
	return record, nil
}

// read returns the run's record with no model. One made with other settings does not count.
func (r run) read(dir string) (*Record, error) {
	path := filepath.Join(dir, r.name+".json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is %w", r.name, ErrNotRecorded)
	}
	var record Record
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	if err == nil && (record.Result == nil || record.Name != r.name || record.Result.Seed != r.seed) {
		err = errors.New("it is not this run's record")
	}
	if err != nil {
		return nil, damaged(path, err)
	}
	if !bytes.Equal(canonical(record.Problem), canonical(r.settings)) {
		return nil, fmt.Errorf("%s, at its present settings, is %w", r.name, ErrNotRecorded)
	}
	return &record, nil
}

func damaged(path string, cause error) error {
	return usererror.Input("cannot use %s: %w; restore it, or remove the record and run `pinn reproduce --retrain`", path, cause)
}

func canonical(p pinnlib.Problem) []byte {
	text, _ := json.Marshal(p) // A parsed problem holds finite numbers only.
	return text
}

// thinned keeps the first entry, the last, and about n between them at even steps, to five digits.
func thinned(h pinnlib.History, n int) pinnlib.History {
	var kept []int
	var thin pinnlib.History
	for i, step := range h.Steps {
		if last := h.Steps[len(h.Steps)-1]; i == 0 || int64(step)*int64(n)/int64(last) > int64(h.Steps[i-1])*int64(n)/int64(last) {
			kept, thin.Steps = append(kept, i), append(thin.Steps, step)
		}
	}
	pick := func(values []float64) (picked []float64) {
		for _, i := range kept[:min(len(kept), len(values))] {
			picked = append(picked, rounded(values[i]))
		}
		return picked
	}
	pickEach := func(named map[string][]float64) map[string][]float64 {
		picked := map[string][]float64{}
		for name, values := range named {
			picked[name] = pick(values)
		}
		return picked
	}
	thin.Seconds, thin.RelL2 = pick(h.Seconds), pick(h.RelL2)
	thin.Losses, thin.Weights, thin.Unknowns = pickEach(h.Losses), pickEach(h.Weights), pickEach(h.Unknowns)
	return thin
}

func rounded(v float64) float64 {
	if short, err := strconv.ParseFloat(fmt.Sprintf("%.5g", v), 64); err == nil {
		return short
	}
	return v
}
