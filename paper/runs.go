package paper

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// experiment is one of the paper's problems at one setting, trained once for each seed from 0.
type experiment struct {
	name, problem string
	seeds         int
	change        func(*pinnlib.Problem) // from the problem's file
	keepsModel    bool                   // of seed 0
	stepMillis    float64                // on one core with XLA, only to say how long training will take
}

// The values of σ in figures 10 and 13, where 0 is the plain network, and the trials of each.
var poissonSigmas, heatSigmas = []float64{0, 1, 2, 5, 10, 20, 50}, []float64{0, 1, 10, 100, 200, 1000}

const trials = 10

// partingStep is one by which the plain networks of figures 18 and 18b differ twentyfold in their misfit.
const partingStep = 7800

// The two records that are not trainings.
const theoryRun, snapshotsRun = "theory", "gray-scott-snapshots"

// experiments lists all that is trained. Seeds count from 0 and every one is reported.
func experiments() []experiment {
	asFiled, plain := func(*pinnlib.Problem) {}, embedded()
	multiscale := embedded(0.55, 5.5) // The paper's 1 and 10, in the units of wave.toml.
	unweighted := func(change func(*pinnlib.Problem)) func(*pinnlib.Problem) {
		return func(p *pinnlib.Problem) { change(p); p.Training.NTKWeights = false }
	}
	baseline := func(p *pinnlib.Problem) { // As the authors' code has it.
		plain(p)
		p.Periodic, p.Network.Depth, p.Network.Normalize, p.Training.DecaySteps = nil, 7, true, 1000
	}
	all := []experiment{
		{"poisson", "poisson", 3, asFiled, true, 2},
		{"heat", "heat", 3, asFiled, true, 3},
		{"wave", "wave", 3, asFiled, true, 9},
		{"wave-unweighted", "wave", 1, unweighted(asFiled), true, 8},
	}
	for _, sigma := range poissonSigmas {
		all = append(all, experiment{sweepName("poisson", sigma), "poisson", trials, single(sigma), sigma == 1 || sigma == 50, 1})
	}
	for _, sigma := range smallSigmas {
		all = append(all, experiment{sweepName("poisson", sigma), "poisson", 1, single(sigma), false, 1})
	}
	all = append(all, experiment{"poisson-code-sigma1", "poisson", 1, func(p *pinnlib.Problem) {
		single(0.55)(p)
		p.Network.Depth, p.Network.BiasStd = 1, 1
	}, false, 0.5})
	for _, sigma := range heatSigmas {
		all = append(all, experiment{sweepName("heat", sigma), "heat", trials, single(sigma), false, 2.5})
	}
	for _, s := range waveSwitches() {
		all = append(all, experiment{s.name, "wave", 1, func(p *pinnlib.Problem) { s.change(p); p.Training.Steps = switchSteps }, false, s.stepMillis})
	}
	return append(all, []experiment{
		{"wave-three-edges", "wave", 5, threeEdges, false, 10},
		{"wave-plain", "wave", 1, plain, false, 4},
		{"wave-plain-unweighted", "wave", 1, unweighted(plain), false, 4},
		{"wave-multiscale", "wave", 1, multiscale, false, 13},
		{"wave-multiscale-unweighted", "wave", 1, unweighted(multiscale), false, 12},
		{"wave-printed", "wave", 1, func(p *pinnlib.Problem) {
			p.Network.Depth, p.Network.BiasStd, p.Training.Batch = 3, 0, 360
			p.Network.Embeddings = []pinnlib.Embedding{{Axes: []string{"x"}, Sigmas: []float64{1}}, {Axes: []string{"t"}, Sigmas: []float64{1, 10}}}
		}, false, 50},
		{"gray-scott", "gray-scott", 1, asFiled, true, 80},
		{"gray-scott-weighted", "gray-scott", 1, func(p *pinnlib.Problem) {
			p.Network.Depth, p.Network.Embeddings[0].Sigmas, p.Network.Normalize = 6, []float64{8}, true
			p.Training.Steps, p.Training.Batch, p.Training.Sampling = 60_000, 256, "grid"
			p.Training.LearningRate, p.Training.DecaySteps = 3e-3, 2000
			p.Training.Weights = map[string]float64{"pde_u": 30, "pde_v": 30}
		}, true, 18},
		{"gray-scott-sigma16.5", "gray-scott", 1, func(p *pinnlib.Problem) { // The printed 30, in the code's units.
			p.Network.Embeddings[0].Sigmas, p.Network.Embeddings[1].Sigmas = []float64{16.5}, []float64{0.55}
		}, false, 80},
		{"gray-scott-three-scales", "gray-scott", 1, func(p *pinnlib.Problem) { // As the authors' code has it.
			p.Network.Embeddings[0].Sigmas, p.Network.Embeddings[1].Sigmas = []float64{0.55, 5.5, 27.5}, []float64{0.55}
			p.Periodic, p.Network.Depth, p.Network.Normalize, p.Network.BiasStd = nil, 6, true, 1
		}, false, 250},
		{"gray-scott-baseline", "gray-scott", 1, baseline, true, 45},
		{"gray-scott-baseline-harmonics", "gray-scott", 1, func(p *pinnlib.Problem) {
			baseline(p)
			p.Periodic, p.Training.Steps = []string{"x", "y"}, partingStep
		}, false, 45},
		{"gray-scott-plain", "gray-scott", 1, plain, true, 60},
		{"poisson-deep", "poisson", 1, func(p *pinnlib.Problem) {
			plain(p)
			p.Network.Depth, p.Network.Width, p.Training.Steps, p.Training.Decay = 5, 200, 1_000_000, 1
		}, true, 7},
	}...)
}

