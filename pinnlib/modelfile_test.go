package pinnlib_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func saved(t testing.TB, m *pinnlib.Model) (path string) {
	path = filepath.Join(t.TempDir(), "model.pinn")
	return must(path, m.Save(path))(t)
}

func entriesOf(t testing.TB, path string) map[string][]byte {
	archive, entries := must(zip.OpenReader(path))(t), map[string][]byte{}
	defer archive.Close()
	for _, file := range archive.File {
		entries[file.Name] = must(fs.ReadFile(archive, file.Name))(t)
	}
	return entries
}

// repacked is a sound archive of the entries, with one replaced.
func repacked(t testing.TB, entries map[string][]byte, name string, content []byte) []byte {
	entries = maps.Clone(entries)
	entries[name] = content
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range entries {
		must(must(archive.CreateHeader(&zip.FileHeader{Name: name}))(t).Write(content))(t)
	}
	must(0, archive.Close())(t)
	return out.Bytes()
}

func TestSavedModelPredictsTheSame(t *testing.T) {
	p := parse(t, "[constants]\nnu = \"1/pi^2\"", "[unknowns]\nnu = { start = 0.1, positive = true }", "sin(pi*x) at", "f(x) at")
	p.Functions = map[string]func(...float64) float64{"f": func(x ...float64) float64 { return math.Sqrt(x[0]) }}
	m, points := solve(t, p, pinnlib.Options{}).Model, pinnlib.Grid(pinnlib.Linspace(0, 1, 7), []float64{0.1, 0.4})
	loaded := must(pinnlib.LoadModel(saved(t, m), ""))(t)
	if !mat.Equal(must(loaded.Predict(points))(t), must(m.Predict(points))(t)) ||
		!slices.Equal(must(loaded.Residual("pde", points))(t), must(m.Residual("pde", points))(t)) {
		t.Error("the loaded model predicts otherwise")
	}
	if loaded.Step() != 20 || !maps.Equal(loaded.Unknowns(), m.Unknowns()) || !reflect.DeepEqual(loaded.Towers()[1].Frequencies, m.Towers()[1].Frequencies) {
		t.Errorf("the loaded model has step %d and the unknowns %v, or other frequencies", loaded.Step(), loaded.Unknowns())
	}
	_, err := loaded.Residual("start", points)
	wantBadInput(t, err, "the Go function f is not saved")
}

// The files hold runs of tiny's heat equation, in each format that was ever released. They must never be made again.
func TestEveryFormatStillLoads(t *testing.T) {
	points := pinnlib.Grid([]float64{0.2, 0.5, 0.9}, []float64{0.1, 0.4})
	for name, tolerance := range map[string]float64{"network-v1.pinn": 1e-2, "head-v1.pinn": 1e-8} {
		m := must(pinnlib.LoadModel(filepath.Join("testdata", name), ""))(t)
		if miss := floats.Norm(must(m.Evaluate("u - exp(-t)*sin(pi*x)", points))(t), math.Inf(1)); !(miss < tolerance) {
			t.Errorf("%s is off by %.1e", name, miss)
		}
	}
}

func TestDamagedFilesAreRefusedAndKept(t *testing.T) {
	dir := t.TempDir()
	solve(t, parse(t), onGo(dir))
	path := filepath.Join(dir, "model.pinn")
	good, entries := must(os.ReadFile(path))(t), entriesOf(t, path)
	var boast bytes.Buffer
	archive := zip.NewWriter(&boast)
	must(archive.CreateRaw(&zip.FileHeader{Name: "parameters.f64", UncompressedSize64: 1 << 40}))(t)
	must(0, archive.Close())(t)
	header := func(old, new string) []byte {
		return repacked(t, entries, "header.json", bytes.ReplaceAll(entries["header.json"], []byte(old), []byte(new)))
	}
	for _, c := range []struct {
		want    string
		content []byte
	}{
		{"truncated", nil},
		{"truncated", good[:len(good)/2]},
		{"not a model", []byte(tiny)},
		{"checksum", bytes.Replace(good, []byte("nu*u_xx"), []byte("nu*u_xt"), 1)},
		{"format version 99", repacked(t, entries, "format", []byte("99"))},
		{"do not fit", repacked(t, entries, "parameters.f32", entries["parameters.f32"][4:])},
		{"the limit is", header(`"depth":1,"width":8`, `"depth":64,"width":16000`)},
		{"more than the limit", boast.Bytes()},
	} {
		_, err := pinnlib.LoadModel(writeFile(t, path, c.content), "")
		wantBadInput(t, err, c.want, path)
		_, err = pinnlib.Solve(t.Context(), parse(t), pinnlib.Options{Dir: dir})
		wantBadInput(t, err, c.want, path)
		if !bytes.Equal(must(os.ReadFile(path))(t), c.content) {
			t.Errorf("%s: the file was overwritten", c.want)
		}
	}
}

