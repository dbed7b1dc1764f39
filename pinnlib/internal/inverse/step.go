package inverse

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
)

const (
	// settledBelow is the square of a step, in standard errors, that no longer matters.
	settledBelow = 1e-3
	// nearBelow is the fall in χ² up to which the minimum is near.
	nearBelow = 30
	// cooling is the factor by which the noise's variance is taken back towards its estimate.
	cooling = 4
	// blindBelow is the fall in χ² under which a step is taken unseen, as the solves' own errors could hide it.
	blindBelow = 1
	// widestMove bounds the change of a logarithm in one step, and mostHalvings the search along it.
	widestMove, mostHalvings = 2.5, 8
	// finalTolerance is that of the fields at the end, unless the data call for less, down to leastTolerance.
	finalTolerance, leastTolerance = 3e-6, 1e-12
	// modelShare is the share of a standard error that the fields' error may cause.
	modelShare = 0.05
	// polishingWork is the work after which the fields are not refined for the sake of data that have next to no noise.
	polishingWork = 1e11
)

// improve takes a Gauss-Newton step, or refines the fields, or finds that neither matters and settles the estimate.
func (f *Fit) improve(ctx context.Context, e *Estimate) (*Estimate, error) {
	raw, all := e.Answer.Unknowns, f.observe(e)
	solver := f.solver(raw, e)
	tangents, err := solver.Tangents(ctx, e.Answer)
	if f.Work += solver.Budget.Work; errors.Is(err, newton.ErrMemory) || errors.Is(err, newton.ErrNotFinite) {
		f.Iterations = mostIterations
		return e, nil
	} else if err != nil {
		return nil, err
	}
	n, jacobian := float64(all.count()), all.jacobian(f.system, raw, tangents)
	// An error of the fields does not average out over the observations, as noise does.
	floor := e.Answer.Worst() * math.Sqrt(n)
	if !e.Assimilated || e.Smoothing != nil || e.Misfit > floor {
		floor = min(floor, e.Misfit*modelShare+e.Answer.Worst())
	}
	q := f.quadratic(all, jacobian, raw, 1, floor)
	kept := max(1, n-q.used) / n
	// Far from the minimum the misfit is no noise, and the evidence would have a function follow every wrinkle of it.
	tempering := 1.0
	if len(f.system.Functions) > 0 {
		tempering = max(1, q.gain/nearBelow)
	}
	q = f.quadratic(all, jacobian, raw, kept/tempering, floor)
	for tempering > 1 && q.gain < nearBelow/cooling { // It must not hide the very misfit that it stands for.
		tempering = max(1, tempering/cooling)
		q = f.quadratic(all, jacobian, raw, kept/tempering, floor)
	}

	needed := f.neededTolerance(e, n)
	tolerance := min(looseTolerance, max(needed, e.Misfit*math.Sqrt(tempering*q.fall/n)/100))
	length := f.trusted(q.step)
	for range mostHalvings {
		if q.fall < settledBelow {
			break
		}
		trial := floats.AddScaledTo(make([]float64, len(raw)), raw, length, q.step)
		next, err := f.solve(ctx, e, trial, tolerance)
		if err != nil {
			return nil, err
		}
		if next != nil {
			change := q.objective(f.observe(next).residuals(), trial) - q.objective(all.residuals(), raw)
			if change < 0 || q.fall < blindBelow && change < blindBelow && f.Iterations < mostIterations/2 {
				return next, nil
			}
		}
		if length /= 2; q.fall < blindBelow {
			break
		}
	}
	if balance := all.rebalanced(e, kept); balance != nil && f.Iterations < mostIterations/2 {
		way := *e
		way.Balance = balance
		if next, err := f.solve(ctx, &way, raw, tolerance); err != nil || next != nil {
			return next, err
		}
	}
	if e.Answer.Worst() > 2*needed && e.Smoothing == nil {
		next, err := f.solve(ctx, e, raw, max(needed, min(tolerance, e.Answer.Worst()/100)))
		if err != nil || next != nil && next.Answer.Worst() < e.Answer.Worst()/2 {
			return next, err
		}
	}
	freedom, err := f.freedom(ctx, e)
	if err != nil {
		return nil, err
	}
	if e.Smoothing != nil {
		if next, err := f.resmoothed(ctx, e, freedom); err != nil || next != nil {
			return next, err
		}
	}
	if freedom > 0 {
		kept = max(1, n-q.used-freedom) / n
		q = f.quadratic(all, jacobian, raw, kept/tempering, floor)
	}
	q.fall *= tempering
	return f.settle(e, all, q, kept), nil
}

// neededTolerance is the error of the fields that the result can bear.
func (f *Fit) neededTolerance(e *Estimate, observations float64) float64 {
	final := finalTolerance
	if f.Template.Tolerance > 0 {
		final = f.Template.Tolerance / 2
	}
	if f.Work > polishingWork {
		return final
	}
	return max(leastTolerance, min(final, modelShare*e.Misfit/math.Sqrt(observations)))
}

// trusted is the fraction of a step that moves no logarithm too far.
func (f *Fit) trusted(step []float64) float64 {
	var widest float64
	for _, function := range f.system.Functions {
		if own := step[function.Unknowns[0]:][:len(function.Unknowns)]; function.Positive {
			widest = max(widest, floats.Norm(own, 2))
		}
	}
	for k, change := range step {
		if f.system.Unknowns[k].Positive {
			widest = max(widest, math.Abs(change))
		}
	}
	return min(1, widestMove/widest)
}

