package adapt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Backward differences of a high order let a wave grow. Equations of second order in time take Runge-Kutta steps
// instead, by the L-stable method of order four in Hairer and Wanner's Solving Ordinary Differential Equations II,
// table IV.6.5. Its five stages share their factors. The rich space takes two steps for each of the plain one's.
var stageWeights = [][]float64{
	{},
	{1.0 / 2},
	{17.0 / 50, -1.0 / 25},
	{371.0 / 1360, -137.0 / 2720, 15.0 / 544},
	{25.0 / 24, -49.0 / 48, 125.0 / 16, -85.0 / 12},
}

const (
	// ownWeight is that of a stage in itself.
	ownWeight = 0.25
	// The error of a step is about swingError times the difference of order swingOrder + 1.
	swingError, swingOrder = 8.5e-4, 4
	// swingSteps is the number in a window, and swingShare the share of a pass's goal that each may add.
	swingSteps, swingShare = 16, 0.3
	// swingInSpace is that share for the error in space, which is small as nothing damps it.
	swingInSpace = 0.1
)

// swings reports whether the equations are linear and of second order in time, with coefficients that stay as they are.
func (s *Solver) swings() bool {
	for _, residual := range s.System.Residuals(-1) {
		if slices.ContainsFunc(expr.Jets(residual), func(j expr.Jet) bool { return residual.Partial(expr.Field(j)).Uses(s.time, s.time+1) }) {
			return false
		}
	}
	return s.equations.Linear() && !slices.ContainsFunc(s.equations.Orders, func(o expr.Order) bool { return o[s.time] != 2 })
}

// swing is how a trajectory moves at its last vector. It takes so many parts for a step.
type swing struct {
	velocity, acceleration []float64
	parts                  int
}

// startSwing takes up a snapshot with its velocity, or else the initial values.
func (s *Solver) startSwing(ctx context.Context, tr *trajectory, space *newton.Space, recent []*patch.Cell, parts int) error {
	state, err := s.recent(ctx, space, recent)
	if err == nil && recent == nil {
		state = append(state, nil)
		state[1], err = space.Project(ctx, frozen{s.start[1], s.time, space.Root.Box.Low[s.time]})
	}
	if err == nil {
		tr.order, tr.vectors, tr.swing = 0, state[:1:1], &swing{velocity: state[1], parts: parts}
	}
	return err
}

// swingOn takes one step from a time. A stage has u = p + u_t/rate and u_t = q + u_tt/rate, with p and q from those before.
func (tr *trajectory) swingOn(from float64) {
	h, rate, x := tr.spacing/float64(tr.swing.parts), tr.rate(), tr.back(0)
	for part := range tr.swing.parts {
		var velocities, accelerations [][]float64
		u, v := x, tr.swing.velocity
		for _, weights := range stageWeights {
			p, q := slices.Clone(u), slices.Clone(v)
			for j, weight := range weights {
				floats.AddScaled(p, h*weight, velocities[j])
				floats.AddScaled(q, h*weight, accelerations[j])
			}
			tr.At(from+h*(float64(part)+floats.Sum(weights)+ownWeight), rate, p, q)
			step := tr.Step(tr.Defect(x))
			x = floats.AddTo(step, step, x)
			tr.swing.velocity = floats.ScaleTo(p, rate, difference(x, p))
			tr.swing.acceleration = floats.ScaleTo(q, rate, difference(tr.swing.velocity, q))
			velocities, accelerations = append(velocities, tr.swing.velocity), append(accelerations, tr.swing.acceleration)
		}
	}
	tr.vectors = append(tr.vectors, x)
}

// atLastSwing sets the rich space to the step that has the plain one's last vector move as it does.
func (w *stride) atLastSwing() {
	rate, own := w.rich.rate(), w.plain.swing
	before := func(now, change []float64) []float64 {
		return w.embedded(floats.AddScaledTo(make([]float64, len(now)), now, -1/rate, change))
	}
	w.rich.At(w.now(), rate, before(w.plain.back(0), own.velocity), before(own.velocity, own.acceleration))
}

// swingExcess is the root mean square error of the plain steps, over what they are allowed.
func (w *stride) swingExcess(p *Pass) float64 {
	var weights, sizes []float64
	for i := range swingOrder + 2 {
		weights = append(weights, math.Pow(-1, float64(i))*float64(combin.Binomial(swingOrder+1, i)))
	}
	units := w.plain.Units(w.plain.back(0))
	for i := range len(w.plain.vectors) - swingOrder - 1 {
		sizes = append(sizes, relativeSize(w.plain.Linear, combined(weights, w.plain.vectors[i:][:len(weights)]), units))
	}
	return swingError * system.RMS(sizes) / (swingShare * p.Goal)
}

// takeSwings goes through a window, and keeps it unless its steps prove too long.
func (s *Solver) takeSwings(ctx context.Context, w *stride, p *Pass, st *Stepping) Cause {
	window, longest := &patch.Cell{Box: w.box}, mostGrowth/w.growth()
	if w.plain.spacing > 2*longest {
		return s.retry(p, window, w.plain.spacing/longest)
	}
	for step := 0; step < w.steps && ctx.Err() == nil; step++ {
		w.plain.swingOn(w.after(step))
		w.moments = append(w.moments, w.plain.Measure(w.plain.back(0)))
	}
	if ctx.Err() != nil {
		return ""
	}
	excess := w.swingExcess(p)
	stretch := min(math.Pow(excess, -1.0/(swingOrder+1)), mostStretch, longest/w.plain.spacing)
	if system.NotFinite(excess) {
		return s.retry(p, window, mostStretch)
	}
	// An opening starts with short steps, so as to damp no wave unseen. It is taken again until they are long enough.
	short := st.opening() && stretch > 2 && w.box.High[s.time] < s.stage.end()
	if (short || excess > tooLarge*tooLarge) && p.Shortenings < mostTries {
		return s.retry(p, window, 1/stretch)
	}
	a, goal := w.roughestStep(w.rich.Floored(larger(p.Moments.Join(w.total()).Sizes(), p.Floor))), swingInSpace*p.Goal
	tries := mostRefinements
	if st.opening() { // What a wave loses at its start is lost for good.
		tries *= 2
	}
	if a.worst() > goal && p.Tries < tries && !a.atRounding() {
		if plan := s.refined(ctx, a, goal/2); plan.tree != nil {
			p.Tree, p.Tries = plan.tree, p.Tries+1
			return ""
		}
	}
	for step := 0; step < w.steps && ctx.Err() == nil; step++ {
		w.rich.swingOn(w.after(step))
	}
	if ctx.Err() != nil {
		return ""
	}
	s.keep(w, a, p, false)
	for k, tr := range []*trajectory{&w.plain, &w.rich} {
		st.Recent[k] = []*patch.Cell{tr.Model(tr.back(0)).Windows[0], tr.Model(tr.swing.velocity).Windows[0]}
	}
	if stretch < 1+worthwhile && excess < tooLarge {
		stretch = 1
	}
	p.Length = swingSteps * max(stretch, 1.0/mostStretch) * w.plain.spacing
	return ""
}