func TestAnAlteredBitIsNoticedOrHarmless(t *testing.T) {
	m := must(pinnlib.Init(parse(t), pinnlib.Options{}))(t)
	path := saved(t, m)
	good := must(os.ReadFile(path))(t)
	rapid.Check(t, func(r *rapid.T) {
		altered := slices.Clone(good)
		altered[rapid.Uint32().Draw(r, "byte")*2654435761%uint32(len(good))] ^= 1 << rapid.IntRange(0, 7).Draw(r, "bit")
		loaded, err := pinnlib.LoadModel(writeFile(t, path, altered), "")
		if !errors.Is(err, pinnlib.ErrInput) && (err != nil || !slices.Equal(loaded.Parameters(), m.Parameters()) || !reflect.DeepEqual(loaded.Problem(), m.Problem())) {
			r.Fatalf("it loaded as another model, or gave %v", err)
		}
	})
}

// Each number of the header in turn is made absurd, inside a sound archive.
func TestAlteredHeadersAreRefusedOrUsable(t *testing.T) {
	path := saved(t, must(pinnlib.Init(parse(t), onGo("")))(t))
	entries := entriesOf(t, path)
	header := entries["header.json"]
	for _, at := range regexp.MustCompile(`[:\[,](-?[\d.]+)`).FindAllSubmatchIndex(header, -1) {
		for _, number := range []string{"-1", "0", "4000000000"} {
			loadsOrRefuses(t, path, repacked(t, entries, "header.json", slices.Concat(header[:at[2]], []byte(number), header[at[3]:])))
		}
	}
}

func loadsOrRefuses(t *testing.T, path string, content []byte) {
	if m, err := pinnlib.LoadModel(writeFile(t, path, content), "go"); err != nil {
		wantBadInput(t, err, path)
	} else {
		must(m.Predict(mat.NewDense(1, len(m.Problem().Domain), nil)))(t)
	}
}

// The fuzzer changes the header inside a sound archive, or the checksums would stop it at the door.
func FuzzLoadModel(f *testing.F) {
	path := saved(f, must(pinnlib.Init(parse(f), pinnlib.Options{Backend: "go"}))(f))
	entries := entriesOf(f, path)
	f.Add(entries["header.json"], uint16(math.MaxUint16))
	f.Add([]byte(`{"problem":{"domain":[{"name":"t","min":0,"max":2}]},"shape":{"head":{"time":0,"windows":[`+
		`{"fields":1,"bases":[{"axis":{"name":"t","min":0,"max":1},"bands":[{"frequency":0,"degree":2},{"frequency":3,"degree":0}]}]},`+
		`{"fields":1,"bases":[{"axis":{"name":"t","min":1,"max":2},"bands":[{"frequency":0,"degree":1}]}]}]}}}`), uint16(7))
	f.Fuzz(func(t *testing.T, header []byte, count uint16) {
		entries := maps.Clone(entries)
		entries["parameters.f64"] = entries["parameters.f64"][:min(8*int(count), len(entries["parameters.f64"]))]
		loadsOrRefuses(t, path, repacked(t, entries, "header.json", header))
	})
}

// The first release was interrupted at its ninth step.
func TestAnAutomaticRunOfTheFirstReleaseGoesOnFromItsModel(t *testing.T) {
	const from = "testdata/automatic-run-v1"
	p, dir := must(pinnlib.ReadProblem(filepath.Join(from, "problem.toml")))(t), t.TempDir()
	writeFile(t, filepath.Join(dir, "model.pinn"), must(os.ReadFile(filepath.Join(from, "model.pinn")))(t))
	p.Training.Tolerance = 1e-4
	if r := solve(t, p, onGo(dir)); !r.Converged || r.Steps <= 9 || r.RelL2 > 1e-4 {
		t.Error(r)
	}
}
