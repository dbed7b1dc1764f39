package adapt

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// task is one tree to solve on.
type task struct {
	newton.Settings
	tree  *patch.Cell
	guess system.Solution // for a nonlinear problem
	// accuracy is the relative error that the result is expected or meant to have.
	accuracy       float64
	factorisations int
	// before describes the fields in earlier windows, and inherited is the error of the last one.
	before    newton.Moments
	inherited system.Solution
	marched   bool
	// probed asks for the test of uniqueness. Tiny patches blur it, so a free change is believed only if the problem is
	// in doubt: on its first trees, or after a suspicion.
	probed, inDoubt bool
}

// attempt is a solution on one tree, with the correction that a richer space would make to it. The correction solves
// the linearised equations with the residual as their source, so it carries the problem's conditioning.
type attempt struct {
	model    patch.Model
	moments  newton.Moments
	diverged bool

	rich  *newton.Space // nil if it did not fit in memory
	bytes int           // that it took
	// better is the model plus its own correction, and total the correction with the inherited error.
	better, correction, total []float64
	units                     []float64
	// errors is the relative size of the correction in each field.
	errors []float64
	// shares splits the error among the leaves whose residuals cause it.
	shares []float64
	// The misfits before and after the correction.
	before, after newton.Misfit
	noisy         bool // the data have no more to tell the richer space

	graded        bool        // some patch is so small that a growing amplification says nothing
	excesses      []excess    // of each leaf
	amplification [2]float64  // of the residual in the fields, in the model's space and the rich one
	mode          *patch.Cell // the change that the equations feel least
	free          bool        // they do not feel it at all
	// rounding is the relative error that the rounding of the terms may cause. It is left at zero on a graded tree,
	// whose tiny patches are scaled for terms far larger than they hold.
	rounding float64
}

// newtonMargin is how far below the expected error Newton's method goes.
const newtonMargin = 30

func (s *Solver) attempt(ctx context.Context, t task, budget *newton.Budget) (*attempt, error) {
	space, err := s.equations.NewSpace(ctx, t.tree, t.Settings)
	if err != nil {
		return nil, err
	}
	x, tolerance := space.Zero(), t.accuracy/newtonMargin
	if s.equations.Linear() {
		tolerance = min(tolerance, roundingError)
	} else if x, err = space.Project(ctx, t.guess); err != nil {
		return nil, err
	}
	s.makeRoom(1, budget)
	x, linear, err := space.Solve(ctx, x, tolerance, t.factorisations, budget, &s.caches[0])
	a := &attempt{model: space.Model(x), moments: space.Measure(x), diverged: errors.Is(err, newton.ErrDiverged)}
	if a.diverged {
		return a, nil
	}
	if err != nil {
		return nil, err
	}
	if t.probed {
		a.amplification[0], _ = amplification(linear, linear.Scales())
	}
	s.makeRoom(0, budget)
	if held := budget.Bytes; s.repeats() { // Both factorisations serve the next window.
		budget.MaxBytes -= held
		defer func() { budget.MaxBytes, a.bytes = budget.MaxBytes+held, a.bytes+held }()
	}
	if err = s.correct(ctx, t, a, budget); errors.Is(err, newton.ErrMemory) || errors.Is(err, newton.ErrNotFinite) {
		a.rich, a.diverged, err = nil, errors.Is(err, newton.ErrNotFinite), nil
	}
	return a, err
}

// makeRoom frees one of the caches if the two together might not fit.
func (s *Solver) makeRoom(cache int, budget *newton.Budget) {
	if budget.Bytes > budget.MaxBytes/5 && !s.repeats() {
		s.caches[cache].Release()
	}
}

// richer raises every degree by two at least, since a symmetry can empty every other one.
func richer(b patch.Basis) patch.Basis {
	return b.Raised(func(a int) int { return max(2, b.Lines[a].Degree()/8) })
}

// enriched is a tree of richer bases on the same spans.
func enriched(tree *patch.Cell) *patch.Cell {
	return tree.Map(func(leaf *patch.Cell) *patch.Cell {
		return &patch.Cell{Box: leaf.Box, Basis: richer(leaf.Basis), Patches: leaf.Patches}
	})
}

// correctedBy takes one step from x in the rich space, and returns its right side.
func (a *attempt) correctedBy(l *newton.Linear, x []float64) newton.Rows {
	defect := l.Defect(x)
	a.correction = l.Step(defect)
	a.better = floats.AddTo(make([]float64, len(x)), x, a.correction)
	left := l.Effect(a.correction)
	a.before, a.after = l.Misfit(defect), l.Misfit(floats.SubTo(left, defect, left))
	return defect
}

