package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// With PINN_TEST_MAIN set, the test binary is pinn itself.
func TestMain(m *testing.M) {
	if os.Getenv("PINN_TEST_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

const transport = `
domain = { x = [0, 1], t = [0, 1] }
equations = { pde = "u_t + u_x = 0", start = "u = x at t = 0" }
exact.u = "x - t"
network = { depth = 1, width = 4, embeddings = [] }
training = { method = "adam", steps = 10, batch = 8 }
`

// inScratch moves to a new directory with the files mine.toml and points.csv, and any others given as name and text.
func inScratch(t *testing.T, files ...string) {
	t.Chdir(t.TempDir())
	t.Setenv("GOMLX_BACKEND", "go") // It spends no time compiling.
	files = append(files, "mine.toml", transport, "points.csv", "T;x\n0.5;0.1\n")
	for i := 0; i < len(files); i += 2 {
		check(t, os.WriteFile(files[i], []byte(files[i+1]), 0o644))
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pinn runs a command line that must end with the given status.
func pinn(t *testing.T, status int, line string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if got := execute(t.Context(), strings.Fields(line), &out, &errs); got != status {
		t.Fatalf("pinn %s: status %d, want %d\n%s%s", line, got, status, &out, &errs)
	}
	return out.String(), errs.String()
}

func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func TestSolveReportsAndDraws(t *testing.T) {
	inScratch(t, "open.toml", strings.Replace(transport, "depth = 1, ", "", 1))
	report, progress := pinn(t, 0, "solve mine.toml")
	wantText(t, report, "10 steps", " on go", "relative L2 error", "Not converged", "runs/mine/solution.png")
	wantText(t, progress, "done in")
	if strings.Contains(report, "[network]") {
		t.Error("settings were offered though none was chosen")
	}
	figure, err := os.Open("runs/mine/solution.png")
	check(t, err)
	defer figure.Close()
	_, err = png.Decode(figure)
	check(t, err)

	if again, progress := pinn(t, 0, "solve mine.toml"); again != report || progress != "" {
		t.Errorf("the finished run did not just load:\n%s%s", again, progress)
	}
	report, _ = pinn(t, 0, "solve open.toml --seed 3 --from runs/mine")
	wantText(t, report, "[network]\ndepth = 1", "runs/open-seed3/")
}

func TestSolveJSON(t *testing.T) {
	inScratch(t)
	stdout, _ := pinn(t, 0, "solve mine.toml --json --steps 12 --out here")
	var object map[string]json.RawMessage
	check(t, json.Unmarshal([]byte(stdout), &object))
	wantText(t, stdout, `"backend":"go"`, `"method":"adam"`, `"steps":12`, `"unknowns":{}`, `"seconds":`, `"seconds_per_step":`, `"rel_l2":`)
	if object["history"] != nil {
		t.Error("the object holds the history")
	}
}

func TestSolveAutoIgnoresTheSettings(t *testing.T) {
	inScratch(t, "line.toml", "domain.x = [0, 1]\nequations.fit = 'u = x^2'\ntraining = { method = 'adam', steps = 1 }")
	report, _ := pinn(t, 0, "solve line.toml --auto --seed 0")
	wantText(t, report, "Converged", "[training]", "runs/line-auto-seed0/")
}

func TestTimeLimitedRunIsFinished(t *testing.T) {
	inScratch(t)
	first, _ := pinn(t, 0, "solve mine.toml --json --steps 2000000000 --time 500ms")
	if again, _ := pinn(t, 0, "solve mine.toml --json --steps 2000000000 --time 500ms"); again != first {
		t.Errorf("the same command went on:\n%s%s", first, again)
	}
}

func TestPredict(t *testing.T) {
	const n = 70_000 // more than one chunk
	var many strings.Builder
	many.WriteString("t,x\n")
	for i := range n {
		fmt.Fprintf(&many, "%v,%v\n", float64(i)/(n-3), 1./3)
	}
	inScratch(t, "many.csv", many.String())
	pinn(t, 0, "solve mine.toml")
	stdout, stderr := pinn(t, 0, "predict runs/mine --at many.csv --eval d(u,x)+u_t --eval pde")
	wantText(t, stderr, "2 of the points lie outside")
	if header, _, _ := strings.Cut(stdout, "\n"); header != `x,t,u,"d(u,x)+u_t",pde` {
		t.Errorf("the header is %s", header)
	}
	check(t, os.WriteFile("out.csv", []byte(stdout), 0o644))
	got, err := dataset.Read("out.csv", dataset.Layout{Axes: []string{"x", "t"}, Fields: []string{"u", "sum", "pde"}, Columns: map[string]string{"sum": "d(u,x)+u_t"}})
	check(t, err)
	model, err := pinnlib.LoadModel("runs/mine", "")
	check(t, err)
	want, err := model.Evaluate("u", pinnlib.Grid([]float64{1. / 3}, got.Column("t")))
	check(t, err)
	for i := range n {
		if got.Column("t")[i] != float64(i)/(n-3) || got.Column("u")[i] != want[i] || got.Column("sum")[i] != got.Column("pde")[i] {
			t.Fatalf("row %d is wrong, or lost digits", i+1)
		}
	}
}

func TestBadCommandLines(t *testing.T) {
	inScratch(t, "typo.toml", strings.Replace(transport, "u_x", "u_y", 1), "short.csv", "x\n0.5\n")
	pinn(t, 0, "solve mine.toml")
	for line, want := range map[string]string{
		"slove":                                      "solve",
		"solve":                                      "Usage: pinn solve NAME|FILE.toml",
		"solve poison":                               "poisson, heat, wave, gray-scott",
		"solve typo.toml":                            `equation "pde"`,
		"solve mine.toml --fast":                     "unknown flag",
		"solve mine.toml --time 60":                  "missing unit",
		"solve mine.toml --steps 0":                  "above zero",
		"solve mine.toml --backend gpu":              "unknown backend",
		"solve mine.toml --from nowhere":             "--from",
		"solve mine.toml --seed 1 --out runs/mine":   "differs in its seed",
		"setup --source elsewhere":                   "unknown plugin source",
		"predict runs/mine":                          "[at grid]",
		"predict nowhere --at points.csv":            "nowhere",
		"predict runs/mine --at nowhere.csv":         "nowhere.csv",
		"predict runs/mine --at short.csv":           `"t"`,
		"predict runs/mine --at points.csv --eval w": `unknown name "w"`,
	} {
		stdout, stderr := pinn(t, 2, line)
		if wantText(t, stderr, want); stdout != "" {
			t.Errorf("pinn %s printed %q", line, stdout)
		}
	}
}

func TestFailuresAreStatusOne(t *testing.T) {
	inScratch(t, "nan.toml", strings.Replace(transport, "u_x = 0", "sqrt(-1 - u^2) = 0", 1))
	_, stderr := pinn(t, 1, "solve nan.toml")
	wantText(t, stderr, `"pde" is not finite at step 0`)
	_, stderr = pinn(t, 1, "solve mine.toml --out mine.toml/run")
	wantText(t, stderr, "cannot write")
}

func TestSignalsSaveTheRun(t *testing.T) {
	self, err := os.Executable()
	check(t, err)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		inScratch(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, self, "solve", "mine.toml", "--steps", "2000000000")
		cmd.Env, cmd.Stderr = append(os.Environ(), "PINN_TEST_MAIN=1"), &stderr
		check(t, cmd.Start())
		for err := os.ErrNotExist; err != nil && ctx.Err() == nil; _, err = os.Stat("runs/mine/model.pinn") {
			time.Sleep(100 * time.Millisecond)
		}
		check(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("%v ended it with %v, want status 1", signal, err)
		}
		model, err := pinnlib.LoadModel("runs/mine", "")
		check(t, err)
		wantText(t, stderr.String(), fmt.Sprintf("stopped at step %d ", model.Step()), "the same command resumes")
	}
}
