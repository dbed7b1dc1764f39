package pinnlib

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/estimate"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Model is a problem's fields at one step of training. It never changes, evaluates in float64,
// and is safe for concurrent use.
type Model struct {
	*compiled
	engine   *engine.Engine
	solution system.Solution // a network.Fit or a patch.Model
	network  Network         // as chosen
	step     int
	// evidence is nil until the model has been judged, and covariance, that of its raw unknowns, unless they were fitted.
	evidence   *evidence
	covariance []float64
}

func (r *run) model(solution system.Solution, n Network, step int) *Model {
	return &Model{compiled: r.compiled, engine: r.engine, solution: solution, network: n, step: step}
}

// with returns a copy that has the evidence.
func (m Model) with(e *evidence) *Model {
	if m.evidence, m.covariance = e, nil; e.Settled {
		m.covariance = e.Covariance
	}
	return &m
}

func (m *Model) isPatches() bool {
	_, ok := m.solution.(patch.Model)
	return ok
}

// EstimatedError returns the model minus the best guess at the exact solution, one column a field, with NaN as in
// Predict. It fails if the model has no estimate of its error.
func (m *Model) EstimatedError(points mat.Matrix) (*mat.Dense, error) {
	if m.errors() == nil {
		return nil, usererror.Input("the model has no estimate of its error; the verdict of its solve says why")
	}
	values, err := m.Predict(points)
	if err != nil {
		return nil, err
	}
	truth, err := m.truth().Predict(points)
	if err != nil {
		return nil, err
	}
	values.Sub(values, truth)
	return values, nil
}

// truth is the best guess at the exact solution, for a model that has an estimate of its error.
func (m Model) truth() *Model {
	m.solution = estimate.TruthOf(m.system, m.evidence.Answer)
	return &m
}

func init() {
	modelparts.Of = func(model any) modelparts.Parts {
		m := model.(*Model)
		return modelparts.Parts{Engine: m.engine, System: m.system, Solution: m.solution, Parse: m.parse, Descent: m.descent()}
	}
}

var warnOfFallback = sync.OnceFunc(func() {
	fmt.Fprintln(os.Stderr, "No XLA plugin found: using the pure-Go backend, which is about thirty times slower. Run `pinn setup` to get XLA.")
})

func openEngine(name string) (*engine.Engine, error) {
	e, err := engine.Open(name)
	if err != nil {
		return nil, usererror.Mark(err)
	}
	if e.Fallback {
		warnOfFallback()
	}
	return e, nil
}

// Backend opens a backend, as [Options] would name it, and returns its full name.
func Backend(name string) (string, error) {
	e, err := openEngine(name)
	if err != nil {
		return "", err
	}
	return e.Name, nil
}

// Problem is what the model solves, with its fields named and its network as it was chosen.
// Its maps and slices are shared and must not be changed.
func (m *Model) Problem() Problem {
	p := m.problem
	p.Fields, p.Network = m.system.Fields, m.network
	return p
}

// Step is the number of training steps behind the model.
func (m *Model) Step() int { return m.step }

// Parameters returns a copy of all that is trained.
func (m *Model) Parameters() []float64 {
	if patches, ok := m.solution.(patch.Model); ok {
		return patches.Parameters()
	}
	return slices.Clone(m.solution.(network.Fit).Params)
}

// Unknowns are the learned numbers by name. An unknown function is had from Evaluate.
func (m *Model) Unknowns() map[string]float64 {
	values := map[string]float64{}
	for i, u := range m.system.Scalars() {
		values[u.Name] = u.Value(m.solution.RawUnknowns()[i])
	}
	return values
}

// Tower is one embedding of a network with its frequencies drawn.
type Tower struct {
	Axes []string
	// Frequencies has one row a frequency and one column an axis, in cycles per length of the axis.
	Frequencies [][]float64

	model *Model
	embed func(point []float64) []float64
}

// Towers lists the network's towers, embedding after embedding. A linear head has none.
func (m *Model) Towers() (towers []Tower) {
	fit, ok := m.solution.(network.Fit)
	if !ok {
		return nil
	}
	for _, g := range fit.Groups {
		for k, frequencies := range g.Towers {
			tower := Tower{model: m, embed: func(point []float64) []float64 { return fit.Embed(g, k, point) }}
			for _, a := range g.Axes {
				tower.Axes = append(tower.Axes, m.scope.Axes[a])
			}
			for _, f := range frequencies {
				tower.Frequencies = append(tower.Frequencies, slices.Clone(f))
			}
			towers = append(towers, tower)
		}
	}
	return towers
}

// Features returns the tower's input at points of the whole domain: the cosines, the sines, and any coordinates.
func (t Tower) Features(points mat.Matrix) (features *mat.Dense, err error) {
	defer engine.Guard(&err)
	n, err := t.model.count(points, false)
	if err != nil {
		return nil, err
	}
	var values []float64
	for i := range n {
		values = append(values, t.embed(mat.Row(nil, i, points))...)
	}
	return mat.NewDense(n, len(values)/n, values), nil
}

// Linspace returns n evenly spaced numbers from one to another, both included.
func Linspace(from, to float64, n int) []float64 {
	if n < 2 {
		return slices.Repeat([]float64{from}, max(n, 0))
	}
	return floats.Span(make([]float64, n), from, to)
}

// Grid returns every combination of the axes' coordinates as points, the last axis varying fastest.
func Grid(coordinates ...[]float64) *mat.Dense {
	columns := system.Product(coordinates...)
	if columns.Len() == 0 {
		return &mat.Dense{}
	}
	points := mat.NewDense(columns.Len(), len(columns), nil)
	for a, c := range columns {
		points.SetCol(a, c)
	}
	return points
}
