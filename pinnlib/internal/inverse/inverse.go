// Package inverse fits a problem's unknowns to its data.
//
// The equations are constraints, not one more term of a loss: for given unknowns the fields solve them, the same
// factors give the fields' sensitivities, and Gauss-Newton steps move the unknowns alone. Where the conditions leave
// the fields open, the data settle them within each of those solves.
package inverse

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Fit is the fit of one problem.
type Fit struct {
	// Template has the problem and the settings of every solve for the fields. Its limits are those of the whole fit,
	// in which a step is one of the unknowns.
	Template adapt.Solver
	State

	system *system.System
}

// State is all that a fit needs to go on.
type State struct {
	Stage Stage   `json:"stage"`
	Steps int     `json:"steps"`
	Work  float64 `json:"work"`
	// Current is where the stage stands after Iterations steps, and Best what an earlier one ended with.
	Current    *Estimate `json:"current,omitempty"`
	Iterations int       `json:"iterations"`
	Best       *Estimate `json:"best,omitempty"`
	// Restarts counts the starts that the stage of that name has tried.
	Restarts int `json:"restarts,omitempty"`
	// Open is set once the equations and conditions are known to leave the fields open.
	Open bool `json:"open,omitempty"`
	// Joint is the solve of the stage of that name.
	Joint adapt.State `json:"joint"`
	// Halted is why the last solve that failed did.
	Halted adapt.Cause `json:"halted,omitempty"`
}

// Stage is a way to fit. Each is tried only if those before it leave a misfit that is not noise.
type Stage int

const (
	// forward has the equations alone determine the fields.
	forward Stage = iota
	// rescaled does so from the best of other orders of magnitude.
	rescaled
	// restarted does so from the starts times one power of ten after another, as if time were in other units, for
	// as long as no fit explains the data.
	restarted
	// joint moves fields and unknowns together, led by the data, which finds its way from afar.
	joint
	// assimilating has the data settle what the equations leave open.
	assimilating
	done
)

// Estimate is the unknowns with their fields and their uncertainty.
type Estimate struct {
	Answer *adapt.Answer `json:"answer"`
	// Assimilated is set if the data had a part in the fields.
	Assimilated bool `json:"assimilated,omitempty"`
	// Balance, if not nil, has the weight that each data term had in that.
	Balance map[string]float64 `json:"balance,omitempty"`
	// Smoothing is set if the data alone could not settle the fields.
	Smoothing *Smoothing `json:"smoothing,omitempty"`
	// Misfit is that of the worst term, relative to the deviation of its observations.
	Misfit float64 `json:"misfit"`
	// Settled is set once a further step would not matter beside the standard errors. The rest is set with it.
	Settled bool `json:"settled,omitempty"`
	// Covariance is that of the raw unknowns, row-major. Those of Undetermined have none, whatever it says.
	Covariance   []float64 `json:"covariance,omitempty"`
	Undetermined []int     `json:"undetermined,omitempty"`
	// Noise is the deviation of each term's observations, as found or as given.
	Noise map[string]float64 `json:"noise,omitempty"`
	// Patterned names a term whose misfit is not noise, if there is one.
	Patterned string `json:"patterned,omitempty"`
}

// Fits holds an estimate that was read from a file against the system.
func (e *Estimate) Fits(s *system.System) bool {
	a, p := e.Answer, len(s.Unknowns)
	estimated := a.Errors == nil || len(a.Errors) == len(s.Fields) && len(a.Units) == len(s.Fields) && a.Correction(s).Check() == nil
	return a.Model(s).Check() == nil && len(a.Unknowns) == p && estimated && len(a.Growth) <= len(a.Windows) &&
		(a.Spot == nil || len(a.Spot) == len(s.Axes)) && (!e.Settled || len(e.Covariance) == p*p) &&
		!slices.ContainsFunc(e.Undetermined, func(k int) bool { return k < 0 || k >= p })
}

// Trees lists every tree that the state holds.
func (s *State) Trees() []*patch.Cell {
	trees := s.Joint.Trees()
	for _, e := range []*Estimate{s.Current, s.Best} {
		if e != nil {
			trees = append(trees, e.Answer.Trees()...)
		}
	}
	return trees
}

