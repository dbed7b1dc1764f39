package pinnlib_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

const fewSteps = `
[network]
depth = 1
width = 4
bias_std = 0.5
embeddings = [{ sigmas = [0.5] }]
[training]
method = "adam"
steps = 2
batch = 8
`

// bracket is in millimetres: a triangle with a hole, of two materials.
const bracket = `
shape = "outline and not hole"
[domain]
x = [0, "L"]
y = [0, 30]
[constants]
L = 40
r = "L/10"
[regions]
outline = { polygon = [[0, 0], ["L", 0], [0, 30]] }
hole = "ball(10, 10, r)"
[definitions]
heat = "-k*u_n"
k = "if(x < 20, 2, 1)"
[equations]
pde = "d(k*u_x, x) + d(k*u_y, y) = 0"
hot = "u = 1 on hole"
cooled = "heat = u on boundary and (y > 0 or x > 30) and not hole"
[outputs]
probe = "u at x = 14 and y = 10"
twice = "2*probe"
loss = "integral(heat on hole)"
` + fewSteps

func edited(t testing.TB, text string, oldNew ...string) (pinnlib.Problem, error) {
	t.Helper()
	if len(oldNew) > 0 && !strings.Contains(text, oldNew[0]) {
		t.Fatalf("the problem has no %q", oldNew[0])
	}
	return pinnlib.ParseProblem(strings.NewReplacer(oldNew...).Replace(text))
}

func started(t testing.TB, text string, oldNew ...string) *pinnlib.Model {
	t.Helper()
	return must(pinnlib.Init(must(edited(t, text, oldNew...))(t), onGo("")))(t)
}

func wantOutputs(t *testing.T, m *pinnlib.Model, tolerance float64, outputs map[string]float64) {
	t.Helper()
	for text, want := range outputs {
		if got := must(m.Output(text))(t); !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
			t.Errorf("%s = %.15g, want %.15g", text, got, want)
		}
	}
}

func TestMeasuresAndNormalsAgreeWithClosedForms(t *testing.T) {
	area := 600 - 16*math.Pi
	wantOutputs(t, started(t, bracket), 1e-10, map[string]float64{
		"integral(1)":                          area,
		"integral(k)":                          area + 450 - 16*math.Pi,
		"integral(1 on boundary)":              120 + 8*math.Pi,
		"integral(1 on boundary and not hole)": 120,
		"integral(1 on boundary and hole)":     8 * math.Pi,
		"integral(1 on boundary and outline)":  120 + 8*math.Pi,
		"integral(1 on box)":                   70,
		"integral(1 on hole or at x = 0)":      8*math.Pi + 30,
		"integral(1 at x = 10)":                22.5 - 8,
		"integral(x*n_x on hole)":              -16 * math.Pi,
		"integral(y*n_y on boundary)":          area,
		"integral(n_x on outline and x > 0)":   30,
		"integral(d(x*y^2, n) on boundary)":    2 * (8000 - 160*math.Pi),
		"integral(1 on boundary and x > 30)":   22.5,
		"integral(1 on hole and 10 < x <= 12)": 8 * math.Pi / 6,
	})
	const formulas = "shape = 'SHAPE'\n[domain]\nx = [-3, 3]\ny = [-2, 2]\n[equations]\ne = 'u = 0'" + fewSteps
	lens := 2*math.Pi/3 - math.Sqrt(3)/2
	for shape, want := range map[string]float64{
		"(x/2.5)^2 + y^2 < 1":                       2.5 * math.Pi,
		"x^2 - 1 < y < 1 + 0.3*sin(pi*x) and 0<x<1": 5.0/3 + 0.6/math.Pi,
		"ball(0, 0, 1) or ball(1, 0, 1)":            2*math.Pi - lens,
		"ball(0, 0, 1) and not ball(1, 0, 1)":       math.Pi - lens,
	} {
		wantOutputs(t, started(t, formulas, "SHAPE", shape), 1e-10, map[string]float64{"integral(1)": want, "integral(x*n_x on boundary)": want})
	}
	strip := started(t, formulas, "shape = 'SHAPE'", "regions.strip = { polygon = [[-3, 0], [3, 0], [3, 1], [-3, 1]] }")
	wantOutputs(t, strip, 1e-10, map[string]float64{"integral(1 on boundary and strip)": 2, "integral(1 on box and not strip)": 18})
	ball := started(t, formulas, "SHAPE", "ball(0.5, 0, 0, 1.5)", "[equations]", "t = [0, 1]\nz = [-2, 2]\n[equations]")
	wantOutputs(t, ball, 1e-6, map[string]float64{
		"integral(1)": 4.5 * math.Pi, "integral(t on boundary) at t = 0.5": 4.5 * math.Pi, "integral(z*n_z on boundary)": 4.5 * math.Pi,
	})
}