// embedded gives a network one embedding of all its axes, with a tower for each σ. With none it is the plain network.
func embedded(sigmas ...float64) func(*pinnlib.Problem) {
	return func(p *pinnlib.Problem) {
		if p.Network.Embeddings = []pinnlib.Embedding{}; len(sigmas) > 0 {
			p.Network.Embeddings = []pinnlib.Embedding{{Sigmas: sigmas}}
		}
	}
}

func single(sigma float64) func(*pinnlib.Problem) {
	if sigma == 0 {
		return embedded()
	}
	return embedded(sigma)
}

func sweepName(problem string, sigma float64) string {
	if sigma == 0 {
		return problem + "-plain"
	}
	return fmt.Sprint(problem, "-sigma", sigma)
}

// run is what ends as one record: a seed of an experiment, or one of the two that have no problem.
type run struct {
	name string
	seed uint64
	experiment
	settings pinnlib.Problem // as recorded, with no path to its data
}

// runs lists them all in the order of training: every experiment's first seed, so that each figure
// appears early, and last the short trials, which keep all cores busy to the end.
func runs() []run {
	var all []run
	for _, e := range experiments() {
		text, _ := problemFiles.ReadFile("problems/" + e.problem + ".toml")
		settings, _ := pinnlib.ParseProblem(string(text)) // The files are embedded, and tested.
		e.change(&settings)
		for seed := range uint64(e.seeds) {
			all = append(all, run{fmt.Sprint(e.name, "-seed", seed), seed, e, settings})
		}
	}
	all = slices.Insert(all, 9, run{name: snapshotsRun}, run{name: theoryRun})
	turn := func(r run) uint64 {
		if r.experiment.name == "poisson" { // Figure 9 shows all three.
			return 0
		}
		return r.seed
	}
	slices.SortStableFunc(all, func(a, b run) int { return cmp.Compare(turn(a), turn(b)) })
	return all
}

// among reports whether the names hold the run's own, or its experiment's.
func (r run) among(names ...string) bool {
	return slices.Contains(names, r.name) || r.problem != "" && slices.Contains(names, r.experiment.name)
}

// steps is the run's length, shortened to the limit unless that is zero.
func (r run) steps(limit int) int {
	return min(r.settings.Training.Steps, cmp.Or(limit, r.settings.Training.Steps))
}

// cost is about how long so many steps take on one core, with compilation.
func (r run) cost(steps int) time.Duration {
	if r.problem == "" {
		return time.Minute
	}
	return 4*time.Second + time.Duration(float64(steps)*r.stepMillis*float64(time.Millisecond))
}
