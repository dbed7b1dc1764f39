package adapt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
)

// stride is one window of equal steps, which share their factors. The solution is followed in two spaces. In the rich
// one, each step also makes up for the plain one's error in time (deferred correction). The rich one is the answer, and
// the difference of the two bounds its error.
type stride struct {
	*Solver
	plain, rich trajectory
	embedded    func(plain []float64) []float64
	// It is planned to take so many steps through a box.
	box   region.Box
	steps int
	// moments are those of the steps taken, and errors what each has added, as a share of its allowance.
	moments []newton.Moments
	errors  []float64
	budget  *newton.Budget
	bytes   int
}

// stage is the plain space of snapshots on a tree and the rich one, between two times at which something switches.
type stage struct {
	tree     *patch.Cell
	spaces   [2]*newton.Space
	embedded func(plain []float64) []float64
}

func (st stage) end() float64 { return st.spaces[0].Root.Box.High[st.spaces[0].Time()] }

// steppingDamping is above the usual, as rounding errors add up over the steps.
const steppingDamping = 1e-11

// setStage lays out a tree for the steps after a time, unless that has been done.
func (s *Solver) setStage(ctx context.Context, tree *patch.Cell, time float64) error {
	if s.stage.tree == tree && time < s.stage.end() && time >= s.stage.spaces[0].Root.Box.Low[s.time] {
		return nil
	}
	axis := s.System.Axes[s.time]
	bounds := slices.Concat([]float64{axis.Min}, s.planesWithin(s.System.Domain.Box, s.time), []float64{axis.Max})
	next := slices.IndexFunc(bounds, func(bound float64) bool { return bound > time })
	settings := newton.Settings{Damping: steppingDamping}
	plain, err := s.equations.NewSpace(ctx, tree.Over(s.time, bounds[next-1], bounds[next]), settings)
	if err != nil {
		return err
	}
	rich, err := s.equations.NewSpace(ctx, enriched(plain.Model(plain.Zero()).Windows[0]), settings)
	if err == nil {
		s.stage = stage{tree, [2]*newton.Space{plain, rich}, rich.Embedding(plain)}
	}
	return err
}

// newStride takes up the solution at the start of a window.
func (s *Solver) newStride(ctx context.Context, st *Stepping, box region.Box, steps int, sizes []float64, budget *newton.Budget) (_ *stride, err error) {
	w := &stride{Solver: s, embedded: s.stage.embedded, box: box, steps: steps, budget: budget}
	spacing, room := (box.High[s.time]-w.from())/float64(steps), budget.MaxBytes
	defer func() { budget.MaxBytes = room }()
	for k, tr := range []*trajectory{&w.plain, &w.rich} {
		space := s.stage.spaces[k]
		*tr = trajectory{order: st.order(), spacing: spacing, contraction: 1, fresh: true}
		if s.swings() {
			err = s.startSwing(ctx, tr, space, st.Recent[k], k+1)
		} else if tr.vectors, err = s.recent(ctx, space, st.Recent[k]); err == nil && !st.opening() {
			tr.vectors = respaced(tr.vectors, spacing/st.Spacing, len(tr.vectors))
		}
		if err != nil {
			return nil, err
		}
		space.Sizes, budget.MaxBytes = sizes, room-w.bytes // Both are held at once.
		space.At(w.from()+spacing, tr.rate(), tr.past())
		if tr.Linear, err = space.Linearise(ctx, tr.predicted(), budget, &s.caches[k]); err != nil {
			return nil, err
		}
		w.bytes += budget.Bytes
	}
	return w, nil
}

// recent gives snapshots as vectors, or else the initial values.
func (s *Solver) recent(ctx context.Context, space *newton.Space, snapshots []*patch.Cell) (vectors [][]float64, err error) {
	from, to := space.Root.Box.Low[s.time], space.Root.Box.High[s.time]
	if snapshots == nil {
		x, err := space.Project(ctx, frozen{s.start[0], s.time, from})
		return [][]float64{x}, err
	}
	vectors = make([][]float64, len(snapshots))
	for i := 0; i < len(vectors) && err == nil; i++ {
		vectors[i], err = space.Project(ctx, patch.Model{System: s.System, Windows: []*patch.Cell{snapshots[i].Over(s.time, from, to)}})
	}
	return vectors, err
}

func (w *stride) from() float64 { return w.box.Low[w.time] }

