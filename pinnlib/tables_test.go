package pinnlib_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
)

const furnace = `
[domain]
x = [0, 2]
y = [0, 1]
[constants]
noise = 0.5
[tables]
k = { file = "steel.csv", of = ["u"], columns = { u = "T (K)", k = 2 } }
q = { file = "source.csv", of = ["x", "y"] }
lining = { file = "lining.csv", of = ["x"], interpolation = "nearest" }
[definitions]
flux = "-k*u_x"
[equations]
pde = "d(lining*k*u_x, x) + d(lining*k*u_y, y) = q"
rim = "u = 0 on boundary"
[data]
gauges = { file = "gauges.csv", sigma = "error" }
` + fewSteps

// furnaceIn writes the problem and its files, with the edits made in all of them. k = 1 + u³ and q = x²y.
func furnaceIn(t *testing.T, oldNew ...string) (pinnlib.Problem, error) {
	source := "y,x,q\n"
	for _, x := range []float64{2, 0, 0.5, 1.25} {
		source += fmt.Sprintf("1,%v,%v\n0,%[1]v,0\n", x, x*x)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"furnace.toml": furnace, "source.csv": source,
		"steel.csv":  "T (K),W/mK\n-10,-999\n0,1\n1,2\n3,\n4,65\n10,1001\n",
		"lining.csv": "x,lining\n0.25,3\n0.75,3\n1.25,5\n1.75,7\n",
		"gauges.csv": "x,y,flux,u,error\n1,0.5,3,,0.1\n1.5,0.5,4,2,0.2\n",
	} {
		writeFile(t, filepath.Join(dir, name), []byte(strings.NewReplacer(oldNew...).Replace(text)))
	}
	return pinnlib.ReadProblem(filepath.Join(dir, "furnace.toml"))
}

func wantZero(t *testing.T, m *pinnlib.Model, point []float64, expressions ...string) {
	t.Helper()
	for _, text := range expressions {
		if got := must(m.At(text, point...))(t); !(math.Abs(got) < 1e-11) {
			t.Errorf("%s = %v, want 0", text, got)
		}
	}
}

func TestTablesAreDifferentiatedAndSaved(t *testing.T) {
	p := must(furnaceIn(t))(t)
	result := solve(t, p, onGo(""))
	if !strings.Contains(result.Verdict, "jumps") {
		t.Errorf("the verdict is %q", result.Verdict)
	}
	must(0, os.RemoveAll(filepath.Dir(p.Tables["k"].File)))(t)
	m := must(pinnlib.LoadModel(saved(t, result.Model), "go"))(t)
	wantZero(t, m, []float64{1.1, 0.3}, "k - 1 - u^3", "d(k, x, 2) - d(u^3, x, 2)", "q - x^2*y", "d(d(q, x), y) - 2*x", "lining - 5")
	wantOutputs(t, m, 1e-12, map[string]float64{"integral(lining)": 9, "integral(if(lining > 4, 1, 0))": 1, "integral(sign(q - 1))": -1})
	if surfaces := modelparts.Of(m).System.Surfaces(); len(surfaces) != 2 {
		t.Errorf("the lining has %d surfaces, want 2", len(surfaces))
	}
}

func TestATableCanCutAShape(t *testing.T) {
	m := must(pinnlib.Init(must(furnaceIn(t, "[domain]", "shape = 'lining > 4 and q < 1'\n[domain]", "sigma =", "crop = true, sigma ="))(t), onGo("")))(t)
	wantOutputs(t, m, 1e-10, map[string]float64{"integral(1)": 0.5, "integral(x*n_x on boundary)": 0.5})
}

func TestObservationsOfADefinitionWithTheirNoise(t *testing.T) {
	for sigma, want := range map[string]string{`"error"`: "[0.1 0.2][0.2]", `"noise"`: "[0.5 0.5][0.5]", "2": "[2 2][2]"} {
		m := must(pinnlib.Init(must(furnaceIn(t, `"error"`, sigma))(t), onGo("")))(t)
		parts := modelparts.Of(m)
		s, sigmas, misfits := parts.System, map[string][]float64{}, map[string][]float64{}
		for _, term := range s.Terms[2:] {
			env := s.Env(parts.Solution, s.Sites[term.Site].Rows, term.Residual)
			sigmas[term.Name], misfits[term.Name] = term.Sigma.Eval(env), term.Residual.Eval(env)
		}
		if got := fmt.Sprintf("%v%v", sigmas["gauges.flux"], sigmas["gauges"]); got != want {
			t.Errorf("sigma = %s gives %s, want %s", sigma, got, want)
		}
		wantZero(t, m, []float64{1.5, 0.5}, fmt.Sprintf("-(1 + u^3)*u_x - 4 - %v", misfits["gauges.flux"][1]))
	}
}