// Suits reports whether a problem has unknowns, and data to fit them to.
func Suits(s *system.System) bool { return len(s.Unknowns) > 0 && s.HasData() }

// Solve runs until the fit is done or meets a limit. Whatever it returns, Result then has the best that it can give.
func (f *Fit) Solve(ctx context.Context) error {
	f.system = f.Template.System
	for f.Stage != done {
		limits := f.Template
		if limits.MaxSteps > 0 && f.Steps >= limits.MaxSteps || limits.MaxWork > 0 && f.Work > limits.MaxWork {
			return adapt.ErrLimit
		}
		work, halted, open := f.Work, f.Halted, f.Open
		if err := f.step(ctx); err != nil { // A step that is cut short leaves no trace.
			f.Work, f.Halted, f.Open = work, halted, open
			return err
		}
		if err := f.report(true); err != nil {
			return err
		}
	}
	return nil
}

func (f *Fit) report(improved bool) error {
	if f.Template.Report == nil {
		return nil
	}
	return f.Template.Report(adapt.Progress{Stage: "fit", Error: f.Result().Misfit, Improved: improved})
}

// Result is the best estimate so far.
func (f *Fit) Result() *Estimate {
	switch {
	case f.Best != nil:
		return f.Best
	case f.Current != nil:
		return f.Current
	}
	solver := f.Template
	solver.State = f.Joint
	return &Estimate{Answer: solver.Result(), Assimilated: true, Misfit: 1}
}

// mostIterations bounds the steps of one stage.
const mostIterations = 40

func (f *Fit) step(ctx context.Context) error {
	var next *Estimate
	var err error
	switch {
	case f.Stage == joint:
		return f.solveJointly(ctx)
	case f.Current != nil:
		next, err = f.improve(ctx, f.Current)
	case f.Stage == rescaled:
		next, err = f.scan(ctx)
	case f.Stage == restarted:
		next, err = f.restart(ctx)
	default:
		next, err = f.begin(ctx)
	}
	if err == nil && next != nil && !next.Settled {
		next, err = f.tamed(ctx, next)
	}
	if err != nil {
		return err
	}
	if next != nil {
		f.Steps++
	}
	if f.Current, f.Iterations = next, f.Iterations+1; next == nil || next.Settled || f.Iterations > mostIterations {
		f.endStage()
	}
	return nil
}

// clearlyBetter is the factor on the misfit that a later stage must reach to be preferred.
const clearlyBetter = 0.8

func (f *Fit) endStage() {
	if e := f.Current; e != nil && (f.Best == nil || e.Misfit < clearlyBetter*f.Best.Misfit && e.Answer.Worst() < e.Misfit) {
		f.Best = e
	}
	if f.Current, f.Iterations = nil, 0; f.Stage == restarted && f.mayRestart() {
		f.Restarts++
	} else {
		f.Stage++
	}
	if f.Best != nil && f.Best.Settled && f.Best.Patterned == "" && f.Best.Misfit < explainsLittle {
		f.Stage = done
	}
}

// explainsLittle is the relative misfit above which a fit is no fit, even if that looks like noise.
const explainsLittle = 0.5

// begin solves for the fields at the start of a stage. It returns nil if the stage does not suit the problem.
func (f *Fit) begin(ctx context.Context) (*Estimate, error) {
	raw := f.system.Starts()
	if f.Template.Guide != nil {
		raw = f.Template.Guide.RawUnknowns()
	}
	if f.Stage == forward && !slices.ContainsFunc(f.system.Terms, f.isCondition) {
		f.Open = true
		return nil, nil
	}
	from := &Estimate{Assimilated: f.Stage == assimilating}
	if from.Assimilated && f.Joint.Best != nil {
		from.Answer, raw = f.Joint.Best, f.Joint.Best.Unknowns
	}
	return f.solve(ctx, from, raw, looseTolerance)
}

func (f *Fit) isCondition(t system.Term) bool {
	return !f.system.IsData(t) && !f.system.OverDomain(t) && t.Jets() != nil
}

const (
	// looseTolerance is that of the fields while the unknowns are far off.
	looseTolerance = 1e-3
	// solveWork bounds one solve for the fields, and looseWork one that is loose, so that a wild step costs little.
	solveWork, looseWork = 5e11, 1e11
)

