package projecttest

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// All in testdata was made by the last release, commit 5f042eb, so these tests need no Git history.
// After the next release, `go test ./internal/projecttest -run API -record .` takes down its API.
var record = flag.String("record", "", "record the API of the checkout in this `folder`, relative to the root")

// publicPackages maps the name of each package's file in testdata/api to the package.
func publicPackages(t *testing.T, checkout string) map[string]*packages.Package {
	public := map[string]*packages.Package{}
	config := packages.Config{Dir: checkout, Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes}
	for _, p := range load(t, config) {
		if p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains(p.PkgPath, "/internal/") {
			public[strings.ReplaceAll(strings.TrimPrefix(p.PkgPath, module+"/"), "/", ".")] = p
		}
	}
	return public
}

func TestAPIOfTheReleaseIsKept(t *testing.T) {
	if *record != "" {
		for name, p := range publicPackages(t, filepath.Join(root, *record)) {
			var api bytes.Buffer
			check(t, gcexportdata.Write(&api, nil, p.Types)) // With no positions, which would hold this machine's paths.
			check(t, os.WriteFile(filepath.Join("testdata/api", name), api.Bytes(), 0o644))
		}
	}
	today := publicPackages(t, root)
	recorded, err := os.ReadDir("testdata/api")
	check(t, err)
	for _, file := range recorded {
		p := today[file.Name()]
		if p == nil {
			t.Errorf("package %s is gone", file.Name())
			continue
		}
		api, err := os.ReadFile(filepath.Join("testdata/api", file.Name()))
		check(t, err)
		released, err := gcexportdata.Read(bytes.NewReader(api), token.NewFileSet(), map[string]*types.Package{}, p.PkgPath)
		check(t, err)
		for _, change := range apidiff.Changes(released, p.Types).Changes {
			if !change.Compatible {
				t.Errorf("%s: %s", p.PkgPath, change.Message)
			}
		}
	}
}

// The program is built as a user's would be, in a module of its own. It finds the runs that it made under the
// release, and must print what it printed then.
func TestProgramOfTheReleaseGivesTheSameValues(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a program")
	}
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/program")))
	goCommand(t, dir, "mod", "init", "program")
	goCommand(t, dir, "work", "init", ".", root)
	got := strings.Split(goCommand(t, dir, "run", "."), "\n")
	printed, err := os.ReadFile("testdata/program/output.txt")
	check(t, err)
	want := strings.Split(string(printed), "\n")
	if len(got) != len(want) {
		t.Fatalf("it printed:\n%s", strings.Join(got, "\n"))
	}
	for i := range want {
		if !sameLine(got[i], want[i]) {
			t.Errorf("got  %s\nwant %s", got[i], want[i])
		}
	}
}

// sameLine compares lines "label = number", up to the rounding that differs between backends and processors.
func sameLine(got, want string) bool {
	rounding := 1e-9
	gotLabel, gotText, _ := strings.Cut(got, " = ")
	wantLabel, wantText, _ := strings.Cut(want, " = ")
	if wantLabel == "standard error" { // The release left out the degrees of freedom that a fit to six readings uses.
		rounding = 2e-3
	}
	a, err := strconv.ParseFloat(gotText, 64)
	b, _ := strconv.ParseFloat(wantText, 64)
	return got == want || err == nil && gotLabel == wantLabel && math.Abs(a-b) <= rounding*max(1, math.Abs(b))
}
