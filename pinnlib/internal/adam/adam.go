// Package adam trains a network by Adam on fresh points, many steps to a call.
package adam

import (
	"fmt"
	"math"
	"slices"

	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	beta1, beta2, epsilon = 0.9, 0.999, 1e-8

	// Period is the number of steps between renewals of the NTK weights, and the most in one call.
	Period = 100
	// maxInput bounds the numbers sent in one call.
	maxInput = 1 << 20
	// balancePoints is how many points a term's trace is estimated from.
	balancePoints = 64
)

// Settings fix the arithmetic of training.
type Settings struct {
	Seed       uint64
	Batch      int
	Grid       bool
	Float64    bool
	Rate       float64
	Decay      float64 // the factor on Rate over DecaySteps steps
	DecaySteps int
	Balance    bool    // NTK weights
	Causal     float64 // ε of causal weights, or zero
	Focus      bool    // residual-based sampling
	Orthogonal bool    // Muon for the matrices of weights
	Plain      bool    // gradient descent without moments, the dynamics that the NTK predicts
}

// State is all that a run needs to go on exactly where it stopped.
type State struct {
	Step                  int
	Params, First, Second []float64
	Weights               []float64 // of the loss terms
	Focus                 []float64 // under residual-based sampling, the running sum of the squared residuals over this period's pool
}

// Start is the state before the first step.
func Start(params, weights []float64) State {
	return State{Params: params, First: make([]float64, len(params)), Second: make([]float64, len(params)), Weights: weights}
}

// Trainer is the compiled loop for one network and problem.
type Trainer struct {
	Settings
	runner   *network.Runner
	system   *system.System
	batch    *network.Batch
	program  *engine.Program
	capacity int // steps in a call
	stride   int // numbers a step
	next     chan drawn
}

// drawn is the input of the steps from one on.
type drawn struct {
	from  int
	input []float64
	err   error
}

// New compiles the loop.
func New(runner *network.Runner, s *system.System, settings Settings) *Trainer {
	t := &Trainer{Settings: settings, runner: runner, system: s, batch: network.NewBatch(runner.Net, s, settings.Batch, settings.Grid)}
	t.batch.Causal, t.Focus = t.Causal, t.Focus && domainSite(s) >= 0
	t.stride = len(t.appendStep(nil, 0))
	t.capacity = min(Period, max(1, maxInput/t.stride))
	if !runner.Engine.IsXLA() {
		t.capacity = 1 // The pure-Go backend cannot run the loop.
	}
	dtype, size := dtypes.Float32, []int{runner.Size()}
	if t.Float64 {
		dtype = dtypes.Float64
	}
	t.program = runner.Engine.Compile(dtype, [][]int{size, size, size, {len(s.Terms)}, {t.capacity, t.stride}, {}}, t.loop)
	return t
}

// Close frees the compiled loop.
func (t *Trainer) Close() {
	if t.next != nil {
		<-t.next
	}
	t.program.Close()
}

// appendStep appends a step's rate, the correction of the second moment, and its points.
func (t *Trainer) appendStep(input []float64, step int) []float64 {
	rate := t.Rate * math.Pow(t.Decay, float64(step)/float64(t.DecaySteps))
	if !t.Plain {
		rate /= 1 - math.Pow(beta1, float64(step+1))
	}
	input = append(input, rate, 1/(1-math.Pow(beta2, float64(step+1))))
	return t.batch.Draw(input, system.Stream(t.Seed, system.ForTraining, step))
}

func (t *Trainer) draw(from, steps int) (d drawn) {
	defer engine.Guard(&d.err)
	d.from, d.input = from, make([]float64, 0, t.capacity*t.stride)
	for step := from; step < from+steps; step++ {
		d.input = t.appendStep(d.input, step)
	}
	return d
}

// inputs returns the steps' input, and draws the following ones while the device works.
func (t *Trainer) inputs(from, steps int) []float64 {
	var d drawn
	if t.next != nil {
		d = <-t.next
	}
	if d.from != from || len(d.input) < steps*t.stride {
		d = t.draw(from, steps)
	}
	if !t.Focus { // Else the next points depend on these steps.
		next := make(chan drawn, 1)
		go func() { next <- t.draw(from+steps, steps) }()
		t.next = next
	}
	if d.err != nil {
		panic(d.err)
	}
	return d.input[:t.capacity*t.stride]
}

// Advance takes up to the given number of steps, and returns each term's loss before the last one.
// If anything stops being finite, the state is left at the last step that was.
func (t *Trainer) Advance(s *State, steps int) ([]float64, error) {
	steps = min(steps, t.capacity, Period-s.Step%Period)
	weights := s.Weights
	if t.Balance && s.Step%Period == 0 {
		weights = t.balance(s)
	}
	if t.Focus {
		t.refocus(s)
	}
	out := t.program.Run(s.Params, s.First, s.Second, weights, t.inputs(s.Step, steps), []float64{float64(steps)})
	losses := out[3]
	if !slices.ContainsFunc(slices.Concat(losses, out[0], out[2]), system.NotFinite) {
		*s = State{s.Step + steps, out[0], out[1], out[2], weights, s.Focus}
		return losses, nil
	}
	if steps > 1 {
		for range steps {
			if _, err := t.Advance(s, 1); err != nil {
				return nil, err
			}
		}
	}
	term, what := slices.IndexFunc(losses, system.NotFinite), "loss"
	if term < 0 {
		term, what = floats.MaxIdx(losses), "gradient"
	}
	advice := "lower the learning rate, or keep the arguments of log, sqrt and / in range"
	if !t.Float64 && s.Step == 0 && t.finiteInFloat64(s.Params) {
		advice = `its numbers are too large for float32, so set precision = "float64" under [training], or rescale the problem`
	}
	return nil, fmt.Errorf("the %s of %q is not finite at step %d; %s", what, t.system.Terms[term].Name, s.Step, advice)
}

