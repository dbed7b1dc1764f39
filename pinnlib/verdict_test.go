package pinnlib_test

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

func toTolerance(t *testing.T, text string) *pinnlib.Result {
	t.Helper()
	p := stated(t, text)
	p.Training.Tolerance = 1e-5
	return solve(t, p, pinnlib.Options{Backend: "go", Time: time.Minute})
}

// Each problem is flagged with its cause, and converges once the remedy in its verdict is applied.
func TestVerdictNamesACauseAndARemedyThatWorks(t *testing.T) {
	const line, sheet, rod = "domain.x = [0, 1]\n", "domain = { x = [0, 1], y = [0, 2] }\n", "domain = { x = [0, 1], t = [0, 1] }\n"
	for _, c := range []struct{ reason, says, problem, old, remedy string }{
		{"missing-condition", "on u at x = 1", line + `equations = { a = "u_xx = sin(x)", b = "u = 0 at x = 0" }`, "x = 0", "x = 0 or x = 1"},
		{"missing-condition", "on u at x = 0, or at x = 1", rod + `equations = { a = "u_t = u_xx", b = "u = sin(pi*x) at t = 0" }`,
			"t = 0", "t = 0 or x = 0 or x = 1"},
		{"missing-condition", "on u at t = 0", rod + `equations = { a = "u_tt = u_xx", b = "u = sin(pi*x) at t = 0 or x = 0 or x = 1" }`,
			`1" }`, `1", c = "u_t = 0 at t = 0" }`},
		{"missing-condition", "level of u", sheet + `equations = { a = "laplacian(u) = cos(pi*x)", b = "u_n = 0 on boundary" }`,
			`" }`, `", c = "u = 0 at x = 0.3 and y = 1" }`},
		{"not-unique", "near x = 0.5", line + `equations = { a = "u_xx + pi^2*u = 0", b = "u = 0 at x = 0 or x = 1" }`,
			`" }`, `", c = "u = 1 at x = 0.5" }`},
		{"not-unique", "near x = ", line + `equations = { a = "u_xx + (40*pi)^2*u = sin(pi*x)", b = "u = 0 at x = 0 or x = 1" }`, "40*pi", "40.5*pi"},
		{"contradictory", "balance", line + `equations = { a = "u_xx = 1", b = "u_x = 0 at x = 0 or x = 1" }`,
			`u_x = 0 at x = 0 or x = 1"`, `u_x = x at x = 0 or x = 1", c = "u = 0 at x = 0"`},
		{"contradictory", "one too many", line + `equations = { a = "u_xx = 0", b = "u = x at x = 0 or x = 1", c = "u_x = 5 at x = 0" }`,
			`, c = "u_x = 5 at x = 0"`, ""},
		{"blow-up", "about t = 1.", "domain.t = [0, 2]\n" + `equations = { a = "u_t = u^2", b = "u = 1 at t = 0" }`, "[0, 2]", "[0, 0.99]"},
		{"no-solution-found", "Lower them", line + `equations = { a = "u_xx + u^2 + 30 = 0", b = "u = 0 at x = 0 or x = 1" }`, "30", "15"},
		{"not-finite", "[guess]", line + `equations = { a = "log(u - 5) = x" }`, "equations", "guess.u = '7'\nequations"},
		{"narrow-feature", "Widen", line + `equations = { a = "u_x = exp(-((x - 0.3)/1e-12)^2)/1e-12", b = "u = 0 at x = 0" }`, "1e-12", "1e-5"},
		{"jump", "Smooth the coefficient", line + `equations = { a = "d((2 + sign(x - 0.4))*u, x) = 0", b = "u = 1 at x = 0" }`,
			"sign(x - 0.4)", "tanh(100*(x - 0.4))"},
		{"step-limit", "give it more", line + "training.steps = 1\n" + `equations = { a = "1e-3*u_xx = u_x", b = "u = x at x = 0 or x = 1" }`,
			"steps = 1", "steps = 30"},
		{"error-growth", "reliable up to t = ", `
			domain.t = [0, 60]
			equations = { a = "u_t = u - sin(t) + cos(t)", b = "u = 0 at t = 0" }`, "[0, 60]", "[0, 20]"},
	} {
		if r := toTolerance(t, c.problem); r.Converged || !slices.Contains(r.Reasons, c.reason) || !strings.Contains(r.Verdict, c.says) {
			t.Errorf("%s\nwant %s and %q, got %q: %s", c.problem, c.reason, c.says, r.Reasons, r.Verdict)
		}
		if r := toTolerance(t, strings.ReplaceAll(c.problem, c.old, c.remedy)); !r.Converged || len(r.Reasons) > 0 {
			t.Errorf("%s\nwith %q: %s", c.problem, c.remedy, r.Verdict)
		}
	}
}

