package pinnlib

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// firstOrder reports whether the problem asks for Adam or gradient descent.
func (p Problem) firstOrder() bool {
	t := p.Training
	return t.Method == Adam || t.Method == GradientDescent ||
		t.Method == "" && (t.adamOnly() || t.Batch > 0 && !p.Network.linear())
}

func (t Training) adamOnly() bool {
	return t.NTKWeights || t.LearningRate != 0 || t.Decay != 0 || t.DecaySteps != 0 || t.Precision == "float32" ||
		t.Sampling == "grid" || t.Sampling == "residual" || t.Causal != 0
}

func (n Network) linear() bool { return n.Features != nil }

// layered reports whether anything is given that only a network with hidden layers has.
func (n Network) layered() bool {
	return n.Depth != 0 || n.Width != 0 || n.Embeddings != nil || n.Activation != "" || n.BiasStd != 0 || n.Parameterization != ""
}

// withAdamDefaults fills in the paper's settings.
func (t Training) withAdamDefaults() Training {
	t.Method, t.Precision = cmp.Or(t.Method, Adam), cmp.Or(t.Precision, "float32")
	t.Steps, t.Batch = cmp.Or(t.Steps, 40_000), cmp.Or(t.Batch, 128)
	t.LearningRate, t.Decay, t.DecaySteps = cmp.Or(t.LearningRate, 1e-3), cmp.Or(t.Decay, 0.9), cmp.Or(t.DecaySteps, 1000)
	return t
}

func oneOf(key, value string, choices ...string) error {
	if value != "" && !slices.Contains(choices, value) {
		return usererror.Input("%s cannot be %q; choose from %s", key, value, strings.Join(choices, ", "))
	}
	return nil
}

func within[T int | float64](key string, value, limit T) error {
	if !(value >= 0 && value <= limit) {
		return usererror.Input("%s is %v; keep it between 0 and %v", key, value, limit)
	}
	return nil
}

func (c *compiled) checkSettings() error {
	p := c.problem
	n, t := p.Network, p.Training
	errs := []error{
		within("network.depth", n.Depth, maxDepth),
		within("network.width", n.Width, maxWidth),
		within("network.bias_std", n.BiasStd, 1e6),
		within("network.windows", n.Windows, maxWindows),
		oneOf("network.activation", n.Activation, "tanh", "sin"),
		oneOf("network.parameterization", n.Parameterization, "glorot", "ntk"),
		oneOf("training.method", t.Method, Auto, Adam, GaussNewton, LeastSquares, GradientDescent),
		oneOf("training.precision", t.Precision, "float32", "float64"),
		oneOf("training.sampling", t.Sampling, "random", "grid", "residual"),
		within("training.steps", t.Steps, math.MaxInt32),
		within("training.batch", t.Batch, maxBatch),
		within("training.learning_rate", t.LearningRate, 1e12),
		within("training.decay", t.Decay, 1),
		within("training.decay_steps", t.DecaySteps, math.MaxInt32),
		refuse(!(t.Tolerance >= 0 && t.Tolerance < 1), "training.tolerance is %v; give a relative error below 1, such as 1e-6", t.Tolerance),
		within("training.causal", t.Causal, 1e30),
		refuse(t.Causal > 0 && (c.system.Time() < 0 || t.Sampling == "grid"), "training.causal needs an axis t, and points that are not on a grid; remove it"),
		refuse(t.NTKWeights && len(t.Weights) > 0, "training.weights are either fixed or from the NTK; give one kind"),
		refuse(!p.firstOrder() && t.adamOnly(),
			`method %s takes no learning rate, decay, NTK or causal weights, float32, or grid or residual sampling; remove them, or use method = "adam"`, t.Method),
		refuse(n.linear() && n.layered(), "a linear head (network.features, or depth = 0) has no hidden layers or embeddings; remove one or the other"),
		refuse(n.linear() && p.firstOrder(), "a linear head is solved by least-squares or gauss-newton; remove Adam's settings, or give a depth above 0"),
		refuse(t.Method == LeastSquares && n.layered(), "least-squares solves a linear head; remove the hidden layers and embeddings, or use gauss-newton"),
		refuse(t.Method == LeastSquares && !c.system.Linear(), "least-squares needs linear equations and no unknowns; use gauss-newton, or leave the method out"),
		refuse(n.Windows > 0 && len(n.Features) == 0, "network.windows goes with network.features; give them, or leave both out"),
	}
	for name, weight := range t.Weights {
		table, _, _ := strings.Cut(name, ".")
		_, isEquation := p.Equations[name]
		_, isData := p.Data[table]
		errs = append(errs, within("training.weights."+name, weight, math.MaxFloat32),
			refuse(!isEquation && !isData, "training.weights.%s names no equation and no data; choose from %s",
				name, strings.Join(slices.Concat(sortedKeys(p.Equations), sortedKeys(p.Data)), ", ")))
	}
	return cmp.Or(errs...)
}

// termWeights gives each term its fixed weight. The name of a data set stands for all its fields.
func termWeights(s *system.System, given map[string]float64) []float64 {
	weights := slices.Repeat([]float64{1}, len(s.Terms))
	for i, t := range s.Terms {
		table, _, _ := strings.Cut(t.Name, ".")
		if w, ok := given[t.Name]; ok {
			weights[i] = w
		} else if w, ok := given[table]; ok && s.IsData(t) {
			weights[i] = w
		}
	}
	return weights
}

// settingsText writes the two sections as they stand in a problem file, with lists of tables inline.
func settingsText(n Network, t Training) string {
	lines := func(section any) []string {
		text, _ := toml.Marshal(section) // Both sections hold plain values only.
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
	inline := func(table any) string { return "{ " + strings.Join(lines(table), ", ") + " }" }
	var lists, embeddings, features []string
	for _, e := range n.Embeddings {
		embeddings = append(embeddings, inline(e))
	}
	for _, band := range n.Features {
		features = append(features, inline(band))
	}
	if n.Embeddings != nil {
		lists = append(lists, fmt.Sprintf("embeddings = [%s]", strings.Join(embeddings, ", ")))
	}
	if n.Features != nil {
		lists = append(lists, fmt.Sprintf("features = [%s]", strings.Join(features, ", ")))
	}
	var weights []string
	if t.NTKWeights {
		weights = []string{`weights = "ntk"`}
	} else if len(t.Weights) > 0 {
		weights = []string{"weights = " + inline(t.Weights)}
	}
	n.Embeddings, n.Features, t.Weights = nil, nil, nil
	return strings.Join(slices.Concat([]string{"[network]"}, lines(n), lists, []string{"", "[training]"}, lines(t), weights), "\n") + "\n"
}
