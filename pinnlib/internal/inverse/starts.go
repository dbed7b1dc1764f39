package inverse

import (
	"context"
	"math"
	"slices"
)

// The powers of ten that a scan tries on each positive unknown, and that restarts try on all at once.
var (
	scannedDecades   = []float64{-1, 1, -2, 2, -4, 4, -6, 6}
	restartedDecades = []float64{-1, 1, -2, 2, -3, 3, -4, 4, -5, 5, -6, 6}
)

// logarithms lists the raw unknowns that scale something positive: a number, or a whole function.
func (f *Fit) logarithms() (indices []int) {
	for k, unknown := range f.system.Scalars() {
		if unknown.Positive {
			indices = append(indices, k)
		}
	}
	for _, function := range f.system.Functions {
		if function.Positive {
			indices = append(indices, function.Unknowns[0])
		}
	}
	return indices
}

// worthAStart is the factor on the misfit that a scanned point must reach.
const worthAStart = 0.98

// scan looks for a better start among other orders of magnitude, where the first has led nowhere.
func (f *Fit) scan(ctx context.Context) (best *Estimate, _ error) {
	if f.Best == nil {
		return nil, nil
	}
	best = f.Best
	for _, k := range f.logarithms() {
		from := best
		for _, power := range scannedDecades {
			raw := slices.Clone(from.Answer.Unknowns)
			raw[k] += power * math.Ln10
			e, err := f.solve(ctx, &Estimate{}, raw, 10*looseTolerance)
			if err != nil {
				return nil, err
			}
			if e != nil && e.Misfit < worthAStart*best.Misfit {
				best = e
			}
		}
	}
	if best == f.Best {
		return nil, nil
	}
	return best, nil
}

// patientWork is the work after which a fit does not start again.
const patientWork = 1e12

func (f *Fit) mayRestart() bool {
	lost := f.Best == nil || f.Best.Misfit > explainsLittle
	return lost && !f.Open && f.logarithms() != nil && f.Restarts < len(restartedDecades) && f.Work < patientWork
}

func (f *Fit) restart(ctx context.Context) (*Estimate, error) {
	if !f.mayRestart() {
		return nil, nil
	}
	raw := f.system.Starts()
	for _, k := range f.logarithms() {
		raw[k] += restartedDecades[f.Restarts] * math.Ln10
	}
	return f.solve(ctx, &Estimate{}, raw, looseTolerance)
}
