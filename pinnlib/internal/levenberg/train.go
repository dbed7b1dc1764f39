// Package levenberg trains a network by damped Gauss-Newton steps on fresh points.
//
// With J the Jacobian of the residuals r, the step Jᵀ(JJᵀ + μ)⁻¹r divides each eigendirection of the NTK JJᵀ by its
// eigenvalue, so all converge alike. Every decision rests on residuals and on counted work. The clock only stops it.
package levenberg

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Depth and Width are the first size of a network that is left to be chosen.
const Depth, Width = 4, 16

const (
	widest = 36
	// round is the number of steps between checks, and patience the number of rounds that may pass without progress,
	// which is a fall of the score by that factor.
	round, patience, progress = 5, 12, 0.7
	brisk                     = 0.3 // a fall that needs no more rows
	// Training ends at the relative residual finished, and no network is widened below adequate.
	finished, adequate = 1e-9, 1e-7
	checkPoints        = 1024
	// A step gets no more rows until it is cheap, or the work so far would have paid for paidSteps like it.
	cheapStep, paidSteps = 1e10, 40
)

// State is all that training needs, beside its network, to go on exactly where it stopped.
type State struct {
	Steps   int     `json:"steps"`
	Damping float64 `json:"damping"`
	// Work counts the floating-point operations so far.
	Work float64 `json:"work,omitempty"`
	// Points is how many each site gets in a step, and Weights the terms' in this round.
	Points  []int     `json:"points,omitempty"`
	Weights []float64 `json:"weights,omitempty"`
	// Fresh and Fitted add up each site's loss over the round, before the steps and after them.
	Fresh  []float64 `json:"fresh,omitempty"`
	Fitted []float64 `json:"fitted,omitempty"`
	// Mark is the score at the last progress, Idle rounds ago, and Narrower the one with which the last width ended.
	Mark     float64 `json:"mark,omitempty"`
	Idle     int     `json:"idle,omitempty"`
	Narrower float64 `json:"narrower,omitempty"`
}

// Fits holds a state that was read from a file against the system.
func (s State) Fits(sys *system.System) error {
	sites := len(sys.Sites)
	pointsFit := s.Points == nil || len(s.Points) == sites && slices.Min(s.Points) > 0 && slices.Max(s.Points) <= 2*rowsPerParameter*maxSide
	roundFits := s.Weights == nil || len(s.Weights) == len(sys.Terms) && len(s.Fresh) == sites && len(s.Fitted) == sites
	if !pointsFit || !roundFits || s.Steps < 0 || s.Damping < 0 {
		return errors.New("its training state does not fit its problem")
	}
	return nil
}

// Trainer trains one network on one system.
type Trainer struct {
	System *system.System
	Seed   uint64
	// TermWeights multiply the terms' mean squares, once they are freed of units.
	TermWeights []float64
	// Batch, unless zero, fixes the points of every site.
	Batch int
	// Grow lets the network be widened.
	Grow bool
	// MaxSteps and MaxWork are limits, unless zero.
	MaxSteps int
	MaxWork  float64
	// Stop is asked many times a second, and from several goroutines. Once it says so, the step in progress is dropped.
	Stop func() bool
	// Report is called after every step, with a check if a round has ended. An error ends the training.
	Report func(*system.Check) error

	State
	Fit network.Fit
}

// Check measures a solution on the same points every time, which no model is trained on.
func (t *Trainer) Check(u system.Solution, atLeast system.Sizes) system.Check {
	return t.System.Check(u, checkPoints, system.Stream(t.Seed, system.ForChecking, 0), atLeast)
}

// Score is the worst relative residual. With data it adds their misfit, counting the equations thrice.
func Score(sys *system.System, c system.Check) float64 {
	equations, data := sys.Worst(c)
	if sys.HasData() {
		return 3*equations + data
	}
	return equations
}

// Train goes on until the residual on fresh points has converged or stopped falling, or a limit is met.
func (t *Trainer) Train() error {
	if t.Damping == 0 {
		t.Damping = firstDamping
	}
	if t.Points == nil {
		t.Points = shareOut(t.System, firstRowsFor(t.Fit.Size()))
	}
	if t.Batch > 0 {
		t.Points = slices.Repeat([]int{t.Batch}, len(t.System.Sites))
	}
	for {
		if err := t.descend(); err != nil || !t.worthWidening() {
			return err
		}
		wider := t.Fit.Width * 3 / 2
		t.Fit = t.Fit.Widened(wider, system.Stream(t.Seed, system.ForWeights, wider))
		t.Narrower, t.Idle = t.Mark, 0
		if t.Batch == 0 {
			t.Points = shareOut(t.System, rowsPerParameter*t.Fit.Size())
		}
	}
}

