package pinnlib

import (
	"cmp"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/levenberg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/survey"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// initialNetwork fills in what a network's description lacks, and draws its frequencies and weights.
// It calls scales only if something has to be chosen.
func (c *compiled) initialNetwork(e *engine.Engine, seed uint64, scales func() survey.Survey) (network.Fit, Network, error) {
	n, firstOrder := c.problem.Network, c.problem.firstOrder()
	n.Normalize = n.Normalize || n.Embeddings == nil || !firstOrder
	if firstOrder {
		n.Depth, n.Width = cmp.Or(n.Depth, 3), cmp.Or(n.Width, 100)
	} else {
		n.Depth, n.Width = cmp.Or(n.Depth, levenberg.Depth), cmp.Or(n.Width, levenberg.Width)
	}
	switch {
	case n.Embeddings != nil:
	case firstOrder:
		n.Embeddings = c.spaceAndTime()
	default:
		n.Embeddings = []Embedding{{Frequencies: scales().Frequencies(c.system.Axes), Coordinates: true}}
	}
	net := &network.Net{
		Axes: c.system.Axes, Depth: n.Depth, Width: n.Width, Sine: n.Activation == "sin", NTK: n.Parameterization == "ntk",
		Offset: make([]float64, len(c.system.Fields)), Scale: slices.Repeat([]float64{1}, len(c.system.Fields)), Unknowns: len(c.system.Unknowns),
	}
	n.Embeddings = slices.Clone(n.Embeddings)
	rng := system.Stream(seed, system.ForFrequencies, 0)
	for i := range n.Embeddings {
		embedding := &n.Embeddings[i]
		if embedding.Axes == nil {
			embedding.Axes = c.scope.Axes
		}
		axes, err := c.axes("network.embeddings", embedding.Axes)
		if err != nil {
			return network.Fit{}, n, err
		}
		if len(embedding.Sigmas) > maxTowers || len(embedding.Sigmas) > 0 && len(embedding.Frequencies) > 0 {
			return network.Fit{}, n, usererror.Input("network.embeddings: give an embedding either frequencies or up to %d sigmas", maxTowers)
		}
		group := network.Group{Axes: axes, Coordinates: embedding.Coordinates}
		if len(embedding.Frequencies) > 0 || len(embedding.Sigmas) == 0 && embedding.Coordinates {
			group.Towers = [][][]float64{embedding.Frequencies}
		} else if len(embedding.Sigmas) == 0 {
			embedding.Sigmas = scales().Sigmas(axes)
		}
		for _, sigma := range embedding.Sigmas {
			if !(sigma > 0 && sigma < 1e9) {
				return network.Fit{}, n, usererror.Input("network.embeddings: sigma is %v; give a positive number of cycles per length of the axis", sigma)
			}
			group.Towers = append(group.Towers, network.Gaussian(net.Axes, axes, sigma, max(1, n.Width/2), rng))
		}
		net.Groups = append(net.Groups, group)
	}
	if len(net.Groups) == 0 {
		net.Groups = []network.Group{network.Plain(net.Axes)}
	}
	if err := c.checkNet(net); err != nil {
		return network.Fit{}, n, err
	}
	if n.Normalize {
		net.Offset, net.Scale = scales().Means, scales().Deviations
	}
	runner := &network.Runner{Net: net, Engine: e}
	return runner.With(net.Initial(n.BiasStd, c.system.Starts(), system.Stream(seed, system.ForWeights, 0))), n, nil
}

// spaceAndTime is one embedding for space and one for time, with sigmas still to be chosen.
func (c *compiled) spaceAndTime() []Embedding {
	space := slices.DeleteFunc(slices.Clone(c.scope.Axes), func(name string) bool { return name == "t" })
	if len(space) == 0 || len(space) == len(c.scope.Axes) {
		return []Embedding{{}}
	}
	return []Embedding{{Axes: space}, {Axes: []string{"t"}}}
}

// checkNet holds an architecture, whether described or loaded, against the problem and the limits.
func (c *compiled) checkNet(net *network.Net) error {
	s := c.system
	if !slices.Equal(net.Axes, s.Axes) || len(net.Scale) != len(s.Fields) || len(net.Offset) != len(s.Fields) || net.Unknowns != len(s.Unknowns) ||
		net.Depth < 1 || net.Depth > maxDepth || net.Width < 1 || net.Width > maxWidth {
		return usererror.Input("the network does not fit the problem's axes, fields and unknowns")
	}
	uses, towers := make([]int, len(s.Axes)), 1
	for _, g := range net.Groups {
		if towers *= len(g.Towers); towers < 1 || towers > maxTowers || len(g.Axes) == 0 || slices.Min(g.Axes) < 0 || slices.Max(g.Axes) >= len(uses) {
			return usererror.Input("network.embeddings: each needs an axis, and together they may make up to %d combinations of towers", maxTowers)
		}
		for _, a := range g.Axes {
			uses[a]++
		}
		for t, tower := range g.Towers {
			if have, want := net.Features(g, t), net.Features(net.Groups[0], 0); have != want || have == 0 {
				return usererror.Input("network.embeddings: towers share their weights, but one has %d features and another %d; give each equally many, and some", want, have)
			}
			for _, frequency := range tower {
				if len(frequency) != len(g.Axes) {
					return usererror.Input("network.embeddings: the frequency %v needs one number for each of its %d axes", frequency, len(g.Axes))
				}
				for i, f := range frequency {
					if axis := s.Axes[g.Axes[i]]; system.NotFinite(f) || axis.Periodic && f != math.Round(f) {
						return usererror.Input("network.embeddings: frequency %v along %s; give a finite one, and a whole one if the axis is periodic", f, axis.Name)
					}
				}
			}
		}
	}
	if a := slices.IndexFunc(uses, func(n int) bool { return n != 1 }); a >= 0 {
		return usererror.Input("network.embeddings: axis %s is in %d of them; put each axis in exactly one", s.Axes[a].Name, uses[a])
	}
	return refuse(net.Size() > maxParameters, "the network has %d parameters and the limit is %d; lower its width or depth", net.Size(), maxParameters)
}
