package ntk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Predict returns the residuals that gradient descent would leave at each of the given steps, if the kernel
// stayed as it is and the blocks were the whole loss. It takes the learning rate η, its decay and the weights
// from the model's problem. A step is r ← (I − 2ηKW) r, where W gives each row its term's weight over its number
// of points. For one block that is the paper's eq. 3.8 in discrete time.
func (k *Kernel) Predict(steps ...int) (residuals [][]float64, err error) {
	switch {
	case k.descent.Rate == nil:
		return nil, usererror.Input("the kernel comes from no model, so it has no training to predict; get one from Compute")
	case k.descent.Balanced || slices.Contains(k.weights, 0):
		return nil, usererror.Input("a prediction needs fixed weights above zero; give them in training.weights")
	case !slices.IsSorted(append([]int{k.Step}, steps...)):
		return nil, usererror.Input("give the steps in rising order, from the kernel's own step %d on", k.Step)
	}
	// √W K √W is symmetric, and moves √W r as KW moves r.
	var root []float64
	for i, n := range k.sizes {
		root = append(root, slices.Repeat([]float64{math.Sqrt(k.weights[i] / float64(n))}, n)...)
	}
	scaled := mat.NewSymDense(len(root), nil)
	for i := range root {
		for j := i; j < len(root); j++ {
			scaled.SetSym(i, j, root[i]*k.Matrix.At(i, j)*root[j])
		}
	}
	e, err := (&Kernel{Matrix: scaled}).Eigen()
	if err != nil {
		return nil, err
	}
	components, _ := e.Components(floats.MulTo(make([]float64, len(root)), root, k.Values))
	at := k.Step
	for _, step := range steps {
		for ; at < step; at++ {
			rate := 2 * k.descent.Rate(at)
			for i, value := range e.Values {
				components[i] *= 1 - rate*value
			}
		}
		residual := make([]float64, len(root))
		for i, q := range e.Vectors {
			floats.AddScaled(residual, components[i], q)
		}
		floats.Div(residual, root)
		residuals = append(residuals, residual)
	}
	return residuals, nil
}

// Recorder follows the kernel of some blocks through training. Give its Observe method to [pinnlib.Options].
// It measures change from the first model that it sees, and its slices have one entry an observation.
type Recorder struct {
	Blocks []Block

	// First is the kernel of the first observation. No later one is kept.
	First *Kernel
	Steps []int
	// Eigenvalues are in descending order, and Values are the rows' own, as in [Kernel].
	Eigenvalues, Values [][]float64
	// Drift is ‖K − K₀‖/‖K₀‖ in the Frobenius norm, and ParameterChange is ‖θ − θ₀‖/‖θ₀‖.
	Drift, ParameterChange []float64

	start []float64
}

// Observe records the model.
func (r *Recorder) Observe(m *pinnlib.Model) error {
	k, err := Compute(m, r.Blocks...)
	if err != nil {
		return err
	}
	params := m.Parameters()
	if r.start == nil {
		r.First, r.start = k, params
	}
	if len(params) != len(r.start) || len(k.Values) != len(r.First.Values) {
		return usererror.Input("the model or the blocks changed size at step %d; record one network on one set of points", k.Step)
	}
	values, _, err := decompose(k.Matrix, false)
	if err != nil {
		return err
	}
	var change mat.Dense
	change.Sub(k.Matrix, r.First.Matrix)
	r.Steps, r.Eigenvalues, r.Values = append(r.Steps, k.Step), append(r.Eigenvalues, values), append(r.Values, k.Values)
	r.Drift = append(r.Drift, change.Norm(2)/r.First.Matrix.Norm(2))
	r.ParameterChange = append(r.ParameterChange, floats.Distance(params, r.start, 2)/floats.Norm(r.start, 2))
	return nil
}

// Errors returns the root mean square of the residuals at each of Steps: as measured, and as the first kernel predicts it.
func (r *Recorder) Errors() (measured, predicted []float64, err error) {
	if r.First == nil {
		return nil, nil, usererror.Input("nothing is recorded; give Observe to pinnlib.Solve first")
	}
	residuals, err := r.First.Predict(r.Steps...)
	for i, residual := range residuals {
		measured, predicted = append(measured, system.RMS(r.Values[i])), append(predicted, system.RMS(residual))
	}
	return measured, predicted, err
}