func TestOutputsOfANetworkObeyGauss(t *testing.T) {
	m := started(t, bracket)
	wantOutputs(t, m, 1e-10, map[string]float64{
		"integral(laplacian(u)) - integral(u_n on boundary)": 0,
		"twice":                                 2 * must(m.At("u", 14, 10))(t),
		"loss + 2*integral(d(u, n) on hole)":    0,
		"integral(u - integral(u)/integral(1))": 0,
	})
}

func TestAShapedRunIsKeptAndMasked(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "outline.csv"), []byte("x,y\n0,30\n40,0\n0,0\n0,30\n"))
	text := strings.Replace(bracket, `[[0, 0], ["L", 0], [0, 30]]`, `"outline.csv"`, 1)
	p := must(pinnlib.ReadProblem(writeFile(t, filepath.Join(dir, "bracket.toml"), []byte(text))))(t)
	run := filepath.Join(dir, "run")
	result := solve(t, p, onGo(run))
	if !strings.Contains(result.Verdict, `equation "pde" jumps`) || result.Outputs["twice"] != 2*result.Outputs["probe"] || len(result.Outputs) != 3 {
		t.Errorf("the verdict is %q and the outputs are %v", result.Verdict, result.Outputs)
	}

	p.Outputs["more"], p.Outputs["undefined"] = "probe + 1", "log(-1 - probe^2)"
	if again := solve(t, p, onGo(run)); again.Outputs["more"] != result.Outputs["probe"]+1 || !strings.Contains(fmt.Sprint(again.Notes), "undefined") {
		t.Errorf("with more outputs the finished run gives %v and %q", again.Outputs, again.Notes)
	}
	p.Shape = "not hole and outline"
	_, err := pinnlib.Solve(t.Context(), p, onGo(run))
	wantBadInput(t, err, "differs in its shape")

	must(0, os.Remove(filepath.Join(dir, "outline.csv")))(t)
	m := must(pinnlib.LoadModel(run, "go"))(t)
	points := mat.NewDense(5, 2, []float64{2, 2, 10, 10, 14 - 1e-8, 10, 30, 25, 50, 2}) // inside, hole, rim, cut off, beyond
	var missing []bool
	for _, v := range must(m.Evaluate("u", points))(t) {
		missing = append(missing, math.IsNaN(v))
	}
	got := fmt.Sprint(missing, must(m.Contains(points))(t), must(m.InBox(points))(t))
	if want := "[false true false true false] [true false true false false] [true true true true false]"; got != want {
		t.Errorf("NaN, Contains and InBox are %s, want %s", got, want)
	}
}

func TestReplacedConstantsReachWhatDependsOnThem(t *testing.T) {
	p := must(pinnlib.ParseProblemWith(bracket, map[string]string{"L": "2*25"}))(t)
	if p.Constants["r"] != 5 || p.Domain[0].Max != 50 || p.Regions["outline"].Polygon[1][0] != 50 {
		t.Errorf("got %v, %v and %v", p.Constants, p.Domain, p.Regions)
	}
	_, err := pinnlib.ParseProblemWith(bracket, map[string]string{"l": "1"})
	wantBadInput(t, err, `no constant "l"`, `"L"`)
}

func TestAJumpWrittenWithAbsIsNotCalledConverged(t *testing.T) {
	p := must(pinnlib.ParseProblem(`
		domain.x = [0, 1]
		equations.pde = "d((5.5 + 4.5*(x - 0.4)/abs(x - 0.4))*u_x, x) = 0"
		equations.ends = "u = x at x = 0 or x = 1"` + fewSteps))(t)
	if result := solve(t, p, onGo("")); result.Converged || !strings.Contains(result.Verdict, "could not honour") {
		t.Errorf("the verdict is %q", result.Verdict)
	}
}