// finiteInFloat64 reports whether the first step would have gone through in double precision.
func (t *Trainer) finiteInFloat64(params []float64) bool {
	settings := t.Settings
	settings.Float64 = true
	wide := New(t.runner, t.system, settings)
	defer wide.Close()
	_, err := wide.Advance(new(Start(params, slices.Repeat([]float64{1}, len(t.system.Terms)))), 1)
	return err == nil
}

// balance gives term i the weight Σⱼ tr(Kⱼ)/tr(Kᵢ), with traces taken per point.
func (t *Trainer) balance(s *State) []float64 {
	rng := system.Stream(t.Seed, system.ForBalancing, s.Step)
	traces := make([]float64, len(t.system.Terms))
	for i, term := range t.system.Terms {
		block := network.Block{Expr: term.Residual, Points: t.system.Draw(term.Site, balancePoints, rng)}
		diagonal := t.runner.With(s.Params).Diagonal(t.system.Unknowns, block)
		traces[i] = floats.Sum(diagonal) / float64(len(diagonal))
	}
	weights := slices.Clone(s.Weights)
	for i, trace := range traces {
		if w := floats.Sum(traces) / trace; !system.NotFinite(w) {
			weights[i] = w
		}
	}
	return weights
}

// loop maps parameters, both moments, term weights, inputs and a count of steps to new parameters,
// moments and the last losses.
func (t *Trainer) loop(in []*graph.Node) []*graph.Node {
	g, weights, inputs := in[0].Graph(), in[3], in[4]
	carried := slices.Concat(t.runner.Unpack(in[0]), t.runner.Unpack(in[1]), t.runner.Unpack(in[2]))
	n := len(carried) / 3
	pack := func(state []*graph.Node, losses *graph.Node) []*graph.Node {
		return []*graph.Node{network.Weights(state[:n]).Pack(), network.Weights(state[n : 2*n]).Pack(), network.Weights(state[2*n : 3*n]).Pack(), losses}
	}
	if t.capacity == 1 {
		return pack(carried, t.step(carried, weights, graph.Reshape(inputs, -1)))
	}
	zero := graph.Const(g, int32(0))
	// The losses start as anything of their shape. GoMLX caches scalars, and a closure cannot use one made out here.
	carried = append(carried, weights, zero, graph.ConvertDType(in[5], dtypes.Int32), weights, inputs)
	const losses, step, count, termWeights, allInputs = 0, 1, 2, 3, 4 // after the first 3n
	closure := func(body func(state, rest []*graph.Node) []*graph.Node) *graph.Function {
		return graph.NewClosure(g, func(g *graph.Graph) []*graph.Node {
			state := make([]*graph.Node, len(carried))
			for i, c := range carried {
				state[i] = graph.Parameter(g, fmt.Sprint("carried", i), c.Shape())
			}
			return body(state, state[3*n:])
		})
	}
	more := closure(func(_, rest []*graph.Node) []*graph.Node {
		return []*graph.Node{graph.LessThan(rest[step], rest[count])}
	})
	body := closure(func(state, rest []*graph.Node) []*graph.Node {
		row := graph.Reshape(graph.DynamicSlice(rest[allInputs], []*graph.Node{rest[step], graph.Const(g, int32(0))}, []int{1, t.stride}), -1)
		rest[losses] = t.step(state[:3*n], rest[termWeights], row)
		rest[step] = graph.Add(rest[step], graph.Const(g, int32(1)))
		return state
	})
	out := graph.While(more, body, carried...)
	return pack(out, out[3*n+losses])
}

// step replaces the parameters and both moments in state, and returns the losses before the step.
func (t *Trainer) step(state []*graph.Node, weights, row *graph.Node) *graph.Node {
	n := len(state) / 3
	entry := func(i int) *graph.Node { return graph.Reshape(graph.Slice(row, graph.AxisElem(i))) }
	params, first, second := state[:n], state[n:2*n], state[2*n:]
	losses := t.batch.Losses(params, graph.Slice(row, graph.AxisRangeToEnd(2)))
	for i, gradient := range graph.Gradient(graph.ReduceAllSum(graph.Mul(losses, weights)), params...) {
		// The detour through another shape keeps XLA from updating in place, which it does in a scalar loop.
		flat := func(x *graph.Node) *graph.Node { return graph.Reshape(x, -1) }
		shaped := func(x *graph.Node) *graph.Node { return graph.ReshapeWithShape(x, params[i].Shape()) }
		if gradient = flat(gradient); !t.Plain {
			mean, square := towards(flat(first[i]), gradient, 1-beta1), towards(flat(second[i]), graph.Square(gradient), 1-beta2)
			gradient = graph.Div(mean, graph.AddScalar(graph.Sqrt(graph.Mul(square, entry(1))), epsilon))
			if t.Orthogonal && isWide(params[i].Shape().Dimensions...) {
				gradient = flat(orthogonalised(shaped(mean)))
			}
			first[i], second[i] = shaped(mean), shaped(square)
		}
		if i == n-1 && !t.Plain && len(t.system.Functions) > 0 {
			gradient = graph.Mul(gradient, graph.ConstAsDType(gradient.Graph(), gradient.DType(), paces(t.system)))
		}
		params[i] = shaped(graph.Sub(flat(params[i]), graph.Mul(gradient, entry(0))))
	}
	return losses
}

// towards moves an average by a share of its distance from a value.
func towards(average, value *graph.Node, share float64) *graph.Node {
	return graph.Add(average, graph.MulScalar(graph.Sub(value, average), share))
}
