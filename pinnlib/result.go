package pinnlib

import (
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
	// deviation from its mean; an unknown function counts too, relative to its own norm. It is zero if the problem has no Exact.
	RelL2 float64 `json:"rel_l2,omitempty"`

	// EstimatedError is each field's error as RelL2 would measure it, found without Exact. It is nil where none can be
	// given. It is that of the discretisation: what noise in data does is in StandardErrors.
	EstimatedError map[string]*float64 `json:"estimated_error"`
	// OutputErrors is the estimated absolute error of each output, and of each unknown that equations alone fix.
	OutputErrors map[string]float64 `json:"output_errors,omitempty"`
	// ReliableUntil is the time up to which the error is within the tolerance, if it then grows far beyond it.
	ReliableUntil *float64 `json:"reliable_until,omitempty"`
	// Noise is the deviation of each data term's observations, as a fit of unknowns has found it or was given it.
	Noise map[string]float64 `json:"noise,omitempty"`

	Residuals []Residual `json:"residuals"`
	// Converged is true if the estimated error is within the tolerance, 1e-5 unless the problem gives one, and nothing
	// else speaks against the result. Otherwise Reasons has fixed codes for why, such as "time-limit"; docs/verdict.md
	// lists them. Verdict says the same in words, with a remedy.
	Converged bool     `json:"converged"`
	Reasons   []string `json:"reasons"`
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

// leastShown is the error that a history has for an exact match, so that it fits on a logarithmic axis.
const leastShown = 1e-17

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
	if m.scored() && len(h.RelL2) == len(h.Steps)-1 {
		h.RelL2 = append(h.RelL2, max(relL2, leastShown))
	} else { // Exact was added or removed between two sittings.
		h.RelL2 = nil
	}
}

// relL2 scores the model on about n points that no training has seen, the same for every seed.
func (m *Model) relL2(n int) (worst float64) {
	if !m.scored() {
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
		worst = max(worst, bounded(system.RMS(exact)/size), exactMatch)
	}
	for _, e := range m.system.FunctionErrors(m.solution, points) {
		worst = max(worst, bounded(e), exactMatch)
	}
	return worst
}

func (c *compiled) scored() bool { return len(c.problem.Exact) > 0 }

const undefinedOutput = "This output is not finite, and is left out: "

// takeOutputs evaluates the outputs, which may have changed since the run was saved.
func (r *Result) takeOutputs() {
	m, s := r.Model, r.Model.system
	r.Outputs, r.OutputErrors = nil, nil
	r.Notes = slices.DeleteFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, undefinedOutput) })
	for _, output := range s.Outputs {
		if value := s.Value(m.solution, output.Expr); system.NotFinite(value) {
			r.Notes = append(r.Notes, undefinedOutput+output.Name+".")
		} else {
			r.Outputs = with(r.Outputs, output.Name, value)
			r.estimateOutput(output, value)
		}
	}
	for k := 0; k < len(s.Scalars()) && !s.HasData(); k++ {
		r.estimateOutput(system.Output{Name: s.Unknowns[k].Name, Expr: expr.Unknown(k)}, s.Values(m.solution.RawUnknowns())[k])
	}
}

// estimateOutput takes twice what the correction changes, since that may fall short. It may also cancel by chance, so
// no output is taken to be better than the fields that it comes from.
func (r *Result) estimateOutput(output system.Output, value float64) {
	m, s := r.Model, r.Model.system
	if r.EstimatedError[s.Fields[0]] == nil {
		return
	}
	jets, least := expr.Jets(expr.WithIntegrands(output.Expr)...), 0.0
	for f, name := range s.Fields {
		if jets == nil || slices.ContainsFunc(jets, func(j expr.Jet) bool { return j.Field == f }) {
			least = max(least, *r.EstimatedError[name]*math.Abs(value))
		}
	}
	change := math.Abs(s.Value(m.truth().solution, output.Expr) - value)
	r.OutputErrors = with(r.OutputErrors, output.Name, bounded(max(2*change, least, m.noiseIn(output.Expr))))
}

// noiseIn is the standard error that an output has from the unknowns that it holds.
func (m *Model) noiseIn(output *expr.Expr) float64 {
	raw, variance := m.solution.RawUnknowns(), 0.0
	slopes := make([]float64, len(raw))
	for k := 0; k < len(raw) && m.covariance != nil; k++ {
		slopes[k] = m.system.Value(m.solution, output.Partial(expr.Unknown(k))) * m.system.Unknowns[k].Slope(raw[k])
	}
	for i, c := range m.covariance {
		variance += slopes[i/len(raw)] * c * slopes[i%len(raw)]
	}
	return math.Sqrt(max(variance, 0))
}