// worthWidening is false for a network that has met the noise of its data, as its last widening gained little.
func (t *Trainer) worthWidening() bool {
	atNoise := t.System.HasData() && t.Narrower > 0 && t.Mark > progress*t.Narrower
	return t.Grow && t.Idle >= patience && t.Mark > adequate && t.Fit.Width*3/2 <= widest && !atNoise && !t.limited()
}

// Spent reports whether the trainer has been stopped, or has taken all its steps.
func (t *Trainer) Spent() bool { return t.Stop() || t.MaxSteps > 0 && t.Steps >= t.MaxSteps }

func (t *Trainer) limited() bool { return t.Spent() || t.MaxWork > 0 && t.Work >= t.MaxWork }

// Restart puts another network in training. The counts of steps and work go on.
func (t *Trainer) Restart(fit network.Fit) {
	t.Fit, t.State = fit, State{Steps: t.Steps, Work: t.Work}
}

// descend trains the network at its present size.
func (t *Trainer) descend() error {
	m := newMachine(t.Fit.Runner, t.System, t.Stop)
	defer m.close()
	for t.Idle < patience && !(t.Mark > 0 && t.Mark <= finished) && !t.limited() {
		if t.Weights == nil {
			t.beginRound()
		}
		r := sample(t.System, t.Fit, t.Weights, t.Points, system.Stream(t.Seed, system.ForTraining, t.Steps))
		m.work = t.hostWork()
		step := m.step(t.Fit.Params, r, t.Damping)
		if t.Stop() {
			return nil
		}
		t.Fit, t.Damping, t.Steps, t.Work = t.Fit.With(step.params), step.damping, t.Steps+1, t.Work+m.work
		r.addLosses(t.System, t.Fresh, step.before)
		r.addLosses(t.System, t.Fitted, step.after)
		var check *system.Check
		if t.Steps%round == 0 {
			check = new(t.Check(t.Fit, nil))
			t.endRound(Score(t.System, *check), m.work)
		}
		if err := t.Report(check); err != nil {
			return err
		}
	}
	return nil
}

// hostWork is a step's share of the passes outside the machine: the candidates for its points, and two checks a round,
// each of which also measures the fields' sizes.
func (t *Trainer) hostWork() (work float64) {
	for _, term := range t.System.Terms {
		work += passWork(t.Fit.Net, term, drawn(t.System, term.Site, candidates*t.Points[term.Site]+4*checkPoints/round))
	}
	return work
}

// weights frees the terms of units. No field counts as smaller than it is expected to be, or one near zero would take over.
func (t *Trainer) weights(boost float64) []float64 {
	atLeast := system.Sizes{}
	for f, jet := range t.System.FieldJets() {
		atLeast[jet] = t.Fit.Scale[f]
	}
	weights := weigh(t.System, t.Check(t.Fit, atLeast), boost)
	for i, w := range t.TermWeights {
		weights[i] *= math.Sqrt(w)
	}
	return weights
}

// EvenWeights are factors on the terms' mean squares that only free them of units.
func (t *Trainer) EvenWeights() []float64 {
	weights := t.weights(1)
	return floats.MulTo(weights, weights, weights)
}

func (t *Trainer) beginRound() {
	t.Weights = t.weights(conditionBoost)
	t.Fresh, t.Fitted = make([]float64, len(t.Points)), make([]float64, len(t.Points))
}

// endRound takes more points if the round was not brisk although its steps fitted their own points well.
func (t *Trainer) endRound(score, stepWork float64) {
	const overfit = 4 // the loss on fresh points over that on fitted ones
	t.Weights = nil
	slow := t.Mark > 0 && score > brisk*t.Mark
	if t.Idle++; t.Mark == 0 || score < progress*t.Mark {
		t.Mark, t.Idle = max(score, math.SmallestNonzeroFloat64), 0
	}
	if slow && t.Batch == 0 && stepWork < max(cheapStep, t.Work/paidSteps) && floats.Sum(t.Fresh) > overfit*floats.Sum(t.Fitted) {
		if more := morePoints(t.System, t.Points, moved(t.Fresh, -1, t.Fitted), t.Fit.Size()); more != nil {
			t.Points, t.Idle = more, 0
		}
	}
}
