package auto

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/head"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// marched is the axis along which the problem can be solved window by window, or -1. That takes an initial-value
// problem: nothing may tie the solution down at a later time.
func (s *Solver) marched() int { return Marched(s.System) }

// Marched is the axis t if the problem is an initial-value problem, and else -1.
func Marched(sys *system.System) int {
	t, starts := sys.Time(), false
	if t < 0 || sys.Axes[t].Periodic || sys.HasData() || len(sys.Unknowns) > 0 {
		return -1
	}
	for i, site := range sys.Sites {
		if !sys.Simple(i) || sys.Integrals() != nil {
			return -1
		}
		for _, place := range site.Places {
			at, fixed := place.At[t]
			if starts = starts || fixed; fixed && at != sys.Axes[t].Min {
				return -1
			}
		}
	}
	if !starts || !slices.ContainsFunc(expr.Jets(sys.Residuals(-1)...), func(j expr.Jet) bool { return j.Order[t] > 0 }) {
		return -1
	}
	return t
}

// march solves one window after another, which respects causality: no later time can pull an earlier one towards a
// wrong solution. A window is halved if it is too hard, and the next is doubled if it was easy.
func (f *fitter) march(bases []head.Basis, guide system.Solution, budget int) outcome {
	const shortest = 1.0 / (1 << 13)
	t := f.marched()
	axis, solution, why := f.System.Axes[t], head.Head{Time: t}, resolved
	from, length := 0.0, bases[t].Axis.Length()/axis.Length() // as fractions of the axis
	if f.Windows > 0 {
		length = 1 / float64(f.Windows)
	}
	ambiguous, lost, calm := false, false, 0
	for from < 1 {
		if f.stopped() && f.Best != nil {
			return cramped
		}
		to := from + length
		if to > 1-1e-9 || f.stopped() || lost {
			to = 1
		}
		window := axis
		if window.Min = axis.At(from); to < 1 {
			window.Max = axis.At(to)
		}
		bases = slices.Clone(bases)
		bases[t].Axis = window
		guess := guide
		if f.box = f.restrict(window, solution.Windows); guide == nil && from > 0 {
			guess = frozen{solution.Windows[len(solution.Windows)-1], t, window.Min}
		}
		mayHalve := to-from > 1.5*shortest && f.Bases == nil && !lost
		fit, next, end := f.refine(f.start(guess, bases), budget, mayHalve)
		// A window far worse than those before, which wants no more features, has fallen into a local minimum.
		trapped := mayHalve && from > 0 && end == resolved && !f.box.Linear() && fit.score > max(adequate, 1e3*f.goal)
		if bases = next; end == tooLong || trapped {
			length, calm = (to-from)/2, -2
			continue
		}
		solution.Windows, from, why = append(solution.Windows, fit.Window), to, max(why, end)
		ambiguous = ambiguous || fit.ambiguous && fit.score < adequate
		// Past a window that has failed, or that shows the problem to be ill-posed, nothing can be recovered.
		lost = (fit.score > 0.3 || ambiguous) && f.Bases == nil
		f.goal = max(f.goal, 2*fit.score) // Later windows inherit this one's error.
		for _, jet := range f.box.FieldJets() {
			f.atLeast[jet] = fit.check.Sizes[jet]
		}
		if f.Bases == nil {
			var doubled bool
			if bases, doubled = f.next(fit, budget, calm >= 0); doubled {
				length *= 2
			}
			calm++
		}
	}
	f.offer("linear head", solution, ambiguous)
	return why
}

// next gives the bases for the following window, without the features that this one did not need if they are many.
// It doubles the window if it may and the spectrum says that the budget would do.
func (f *fitter) next(fit fitted, budget int, mayDouble bool) (bases []head.Basis, doubled bool) {
	t, spectrum, floor := f.marched(), fit.Spectrum(fit.check.Sizes), rounding
	for _, bands := range spectrum {
		for _, levels := range bands {
			floor = max(floor, min(tail(levels)*f.goal/fit.score/2, f.goal))
		}
	}
	bases = mapBands(fit.Bases, func(a, b int, band head.Band) int { return min(band.Degree, degreeFor(spectrum[a][b], floor/3)) })
	longer := slices.Clone(spectrum[t][0]) // Coefficient n grows as the n-th power of the length.
	for n := range longer {
		if longer[n] > 10*rounding {
			longer[n] = math.Ldexp(longer[n], n)
		}
	}
	space, degree := head.Size(bases)/bases[t].Size()*fit.Fields, degreeFor(longer, floor)
	if mayDouble && degree <= f.degreeInTime(floor, space) && (degree+1)*space <= budget && tail(longer) < 1e3*floor {
		bases[t].Bands[0].Degree = degree
		return bases, true
	}
	if bases[t] = fit.Bases[t]; head.Size(bases) > head.Size(fit.Bases)*4/5 {
		bases = fit.Bases
	}
	return bases, false
}

// restrict is the problem on one window. After the first, the initial conditions give way to continuity with the
// window before, for each field and its derivatives in time below the highest that the equations take.
func (f *fitter) restrict(window system.Axis, before []head.Window) *system.System {
	t, whole := f.marched(), f.System
	box := &system.System{Axes: slices.Clone(whole.Axes), Fields: whole.Fields}
	box.Axes[t] = window
	for _, term := range whole.Terms {
		places := slices.DeleteFunc(slices.Clone(whole.Sites[term.Site].Places), func(p region.Place) bool {
			_, initial := p.At[t]
			return initial && len(before) > 0
		})
		if len(places) > 0 {
			box.Add(term.Name, term.Residual, places)
		}
	}
	if len(before) == 0 {
		return box
	}
	orders := make([]int8, len(box.Fields))
	for _, jet := range expr.Jets(box.Residuals(-1)...) {
		orders[jet.Field] = max(orders[jet.Field], jet.Order[t])
	}
	for field, order := range orders {
		for k := range order {
			jet := expr.Jet{Field: field}
			jet.Order[t] = k
			box.Add("", matching(box, before[len(before)-1], jet), []region.Place{{At: map[int]float64{t: window.Min}}})
		}
	}
	return box
}

// matching is the residual of "this jet equals that of u".
func matching(sys *system.System, u system.Solution, jet expr.Jet) *expr.Expr {
	coordinates := make([]*expr.Expr, len(sys.Axes))
	for a := range coordinates {
		coordinates[a] = expr.Column(a)
	}
	target := &expr.Function{Call: func(points [][]float64) []float64 { return u.Jets(points, []expr.Jet{jet})[jet] }}
	return expr.New(expr.OpSub, expr.Field(jet), expr.Call(target, coordinates...))
}

// frozen holds a solution's fields at their values at one time.
type frozen struct {
	system.Solution
	axis int
	at   float64
}

func (f frozen) Jets(points system.Points, jets []expr.Jet) map[expr.Jet][]float64 {
	points = slices.Clone(points)
	points[f.axis] = slices.Repeat([]float64{f.at}, points.Len())
	return f.Solution.Jets(points, jets)
}