// solver is that for the fields at given unknowns, in the way of an estimate. Terms with no field are for the unknowns
// to meet, and not its own.
func (f *Fit) solver(raw []float64, way *Estimate) *adapt.Solver {
	whole, s := f.system, f.Template
	s.System = &system.System{
		Axes: whole.Axes, Fields: whole.Fields, Unknowns: whole.Unknowns, Sites: whole.Sites, Domain: whole.Domain, Guess: whole.Guess,
	}
	s.State, s.Weights, s.Held, s.Report, s.MaxSteps, s.MaxWork = adapt.State{}, nil, raw, nil, 0, solveWork
	for i, t := range whole.Terms {
		if t.Jets() != nil && (way.Assimilated || !whole.IsData(t)) {
			s.System.Terms, s.Weights = append(s.System.Terms, t), append(s.Weights, f.weight(i)*way.balance(t.Name))
		}
	}
	return &s
}

func (f *Fit) weight(term int) float64 {
	if f.Template.Weights == nil {
		return 1
	}
	return f.Template.Weights[term]
}

var errFree = errors.New("the equations leave the fields open")

// solve finds the fields for some unknowns, in the way of another estimate. It returns nil if there are none, or if
// the equations alone should determine them and do not.
func (f *Fit) solve(ctx context.Context, from *Estimate, raw []float64, tolerance float64) (*Estimate, error) {
	s := f.solver(raw, from)
	if s.Tolerance = tolerance; tolerance >= looseTolerance {
		s.MaxWork = looseWork
	}
	switch m := from.Smoothing; {
	case from.Answer == nil:
	case m != nil:
		s.StartOn(m.basis(f.system), m.Weight, from.Answer)
	case from.Assimilated && from.Answer.Worst() > unsettledAbove: // Its patches may only follow the noise.
		s.Guide = from.Answer.Model(f.system)
	default:
		s.StartFrom(from.Answer)
	}
	s.Report = func(adapt.Progress) error {
		if !from.Assimilated && s.FoundFree() {
			return errFree
		}
		return nil
	}
	err := s.Solve(ctx)
	if f.Work += s.Budget.Work; err != nil && !errors.Is(err, adapt.ErrLimit) && !errors.Is(err, errFree) {
		return nil, err
	}
	if errors.Is(err, errFree) || s.Best.Worst() == math.Inf(1) || !from.Assimilated && s.Best.Unmet > 0 {
		f.Halted, f.Open = s.Halted, f.Open || errors.Is(err, errFree)
		return nil, nil
	}
	e := &Estimate{Answer: s.Best, Assimilated: from.Assimilated, Balance: from.Balance, Smoothing: from.Smoothing}
	if e.Misfit = f.observe(e).misfit(); system.NotFinite(e.Misfit) {
		return nil, nil
	}
	return e, nil
}

// The joint solve has only to bring the unknowns near. It ends after jointSteps, or if it is still far off with
// mostPerObservation coefficients for each observation, as when the data contradict the equations.
const jointSteps, mostPerObservation = 12, 10

func (f *Fit) overfitted(a *adapt.Answer) bool {
	return a != nil && a.Worst() > unsettledAbove &&
		len(a.Model(f.system).Parameters()) > mostPerObservation*adapt.Observations(f.system)
}

// solveJointly leaves out unknown functions, which have too many coefficients to be fitted without their prior.
func (f *Fit) solveJointly(ctx context.Context) error {
	if len(f.system.Functions) == 0 {
		s := f.Template
		s.State, s.Tolerance, s.MaxSteps, s.MaxWork = f.Joint, looseTolerance/10, jointSteps, solveWork
		s.Report = func(adapt.Progress) error {
			if f.Joint = s.State; f.overfitted(s.Best) {
				return adapt.ErrLimit
			}
			return f.report(false)
		}
		if err := s.Solve(ctx); err != nil && !errors.Is(err, adapt.ErrLimit) {
			return err
		}
		f.Work, f.Halted = f.Work+s.Budget.Work, s.Halted
	}
	f.Stage = assimilating
	return nil
}
