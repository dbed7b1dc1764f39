package main

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// Time comes first here, and last in a VTK file.
const pierced = `
shape = "not ball(1, 0.5, 0.25)"
domain = { t = [0, 10], x = [0, 2], y = [0, 1] }
equations = { pde = "u_t = laplacian(u)", rim = "u = 1 on boundary" }
network = { depth = 1, width = 4, embeddings = [] }
training = { method = "adam", steps = 1, batch = 8 }
`

const label = "t+10*x+y/100" // tells a point by its value

func solvePierced(t *testing.T) {
	inScratch(t, "pierced.toml", pierced, "probes.csv", "x,y,t\n1,0.5,0\n1,0.75,1\n3,0,2\n")
	pinn(t, 0, "solve pierced.toml")
}

// alone runs one command with the given standard input.
func alone(t *testing.T, cmd *cobra.Command, line string, stdin []byte) (string, error) {
	var out strings.Builder
	cmd.SetArgs(strings.Fields(line))
	cmd.SetIn(bytes.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(&strings.Builder{})
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

// vtkBlock reads the numbers that follow a line of a VTK file.
func vtkBlock(t *testing.T, path, line string, n int) []float64 {
	t.Helper()
	file, err := os.ReadFile(path)
	check(t, err)
	_, rest, found := bytes.Cut(file, []byte("\n"+line+"\n"))
	if !found {
		t.Fatalf("%s has no line %q", path, line)
	}
	values := make([]float64, n)
	check(t, binary.Read(bytes.NewReader(rest), binary.BigEndian, values))
	return values
}

func TestPredictWritesFiles(t *testing.T) {
	solvePierced(t)
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	value := func(time, x, y float64) float64 {
		if x == 1 && y == 0.5 {
			return math.NaN()
		}
		return time + 10*x + y/100
	}
	for path, column := range map[string]string{"grid.csv": label, "grid.npz": "t+10*x+y÷100"} {
		pinn(t, 0, "predict runs/pierced --grid 2,5,3 --eval "+label+" --out "+path)
		layout := dataset.Layout{Axes: []string{"t", "x", "y"}, Fields: []string{"v"}, Columns: map[string]string{"v": column}}
		got, err := dataset.Read(path, layout)
		check(t, err)
		for i := range 30 {
			if want := value(float64(i/15*10), float64(i/3%5)/2, float64(i%3)/2); !same(got.Column("v")[i], want) {
				t.Fatalf("%s: row %d is %g, want %g", path, i, got.Column("v")[i], want)
			}
		}
	}
	pinn(t, 0, "predict runs/pierced --grid 2,5,3 --eval "+label+" --out grid.vtk")
	if got := vtkBlock(t, "grid.vtk", "Z_COORDINATES 2 double", 2); !slices.Equal(got, []float64{0, 10}) {
		t.Errorf("the third coordinate is %v", got)
	}
	for i, got := range vtkBlock(t, "grid.vtk", "t+10%2Ax+y%2F100 1 30 double", 30) {
		if want := value(float64(i/15*10), float64(i%5)/2, float64(i/5%3)/2); !same(got, want) {
			t.Fatalf("point %d of the VTK grid is %g, want %g", i, got, want)
		}
	}

	_, stderr := pinn(t, 0, "predict runs/pierced --at probes.csv")
	wantText(t, stderr, "1 of the points lie outside the shape", "1 of the points lie outside the domain")
	pinn(t, 0, "predict runs/pierced --at probes.csv --out probes.vtk")
	if got := vtkBlock(t, "probes.vtk", "POINTS 3 double", 9); !slices.Equal(got, []float64{1, 0.5, 0, 1, 0.75, 1, 3, 0, 2}) {
		t.Errorf("the points are %v", got)
	}
	if u := vtkBlock(t, "probes.vtk", "u 1 3 double", 3); !math.IsNaN(u[0]) || math.IsNaN(u[1]+u[2]) {
		t.Errorf("in the hole, on its rim and beyond the box, u is %v", u)
	}
	if stdout, _ := pinn(t, 0, "predict runs/pierced --grid 2 --slice t=4,y=1"); !strings.Contains(stdout, "\n4,2,1,") {
		t.Errorf("a slice gave %s", stdout)
	}
}

func TestPredictReadsStandardInput(t *testing.T) {
	solvePierced(t)
	want, _ := pinn(t, 0, "predict runs/pierced --at probes.csv --eval u_x")
	pinn(t, 0, "predict runs/pierced --at probes.csv --out probes.npz")
	for _, path := range []string{"probes.csv", "probes.npz"} {
		file, err := os.ReadFile(path)
		check(t, err)
		if got, err := alone(t, predictCommand(), "runs/pierced --at - --eval u_x", file); got != want {
			t.Errorf("%s gave %s (%v), want %s", path, got, err, want)
		}
	}
	if _, err := alone(t, predictCommand(), "runs/pierced --at -", nil); err == nil || !strings.HasPrefix(err.Error(), "standard input: ") {
		t.Errorf("no input gave %v", err)
	}
}

func TestPredictRefusesAndLosesNothing(t *testing.T) {
	solvePierced(t)
	check(t, os.WriteFile("old.csv", []byte("kept"), 0o644))
	for flags, want := range map[string]string{
		"--grid 3 --at probes.csv":             "[at grid]",
		"--grid 3,3":                           "one for each of",
		"--grid 1,3,3":                         "--slice t=10",
		"--grid 5000":                          "the limit is",
		"--grid 900 --out a.npz":               "write a .csv file",
		"--grid 3 --out a.xlsx":                "must end in",
		"--grid 3 --slice z=1":                 `no axis "z"`,
		"--grid 3 --slice t":                   "an axis and a number",
		"--grid 3 --slice t=1,t=2":             "twice",
		"--grid 3 --eval u --out a.npz":        "two arrays",
		"--grid 3 --eval w --out old.csv":      "unknown name",
		"--at old.csv --out ./old.csv":         "would replace",
		"--at probes.csv --slice t=1":          "[at slice]",
		"--at nowhere.csv --out elsewhere.vtk": "nowhere.csv",
	} {
		_, stderr := pinn(t, 2, "predict runs/pierced "+flags)
		wantText(t, stderr, want)
	}
	if kept, _ := os.ReadFile("old.csv"); string(kept) != "kept" {
		t.Errorf("a refusal left %q", kept)
	}
}

func TestPlot(t *testing.T) {
	solvePierced(t)
	for flags, start := range map[string]string{
		"--slice t=1,y=0.5 --out a.png":                       "\x89PNG",
		"--slice t=1 --flow=-u_x,max(u_y,0) --out a.svg":      "<?xml",
		"--slice t=1,x=0 --eval pde --title Mine --out a.pdf": "%PDF",
	} {
		stdout, err := alone(t, plotCommand(), "runs/pierced "+flags, nil)
		check(t, err)
		if file, err := os.ReadFile(strings.Fields(stdout)[1]); !bytes.HasPrefix(file, []byte(start)) {
			t.Errorf("%s wrote no such file: %v", flags, err)
		}
	}
	for flags, want := range map[string]string{"--out a.jpg": "must end in", "--flow u": "two expressions", "--slice t=1 --out a.gif": "needs t"} {
		if _, err := alone(t, plotCommand(), "runs/pierced "+flags, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", flags, err)
		}
	}
}
