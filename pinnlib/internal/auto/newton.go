package auto

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/linalg"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// fitter solves for a head's coefficients on one box after another. It keeps its last factorisation, which
// often serves the next box too.
type fitter struct {
	*Solver
	box     *system.System
	atLeast system.Sizes // those of earlier boxes, so that a solution that dies away is not resolved for ever
	goal    float64
	noisy   bool // more features have failed to fit the data better, so they count for a tenth as much

	shape     string // what qr was made for
	qr        *linalg.QR
	weights   []float64
	sizes     system.Sizes
	reached   float64 // the residual at the end of the last solve that factored
	ambiguous bool
}

// fitted is a head with its residuals on fresh points.
type fitted struct {
	head.Window
	check     system.Check
	score     float64
	settled   bool // the iteration reached a minimum
	ambiguous bool
}

const leastDamping = 1e-14

// solve runs Gauss-Newton from a guess, which for linear equations is one least-squares solve. A factorisation is
// used again for as long as it halves the residual, which also refines away its rounding.
func (f *fitter) solve(w head.Window) fitted {
	if shape := f.shapeOf(w); shape != f.shape || f.box.HasData() {
		check := f.firstCheck(w)
		f.shape, f.qr, f.reached, f.weights, f.sizes = shape, nil, 0, f.weigh(f.box, check, headBoost), check.Sizes
		for i, t := range f.box.Terms {
			if f.noisy && f.box.IsData(t) {
				f.weights[i] /= 10
			}
		}
	}
	rows := f.collocate(f.box, w.Bases, f.weights)
	residual, damping := rows.residual(w), leastDamping
	factorisations, settled, linear := 0, false, f.box.Linear()
	for !settled && !f.interrupted() && !math.IsInf(norm(residual), 1) {
		fresh := f.qr == nil
		if fresh {
			if factorisations++; factorisations > f.patience() || f.stopped() || !f.factor(rows, w, damping) {
				break
			}
		}
		before, step := norm(residual), f.qr.Solve(residual)
		length := f.trusted(step[len(step)-len(f.box.Unknowns):])
		flat := false // a whole step changes nothing, so this is the minimum
		for range 8 {
			trial := w
			trial.Params = floats.AddScaledTo(make([]float64, len(step)), w.Params, -length, step)
			r := rows.residual(trial)
			if flat = length == 1 && math.Abs(norm(r)/before-1) < 1e-3; norm(r) < before {
				w, residual = trial, r
				break
			}
			if length /= 2; !fresh || linear || flat {
				break
			}
		}
		gain := norm(residual) / before
		switch {
		case gain < 0.5:
			settled = norm(residual) < f.goal/100
		case norm(residual) < f.goal, linear && factorisations > 0, factorisations == 0 && norm(residual) < 2*f.reached && gain > 0.9:
			settled = true
		case (flat || length == 1 && gain > 0.95) && factorisations > 0 && damping == leastDamping, fresh && gain == 1 && norm(residual) < adequate:
			settled = true
		case fresh && length < 0.1: // The linear model is poor here, so lean towards the gradient.
			damping, f.qr = max(1e-5, 30*damping), nil
		default:
			if f.qr = nil; damping > 1e-5 {
				damping /= 30
			} else {
				damping = leastDamping
			}
		}
	}
	if factorisations > 0 && settled {
		f.reached = norm(residual)
	}
	check := f.check(f.box, w, f.atLeast)
	out := fitted{w, check, score(f.box, check), settled, f.ambiguous}
	f.report("linear head", out.score, nil)
	return out
}

// patience is the number of factorisations that one solve may take. A shorter window is the better remedy, where there is one.
func (f *fitter) patience() int {
	if f.marched() >= 0 && f.Bases == nil {
		return 6
	}
	return 25
}

// trusted is the fraction of a step that changes no positive unknown by more than a factor e².
func (s *Solver) trusted(stepOfUnknowns []float64) float64 {
	length := 1.0
	for k, change := range stepOfUnknowns {
		if s.System.Unknowns[k].Positive {
			length = min(length, 2/math.Abs(change))
		}
	}
	return length
}

