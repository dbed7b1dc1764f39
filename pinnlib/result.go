package pinnlib

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Result is a solve's model and the evidence on it. All its numbers are finite.
type Result struct {
	Model *Model `json:"-"`

	Backend string `json:"backend"`
	Method  string `json:"method"`
	// Architecture describes the model in a few words.
	Architecture string `json:"architecture"`
	Seed         uint64 `json:"seed"`
	Steps        int    `json:"steps"`
	// Seconds is the wall time, added up over all the sittings of a resumed run.
	Seconds float64 `json:"seconds"`
	// SecondsPerStep leaves out CompileSeconds.
	SecondsPerStep float64 `json:"seconds_per_step"`
	CompileSeconds float64 `json:"compile_seconds"`

	Unknowns map[string]float64 `json:"unknowns"`
	// StandardErrors lacks the unknowns that the problem cannot determine. Notes say what they assume.
	StandardErrors map[string]float64 `json:"standard_errors,omitempty"`
	// Outputs are the problem's, but for any that is not finite, which Notes name.
	Outputs map[string]float64 `json:"outputs,omitempty"`
	// RelL2 is the error against Exact on fresh points, for the worst field and relative to that field's
	// deviation from its mean. It is zero if the problem has no Exact.
	RelL2 float64 `json:"rel_l2,omitempty"`

	Residuals []Residual `json:"residuals"`
	// Converged is true if every equation holds to a relative 1e-5 and nothing speaks against the result.
	Converged bool     `json:"converged"`
	Verdict   string   `json:"verdict"`
	Notes     []string `json:"notes,omitempty"`
	// Settings is the network and training that gave the model, to paste into a problem file.
	Settings string  `json:"settings"`
	History  History `json:"history,omitzero"`
}

// Residual is how well one term holds on fresh points, or on its data.
type Residual struct {
	Name string  `json:"name"`
	RMS  float64 `json:"rms"`
	// Relative divides RMS by the size of the parts that should cancel. It is at most 1.
	Relative float64 `json:"relative"`
}

// History is the course of training, one entry a record in every slice. Adam keeps up to 400, evenly spaced.
type History struct {
	Steps   []int     `json:"steps"`
	Seconds []float64 `json:"seconds"`
	// Losses is each term's mean square, unweighted.
	Losses map[string][]float64 `json:"losses"`
	// Weights is filled under NTK weights, Unknowns if there are any, and RelL2 given Exact.
	Weights  map[string][]float64 `json:"weights,omitempty"`
	Unknowns map[string][]float64 `json:"unknowns,omitempty"`
	RelL2    []float64            `json:"rel_l2,omitempty"`
}

// bounded keeps a number fit for JSON.
func bounded(v float64) float64 {
	if system.NotFinite(v) {
		return math.MaxFloat64
	}
	return v
}

func (h *History) add(m *Model, seconds float64, losses, weights []float64, relL2 float64) {
	h.Steps, h.Seconds = append(h.Steps, m.step), append(h.Seconds, seconds)
	for i, t := range m.system.Terms {
		h.Losses = with(h.Losses, t.Name, append(h.Losses[t.Name], bounded(losses[i])))
		if weights != nil {
			h.Weights = with(h.Weights, t.Name, append(h.Weights[t.Name], bounded(weights[i])))
		}
	}
	for name, value := range m.Unknowns() {
		h.Unknowns = with(h.Unknowns, name, append(h.Unknowns[name], bounded(value)))
	}
	if len(m.exact) > 0 && len(h.RelL2) == len(h.Steps)-1 {
		h.RelL2 = append(h.RelL2, relL2)
	} else { // Exact was added or removed between two sittings.
		h.RelL2 = nil
	}
}

// relL2 scores the model on about n points that no training has seen, the same for every seed.
func (m *Model) relL2(n int) (worst float64) {
	if len(m.exact) == 0 {
		return 0
	}
	rng := system.Stream(0, system.ForScoring, 0)
	points := m.system.Jittered(system.Everywhere, n, rng)
	values := m.solution.Jets(points, m.system.FieldJets())
	for field, e := range m.exact {
		exact := e.Eval(expr.Env{Columns: points})
		size := stat.PopStdDev(exact, nil)
		if !(size > 1e-12*system.RMS(exact)) { // A constant has no deviation, and zero has no size.
			if size = system.RMS(exact); size == 0 {
				size = 1
			}
		}
		floats.Sub(exact, values[expr.Jet{Field: field}])
		worst = max(worst, bounded(system.RMS(exact)/size), math.SmallestNonzeroFloat64)
	}
	return worst
}

const undefinedOutput = "This output is not finite, and is left out: "

// takeOutputs evaluates the outputs, which may have changed since the run was saved.
func (r *Result) takeOutputs() {
	r.Outputs = nil
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, undefinedOutput) })
	for _, output := range r.Model.system.Outputs {
		if value := r.Model.system.Value(r.Model.solution, output.Expr); system.NotFinite(value) {
			r.Notes = append(r.Notes, undefinedOutput+output.Name+".")
		} else {
			r.Outputs = with(r.Outputs, output.Name, value)
		}
	}
}

// String is the report that the command line prints.
func (r *Result) String() string {
	var b strings.Builder
	steps := fmt.Sprint(r.Steps, " steps")
	if r.Steps == 1 {
		steps = "1 step"
	}
	fmt.Fprintf(&b, "%s, %s\n%s in %.1f s on %s\n", r.Method, r.Architecture, steps, r.Seconds, r.Backend)
	if r.RelL2 > 0 {
		fmt.Fprintf(&b, "relative L2 error %.2e\n", r.RelL2)
	}
	for _, name := range sortedKeys(r.Unknowns) {
		if e, ok := r.StandardErrors[name]; ok {
			fmt.Fprintf(&b, "%s = %.7g ± %.2g\n", name, r.Unknowns[name], e)
		} else {
			fmt.Fprintf(&b, "%s = %.7g, with no standard error\n", name, r.Unknowns[name])
		}
	}
	for _, name := range sortedKeys(r.Outputs) {
		fmt.Fprintf(&b, "%s = %.10g\n", name, r.Outputs[name])
	}
	fmt.Fprintf(&b, "\n%-16s %10s %10s\n", "residual", "rms", "relative")
	for _, residual := range r.Residuals {
		fmt.Fprintf(&b, "%-16s %10.2e %10.2e\n", residual.Name, residual.RMS, residual.Relative)
	}
	fmt.Fprintf(&b, "\n%s\n", strings.Join(append([]string{r.Verdict}, r.Notes...), "\n"))
	return b.String()
}
