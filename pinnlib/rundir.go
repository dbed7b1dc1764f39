package pinnlib

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// The files of a run. The model file is also its checkpoint, so that no two files can disagree.
const modelName, resultName, lockName = "model.pinn", "result.json", ".lock"

// runState is what a checkpoint holds beyond its model.
type runState struct {
	// Key has a digest of each thing that the run depends on.
	Key    map[string]string `json:"key"`
	Result Result            `json:"result"`
	// Finished is true if the solve ended by itself, under the two limits.
	Finished  bool    `json:"finished"`
	StepLimit int     `json:"step_limit"`
	TimeLimit float64 `json:"time_limit"`
	// Training is as chosen, and Stepping the seconds spent in steps.
	Training Training `json:"training"`
	Stepping float64  `json:"stepping"`
	// Limit is the reason, if one of the limits has ended the training, and Tolerance the one that was given.
	Limit     string  `json:"limit,omitempty"`
	Tolerance float64 `json:"tolerance,omitempty"`
	// Patches is how far the automatic path has come. Auto is the same in the first release.
	Patches *patchState       `json:"patches,omitempty"`
	Auto    *secondOrderState `json:"auto,omitempty"`
	// SecondOrder is how far Gauss-Newton has come on a network.
	SecondOrder *secondOrderState `json:"second_order,omitempty"`
}

func digest(parts ...any) string {
	hash := sha256.New()
	for _, part := range parts {
		if values, ok := part.([]float64); ok {
			_ = binary.Write(hash, binary.LittleEndian, values) // A hash takes any write.
		} else {
			_ = json.NewEncoder(hash).Encode(part)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

// key leaves out what may change between sittings: the limits on steps and time, the tolerance, the backend,
// Exact and Outputs.
func (c *compiled) key(o Options) map[string]string {
	p, s := c.problem, c.system
	p.Training.Steps, p.Training.Tolerance = 0, 0
	var data, functions, start []any
	rng := system.Stream(0, system.ForChecking, 0)
	for _, t := range s.Terms {
		if s.IsData(t) {
			data = append(data, t.Name)
			for _, column := range s.Sites[t.Site].Rows {
				data = append(data, column)
			}
		}
		probe := func(e *expr.Expr, points func() system.Points) {
			e.Walk(func(e *expr.Expr) bool {
				if e.Op == expr.OpCall {
					functions = append(functions, e.Eval(expr.Env{Columns: points()}))
				}
				return true
			})
		}
		probe(t.Residual, func() system.Points { return s.Draw(t.Site, 64, rng) })
		for _, in := range expr.Integrals(t.Residual) {
			probe(in.Integrand, func() system.Points { return system.Nodes(in, s.Draw(t.Site, 1, rng)) })
		}
	}
	if o.From != nil {
		start = []any{o.From.Parameters()}
	}
	key := map[string]string{
		"domain": digest(s.Axes, s.Fields), "equations": digest(p.Equations), "constants": digest(p.Constants), "unknowns": digest(p.Unknowns),
		"data": digest(data...), "functions": digest(functions...), "network": digest(p.Network), "training": digest(p.Training),
		"seed": digest(o.Seed), "starting model": digest(start...),
	}
	// These parts are absent unless they are used, so that a problem without them keeps the key that it always had.
	optional := func(name string, size int, part any) {
		if size > 0 {
			key[name] = digest(part)
		}
	}
	optional("shape", len(p.Shape), p.Shape)
	optional("regions", len(p.Regions), p.Regions)
	optional("definitions", len(p.Definitions), p.Definitions)
	optional("tables", len(p.Tables), p.Tables)
	optional("unknown functions", len(p.UnknownFunctions), p.UnknownFunctions)
	optional("noise", len(p.sigmas()), p.sigmas())
	optional("guess", len(p.Guess), p.Guess)
	return key
}

// open takes the run's directory, if it is to have one, and what an earlier sitting has left there.
func (r *run) open() (unlock func() error, err error) {
	if r.Dir == "" && r.Runs == "" {
		return func() error { return nil }, nil
	}
	if r.Key = r.key(r.Options); r.Runs != "" {
		r.Dir = filepath.Join(r.Runs, digest(r.Key))
	}
	if unlock, err = lockRun(r.Dir); err != nil {
		return nil, err
	}
	if err := r.resume(); err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}

// lockRun makes the directory and takes it for this solve alone. The lock ends with the process.
func lockRun(dir string) (unlock func() error, err error) {
	lock, locked := flock.New(filepath.Join(dir, lockName)), false
	if err = os.MkdirAll(dir, 0o755); err == nil {
		locked, err = lock.TryLock()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write to %s: %w; choose another directory", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("another solve is using %s; wait for it, or choose another directory", dir)
	}
	atomicfile.Sweep(dir, modelName, resultName)
	return lock.Unlock, nil
}

// resume takes up the run in the directory, if there is one and it is this one.
func (r *run) resume() error {
	path := filepath.Join(r.Dir, modelName)
	var header modelHeader
	arrays, err := store.Read(path, &header)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return usererror.Mark(err)
	}
	if header.Run == nil {
		return usererror.Input("%s holds a saved model and no run; choose another directory", r.Dir)
	}
	var changed []string
	parts := maps.Clone(r.Key)
	maps.Copy(parts, header.Run.Key)
	for _, part := range sortedKeys(parts) {
		if header.Run.Key[part] != r.Key[part] {
			changed = append(changed, part)
		}
	}
	if changed != nil {
		return usererror.Input("%s holds a run that differs in its %s, and is left as it is; choose another directory, or delete it", r.Dir, strings.Join(changed, ", "))
	}
	if limit := r.stepLimit(); limit > 0 && header.Step > limit {
		return usererror.Input("%s holds a run of %d steps, more than the %d asked for, and is left as it is; choose another directory, or delete it", r.Dir, header.Step, limit)
	}
	m, err := r.restoreModel(header, arrays, r.engine)
	if err != nil {
		return usererror.Mark(store.Damaged(path, err))
	}
	r.runState, r.arrays = *header.Run, arrays
	r.Result.Model = m
	return nil
}

// save brings the result up to date with its model, and writes the checkpoint.
func (r *run) save() (err error) {
	began, m := time.Now(), r.Result.Model
	if r.Result.Steps, r.Result.Unknowns = m.step, m.Unknowns(); r.trains {
		r.Result.Seconds = r.elapsed()
	}
	r.Result.SecondsPerStep = r.Stepping / float64(max(1, r.Result.Steps))
	r.Result.Architecture, r.Result.Settings = m.describe(), settingsText(m.network, r.Training)
	if r.Dir == "" {
		return nil
	}
	if r.Patches != nil && r.arrays["patches"] == nil { // Otherwise it is as it was read.
		defer func() { r.arrays = nil }()
		r.arrays = map[string][]float64{"patches": patch.Pack(r.Patches.trees()...)}
	}
	err = m.save(filepath.Join(r.Dir, modelName), &r.runState, r.arrays)
	r.nextSave, r.unwritable = began.Add(max(checkpointPeriod, checkpointShare*time.Since(began))), err != nil
	return err
}

func (r *run) writeResult() error {
	if r.Dir == "" {
		return nil
	}
	return atomicfile.Write(filepath.Join(r.Dir, resultName), func(w io.Writer) error { return json.NewEncoder(w).Encode(r.Result) })
}
