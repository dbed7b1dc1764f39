package system

import (
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// Formulas is a Solution in closed form, such as a guess.
type Formulas struct {
	Fields []*expr.Expr // known; a field that is nil or missing is zero
	Raw    []float64
}

// Guessed is the guess as a solution, with the unknowns at their starts, or nil if no field has one.
func (s *System) Guessed() Solution {
	for _, guess := range s.Guess {
		if guess != nil {
			return Formulas{s.Guess, s.Starts()}
		}
	}
	return nil
}

// RawUnknowns returns Raw.
func (f Formulas) RawUnknowns() []float64 { return f.Raw }

// Jets differentiates the formulas. It panics with an error of input if one holds a Go function.
func (f Formulas) Jets(points Points, jets []expr.Jet) map[expr.Jet][]float64 {
	values := map[expr.Jet][]float64{}
	for _, jet := range jets {
		e, err := expr.Number(0), error(nil)
		if jet.Field < len(f.Fields) && f.Fields[jet.Field] != nil {
			e = f.Fields[jet.Field]
		}
		for a, count := range jet.Order {
			for range count {
				if e, err = e.Along(a); err != nil {
					panic(usererror.Mark(err))
				}
			}
		}
		values[jet] = e.Eval(expr.Env{Columns: points})
	}
	return values
}
