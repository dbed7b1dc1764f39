package paper

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper/internal/theory"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// Study is a set of the paper's records: where they are, and how to make more.
type Study struct {
	// Data is the directory of the records, and Runs that of the checkpoints behind them.
	Data, Runs string
	// Steps, unless zero, shortens every training to at most so many.
	Steps int
	// Commit is the revision of the code, to be written in each new record.
	Commit string
	// Log receives lines of progress. It must not be nil, and must be safe for concurrent use.
	Log io.Writer
}

func (s Study) logf(format string, args ...any) { fmt.Fprintf(s.Log, format+"\n", args...) }

// dir is named after the settings too, so that changed settings start afresh and overwrite nothing.
func (s Study) dir(r run) string {
	return filepath.Join(s.Runs, fmt.Sprintf("%s-%.4x", r.name, sha256.Sum256(canonical(r.settings))))
}

// madeHere reports whether the run's record came from this directory of checkpoints, which then has a copy.
func (s Study) madeHere(r run) bool {
	record, _ := os.ReadFile(filepath.Join(s.Data, r.name+".json"))
	own, err := os.ReadFile(filepath.Join(s.dir(r), r.name+".json"))
	return err == nil && bytes.Equal(record, own)
}

// Train makes or resumes one run in this process, and writes its record.
func (s Study) Train(ctx context.Context, name string) (err error) {
	all := runs()
	i := slices.IndexFunc(all, func(r run) bool { return r.name == name })
	if i < 0 {
		return usererror.Input("there is no run %q", name)
	}
	r, began := all[i], time.Now()
	record := &Record{Name: name, Commit: s.Commit, Cores: runtime.NumCPU(), Problem: r.settings, Result: &pinnlib.Result{}}
	files := map[string][]byte{} // by extension
	switch name {
	case theoryRun:
		if record.Result.Backend, err = pinnlib.Backend(""); err == nil {
			record.Claims, err = theory.Claims(ctx)
		}
		record.Result.Seconds = time.Since(began).Seconds()
	case snapshotsRun:
		files[".npz"], err = firstAndLastSnapshots(ctx)
		record.Result.Seconds = time.Since(began).Seconds()
	default:
		err = s.solve(ctx, r, record, files)
	}
	if err == nil {
		err = s.publish(r, record, files)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (s Study) solve(ctx context.Context, r run, record *Record, files map[string][]byte) error {
	p, err := Problem(ctx, r.problem, nil)
	if err != nil {
		return err
	}
	r.change(&p)
	p.Training.Steps = r.steps(s.Steps)
	reported := time.Now()
	result, err := pinnlib.Solve(ctx, p, pinnlib.Options{Dir: s.dir(r), Seed: r.seed, Progress: func(p pinnlib.Progress) {
		if time.Since(reported) > time.Minute {
			reported = time.Now()
			s.logf("  %s: %s", r.name, p)
		}
	}})
	if err != nil {
		return err
	}
	if record.Result = result; !r.keepsModel || r.seed > 0 {
		result.History = thinned(result.History, 40)
		record.Measures, err = measure(ctx, r.problem, result.Model)
		return err
	}
	result.History = thinned(result.History, 200)
	if r.problem == "gray-scott" {
		if record.SnapshotErrors, err = snapshotErrors(ctx, result.Model); err != nil {
			return err
		}
	}
	path := filepath.Join(s.dir(r), r.name+".pinn")
	if err = result.Model.Save(path); err == nil {
		files[".pinn"], err = os.ReadFile(path)
	}
	return err
}

// publish writes the record last of its files. What it replaces is first copied under Runs, and a longer run is never replaced.
func (s Study) publish(r run, record *Record, files map[string][]byte) (err error) {
	if old, err := r.read(s.Data); err == nil && old.Result.Steps > record.Result.Steps {
		return fmt.Errorf("its record has %d steps, and is kept in place of these %d", old.Result.Steps, record.Result.Steps)
	}
	record.Made = time.Now().UTC().Truncate(time.Second)
	if files[".json"], err = json.Marshal(record); err != nil {
		return err
	}
	files[".json"] = append(files[".json"], '\n')
	replaced := filepath.Join(s.Runs, "replaced", time.Now().UTC().Format("20060102-150405.000"))
	for extension := range files {
		old, err := os.ReadFile(filepath.Join(s.Data, r.name+extension))
		if err == nil {
			err = atomicfile.WriteBytes(filepath.Join(replaced, r.name+extension), old)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, extension := range []string{".pinn", ".npz", ".json"} {
		if content, ok := files[extension]; ok {
			if err := atomicfile.WriteBytes(filepath.Join(s.Data, r.name+extension), content); err != nil {
				return err
			}
		}
	}
	return atomicfile.WriteBytes(filepath.Join(s.dir(r), r.name+".json"), files[".json"])
}