// quadratic is χ² plus the prior's penalty, linearised in the raw unknowns.
type quadratic struct {
	weights    []float64 // on the residuals
	precisions []float64 // of the prior on each unknown, about zero
	step       []float64 // to the minimum
	fall, gain float64   // that the step promises, in all and in χ² alone
	covariance *mat.SymDense
	used       float64 // the degrees of freedom that the fit takes from the data
	// blind is the share of each unknown in the directions that neither data nor prior see.
	blind []float64
}

// leastCurvature is the eigenvalue, of a normal matrix with a unit diagonal, that the sensitivities' errors can fake.
const leastCurvature = 1e-11

func (f *Fit) quadratic(all observations, jacobian [][]float64, raw []float64, kept, floor float64) quadratic {
	p := len(raw)
	q := quadratic{weights: all.weights(kept, floor), blind: make([]float64, p), covariance: mat.NewSymDense(p, nil)}
	whole, equations := all.normalEquations(jacobian, q.weights)
	q.precisions = choosePrior(f.system, whole, equations, raw)
	normal, gradient := whole.curvature, whole.gradient
	scales, scaled := make([]float64, p), mat.NewSymDense(p, nil)
	for i := range p {
		gradient[i] += q.precisions[i] * raw[i]
		if diagonal := normal.At(i, i) + q.precisions[i]; diagonal > 0 && diagonal < math.Inf(1) {
			scales[i] = 1 / math.Sqrt(diagonal)
			scaled.SetSym(i, i, 1)
		}
		for j := 0; j < i && scales[i]*scales[j] > 0; j++ {
			scaled.SetSym(i, j, scales[i]*normal.At(i, j)*scales[j])
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(scaled, true) // It is finite, and so cannot fail.
	eigen.VectorsTo(&vectors)
	for k, value := range eigen.Values(nil) {
		v := mat.Col(nil, k, &vectors)
		if value < leastCurvature {
			floats.Add(q.blind, floats.MulTo(v, v, v))
			continue
		}
		floats.Mul(v, scales)
		q.covariance.SymRankOne(q.covariance, 1/value, mat.NewVecDense(p, v))
	}
	q.step = make([]float64, p)
	mat.NewVecDense(p, q.step).MulVec(q.covariance, mat.NewVecDense(p, gradient))
	floats.Scale(-1, q.step)
	q.fall = -floats.Dot(q.step, gradient)
	q.gain = q.fall
	for i := range p {
		q.gain += q.precisions[i] * q.step[i] * (2*raw[i] + q.step[i])
		q.used += 1 - q.blind[i] - q.precisions[i]*q.covariance.At(i, i)
	}
	return q
}

// squares is half a sum of squares, by its Gauss-Newton curvature and its gradient.
type squares struct {
	curvature *mat.SymDense
	gradient  []float64
}

// normalEquations are those of all the weighted residuals, and of the equations' alone if there are any.
func (all observations) normalEquations(jacobian [][]float64, weights []float64) (whole squares, equations *squares) {
	p, from := len(jacobian), 0
	empty := func() squares { return squares{mat.NewSymDense(p, nil), make([]float64, p)} }
	whole = empty()
	for _, s := range all {
		own, n := empty(), len(s.residuals)
		weighted := make([]float64, n)
		for i, column := range jacobian {
			floats.Mul(floats.MulTo(weighted, column[from:][:n], weights[from:][:n]), weights[from:][:n])
			own.gradient[i] = floats.Dot(weighted, s.residuals)
			for j := range i + 1 {
				own.curvature.SetSym(i, j, floats.Dot(weighted, jacobian[j][from:][:n]))
			}
		}
		if from += n; s.exact && equations == nil {
			equations = new(empty())
		}
		if whole.add(own); s.exact {
			equations.add(own)
		}
	}
	return whole, equations
}

func (s squares) add(other squares) {
	s.curvature.AddSym(s.curvature, other.curvature)
	floats.Add(s.gradient, other.gradient)
}

func (q quadratic) objective(residuals, raw []float64) (sum float64) {
	for i, r := range residuals {
		sum += r * r * q.weights[i] * q.weights[i]
	}
	for k, value := range raw {
		sum += q.precisions[k] * value * value
	}
	return sum
}

// blindAbove is the share of an unknown in the unseen directions from which it counts as undetermined.
const blindAbove = 1e-6

// settle gives an estimate its uncertainty. It is settled only if it stands at the minimum.
func (f *Fit) settle(e *Estimate, all observations, q quadratic, kept float64) *Estimate {
	settled := *e
	if settled.Settled = q.fall < 10*blindBelow; !settled.Settled {
		f.Iterations = mostIterations
	}
	settled.Covariance, settled.Noise = mat.DenseCopyOf(q.covariance).RawMatrix().Data, map[string]float64{}
	for k, unknown := range f.system.Unknowns {
		raw := e.Answer.Unknowns[k]
		// An error that exceeds both the value and its start says no more than that.
		vague := math.Sqrt(q.covariance.At(k, k)) > 1 && (unknown.Positive || q.covariance.At(k, k) > raw*raw)
		if k < len(f.system.Scalars()) && (q.blind[k] > blindAbove || vague) {
			settled.Undetermined = append(settled.Undetermined, k)
		}
	}
	for _, s := range slices.Backward(all) {
		if s.exact {
			continue
		}
		if settled.Noise[s.Name] = s.noise(kept, 0); s.patterned(len(f.system.Axes), kept, e.Answer.Worst()) {
			settled.Patterned = s.Name
		}
	}
	return &settled
}
