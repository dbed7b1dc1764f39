// Package systemtest gives the solvers' tests their systems, from the text of a problem file.
package systemtest

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Problem is a system with the exact form of its first field.
type Problem struct {
	*system.System
	Exact system.Formulas
}

// Parse reads a problem file.
func Parse(t testing.TB, text string) Problem {
	t.Helper()
	p, err := pinnlib.ParseProblem(text)
	if err != nil {
		t.Fatal(err)
	}
	p.Network, p.Training = pinnlib.Network{Depth: 1, Width: 1, Embeddings: []pinnlib.Embedding{}}, pinnlib.Training{Method: pinnlib.Adam}
	m, err := pinnlib.Init(p, pinnlib.Options{Backend: "go"})
	if err != nil {
		t.Fatal(err)
	}
	parts := modelparts.Of(m)
	problem := Problem{System: parts.System}
	if formula, ok := p.Exact[parts.System.Fields[0]]; ok {
		e, err := parts.Parse(formula)
		if err != nil {
			t.Fatal(err)
		}
		problem.Exact.Fields = append(problem.Exact.Fields, e)
	}
	return problem
}

// Error is the root mean square error of a solution's first field, relative to its deviation.
func (p Problem) Error(u system.Solution) float64 {
	const points = 4096
	at, field := p.Jittered(system.Everywhere, points, system.Stream(0, system.ForScoring, 0)), p.FieldJets()[:1]
	got, want := u.Jets(at, field)[field[0]], p.Exact.Jets(at, field)[field[0]]
	return floats.Distance(got, want, 2) / math.Sqrt(float64(len(got))) / stat.PopStdDev(want, nil)
}
