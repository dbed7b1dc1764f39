package pinnlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/bad"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/auto"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/store"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// autoState is what a checkpoint of the automatic path holds beside its best model.
type autoState struct {
	auto.State
	// Working is the network in training, which may still be behind a head, and Network its description.
	Working *network.Net `json:"working,omitempty"`
	Network Network      `json:"network"`
}

// automatic runs least squares and Gauss-Newton.
func (r *run) automatic(ctx context.Context) error {
	s, err := r.solver()
	if err != nil {
		return err
	}
	began, before := time.Now(), r.Stepping
	s.Report = func(stage string, residual float64, improved *system.Check) error {
		r.Auto.State, r.Stepping = s.State, before+time.Since(began).Seconds()
		if s.Working != nil {
			r.Auto.Working, r.arrays = s.Working.Net, map[string][]float64{"working": s.Working.Params}
		}
		r.report(Progress{Stage: stage, Step: s.Steps, Loss: residual, Fraction: float64(s.Steps) / cmp.Or(float64(s.MaxSteps), math.Inf(1))}, false)
		if s.Best == nil {
			return nil
		}
		r.adopt(s)
		if improved != nil {
			losses := make([]float64, len(improved.RMS))
			for i, rms := range improved.RMS {
				losses[i] = rms * rms
			}
			r.record(r.Result.Model, losses, nil)
			if err := r.observe(r.Result.Model); err != nil {
				return err
			}
		}
		return r.checkpoint()
	}
	err = s.Solve(ctx)
	if s.Best == nil || errors.Is(err, ErrInput) {
		r.Result.Model = nil
		return err
	}
	r.Auto.State = s.State
	if r.adopt(s); err != nil {
		return err
	}
	var objection string
	if s.Ambiguous {
		objection = "the equations hold, but so they do for other fields; add the boundary or initial condition that is missing"
	} else if doubt := s.Doubt(); s.Sensitivity > 100 && doubt > 1e-4 {
		objection = fmt.Sprintf("the problem amplifies residuals: the fields were still moving as the residual fell, which suggests an error of %.0e or more", doubt)
	}
	r.conclude(objection)
	for _, residual := range r.Result.Residuals {
		if residual.RMS == math.MaxFloat64 {
			return fmt.Errorf("the loss of %q is not finite at step %d; keep the arguments of log, sqrt and / in range, or start from another run", residual.Name, s.Steps)
		}
	}
	return nil
}

// solver decides which models the problem's settings leave open, and takes up the checkpoint's.
func (r *run) solver() (*auto.Solver, error) {
	n, t := r.problem.Network, r.problem.Training
	s := &auto.Solver{
		Engine: r.engine, System: r.system, Seed: r.Seed, Deadline: r.deadline(), MaxSteps: t.Steps, Batch: t.Batch,
		Weights: termWeights(r.system, t.Weights), Windows: n.Windows, Grow: n.Width == 0 && n.Embeddings == nil && r.From == nil,
	}
	headOnly := n.linear() || t.Method == LeastSquares
	s.Head = headOnly || !n.layered() && t.Method != GaussNewton
	if r.system.Integrals() != nil {
		if s.Head = false; headOnly {
			return nil, bad.Input("a linear head cannot hold an integral; leave [network] and the method out")
		}
	}
	s.Guide = r.system.Guessed()
	if r.From != nil {
		s.Guide = startingPoint{r.From.solution, r.startingUnknowns()}
		if _, isNetwork := r.From.solution.(network.Fit); isNetwork && !headOnly {
			s.Head, s.Guide = false, nil
		}
	}
	if r.Auto == nil {
		r.Auto = &autoState{}
	}
	if !headOnly {
		s.Network = func(survey auto.Survey) (network.Fit, error) {
			m, err := r.initial(func() auto.Survey { return survey })
			if err != nil {
				return network.Fit{}, err
			}
			r.Auto.Network = m.network
			return m.solution.(network.Fit), nil
		}
	}
	if s.State = r.Auto.State; r.Result.Model != nil {
		s.Best = r.Result.Model.solution
	}
	if r.Auto.Working != nil {
		working, err := r.restore(shape{Net: r.Auto.Working}, r.arrays["working"], r.engine)
		if err != nil {
			r.Result.Model = nil
			return nil, bad.Mark(store.Damaged(r.Dir, err))
		}
		s.Working = new(working.(network.Fit))
	}
	var err error
	s.Bases, err = r.givenBases()
	return s, cmp.Or(err, refuse(t.Batch*len(r.system.Terms) > maxGaussNewtonRows,
		"gauss-newton takes up to %d points over all terms; lower training.batch, or leave it out", maxGaussNewtonRows))
}