// after is the time after so many steps. Rounding does not move the last.
func (w *stride) after(steps int) float64 {
	if steps == w.steps {
		return w.box.High[w.time]
	}
	return w.from() + float64(steps)*w.plain.spacing
}

func (w *stride) now() float64 { return w.after(len(w.moments)) }

// settling is the number of steps whose differences still feel the start, or a change of the step.
func (w *stride) settling() int { return w.plain.order + 2 }

// tooLarge is the share of its allowance at which a step is refused.
const tooLarge = 2

// advance takes one step, unless Newton's method fails or the step adds too much error.
func (w *stride) advance(ctx context.Context, allowance float64) (excess float64, ok bool) {
	plain, rich, time := &w.plain, &w.rich, w.after(len(w.moments)+1)
	predicted := plain.predicted()
	plain.At(time, plain.rate(), plain.past())
	units := w.evolving(plain.Units(predicted))
	if len(plain.vectors) == 1 { // Fields at rest have no units yet.
		units = w.evolving(plain.Units(floats.AddTo(make([]float64, len(predicted)), predicted, plain.Step(plain.Defect(predicted)))))
	}
	x, ok := plain.solved(ctx, predicted, units, settledBelow*allowance, w.budget)
	if !ok {
		return math.Inf(1), false
	}
	surprise := difference(x, predicted)
	excess = relativeSize(plain.Linear, surprise, units) / float64(plain.order+1) / allowance
	if excess > tooLarge && len(w.moments) >= w.settling() {
		return excess, false
	}
	surprise = w.embedded(surprise)
	past, guess := rich.past(), rich.predicted()
	if floats.Add(guess, surprise); len(plain.vectors) > plain.order {
		floats.AddScaled(past, -1/(float64(plain.order+1)*harmonic(plain.order)), surprise)
	}
	rich.At(time, rich.rate(), past)
	z, ok := rich.solved(ctx, guess, units, settledBelow*allowance, w.budget)
	if !ok {
		return math.Inf(1), false
	}
	plain.vectors, rich.vectors = append(plain.vectors, x), append(rich.vectors, z)
	w.moments, w.errors = append(w.moments, plain.Measure(x)), append(w.errors, excess)
	return excess, true
}

// evolving leaves out the fields that only follow the others, by giving them an infinite unit.
func (w *stride) evolving(units []float64) []float64 {
	for f := range units {
		if !w.evolves(f) {
			units[f] = math.Inf(1)
		}
	}
	return units
}

// growth is the fastest rate at which the equations let a small change grow.
func (w *stride) growth() (rate float64) {
	box := w.plain.Root.Box
	for i := range slices.Collect(w.plain.Root.Leaves()) {
		w.plain.Modes(i, w.time, func(exponents []complex128) {
			for _, z := range exponents {
				rate = max(rate, real(z)/(box.High[w.time]-box.Low[w.time]))
			}
		})
	}
	return rate
}

// total is the moments over all the steps.
func (w *stride) total() (total newton.Moments) {
	box := w.plain.Root.Box
	for _, m := range w.moments {
		m.Volume *= w.plain.spacing / (box.High[w.time] - box.Low[w.time])
		total = total.Join(m)
	}
	return total
}

// examinedEvery is how many steps lie between those whose error in space is examined.
const examinedEvery = 8

// roughestStep takes some steps again in the rich space, each as if it were a steady problem, and returns the worst.
func (w *stride) roughestStep(units []float64) (roughest *attempt) {
	var defect newton.Rows
	for back := 0; back == 0 || w.plain.swing == nil && len(w.moments)-back > w.settling(); back += examinedEvery {
		before, x := w.plain, w.plain.back(back)
		if before.vectors = before.vectors[:len(before.vectors)-1-back]; before.swing != nil {
			w.atLastSwing()
		} else {
			w.rich.At(w.after(len(w.moments)-back), before.rate(), w.embedded(before.past()))
		}
		a := &attempt{model: w.plain.Model(x), rich: w.rich.Space, bytes: w.bytes, units: units}
		own := a.correctedBy(w.rich.Linear, w.embedded(x))
		a.errors = w.rich.Measure(a.correction).RMS()
		if floats.Div(a.errors, units); roughest == nil || a.worst() > roughest.worst() {
			roughest, defect = a, own
		}
	}
	roughest.shares = attribute(w.rich.Linear, defect, roughest, roughest.worst()/3, false)
	roughest.excesses = make([]excess, len(roughest.shares))
	return roughest
}
