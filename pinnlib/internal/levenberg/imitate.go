package levenberg

import (
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Imitate fits the network to a guide's fields, and takes its unknowns. A guide with the rough shape of the solution puts
// the network in the right basin, where a fresh one might fall to a trivial solution.
func (t *Trainer) Imitate(guide system.Solution) {
	const steps = 30
	sys, axes := t.System, len(t.System.Axes)
	copying := &system.System{Axes: sys.Axes, Domain: sys.Domain, Fields: sys.Fields, Unknowns: sys.Unknowns, Sites: make([]system.Site, 1)}
	var weights []float64
	for f, jet := range sys.FieldJets() {
		copying.Terms = append(copying.Terms, system.Term{Residual: expr.New(expr.OpSub, expr.Field(jet), expr.Column(axes+f))})
		weights = append(weights, 1/t.Fit.Scale[f])
	}
	m := newMachine(t.Fit.Runner, copying, t.Stop)
	defer m.close()
	count, damping := firstRowsFor(t.Fit.Size())/len(sys.Fields), firstDamping
	for step := range steps {
		points := sys.Jittered(system.Everywhere, count, system.Stream(t.Seed, system.ForBalancing, step))[:axes:axes]
		values := guide.Jets(points, sys.FieldJets())
		for _, jet := range sys.FieldJets() {
			points = append(points, values[jet])
		}
		next := m.step(t.Fit.Params, newRows(copying, []system.Points{points}, weights), damping)
		if t.Stop() {
			break
		}
		t.Fit, damping = t.Fit.With(next.params), next.damping
	}
	copy(t.Fit.RawUnknowns(), guide.RawUnknowns())
}
