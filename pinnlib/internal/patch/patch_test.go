package patch

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

var lines = []Line{
	Polynomials(7),
	{Bands: []Band{{0, 3}, {4.3, 2}}},
	{Bands: []Band{{0, 2}, {9, 1}}, Periodic: true},
}

func TestFeaturesAreChebyshevPolynomialsTimesWaves(t *testing.T) {
	const x = 0.37
	chebyshev := func(n float64) float64 { return math.Cos(n * math.Acos(x)) }
	for i, want := range []map[int]float64{
		{0: 1, 5: chebyshev(5)},
		{3: chebyshev(3), 4: math.Cos(4.3 * math.Pi * x), 9: chebyshev(2) * math.Sin(4.3*math.Pi*x)},
		{4: math.Sin(2 * math.Pi * x), 7: math.Cos(10 * math.Pi * x), 10: math.Sin(8 * math.Pi * x)},
	} {
		row := lines[i].Table([]float64{x}, 0)
		for k, value := range want {
			if len(row) != lines[i].Size() || math.Abs(row[k]-value) > 1e-13 {
				t.Errorf("line %d: feature %d of %d is %v, want %v", i, k, len(row), row[k], value)
			}
		}
	}
}

func TestDerivativesAgreeWithDifferences(t *testing.T) {
	const x, h = -0.61, 1e-6
	for i, line := range lines {
		for order := 1; order <= 4; order++ {
			want := line.Table([]float64{x + h}, order-1)
			floats.Sub(want, line.Table([]float64{x - h}, order-1))
			floats.Scale(0.5/h, want)
			if got := line.Table([]float64{x}, order); floats.Distance(got, want, 2) > 1e-7*floats.Norm(want, 2) {
				t.Errorf("line %d, order %d: got %v, want %v", i, order, got, want)
			}
		}
	}
}

func random(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = 2*rng.Float64() - 1
	}
	return values
}

func TestProbeAgreesWithTheSumOfProducts(t *testing.T) {
	rng, order := rand.New(rand.NewPCG(1, 1)), expr.Order{1, 0, 2}
	points := system.Product(random(rng, 3), random(rng, 2), random(rng, 4)).Append(system.Points{{0.1}, {0.2}, {0.3}})
	for _, truncation := range []Truncation{Full, Simplex, Ball} {
		basis := Basis{[]Line{Polynomials(5), lines[1], Polynomials(4)}, truncation}
		coefficients, probe := random(rng, basis.Size()), basis.At(points)
		for i, got := range probe.Values(coefficients, order) {
			var want float64
			basis.Each(func(index int, features []int) {
				term := coefficients[index]
				for a, k := range features {
					term *= basis.Lines[a].Table(points[a][i:i+1], int(order[a]))[k]
				}
				want += term
			})
			row := make([]float64, len(coefficients))
			if probe.AddRow(row, i, order, 1); math.Abs(got-want) > 1e-9 || math.Abs(floats.Dot(row, coefficients)-want) > 1e-9 {
				t.Fatalf("truncation %d, point %d: %v and %v, want %v", truncation, i, got, floats.Dot(row, coefficients), want)
			}
		}
		values, spread := random(rng, points.Len()), make([]float64, len(coefficients))
		probe.Spread(spread, values)
		if got, want := floats.Dot(spread, coefficients), floats.Dot(values, probe.Values(coefficients, expr.Order{})); math.Abs(got-want) > 1e-11 {
			t.Errorf("truncation %d: Spread is not the transpose: %v and %v", truncation, got, want)
		}
		richer := basis.Raised(func(a int) int { return a + 1 })
		moved := make([]float64, richer.Size())
		Transfer(basis, coefficients, richer, moved)
		if !floats.EqualApprox(richer.At(points).Values(moved, order), probe.Values(coefficients, order), 1e-11) {
			t.Errorf("truncation %d: the sum changes in a richer basis", truncation)
		}
	}
}

func TestSimplexHoldsATotalDegree(t *testing.T) {
	if size := (Basis{slices.Repeat([]Line{Polynomials(6)}, 5), Simplex}).Size(); size != 462 { // 11 choose 5
		t.Errorf("the size is %d", size)
	}
}

// interpolated is exp(x)·sin(t) on three patches, with the corner x > 1, t > 2 left out.
func interpolated(t *testing.T) (Model, system.Formulas) {
	axes := []system.Axis{{Name: "x", Max: 2}, {Name: "t", Min: 1, Max: 3}}
	s := &system.System{Axes: axes, Fields: []string{"u"}, Domain: system.DomainOf(axes, nil)}
	e, err := (&expr.Scope{Axes: []string{"x", "t"}}).Parse("exp(x)*sin(t)")
	if err != nil {
		t.Fatal(err)
	}
	exact, root := system.Formulas{Fields: []*expr.Expr{e}}, &Cell{Box: s.Domain.Box, Basis: Basis{[]Line{Polynomials(15), Polynomials(15)}, Ball}}
	root = root.Cut(0, 1).Map(func(c *Cell) *Cell { return c.Cut(1, 2) })
	for _, leaf := range slices.Collect(root.Leaves())[:3] {
		leaf.Patches = []*Patch{{Span: leaf.Box, Coefficients: Interpolate(exact, s.FieldJets(), leaf.Basis, leaf.Box)}}
	}
	return Model{System: s, Windows: []*Cell{root}}, exact
}

func TestModelInterpolatesAndSurvivesItsFile(t *testing.T) {
	m, exact := interpolated(t)
	text, _ := json.Marshal(m.Windows)
	read := Model{System: m.System}
	if err := json.Unmarshal(text, &read.Windows); err != nil {
		t.Fatal(err)
	}
	if rest, err := Unpack(m.System, Pack(m.Windows...), read.Windows...); err != nil || len(rest) > 0 || read.Check() != nil {
		t.Fatal(rest, err)
	}
	// The last two points lie a little inside the leaf that has no patch, and beyond the box.
	points, jets := system.Points{{0, 0.3, 1, 1.7, 1.5, -0.01}, {1, 2.9, 2, 1.2, 2.001, 2.5}}, []expr.Jet{{}, {Order: expr.Order{2, 1}}}
	for jet, got := range read.Jets(points, jets) {
		if want := exact.Jets(points, jets)[jet]; !floats.EqualApprox(got, want, 1e-13*math.Pow(300, float64(jet.Order.Total()))) {
			t.Errorf("%v is %v, want %v", jet, got, want)
		}
	}
	if _, err := Unpack(m.System, Pack(m.Windows...)[1:], read.Windows...); err == nil {
		t.Error("too few coefficients were accepted")
	}
}