// startingPoint is another run's fields with this problem's unknowns.
type startingPoint struct {
	system.Solution
	raw []float64
}

func (p startingPoint) RawUnknowns() []float64 { return p.raw }

// givenBases turns network.features into bases, each with its band at zero first.
func (r *run) givenBases() ([]head.Basis, error) {
	n := r.problem.Network
	if len(n.Features) == 0 {
		return nil, nil
	}
	bases, size := make([]head.Basis, len(r.system.Axes)), len(r.system.Fields)
	for _, band := range n.Features {
		a, err := r.axes("network.features", []string{band.Axis})
		if err = cmp.Or(err, within("network.features: degree", band.Degree, auto.MaxFeatures), within("network.features: frequency", band.Frequency, 1e9)); err != nil {
			return nil, err
		}
		if r.system.Axes[a[0]].Periodic && band.Frequency != math.Round(band.Frequency) {
			return nil, bad.Input("network.features: %s is periodic, so its frequencies must be whole", band.Axis)
		}
		bases[a[0]].Bands = append(bases[a[0]].Bands, head.Band{Frequency: band.Frequency, Degree: band.Degree})
	}
	for a := range bases {
		b := &bases[a]
		b.Axis = r.system.Axes[a]
		if len(b.Bands) == 0 {
			return nil, bad.Input("network.features has nothing for axis %s; add { axis = %[1]q, degree = 16 }", b.Axis.Name)
		}
		if slices.SortFunc(b.Bands, func(p, q head.Band) int { return cmp.Compare(p.Frequency, q.Frequency) }); b.Bands[0].Frequency != 0 {
			b.Bands = slices.Insert(b.Bands, 0, head.Band{})
		}
		if size *= b.Size(); size > auto.MaxFeatures {
			return nil, bad.Input("network.features multiply to more than %d coefficients; lower the degrees, or use windows", auto.MaxFeatures)
		}
	}
	return bases, refuse(n.Windows > 1 && auto.Marched(r.system) < 0, "network.windows needs an initial-value problem in t, with no data or unknowns; leave it out")
}

// adopt makes the solver's best model the result, with the settings that describe it.
func (r *run) adopt(s *auto.Solver) {
	chosen, t := r.Auto.Network, r.problem.Training
	t.Method = GaussNewton
	switch best := s.Best.(type) {
	case network.Fit:
		chosen.Width = best.Width
	case head.Head:
		if chosen = describeHead(best); r.system.Linear() {
			t.Method = LeastSquares
		}
		if size := len(best.Windows[0].Params); size > auto.MaxFeatures+len(r.system.Unknowns) {
			chosen, t.Method = Network{Features: []Band{}}, LeastSquares
		}
	}
	r.Training, r.Result.Method = t, t.Method
	r.Result.Model = &Model{r.compiled, r.engine, s.Best, chosen, s.Steps}
}

// describeHead gives the features of the largest window, and enough equal windows for none to be longer than that.
func describeHead(h head.Head) (n Network) {
	largest := slices.MaxFunc(h.Windows, func(a, b head.Window) int { return len(a.Params) - len(b.Params) })
	for _, b := range largest.Bases {
		for _, band := range b.Bands {
			n.Features = append(n.Features, Band{b.Axis.Name, band.Frequency, band.Degree})
		}
	}
	if len(h.Windows) > 1 {
		whole := h.Windows[len(h.Windows)-1].Bases[h.Time].Axis.Max - h.Windows[0].Bases[h.Time].Axis.Min
		n.Windows = max(len(h.Windows), int(math.Round(whole/largest.Bases[h.Time].Axis.Length())))
	}
	return n
}
