package paper

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// Measures are numbers by name, taken from a model to explain its result; data/README.md lists them.
type Measures map[string]float64

func measure(ctx context.Context, problem string, m *pinnlib.Model) (Measures, error) {
	switch problem {
	case "poisson":
		return scalesOf(m)
	case "gray-scott":
		data, seen, err := observed(ctx)
		if err != nil {
			return nil, err
		}
		return data.laplacians(m, seen[len(seen)-1])
	}
	return nil, nil
}

// measuresOf takes them from the run's record, or from its model if it kept one.
func (s shelf) measuresOf(name string) (Measures, error) {
	r, err := Load(s.dir, name)
	switch {
	case err != nil:
		return nil, err
	case r.Result.Model == nil:
		return r.Measures, nil
	case len(r.Problem.Data) == 0:
		return scalesOf(r.Result.Model)
	}
	data, err := s.snapshots()
	if err != nil {
		return nil, err
	}
	return data.laplacians(r.Result.Model, 1)
}

func scalesOf(m *pinnlib.Model) (Measures, error) {
	x := pinnlib.Linspace(0, 1, 1001)
	u, err := m.Evaluate("u", pinnlib.Grid(x))
	if err != nil {
		return nil, err
	}
	shares, err := scales(x, u)
	return Measures{"slow": rounded(shares[0]), "fast": rounded(shares[1])}, err
}

// scales is the share that u has of the Poisson solution's sin 2πx, and of its 0.1 sin 50πx. A straight
// line is fitted with them, since the equation does not see one and it would leak into both.
func scales(x, u []float64) (shares [2]float64, err error) {
	basis := mat.NewDense(len(x), 4, nil)
	for i, x := range x {
		basis.SetRow(i, []float64{math.Sin(2 * math.Pi * x), 0.1 * math.Sin(50*math.Pi*x), 1, x})
	}
	var fit mat.VecDense
	err = fit.SolveVec(basis, mat.NewVecDense(len(u), u))
	copy(shares[:], fit.RawVector().Data)
	return shares, err
}

// laplacians sets a Gray-Scott model's Laplacians Δû against the data's Δu, at the k-th time. The rate multiplies Δû in
// the residual, so least squares gives it the factor ⟨Δu, Δû⟩/‖Δû‖² even if every other term is exact. That is the dilution.
func (s snapshots) laplacians(m *pinnlib.Model, k int) (Measures, error) {
	const stride = 3 // One point in nine is enough for two digits.
	var x, y []float64
	for i := 0; i < len(s["x"].Values); i += stride {
		x, y = append(x, s["x"].Values[i]), append(y, s["y"].Values[i])
	}
	measures := Measures{}
	for _, field := range []string{"u", "v"} {
		ours, err := m.Evaluate(field+"_xx + "+field+"_yy", pinnlib.Grid(x, y, s["t"].Values[k:k+1]))
		if err != nil {
			return nil, err
		}
		exact := periodicLaplacian(s.at(field, k), len(s["x"].Values), s["x"].Values[1]-s["x"].Values[0], stride)
		measures["laplacian_error_"+field] = rounded(floats.Distance(ours, exact, 2) / floats.Norm(exact, 2))
		measures["dilution_"+field] = rounded(floats.Dot(ours, exact) / floats.Dot(ours, ours))
	}
	return measures, nil
}

// periodicLaplacian takes central differences of order eight on n × n values, at every stride-th point of each axis.
func periodicLaplacian(values []float64, n int, spacing float64, stride int) (laplacian []float64) {
	weights := []float64{-1. / 560, 8. / 315, -1. / 5, 8. / 5, -205. / 72, 8. / 5, -1. / 5, 8. / 315, -1. / 560}
	for i := 0; i < n; i += stride {
		for j := 0; j < n; j += stride {
			var sum float64
			for k, w := range weights {
				shift := n + k - len(weights)/2
				sum += w * (values[(i+shift)%n*n+j] + values[i*n+(j+shift)%n])
			}
			laplacian = append(laplacian, sum/(spacing*spacing))
		}
	}
	return laplacian
}
