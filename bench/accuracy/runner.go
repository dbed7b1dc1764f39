package main

import (
	"cmp"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// runnerVariable holds the runner of a child process.
const runnerVariable = "ACCURACY_RUNNER"

// runner is a solve of ours in a race. Like a peer it is a process that is given the points, and never sees the truth.
type runner struct {
	Name, Points string
	Wanted       []string // fields or outputs
	Training     pinnlib.Training
	Backend      string
}

// reading is a runner's values after one step. Paused is the time that all its earlier readings have taken.
type reading struct {
	Step   int
	Values map[string][]float64
	Paused time.Duration
}

// run starts the runner, and gives visit a mark for each reading. It ends the process when visit returns false, or with
// context.DeadlineExceeded at the limit. A mark's time is that of a run that stops at its step.
func (r runner) run(c course, limit time.Duration, visit func(mark) bool) error {
	r.Name, r.Points, r.Wanted = c.name, c.points, slices.Sorted(maps.Keys(c.truth))
	request, _ := json.Marshal(r) // It holds only plain values.
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, self)
	cmd.Env, cmd.Stderr = append(os.Environ(), runnerVariable+"="+string(request)), &stderr
	stdout, err := cmd.StdoutPipe()
	began := time.Now()
	if err := cmp.Or(err, cmd.Start()); err != nil {
		return err
	}
	timer := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	for readings := gob.NewDecoder(stdout); ; {
		var next reading
		if readings.Decode(&next) != nil {
			break
		}
		elapsed := time.Since(began) - next.Paused
		timer.Reset(limit - elapsed)
		m := mark{Seconds: elapsed.Seconds(), At: fmt.Sprint("step ", next.Step)}
		if m.Error, err = c.errorOf(next.Values); err != nil || !visit(m) {
			cancel(nil)
			_ = cmd.Wait() // It was ended.
			return err
		}
	}
	if err := cmd.Wait(); err != nil {
		firstLine, _, _ := strings.Cut(stderr.String(), "\n")
		return cmp.Or(context.Cause(ctx), fmt.Errorf("%s (%w)", firstLine, err))
	}
	return nil
}

// serve solves until it is done or ended, and writes a reading at each gain. Adam's come twice a second at most, and
// take no more than a fifth of its time.
func (r runner) serve(w io.Writer) error {
	p, err := load(r.Name, "")
	if err != nil {
		return err
	}
	p.Exact, p.Network, p.Training = nil, pinnlib.Network{}, r.Training
	arrays, err := dataset.ReadNPZ(r.Points)
	if err != nil {
		return err
	}
	points := mat.NewDense(len(arrays[p.Domain[0].Name].Values), len(p.Domain), nil)
	for a, axis := range p.Domain {
		points.SetCol(a, arrays[axis.Name].Values)
	}
	const adamSteps, adamPeriod = 50, time.Second / 2
	readings, paused, due := gob.NewEncoder(w), time.Duration(0), time.Now()
	read := func(m *pinnlib.Model) error {
		began := time.Now()
		values, err := r.values(m, points)
		if err == nil {
			err = readings.Encode(reading{m.Step(), values, paused})
		}
		took := time.Since(began)
		paused, due = paused+took, time.Now().Add(max(adamPeriod, 4*took))
		return err
	}
	options := pinnlib.Options{Time: longestLimit, Backend: r.Backend, ObserveEvery: adamSteps}
	options.Observe = func(m *pinnlib.Model) error {
		if r.Training.Method == pinnlib.Adam && (m.Step() == 0 || time.Now().Before(due)) {
			return nil
		}
		return read(m)
	}
	result, err := pinnlib.Solve(context.Background(), p, options)
	if err != nil {
		return err
	}
	return read(result.Model)
}

func (r runner) values(m *pinnlib.Model, points *mat.Dense) (map[string][]float64, error) {
	fields, err := m.Predict(points)
	if err != nil {
		return nil, err
	}
	values := map[string][]float64{}
	for _, name := range r.Wanted {
		if f := slices.Index(m.Problem().Fields, name); f >= 0 {
			values[name] = mat.Col(nil, f, fields)
			continue
		}
		value, err := m.Output(name)
		if err != nil {
			return nil, err
		}
		values[name] = []float64{value}
	}
	return values, nil
}
