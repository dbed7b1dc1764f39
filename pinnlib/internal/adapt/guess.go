package adapt

import (
	"context"
	"errors"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// smoothing is the weight of the gradient's mean square beside the conditions and the data, in a first guess.
const smoothing = 1e-14

// firstGuess is the guide, or else the smoothest fields that meet the problem's guesses, linear conditions and data.
// In a marched problem they hardly change with time. Where that leaves a residual undefined, the fields start at 1.
func (s *Solver) firstGuess(ctx context.Context, tree *patch.Cell, budget *newton.Budget) (patch.Model, error) {
	own, err := s.equations.NewSpace(ctx, tree, newton.Settings{DataWeight: 1})
	if err != nil {
		return patch.Model{}, err
	}
	guess := s.Guide
	if guess == nil {
		if guess, err = s.smoothest(ctx, tree, budget); err != nil {
			return patch.Model{}, err
		}
	}
	x, err := own.Project(ctx, guess)
	if s.Guide == nil && !own.Defined(x) {
		own.Lift(x)
	}
	return own.Model(x), err
}

func (s *Solver) smoothest(ctx context.Context, tree *patch.Cell, budget *newton.Budget) (system.Solution, error) {
	whole := s.System
	easy, weights := &system.System{Axes: whole.Axes, Fields: whole.Fields, Domain: whole.Domain}, []float64(nil)
	for f, jet := range whole.FieldJets() {
		for a := range whole.Axes {
			slope, weight := jet, smoothing
			if slope.Order[a] = 1; a == s.time {
				weight = 1
			}
			easy.Add("", expr.Field(slope), system.Everywhere)
			weights = append(weights, weight)
		}
		if whole.Guess != nil && whole.Guess[f] != nil {
			easy.Add("", expr.New(expr.OpSub, expr.Field(jet), whole.Guess[f]), system.Everywhere)
			weights = append(weights, 1)
		}
	}
	guessed := func(jet expr.Jet) bool { return whole.Guess != nil && whole.Guess[jet.Field] != nil }
	for _, t := range whole.Terms {
		site := whole.Sites[t.Site]
		if whole.OverDomain(t) || !linearInFields(whole, t.Residual) || slices.ContainsFunc(expr.Jets(t.Residual), guessed) {
			continue
		}
		if s.time >= 0 {
			site.Places = slices.DeleteFunc(slices.Clone(site.Places), func(p region.Place) bool { return !expr.Place(p).Fixes(s.time) })
		}
		easy.Sites, weights = append(easy.Sites, site), append(weights, 1)
		easy.Terms = append(easy.Terms, system.Term{Residual: t.Residual, Site: len(easy.Sites) - 1})
	}
	space, err := newton.Prepare(easy, weights, nil).NewSpace(ctx, tree, newton.Settings{DataWeight: 1})
	if err != nil {
		return nil, err
	}
	x, _, err := space.Solve(ctx, space.Zero(), looseAccuracy, 1, budget, nil)
	if errors.Is(err, newton.ErrNotFinite) || errors.Is(err, newton.ErrMemory) { // The solve itself will say so.
		x, err = space.Zero(), nil
	}
	model := space.Model(x)
	model.System, model.Unknowns = whole, s.equations.Starts()
	return model, err
}

func linearInFields(s *system.System, e *expr.Expr) bool {
	for k := range s.Unknowns {
		if !e.Partial(expr.Unknown(k)).Is(0) {
			return false
		}
	}
	return e.Linear() && expr.Integrals(e) == nil
}

// constant is a tree on which each field has one value.
func constant(box region.Box, values []float64) *patch.Cell {
	basis := patch.Basis{Lines: slices.Repeat([]patch.Line{patch.Polynomials(0)}, len(box.Low))}
	return &patch.Cell{Box: box, Basis: basis, Patches: []*patch.Patch{{Span: box, Coefficients: values}}}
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