// Each case changes one thing in bracket.
func TestBadShapesAndPlaces(t *testing.T) {
	var manyRegions string
	for i := range 1000 {
		manyRegions += fmt.Sprintf("r%d = 'x < 1'\n", i)
	}
	for _, c := range [][4]string{
		{"outline and not hole", "hole and x > 30", "shape:", "holds nowhere"},
		{"outline and not hole", "outline and not hloe", "shape:", `unknown name "hloe"`},
		{"outline and not hole", "x + y", "shape:", "a condition compares"},
		{"[constants]", "shape = 'hole'\n[constants]", "shape", "above the first"},
		{`["L", 0], [0, 30]`, `[40, 30], [40, 0], [0, 30]`, "regions.outline", "crosses itself"},
		{`["L", 0]`, `[40]`, "regions.outline", "polygon = [[0, 0]"},
		{`[[0, 0], ["L", 0], [0, 30]]`, `"none.csv"`, "regions.outline", "none.csv"},
		{"ball(10, 10, r)", "u > 0", "regions.hole", "uses the field u"},
		{"ball(10, 10, r)", "ball(10, r)", "regions.hole", "2 axes of space"},
		{"ball(10, 10, r)", "ball(10, 10, -r)", "regions.hole", "radius"},
		{"ball(10, 10, r)", "ball(35, 25, r)", "outputs.loss", "empty"},
		{"ball(10, 10, r)", "n_x > 0", "regions.hole", "normal"},
		{"x < 20", "heat < 20", "definitions.heat", "heat uses k uses heat"},
		{"if(x < 20, 2, 1)", "2*hole", "definitions.k", "if(hole, 1, 0)"},
		{"if(x < 20, 2, 1)", "probe", "definitions.k", "only other outputs"},
		{"[definitions]", "[definitions]\nhole = 1", `"hole"`, "declared twice"},
		{"d(k*u_y, y)", "k_y", `equation "pde"`, "d(k, y)"},
		{"d(k*u_y, y)", "heat", `equation "pde"`, "a normal exists only"},
		{"d(k*u_y, y)", "d(u, y, 1.5)", `equation "pde"`, "whole number"},
		{"d(k*u_y, y)", "besselj(x, y)", `equation "pde"`, "constant whole number"},
		{"d(k*u_y, y)", "integral(u*integral(u))", `equation "pde"`, "cannot hold another"},
		{"u = 1 on hole", "u_n = 1 at x = 20", `equation "hot"`, "a normal exists only"},
		{"u = 1 on hole", "u = 1 on hole or at y = 30", `equation "hot"`, "place 2 of 2 is empty"},
		{"u = 1 on hole", "u = 1 on rim", `equation "hot"`, "boundary, box, hole, outline"},
		{"(y > 0 or x > 30)", "y > 0 or x > 30", `equation "cooled"`, "in brackets"},
		{"x = 14 and y = 10", "x = 14", "outputs.probe", "varies with y"},
		{"x = 14 and y = 10", "x = 10 and y = 10", "outputs.probe", "empty"},
		{"2*probe", "2*u", "outputs.twice", "varies with x and y"},
		{"[outputs]", "[guess]\nu = 'u'\n[outputs]", "guess.u", "uses a field"},
		{"[outputs]", "[guess]\nu = 'log(x - 5)'\n[outputs]", "guess.u", "not finite"},
		{"[regions]", "[regions]\n" + manyRegions, "up to 1000 regions", "this has 1002"},
	} {
		p, err := edited(t, bracket, c[0], c[1])
		if err == nil {
			_, err = pinnlib.Init(p, onGo(""))
		}
		wantBadInput(t, err, c[2], c[3])
	}
}

func TestARunOfTheFirstReleaseWithOwnWordsResumes(t *testing.T) {
	const from = "testdata/own-words-v1"
	p, dir := must(pinnlib.ReadProblem(filepath.Join(from, "problem.toml")))(t), t.TempDir()
	writeFile(t, filepath.Join(dir, "model.pinn"), must(os.ReadFile(filepath.Join(from, "model.pinn")))(t))
	p.Training.Steps = 12
	result, want := solve(t, p, onGo(dir)), must(pinnlib.LoadModel(filepath.Join(from, "finished.pinn"), "go"))(t)
	if !slices.Contains(result.History.Steps, 6) || !floats.EqualApprox(result.Model.Parameters(), want.Parameters(), 1e-12) {
		t.Errorf("after the steps %v the parameters are %v, want %v", result.History.Steps, result.Model.Parameters(), want.Parameters())
	}
}

func TestGoFunctionsComeBeforeNewWords(t *testing.T) {
	p := parse(t, "sin(pi*x) at", "if(x) + ball(x, 2) + integral + atan(x) at")
	count := func(args ...float64) float64 { return float64(len(args)) }
	p.Functions = map[string]func(...float64) float64{"if": count, "ball": count, "integral": count, "atan": count}
	m := must(pinnlib.Init(p, onGo("")))(t)
	if got := must(m.Residual("start", pinnlib.Grid([]float64{0.3}, []float64{0})))(t)[0]; got != must(m.At("u - 6", 0.3, 0))(t) {
		t.Errorf("the residual is %v", got)
	}
}

func FuzzShapedProblem(f *testing.F) {
	f.Add("outline and not hole", "ball(10, 10, r)", "if(x < 20, 2, 1)", "u = 1 on hole", "2*probe")
	f.Add("y < 20 + 3*sin(x)", "abs(x - 9) + y <= 5 or 1 < y < 2", "sign(x - y)", "integral(u on box) = 1", "integral(u^2 at x = 3 and y > 2)")
	f.Fuzz(func(t *testing.T, shape, hole, k, hot, twice string) {
		p := must(pinnlib.ParseProblem(bracket))(t)
		p.Shape, p.Regions["hole"], p.Definitions["k"], p.Equations["hot"], p.Outputs["twice"] = shape, pinnlib.Region{Condition: hole}, k, hot, twice
		if _, err := pinnlib.Init(p, onGo("")); err != nil && !errors.Is(err, pinnlib.ErrInput) {
			t.Fatalf("the error is not one of input: %v", err)
		}
	})
}
