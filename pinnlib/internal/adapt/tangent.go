package adapt

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Tangents gives the derivative of an answer's fields by each raw unknown, which the solver must have held. Each is
// one more solve with the same factors, and is carried from window to window.
func (s *Solver) Tangents(ctx context.Context, a *Answer) ([]patch.Model, error) {
	s.MaxWork = 0
	s.prepare()
	tangents, cache := make([]patch.Model, len(s.Held)), new(lsq.Cache)
	for w := range a.Windows {
		linear, x, err := s.linearised(ctx, a, w, cache)
		if err != nil {
			return nil, err
		}
		sensitivity := linear.Sensitivity(x)
		for k := 0; k < len(tangents) && ctx.Err() == nil; k++ {
			rows := sensitivity(k)
			if w > 0 {
				floats.Add(rows, linear.Inherited(patch.Model{System: s.System, Windows: tangents[k].Windows[w-1:]}))
			}
			tangents[k].System = s.System
			tangents[k].Windows = append(tangents[k].Windows, linear.Model(linear.Step(rows)).Windows[0])
		}
	}
	return tangents, ctx.Err()
}

// freedomProbes is the number of draws behind an estimate of a trace. Each is off by about the root of twice the trace.
const freedomProbes = 16

// Freedom is the degrees of freedom that an answer's fields take from the data: the trace of the matrix that turns
// observations into fitted values, by Hutchinson's estimate.
func (s *Solver) Freedom(ctx context.Context, a *Answer) (freedom float64, _ error) {
	s.prepare()
	linear, x, err := s.linearised(ctx, a, 0, nil)
	if err != nil {
		return 0, err
	}
	rng, draw := system.Stream(0, system.ForChecking, 4), linear.Defect(x)
	for range freedomProbes {
		for i := range draw {
			draw[i] = math.Copysign(1, rng.NormFloat64())
		}
		floats.Sub(draw, linear.WithoutData(draw))
		freedom += floats.Dot(draw, linear.Effect(linear.Step(draw))) / freedomProbes
	}
	return freedom, ctx.Err()
}

// linearised factors the equations of an answer's window, and also returns its fields as a vector.
func (s *Solver) linearised(ctx context.Context, a *Answer, w int, cache *lsq.Cache) (*newton.Linear, []float64, error) {
	settings := newton.Settings{Sizes: a.Moments.Sizes(), DataWeight: a.DataWeight}
	if w > 0 {
		settings.Start = patch.Model{System: s.System, Windows: a.Windows[w-1 : w]}
	}
	if a.Free != nil {
		settings.Damping = freeDamping
	}
	space, err := s.equations.NewSpace(ctx, a.Windows[w], settings)
	if err != nil {
		return nil, nil, err
	}
	x, err := space.Project(ctx, patch.Model{System: s.System, Windows: a.Windows[w : w+1]})
	if err != nil {
		return nil, nil, err
	}
	linear, err := space.Linearise(ctx, x, &s.Budget, cache)
	return linear, x, err
}

// StartFrom lets a new solve of a problem as a whole begin on the patches and fields of a similar problem's answer.
func (s *Solver) StartFrom(a *Answer) {
	if s.prepare(); s.time >= 0 || len(a.Windows) > 1 || a.Errors == nil {
		return
	}
	s.Steady = &Steady{
		Tree: a.Windows[0], Guess: a.Windows[0], Unknowns: a.Unknowns, Sizes: a.Moments.Sizes(), Accuracy: s.aim(),
		Unseen: a.Unseen, Load: 1, DataWeight: a.DataWeight,
	}
}

// StartOn lets a new solve stay on one patch, with the given weight on the data. It begins at an answer's fields.
func (s *Solver) StartOn(basis patch.Basis, dataWeight float64, a *Answer) {
	s.Basis, s.Steady = &basis, &Steady{
		Tree: &patch.Cell{Box: s.System.Domain.Box, Basis: basis}, Guess: a.Windows[0], Unknowns: a.Unknowns,
		Sizes: a.Moments.Sizes(), Accuracy: s.aim(), Load: 1, DataWeight: dataWeight,
	}
}

// Trees lists every tree that the state holds. Its JSON leaves out their coefficients.
func (s *State) Trees() (trees []*patch.Cell) {
	trees = s.Best.Trees()
	if st := s.Steady; st != nil {
		trees = append(trees, st.Tree, st.Guess, st.Free)
	}
	if p := s.Pass; p != nil {
		trees = append(append(append(trees, p.Tree, p.Free), p.Windows...), p.Corrections...)
	}
	if st := s.Stepping; st != nil {
		trees = slices.Concat(trees, st.Recent[0], st.Recent[1])
	}
	return trees
}

// Trees lists every tree that an answer, which may be nil, holds.
func (a *Answer) Trees() (trees []*patch.Cell) {
	if a == nil {
		return nil
	}
	return append(append(append(trees, a.Windows...), a.Corrections...), a.Free)
}

// FoundFree reports whether the solve has come upon a change of the fields that the equations do not feel.
func (s *State) FoundFree() bool {
	return s.Steady != nil && s.Steady.Free != nil || s.Pass != nil && s.Pass.Free != nil || s.Best != nil && s.Best.Free != nil
}