func (s *Solver) correct(ctx context.Context, t task, a *attempt, budget *newton.Budget) error {
	rich, err := s.equations.NewSpace(ctx, enriched(a.model.Windows[0]), t.Settings)
	if err != nil {
		return err
	}
	x, err := rich.Project(ctx, a.model)
	if err != nil {
		return err
	}
	linear, err := rich.Linearise(ctx, x, budget, &s.caches[1])
	if err != nil {
		return err
	}
	a.rich, a.bytes = rich, budget.Bytes
	defect := a.correctedBy(linear, x)
	if a.noisy = s.System.HasData() && s.onlyNoise(a, rich.Size()-len(a.model.Parameters())); a.noisy {
		defect = rich.WithoutData(defect)
		a.correction = linear.Step(defect)
		floats.AddTo(a.better, x, a.correction)
	}
	if slices.ContainsFunc(a.correction, system.NotFinite) {
		return newton.ErrNotFinite
	}
	sizes := t.before.Join(a.moments).Sizes()
	if t.marched {
		sizes = larger(sizes, t.Sizes)
	}
	a.units = linear.Floored(sizes)
	a.errors, a.total = rich.Measure(a.correction).RMS(), a.correction
	floats.Div(a.errors, a.units)
	if t.inherited != nil {
		a.total = linear.Step(linear.Inherited(t.inherited))
		floats.Add(a.total, a.correction)
	}
	if a.graded = s.graded(t.tree); !a.graded && !t.marched && !s.System.HasData() {
		a.rounding = min(relativeSize(linear, linear.Step(linear.Rounding()), a.units), 1)
	}
	a.shares = attribute(linear, defect, a, max(t.accuracy/newtonMargin, s.aim()), !t.marched)
	if a.excesses = s.excesses(linear, a.model.Windows[0]); t.probed {
		a.probe(linear, t.inDoubt)
	}
	return ctx.Err()
}

// attribute splits the error among the leaves. With e = J⁺b, the sum of squares of e is z·b for z = J⁺ᵀe, and each
// leaf has its own rows of that product (the dual-weighted residual). The share of a singular corner thus includes the
// error that it causes elsewhere. Every field that is above the floor counts alike, and the outputs together as one more.
func attribute(l *newton.Linear, defect newton.Rows, a *attempt, floor float64, withOutputs bool) []float64 {
	const smallest = math.SmallestNonzeroFloat32
	weights := make([]float64, len(a.units))
	for f, unit := range a.units {
		weights[f] = math.Pow(unit*max(a.errors[f], floor), -2)
	}
	gradient := l.Gradient(a.correction, weights)
	if withOutputs {
		values, gradients := l.OutputGradients(a.better)
		for k, own := range gradients {
			change := floats.Dot(own, a.correction)
			floats.AddScaled(gradient, change/math.Pow(max(math.Abs(change), floor*math.Abs(values[k]), smallest), 2)/float64(len(values)), own)
		}
	}
	z, _, _ := l.Adjoint(gradient)
	shares := l.Shares(z, defect)
	for i, share := range shares {
		shares[i] = math.Abs(share)
	}
	floats.Scale(1/max(floats.Sum(shares), smallest), shares)
	return shares
}

// leastGain is the least share of the error that a correction is taken to find.
const leastGain = 0.25

// saturation is the factor by which the error exceeds the correction, which misses what the richer space cannot hold
// either. It is taken from how far the residual falls, and matters at a singularity.
func (a *attempt) saturation() float64 {
	if !(a.before.Equations > 0) {
		return 1
	}
	return 1 / max(leastGain, 1-a.after.Equations/a.before.Equations)
}

// worst is the largest relative error that arises on this tree.
func (a *attempt) worst() float64 { return slices.Max(a.errors) * a.saturation() }

// typical is the geometric mean of the errors. A field that is singular, as a pressure may be, hardly moves it.
func (a *attempt) typical() float64 { return stat.GeometricMean(a.errors, nil) * a.saturation() }

// noiseBelow is the error under which a correction that hardly lowers the residual is taken for rounding.
const noiseBelow = 1e-10

// atRounding reports whether refinement would only chase rounding errors.
func (a *attempt) atRounding() bool {
	return a.worst() < noiseBelow && a.after.Equations > a.before.Equations/2
}

const (
	// A contradiction leaves a residual that is unmetRatio times the correction, of which the richer space removes
	// less than unmetFall. Seen on mostUnmet trees in a row, it ends the solve.
	unmetRatio, unmetFall, mostUnmet = 30, 0.1, 3
	// leastImbalance is what rounding leaves.
	leastImbalance = 1e-11
)

// unmet is the residual that no correction removes, or zero if it is in keeping with the error. Least squares
// spreads an imbalance over the patches, so their shares are added up.
func (a *attempt) unmet() float64 {
	bound := unmetRatio * max(a.worst(), noiseBelow)
	stays := func(before, after float64) bool { return after > (1-unmetFall)*before }
	switch after := a.after; {
	case after.Imbalance > leastImbalance && after.Pull > max(bound, unmetRatio*after.Slack) && stays(a.before.Imbalance, after.Imbalance):
		return max(after.Leak, after.Imbalance*math.Sqrt(float64(len(a.shares))))
	case after.Equations > bound && stays(a.before.Equations, after.Equations):
		return after.Equations
	}
	return 0
}
