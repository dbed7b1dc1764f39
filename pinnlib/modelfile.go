package pinnlib

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/internal/bad"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// modelHeader is the JSON of a model file. A checkpoint is a model file that also has Run.
type modelHeader struct {
	Problem   Problem   `json:"problem"`
	Functions []string  `json:"functions,omitempty"`
	Network   Network   `json:"network"`
	Step      int       `json:"step"`
	Shape     shape     `json:"shape"`
	Run       *runState `json:"run,omitempty"`
}

// shape is a solution without its parameters: one of the two is set.
type shape struct {
	Net  *network.Net `json:"net,omitempty"`
	Head *head.Head   `json:"head,omitempty"`
}

func flatten(solution system.Solution) (shape, []float64) {
	params := (&Model{solution: solution}).Parameters()
	if h, ok := solution.(head.Head); ok {
		return shape{Head: &h}, params
	}
	return shape{Net: solution.(network.Fit).Net}, params
}

// restore is the inverse of flatten. It trusts nothing that a file says.
func (c *compiled) restore(s shape, params []float64, e *engine.Engine) (system.Solution, error) {
	mismatch := errors.New("its parameters do not fit its description")
	if s.Net != nil {
		if err := c.checkNet(s.Net); err != nil {
			return nil, err
		}
		if len(params) != s.Net.Size() {
			return nil, mismatch
		}
		return (&network.Runner{Net: s.Net, Engine: e}).With(params), nil
	}
	if s.Head == nil || len(s.Head.Windows) == 0 || len(s.Head.Windows) > 1 && (s.Head.Time < 0 || s.Head.Time != c.system.Time()) {
		return nil, mismatch
	}
	for i, w := range s.Head.Windows {
		size := w.Fields
		for _, b := range w.Bases {
			if len(b.Bands) == 0 || slices.ContainsFunc(b.Bands, func(b head.Band) bool { return b.Degree < 0 || b.Degree > len(params) }) ||
				b.Size() > len(params) || size > len(params) {
				return nil, mismatch
			}
			size *= b.Size()
		}
		if size += len(c.system.Unknowns); size > len(params) || w.Fields != len(c.system.Fields) || len(w.Bases) != len(c.system.Axes) {
			return nil, mismatch
		}
		s.Head.Windows[i].Params, params = params[:size:size], params[size:]
	}
	if len(params) > 0 {
		return nil, mismatch
	}
	return *s.Head, nil
}

// Save writes the model with its problem and frequencies, whole or not at all.
func (m *Model) Save(path string) error { return m.save(path, nil, nil) }

func (m *Model) save(path string, run *runState, extra map[string][]float64) error {
	header := modelHeader{Problem: m.problem, Functions: sortedKeys(m.problem.Functions), Network: m.network, Step: m.step, Run: run}
	header.Problem.Data = nil
	for name, d := range m.problem.Data {
		if d.File != "" { // A model that is passed on should not tell where its data were kept.
			d.File = filepath.Base(d.File)
		}
		header.Problem.Data = with(header.Problem.Data, name, d)
	}
	arrays := map[string][]float64{}
	maps.Copy(arrays, extra)
	header.Shape, arrays["parameters"] = flatten(m.solution)
	return store.Write(path, header, arrays)
}

// LoadModel reads a model from its file, or from a run's directory, to run on a backend as [Options] would name it.
// It knows its equations, but not the data or Go functions behind them.
func LoadModel(path, backend string) (*Model, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, modelName)
	}
	e, err := openEngine(backend)
	if err != nil {
		return nil, err
	}
	var header modelHeader
	arrays, err := store.Read(path, &header)
	if err != nil {
		return nil, bad.Mark(err)
	}
	for _, name := range header.Functions {
		header.Problem.Functions = with(header.Problem.Functions, name, nil)
	}
	m := &Model{engine: e, network: header.Network, step: header.Step}
	if m.compiled, err = compile(header.Problem); err == nil {
		m.solution, err = m.restore(header.Shape, arrays["parameters"], e)
	}
	if err != nil {
		return nil, bad.Mark(store.Damaged(path, err))
	}
	return m, nil
}
