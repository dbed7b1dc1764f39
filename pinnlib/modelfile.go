package pinnlib

import (
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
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
	Evidence  *evidence `json:"evidence,omitempty"`
	Run       *runState `json:"run,omitempty"`
}

// shape is a solution without its parameters: one of the three is set. Only format version 1 has Head.
type shape struct {
	Net     *network.Net  `json:"net,omitempty"`
	Patches []*patch.Cell `json:"patches,omitempty"`
	Head    *patch.Head   `json:"head,omitempty"`
}

func (m *Model) shape() shape {
	if patches, ok := m.solution.(patch.Model); ok {
		return shape{Patches: patches.Windows}
	}
	return shape{Net: m.solution.(network.Fit).Net}
}

// restore gives a shape its parameters. It trusts nothing that a file says.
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
	if s.Head != nil {
		s.Patches = s.Head.Trees()
	}
	raw, err := patch.Unpack(c.system, params, s.Patches...)
	if err != nil || len(raw) != len(c.system.Unknowns) {
		return nil, mismatch
	}
	patches := patch.Model{System: c.system, Windows: s.Patches, Unknowns: raw}
	return patches, patches.Check()
}

func (c *compiled) restoreModel(header modelHeader, arrays map[string][]float64, e *engine.Engine) (*Model, error) {
	solution, err := c.restore(header.Shape, arrays["parameters"], e)
	m := &Model{compiled: c, engine: e, solution: solution, network: header.Network, step: header.Step}
	if err != nil || header.Evidence == nil {
		return m, err
	}
	a, mismatch := header.Evidence.Answer, errors.New("its estimate does not fit its problem")
	if a == nil {
		return nil, mismatch
	}
	if rest, err := patch.Unpack(c.system, arrays["evidence"], a.Trees()...); err != nil || len(rest) > 0 {
		return nil, mismatch
	}
	if patches, ok := solution.(patch.Model); ok && header.Evidence.Own {
		a.Windows = patches.Windows
	}
	if !header.Evidence.Fits(c.system) {
		return nil, mismatch
	}
	return m.with(header.Evidence), nil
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
	header.Shape, arrays["parameters"] = m.shape(), m.Parameters()
	if m.evidence != nil {
		e, answer := *m.evidence, *m.evidence.Answer
		if e.Answer = &answer; e.Own {
			answer.Windows = nil // They are the model's.
		}
		header.Evidence, arrays["evidence"] = &e, patch.Pack(answer.Trees()...)
	}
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
		return nil, usererror.Mark(err)
	}
	for _, name := range header.Functions {
		header.Problem.Functions = with(header.Problem.Functions, name, nil)
	}
	var m *Model
	c, err := compile(header.Problem)
	if err == nil {
		m, err = c.restoreModel(header, arrays, e)
	}
	if err != nil {
		return nil, usererror.Mark(store.Damaged(path, err))
	}
	return m, nil
}