// shapeOf is equal for boxes whose rows and columns correspond.
func (f *fitter) shapeOf(w head.Window) (shape string) {
	for _, b := range w.Bases {
		shape += fmt.Sprintf("%v %.9g ", b.Bands, b.Axis.Length())
	}
	for _, t := range f.box.Terms {
		shape += fmt.Sprint(t.Name, len(f.box.Sites[t.Site].Places))
	}
	return shape
}

// firstCheck measures a guess, taking a field that is still zero to be of size 1.
func (f *fitter) firstCheck(w head.Window) system.Check {
	check, atLeast := f.check(f.box, w, f.atLeast), system.Sizes{}
	maps.Copy(atLeast, f.atLeast)
	for _, jet := range f.box.FieldJets() {
		if check.Sizes[jet] == 0 {
			atLeast[jet] = 1
			check = f.check(f.box, w, atLeast)
		}
	}
	return check
}

// factor also tests whether the rows determine the fields: a smooth change must be recoverable from its effect on them.
func (f *fitter) factor(r rows, w head.Window, damping float64) bool {
	release(len(w.Params))
	jacobian := r.jacobian(w)
	if f.qr = linalg.NewQR(f.Engine, jacobian, linalg.Damping(jacobian, damping), f.interrupted); f.qr == nil {
		return false
	}
	f.Steps++
	change, rng, sizes := w, system.Stream(0, system.ForChecking, 1), f.sizes
	change.Params = make([]float64, len(w.Params))
	for field, jet := range r.FieldJets() {
		head.Each(w.Bases, func(index int, features []head.Feature) {
			if !slices.ContainsFunc(features, func(f head.Feature) bool { return f.Band > 0 || f.Level > 2 }) {
				change.Coefficients(field)[index] = sizes[jet] * (1 + rng.Float64())
			}
		})
	}
	var effect mat.VecDense
	effect.MulVec(jacobian, mat.NewVecDense(len(change.Params), change.Params))
	floats.Sub(change.Params, f.qr.Solve(effect.RawVector().Data))
	f.ambiguous = false
	for jet, lost := range change.Jets(r.Jittered(system.Everywhere, 256, rng), r.FieldJets()) {
		f.ambiguous = f.ambiguous || system.RMS(lost) > 0.01*sizes[jet] && damping == leastDamping && !r.HasData()
	}
	return true
}

// smoothest is a first guess: the smoothest head that meets the linear conditions and the data. In a marched problem
// it hardly changes with time. Where that leaves a residual undefined, the fields start at 1.
func (f *fitter) smoothest(bases []head.Basis) head.Window {
	n := head.Size(bases)
	w := head.Window{Bases: bases, Fields: len(f.box.Fields), Params: append(make([]float64, n*len(f.box.Fields)), f.box.Starts()...)}
	conditions := system.System{Axes: f.box.Axes, Fields: f.box.Fields, Unknowns: f.box.Unknowns, Sites: f.box.Sites, Domain: f.box.Domain}
	conditions.Terms = slices.DeleteFunc(slices.Clone(f.box.Terms), func(t system.Term) bool {
		return !t.Residual.Linear() || f.box.OverDomain(t)
	})
	if len(conditions.Terms) > 0 {
		ones := system.Sizes{}
		for _, jet := range f.box.FieldJets() {
			ones[jet] = 1
		}
		r := f.collocate(&conditions, bases, f.weigh(&conditions, f.check(&conditions, w, ones), 1))
		damping := slices.Repeat([]float64{1e30}, len(w.Params))
		head.Each(bases, func(index int, features []head.Feature) {
			roughness := 1e-3
			for a, feature := range features {
				if roughness += float64(feature.Level * feature.Level); a == f.marched() {
					roughness += 1e4 * float64(feature.Level)
				}
			}
			for field := range w.Fields {
				damping[field*n+index] = 1e-6 * roughness
			}
		})
		if qr := linalg.NewQR(f.Engine, r.jacobian(w), damping, f.interrupted); qr != nil {
			floats.Sub(w.Params, qr.Solve(r.residual(w)))
		}
	}
	check := f.check(f.box, w, nil)
	if math.IsInf(norm(check.RMS)+norm(check.Scale), 1) {
		for field := range w.Fields {
			if check.Sizes[expr.Jet{Field: field}] == 0 {
				w.Coefficients(field)[0] = 1
			}
		}
	}
	return w
}
