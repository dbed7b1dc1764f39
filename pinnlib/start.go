package pinnlib

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/levenberg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/survey"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

func (r *run) checkFrom() error {
	if r.From == nil {
		return nil
	}
	if r.From.compiled == nil || !slices.Equal(r.From.system.Axes, r.system.Axes) || !slices.Equal(r.From.system.Fields, r.system.Fields) {
		return usererror.Input("the starting model has another domain or other fields; start from a run that shares them")
	}
	given, has := r.problem.Network, r.From.network
	if _, isNetwork := r.From.solution.(network.Fit); !isNetwork {
		return refuse(r.problem.firstOrder(), "Adam cannot continue from a linear head or patches; use the automatic path, or start from a network")
	}
	sameSigmas := func(a, b Embedding) bool { return a.Sigmas == nil || reflect.DeepEqual(a.Sigmas, b.Sigmas) }
	return refuse(given.Depth != 0 && given.Depth != has.Depth || given.Width != 0 && given.Width != has.Width ||
		given.Embeddings != nil && !slices.EqualFunc(given.Embeddings, has.Embeddings, sameSigmas),
		"the starting model has another network than the problem asks for; make them agree, or leave [network] out")
}

// startingPoint is another run's fields with this problem's unknowns.
type startingPoint struct {
	system.Solution
	raw []float64
}

func (p startingPoint) RawUnknowns() []float64 { return p.raw }

// startingUnknowns takes from the starting model those that it has too.
func (r *run) startingUnknowns() []float64 {
	raw := r.system.Starts()
	for i, u := range r.system.Unknowns {
		if value, ok := r.From.Unknowns()[u.Name]; ok && !system.NotFinite(u.Raw(value)) {
			raw[i] = u.Raw(value)
		}
	}
	for _, f := range r.system.Functions {
		for _, g := range r.From.system.Functions {
			if f.Name == g.Name && slices.Equal(f.Ranges, g.Ranges) && reflect.DeepEqual(r.problem.UnknownFunctions[f.Name], r.From.problem.UnknownFunctions[f.Name]) {
				copy(raw[f.Unknowns[0]:], r.From.solution.RawUnknowns()[g.Unknowns[0]:][:len(g.Unknowns)])
			}
		}
	}
	return raw
}

// initial is the network at step zero: that of the starting model, or a new one.
func (r *run) initial(scales func() survey.Survey) (*Model, error) {
	if r.From != nil {
		if fit, ok := r.From.solution.(network.Fit); ok {
			net := *fit.Net
			net.Unknowns = len(r.system.Unknowns)
			params := slices.Concat(fit.Params[:len(fit.Params)-fit.Unknowns], r.startingUnknowns())
			return r.model((&network.Runner{Net: &net, Engine: r.engine}).With(params), r.From.network, 0), nil
		}
	}
	fit, chosen, err := r.initialNetwork(r.engine, r.Seed, scales)
	if err != nil {
		return nil, err
	}
	return r.model(fit, chosen, 0), nil
}

// guided is the initial network, fitted to the problem's guess or to a starting model that is no network.
func (r *run) guided(ctx context.Context) (*Model, error) {
	m, err := r.initial(r.surveyor(ctx))
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	guide := r.system.Guessed()
	if r.From != nil {
		if _, isNetwork := r.From.solution.(network.Fit); isNetwork {
			return m, nil
		}
		guide = startingPoint{r.From.solution, r.startingUnknowns()}
	}
	if guide != nil {
		trainer := levenberg.Trainer{System: r.system, Seed: r.Seed, Fit: m.solution.(network.Fit), Stop: r.stopper(ctx)}
		trainer.Imitate(guide)
		m.solution = trainer.Fit
	}
	return m, ctx.Err()
}

// stopper says whether training must end at once.
func (r *run) stopper(ctx context.Context) func() bool {
	deadline := r.deadline()
	return func() bool { return ctx.Err() != nil || time.Now().After(deadline) }
}

// describe names the architecture as the paper does.
func (m *Model) describe() string {
	if patches, ok := m.solution.(patch.Model); ok {
		n := 0
		for range patches.Patches() {
			n++
		}
		text := fmt.Sprintf("linear head of %d coefficients", len(m.Parameters()))
		if n > 1 {
			text += fmt.Sprintf(" on %d patches", n)
		}
		if len(patches.Windows) > 1 {
			text += fmt.Sprintf(" in %d time windows", len(patches.Windows))
		}
		if len(m.network.Features) == 0 && slices.ContainsFunc(patches.Windows[0].Basis.Lines, func(l patch.Line) bool { return l.Periodic }) {
			return text + " (no hidden layer: a Fourier method of lines)"
		}
		return text + " (no hidden layer: least-squares spectral elements)"
	}
	fit, kind, activation := m.solution.(network.Fit), "Fourier feature", "tanh"
	switch {
	case len(fit.Groups) > 1:
		kind = "spatio-temporal multi-scale"
	case len(fit.Groups[0].Towers) > 1:
		kind = "multi-scale Fourier feature"
	case len(m.network.Embeddings) == 0 || len(fit.Groups[0].Towers[0]) == 0:
		kind = "plain"
	}
	if fit.Sine {
		activation = "sin"
	}
	return fmt.Sprintf("%s %s network, %d × %d, of %d parameters", kind, activation, fit.Depth, fit.Width, len(fit.Params))
}
