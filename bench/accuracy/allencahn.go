package main

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/mat"
)

// The start has a kink at the periodic seam, which diffusion rounds off at once. So both the steps and the points that
// score a model crowd towards it: t = s³ and x = sin(πσ/2), evenly in s and σ, with the weights of the L2 norm.
const allenCahnTimes, allenCahnPositions = 100, 500

// allenCahn solves for the series u = Σ cₖ exp(iπkx), which is real and even, by Lawson's Runge-Kutta method of order
// four. It starts from the exact coefficients, since sampling would alias the kink.
func allenCahn(points, stepsPerTime int) sample {
	c, step := make([]float64, points/2), allenCahnStepper(points)
	for k := range c {
		c[k] = allenCahnStart(k)
	}
	timeOf := func(n int) float64 { return math.Pow(float64(n)/float64(allenCahnTimes*stepsPerTime), 3) }
	var coordinates, weights, values []float64
	for level := 1; level <= allenCahnTimes; level++ {
		for n := (level - 1) * stepsPerTime; n < level*stepsPerTime; n++ {
			step(c, timeOf(n+1)-timeOf(n))
		}
		t := timeOf(level * stepsPerTime)
		series := withTail(c, t)
		_, shift := math.Modf(float64(level) * math.Phi)
		for i := range allenCahnPositions {
			x, spacing := math.Sincos(math.Pi * ((float64(i)+shift)/allenCahnPositions - 0.5))
			coordinates, values = append(coordinates, x, t), append(values, evenSeries(series, x))
			weights = append(weights, spacing*float64(level*level))
		}
	}
	at := mat.NewDense(len(values), 2, coordinates)
	return sample{points: at, weights: weights, values: map[string][]float64{"u": values}}
}

// allenCahnStart is the k-th coefficient of x² cos πx.
func allenCahnStart(k int) float64 {
	ofSquare := func(k int) float64 {
		if k == 0 {
			return 1.0 / 3
		}
		return float64(2-4*(k&1)) / (math.Pi * math.Pi * float64(k*k))
	}
	return (ofSquare(k-1) + ofSquare(k+1)) / 2
}

func diffusionRate(k int) float64 { return 1e-4 * math.Pi * math.Pi * float64(k*k) }

// withTail adds the modes beyond the grid while they last. They lie at the seam, where u = -1 and the reaction damps
// them at the rate 10.
func withTail(c []float64, t float64) []float64 {
	const spent = 20 // Such a mode, below 1e-7 at the start, has then fallen to 2e-9 of that.
	series := append([]float64(nil), c...)
	for k := len(c); diffusionRate(k)*t < spent; k++ {
		series = append(series, allenCahnStart(k)*math.Exp(-(diffusionRate(k)+10)*t))
	}
	return series
}

func evenSeries(c []float64, x float64) float64 {
	turn, sum := cmplx.Rect(1, math.Pi*x), 0i
	for k := len(c) - 1; k > 0; k-- {
		sum = (sum + complex(c[k], 0)) * turn
	}
	return c[0] + 2*real(sum)
}

// allenCahnStepper returns a function that advances the coefficients by dt.
func allenCahnStepper(points int) func(c []float64, dt float64) {
	fft, modes, u := fourier.NewFFT(points), make([]complex128, points/2+1), make([]float64, points)
	var rates [4][]float64
	for i := range rates {
		rates[i] = make([]float64, points/2)
	}
	react := func(rate []float64, coefficient func(k int) float64) {
		for k := range rate {
			modes[k] = complex(coefficient(k), 0)
		}
		modes[points/2] = 0
		for i, v := range fft.Sequence(u, modes) {
			u[i] = 5 * v * (1 - v*v) / float64(points)
		}
		fft.Coefficients(modes, u)
		for k := range rate {
			rate[k] = real(modes[k])
		}
	}
	half, r1, r2, r3, r4 := make([]float64, points/2), rates[0], rates[1], rates[2], rates[3]
	return func(c []float64, dt float64) {
		for k := range half {
			half[k] = math.Exp(-diffusionRate(k) * dt / 2)
		}
		react(r1, func(k int) float64 { return c[k] })
		react(r2, func(k int) float64 { return half[k] * (c[k] + dt/2*r1[k]) })
		react(r3, func(k int) float64 { return half[k]*c[k] + dt/2*r2[k] })
		react(r4, func(k int) float64 { return half[k] * (half[k]*c[k] + dt*r3[k]) })
		for k, e := range half {
			c[k] = e*e*(c[k]+dt/6*r1[k]) + dt/3*e*(r2[k]+r3[k]) + dt/6*r4[k]
		}
	}
}