func TestBadTablesAndData(t *testing.T) {
	for _, c := range [][4]string{
		{"x = [0, 2]", "x = [0, 2.001]", "the table lining covers x from 0 to 2", `equation "pde"`},
		{"y = [0, 1]", "y = [-1, 1]", "the table q covers y from 0 to 1", "extend it"},
		{"1,0.5,0.25\n", "", "tables.q", "4 of x and 2 of y, and it has 7"},
		{"1,2\n3", "1,2\n1,3\n3", "tables.k", "both 2 and 3 at u = 1"},
		{`"nearest"`, `"spline"`, "tables.lining", "cubic, linear or nearest"},
		{`of = ["u"]`, `of = []`, "tables.k", `of = ["x"]`},
		{`of = ["u"], columns = { u`, `of = ["flux"], columns = { flux`, "k uses flux", "circle"},
		{`of = ["u"], columns = { u`, `of = ["noise"], columns = { noise`, "tables.k", "cannot be an input"},
		{"= q", "= q(x, y)", `equation "pde"`, "bare name"},
		{`"error"`, "0", "data.gauges.sigma", "positive"},
		{`"error"`, `"err"`, `data "gauges"`, `"err"`},
		{"2,0.2", "2,0", `data "gauges"`, "row 2 has the sigma = 0"},
		{"-k*u_x", "-k*u_n", `data "gauges"`, "holds the normal"},
		{"[domain]", "shape = 'x < 1.2'\n[domain]", "row 2, at x = 1.5, y = 0.5", "outside the shape"},
		{"[tables]", "[unknowns]\nf = { of = ['x'], start = 0 }\n[tables]", `unknown "f"`, "in no equation"},
		{"[tables]", "[unknowns]\nf = { of = ['x'], start = 0, positive = true }\n[tables]", "unknowns.f", "above zero"},
		{"[tables]", "[unknowns]\nf = { of = ['x'], start = 0, range = { x = [0, 1] } }\n[tables]", "unknowns.f", "holds a field"},
		{"[definitions]", "[unknowns]\nf = { of = ['s'], start = 0 }\n[definitions]\ns = 'u_y'", "unknowns.f", "range = { s = [min, max] }"},
	} {
		p, err := furnaceIn(t, c[0], c[1])
		if err == nil {
			_, err = pinnlib.Init(p, onGo(""))
		}
		wantBadInput(t, err, c[2], c[3])
	}
	// A table need cover only where it is used.
	must(pinnlib.Init(must(furnaceIn(t, "y = [0, 1]", "y = [-1, 1]", "= q", "= if(y > 0, q, 0)"))(t), onGo("")))(t)
}

func TestALawKeepsItsRangeInTheModel(t *testing.T) {
	p := must(furnaceIn(t, "= q", "= f*g", "[tables]", "[unknowns]\nf = { of = ['u'], start = 3 }\ng = { of = ['x', 'y'], start = 2, positive = true }\n[tables]"))(t)
	start := must(pinnlib.Init(p, onGo("")))(t)
	wantZero(t, start, []float64{1.1, 0.3}, "f - 3", "g - 2")
	trained := solve(t, p, onGo("")).Model
	loaded := must(pinnlib.LoadModel(saved(t, trained), "go"))(t)
	if got := loaded.Problem().UnknownFunctions["f"].Range["u"]; got != [2]float64{0, 2} {
		t.Errorf("the range of u is %v, want that of its boundary value and its observation", got)
	}
	if before, after := must(trained.At("f*g", 1.1, 0.3))(t), must(loaded.At("f*g", 1.1, 0.3))(t); before != after || before == 6 {
		t.Errorf("f*g is %v after training, and %v once loaded", before, after)
	}
	_, err := loaded.At("stderr(f)", 1, 0)
	wantBadInput(t, err, "no covariance")
	_, err = loaded.At("stderr(f*u)", 1, 0)
	wantBadInput(t, err, "no field")
}