const hotEdge = `
	domain = { x = [0, 1], y = [0, 1] }
	equations = { pde = "laplacian(u) = 0", hot = "u = 1 at x = 0", cold = "u = 0 at y = 0", rest = "u_n = 0 at x = 1 or y = 1" }
	training.tolerance = `

func TestASingularCornerIsNamed(t *testing.T) {
	r := solve(t, stated(t, hotEdge+"1e-12"), onGo(""))
	if !slices.Contains(r.Reasons, "singular-point") || !strings.HasPrefix(r.Verdict, "Approximate") || !strings.Contains(r.Verdict, "x = 0 and y = 0,") {
		t.Errorf("%q: %s", r.Reasons, r.Verdict)
	}
	if r = solve(t, stated(t, strings.Replace(hotEdge, "u = 1 at", "u = sin(pi*y/2) at", 1)+"1e-12"), onGo("")); !r.Converged {
		t.Error(r)
	}
}

func TestAJumpAtACornerIsNoContradiction(t *testing.T) {
	const x, y = 0.01, 0.03
	strip := func(x float64) float64 {
		return 2 / math.Pi * math.Atan2(math.Sin(math.Pi*y/2), math.Sinh(math.Pi*x/2))
	}
	var want float64 // the images of a half-infinite strip
	for k := range 12 {
		want += math.Pow(-1, float64(k)) * (strip(x+float64(2*k)) + strip(2-x+float64(2*k)))
	}
	r := solve(t, stated(t, hotEdge+"1e-9"), onGo(""))
	if got := must(r.Model.Evaluate("u", pinnlib.Grid([]float64{x}, []float64{y})))(t)[0]; !r.Converged || math.Abs(got-want) > 1e-8 {
		t.Errorf("u is %v for %v: %s", got, want, r.Verdict)
	}
}

func TestMoreTimeOrATighterToleranceGoesOn(t *testing.T) {
	p, dir := stated(t, logistic), t.TempDir()
	if r := solve(t, p, pinnlib.Options{Dir: dir, Backend: "go", Time: time.Nanosecond}); !slices.Contains(r.Reasons, "time-limit") {
		t.Errorf("%q: %s", r.Reasons, r.Verdict)
	}
	p.Training.Tolerance = 1e-3
	rough := solve(t, p, onGo(dir))
	p.Training.Tolerance = 1e-12
	if fine := solve(t, p, onGo(dir)); !rough.Converged || rough.RelL2 < 1e-9 || !fine.Converged || fine.RelL2 > 1e-11 || fine.Steps <= rough.Steps {
		t.Errorf("first\n%v\nand then\n%v", rough, fine)
	}
}

func TestANetworkLearnsHowWrongItIs(t *testing.T) {
	r := solve(t, parse(t), onGo(""))
	if e := r.EstimatedError["u"]; e == nil || math.Abs(*e/r.RelL2-1) > 0.1 || r.Converged {
		t.Fatal(r)
	}
	m, points := must(pinnlib.LoadModel(saved(t, r.Model), "go"))(t), pinnlib.Grid([]float64{0.2, 0.7}, []float64{0.3})
	estimated := must(m.EstimatedError(points))(t)
	for i, want := range must(m.Evaluate("u - exp(-t)*sin(pi*x)", points))(t) {
		if math.Abs(estimated.At(i, 0)-want) > 1e-3 {
			t.Errorf("the error at point %d is %v, and its estimate %v", i, want, estimated.At(i, 0))
		}
	}
}

func TestOnlyTrustedDigitsArePrinted(t *testing.T) {
	r := solve(t, stated(t, logistic+"\noutputs.end = 'u at t = 2'\ntraining.tolerance = 1e-3"), onGo(""))
	miss, printed := math.Abs(r.Outputs["end"]-1/(1+9*math.Exp(-6))), strings.Fields(strings.SplitAfter(r.String(), "end = ")[1])[0]
	if e := r.OutputErrors["end"]; miss > e || e > 1e-3 || math.Pow(10, float64(2-len(printed))) < e {
		t.Errorf("it misses by %.1e, expects %.1e, and prints %s", miss, e, printed)
	}
}

func TestAnExactResultHasAnErrorOfZero(t *testing.T) {
	r := solve(t, stated(t, "domain.x = [0, 1]\nequations.e = 'u = 0'\nexact.u = 0"), onGo(""))
	if text := string(must(json.Marshal(r))(t)); !strings.Contains(text, `"rel_l2":0}`) || !strings.Contains(r.String(), "error 0.00e+00") {
		t.Errorf("%s\n%v", text, r)
	}
}

