package main

import (
	"math"
	"math/big"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
)

// references give the true solution of the problems that have no formula, at the points offered or at their own.
// None of them uses the solver.
var references = map[string]func(offered *mat.Dense) sample{
	"burgers":       pointwise("u", burgers),
	"burgers-1d":    pointwise("u", burgers),
	"narrow-source": pointwise("u", narrowSource),
	"impulse":       pointwise("u", impulse),
	"bratu":         pointwise("u", bratu),
	"cooled-plate":  pointwise("T", cooledPlate),
	"allen-cahn":    func(*mat.Dense) sample { return allenCahn(4096, 40) },
	"lorenz":        func(*mat.Dense) sample { return lorenz(32, 50) },
}

func pointwise(field string, f func(point ...float64) float64) func(*mat.Dense) sample {
	return func(points *mat.Dense) sample {
		values := make([]float64, points.RawMatrix().Rows)
		for i := range values {
			values[i] = f(points.RawRowView(i)...)
		}
		return sample{points: points, values: map[string][]float64{field: values}}
	}
}

// burgers is the Cole-Hopf solution: u is the mean of -sin π(x - η) under the weight exp(-cos π(x - η)/2πν - η²/4νt).
// With η = √(4νt)·z the trapezoidal rule in z converges geometrically.
func burgers(point ...float64) float64 {
	const nu = 0.01 / math.Pi
	var sum, mass float64
	for k := -120; k <= 120; k++ {
		z := float64(k) / 10
		sin, cos := math.Sincos(math.Pi * (point[0] - math.Sqrt(4*nu*point[1])*z))
		weight := math.Exp(-cos/(2*math.Pi*nu) - z*z)
		sum, mass = sum-sin*weight, mass+weight
	}
	return sum / mass
}

// gaussPoints integrate the entire functions below to rounding.
const gaussPoints = 80

// narrowSource has E1(z) + log z + γ as the integral of (1 - exp(-s))/s from 0 to z.
func narrowSource(point ...float64) float64 {
	const width, eulerGamma, negligibleBeyond = 1e-3, 0.57721566490153286, 40
	x, y := point[0], point[1]
	q := (x-0.37)*(x-0.37) + (y-0.6)*(y-0.6)
	potential := math.Log(q)
	if z := q / (width * width); z < negligibleBeyond {
		ein := quad.Fixed(func(s float64) float64 { return -math.Expm1(-s) / s }, 0, z, gaussPoints, nil, 0)
		potential = ein - eulerGamma + 2*math.Log(width)
	}
	return math.Sin(math.Pi*x)*math.Sin(math.Pi*y) - 2.5/math.Pi*potential
}

// impulse is Duhamel's integral of the blow, which lasts eight widths either side of t = 3.
func impulse(point ...float64) float64 {
	const width, reach = 0.002, 8
	since := point[0] - 3
	switch {
	case since <= -reach*width:
		return 0
	case since >= reach*width:
		return math.Exp(-width*width/4) * math.Sin(since)
	}
	response := func(z float64) float64 { return math.Sin(since-width*z) * math.Exp(-z*z) / math.SqrtPi }
	return quad.Fixed(response, -reach, since/width, gaussPoints, nil, 0)
}

// bratu is the lower solution for λ = 1, with θ = √2 cosh(θ/4).
func bratu(point ...float64) float64 {
	theta := 0.0
	for range 25 {
		theta = math.Sqrt2 * math.Cosh(theta/4)
	}
	return 2 * math.Log(math.Cosh(theta/4)/math.Cosh((point[0]-0.5)*theta/2))
}

const plateWidth, plateBiot = 0.6, 750.0 / 52

// plateModes are the first roots of λ tan(λ·width) = h/k. The terms that they leave out add up to 1e-9 of the base's
// temperature on the base, and to nothing 1e-4 away from it.
var plateModes = sync.OnceValue(func() []float64 {
	modes := make([]float64, 100_000)
	for n := range modes {
		for range 20 {
			modes[n] = (float64(n)*math.Pi + math.Atan2(plateBiot, modes[n])) / plateWidth
		}
	}
	return modes
})

// cooledPlate separates the variables: cos λx times the combination of exp(±λy) that is cooled at y = 1.
func cooledPlate(point ...float64) (sum float64) {
	x, y := point[0], point[1]
	for _, l := range plateModes() {
		if l*y > 40 {
			break
		}
		share := 4 * math.Sin(l*plateWidth) / (2*l*plateWidth + math.Sin(2*l*plateWidth))
		echo := (l - plateBiot) / (l + plateBiot)
		sum += 100 * share * math.Cos(l*x) * (math.Exp(-l*y) + echo*math.Exp(l*(y-2))) / (1 + echo*math.Exp(-2*l))
	}
	return sum
}

// lorenz takes Taylor steps of 0.01 in 128 bits, since errors grow by twenty digits up to t = 50.
func lorenz(order, end int) sample {
	const stepsPerUnit, bits = 100, 128
	number := func(n int) *big.Float { return new(big.Float).SetPrec(bits).SetInt64(int64(n)) }
	beta, term := number(0).Quo(number(8), number(3)), number(0)
	state, truth := [3]*big.Float{number(1), number(1), number(1)}, sample{values: map[string][]float64{}}
	var times []float64
	for step := range end * stepsPerUnit {
		series := [][3]*big.Float{state} // The k-th has the step's k-th power in it.
		for k := range order {
			a, b, c := series[k][0], series[k][1], series[k][2]
			next := [3]*big.Float{number(10), number(28), number(0)}
			next[0].Mul(next[0], term.Sub(b, a))
			next[1].Sub(next[1].Mul(next[1], a), b)
			next[2].Neg(term.Mul(beta, c))
			for j := range k + 1 {
				next[1].Sub(next[1], term.Mul(series[j][0], series[k-j][2]))
				next[2].Add(next[2], term.Mul(series[j][0], series[k-j][1]))
			}
			for _, v := range next {
				v.Quo(v, number(stepsPerUnit*(k+1)))
			}
			series = append(series, next)
		}
		for f, name := range []string{"a", "b", "c"} {
			state[f] = number(0)
			for _, coefficients := range series {
				state[f].Add(state[f], coefficients[f])
			}
			value, _ := state[f].Float64()
			truth.values[name] = append(truth.values[name], value)
		}
		times = append(times, float64(step+1)/stepsPerUnit)
	}
	truth.points = mat.NewDense(len(times), 1, times)
	return truth
}
