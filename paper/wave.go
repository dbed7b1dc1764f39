package paper

import "github.com/multiscalepinn/multiscalepinn/pinnlib"

// switchSteps is the length of the short runs on wave, each of which switches one setting.
const switchSteps = 5000

// waveSwitch is one difference between wave.toml and the paper's text or the authors' code.
type waveSwitch struct {
	name, what string
	change     func(*pinnlib.Problem)
	stepMillis float64
}

func waveSwitches() []waveSwitch {
	return []waveSwitch{
		{"wave-short", "nothing", func(*pinnlib.Problem) {}, 9},
		{"wave-short-sigmas", "σ = 1 and 10 cycles, as printed", func(p *pinnlib.Problem) {
			p.Network.Embeddings[0].Sigmas, p.Network.Embeddings[1].Sigmas = []float64{1}, []float64{1, 10}
		}, 9},
		{"wave-short-layers", "3 hidden layers, as printed", func(p *pinnlib.Problem) { p.Network.Depth = 3 }, 14},
		{"wave-short-batch", "360 points a term, as printed", func(p *pinnlib.Problem) { p.Training.Batch = 360 }, 25},
		{"wave-short-biases", "biases that start at zero", func(p *pinnlib.Problem) { p.Network.BiasStd = 0 }, 9},
		{"wave-short-three-edges", "a term for each edge, as in the code, each with its own NTK weight", threeEdges, 10},
		{"wave-short-pooled-trace", "the same, with the weight from the trace over all three edges, as in the code", func(p *pinnlib.Problem) {
			p.Equations["edges2"], p.Equations["edges3"] = p.Equations["edges"], p.Equations["edges"]
		}, 10},
		{"wave-short-grid", "points on product grids, as in neither", func(p *pinnlib.Problem) { p.Training.Sampling = "grid" }, 9},
	}
}

// threeEdges sums the mean squares on t = 0, x = 0 and x = 1, as the authors' code does. The text takes one mean over
// all three, which weighs them a third as much.
func threeEdges(p *pinnlib.Problem) {
	delete(p.Equations, "edges")
	p.Equations["start"] = "u = sin(pi*x) + sin(2*pi*x) at t = 0"
	p.Equations["left"], p.Equations["right"] = "u = 0 at x = 0", "u = 0 at x = 1"
}
