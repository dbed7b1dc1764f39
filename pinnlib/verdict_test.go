package pinnlib_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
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

func TestASingularCornerIsNamed(t *testing.T) {
	const plate = `
		domain = { x = [0, 1], y = [0, 1] }
		equations = { pde = "laplacian(u) = 0", hot = "u = 1 at x = 0", cold = "u = 0 at y = 0", rest = "u_n = 0 at x = 1 or y = 1" }
		training.steps = 9`
	r := toTolerance(t, plate)
	if !slices.Contains(r.Reasons, "singular-point") || !strings.HasPrefix(r.Verdict, "Approximate") || !strings.Contains(r.Verdict, "x = 0 and y = 0,") {
		t.Errorf("%q: %s", r.Reasons, r.Verdict)
	}
	if r = toTolerance(t, strings.Replace(plate, "u = 1 at", "u = sin(pi*y/2) at", 1)); !r.Converged {
		t.Error(r)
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
		return os.MkdirAll(filepath.Join(dir, "model.pinn", "in the way"), 0o755)
	}})
	if err == nil || strings.Count(err.Error(), "cannot write") != 1 || strings.Contains(r.Verdict, "write") || r.Converged {
		t.Errorf("the error is %q, and the verdict %q", err, r.Verdict)
	}
}