func TestAFailedWriteIsNoVerdict(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	r, err := pinnlib.Solve(t.Context(), stated(t, logistic), pinnlib.Options{Dir: dir, Backend: "go", Observe: func(m *pinnlib.Model) error {
		if m.Step() > 1 {
			return nil
		}
		model := filepath.Join(dir, "model.pinn")
		return errors.Join(os.RemoveAll(model), os.MkdirAll(filepath.Join(model, "in the way"), 0o755))
	}})
	if err == nil || strings.Count(err.Error(), "cannot write") != 1 || strings.Contains(r.Verdict, "write") {
		t.Errorf("the error is %q, and the verdict %q", err, r.Verdict)
	}
}

func TestANoisyFitClaimsNoDigits(t *testing.T) {
	p := stated(t, `
		domain.t = [0, 1]
		unknowns.rate.start = 1
		equations = { law = "u_t = -rate*u", start = "u = 1 at t = 0" }`)
	p.Data = map[string]pinnlib.Data{"readings": {Table: &dataset.Table{
		Names: []string{"t", "u"}, Columns: [][]float64{{0.2, 0.4, 0.6, 0.8, 1}, {0.67, 0.45, 0.3, 0.2, 0.14}},
	}}}
	r := must(pinnlib.Solve(t.Context(), p, pinnlib.Options{Backend: "go"}))(t)
	if !r.Converged || strings.Contains(r.Verdict, "can be trusted") || !strings.Contains(r.Verdict, "noise") {
		t.Error(r.Verdict)
	}
}

// In each a residual next to nothing can stand beside a large error, or a source can fall between the points.
func TestErrorsThatHideAreEstimated(t *testing.T) {
	for name, text := range map[string]string{
		"a fall by eleven decades and back": `
			domain.t = [0, 10]
			equations = { ode = "u_t = 2*(t - 5)*u", start = "u = 1 at t = 0" }
			exact.u = "exp(t^2 - 10*t)"`,
		"a tiny start that grows": `
			domain.t = [0, 1.4]
			equations = { ode = "u_t = 15*(u - sin(t)) + cos(t)", start = "u = 1e-9 at t = 0" }
			exact.u = "sin(t) + 1e-9*exp(15*t)"`,
		"the same along an axis of space": `
			domain.z = [0, 1.4]
			equations = { ode = "u_z = 15*(u - sin(z)) + cos(z)", start = "u = 1e-9 at z = 0" }
			exact.u = "sin(z) + 1e-9*exp(15*z)"`,
		"a narrow source written through abs": `
			domain.x = [0, 1]
			equations = { ode = "u_x = if(abs(x - 0.3) < 1e-5, 5e4, 0)", start = "u = 0 at x = 0" }
			exact.u = "min(1, max(0, 5e4*(x - 0.29999)))"`,
		"a narrow barrier whose cosh overflows": `
			domain.x = [0, 1]
			equations = { pde = "d(u_x/(1 + 5e3/cosh((x - 0.42)/1e-4)^2), x) = 0", ends = "u = x on boundary" }
			exact.u = "(x + 0.5 + 0.5*tanh((x - 0.42)/1e-4))/2"`,
		"a load on a ten-thousandth of a beam": `
			domain.x = [0, 10]
			exact.u = "(10*x^4 + 1e6*(max(x - 4, 0)^4 - max(x - 4.001, 0)^4))/24/2e7"
			[equations]
			pde = "2e7*u_xxxx = 10 + if(4 < x < 4.001, 1e6, 0)"
			level = "u = 0 at x = 0"
			slope = "u_x = 0 at x = 0"
			moment = "u_xx = 0 at x = 0"
			shear = "u_xxx = 0 at x = 0"`,
		"a level that rounding moves": `
			domain.x = [0, 1]
			equations = { pde = "u_xx = -pi^2*cos(pi*x)", ends = "u_n + 1e-7*(u - 5 - cos(pi*x)) = 0 on boundary" }
			exact.u = "5 + cos(pi*x)"`,
	} {
		r := toTolerance(t, text)
		if estimate := r.EstimatedError["u"]; !r.Converged || r.RelL2 > 10*max(*estimate, 1e-11) {
			t.Errorf("%s: the error is %.1e. %s", name, r.RelL2, r.Verdict)
		}
	}
}

// With no tolerance a solve goes on, to degrees at which rounding mimics a free change.
func TestGoingOnKeepsAGoodAnswer(t *testing.T) {
	ring := stated(t, `
		shape = "ball(0, 0, 1) and not bore"
		domain = { x = [-1, 1], y = [-1, 1] }
		regions.bore = "ball(0, 0, 0.98)"
		definitions.g = "25*log(x^2 + y^2) + x/(x^2 + y^2)"
		equations = { pde = "laplacian(u) = 0", inside = "u_n = d(g, n) on bore", outside = "u = g on boundary and not bore" }
		exact.u = "g"`)
	if r := solve(t, ring, onGo("")); !r.Converged || r.RelL2 > 1e-10 {
		t.Error(r)
	}
}
