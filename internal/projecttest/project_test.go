// Package projecttest checks the project as a whole: the promises of the last release, other operating systems,
// the size of the module, and the notebooks.
package projecttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/multiscalepinn/multiscalepinn"

// root is the checkout.
var root, _ = filepath.Abs("../..")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func goCommand(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return string(out)
}

// load returns all the packages of a checkout.
func load(t *testing.T, config packages.Config) []*packages.Package {
	t.Helper()
	if testing.Short() {
		t.Skip("it does not depend on the backend")
	}
	all, err := packages.Load(&config, "./...")
	check(t, err)
	if packages.PrintErrors(all) > 0 || len(all) == 0 {
		t.Fatalf("the packages in %s do not load", config.Dir)
	}
	return all
}

// Go leaves a folder that has its own go.mod out of the module that importers download.
func TestModuleLeavesOutFiguresAndRecords(t *testing.T) {
	for _, folder := range []string{"data", "figures", "notebooks"} {
		if _, err := os.Stat(filepath.Join(root, folder, "go.mod")); err != nil {
			t.Errorf("importers would download %s: %v", folder, err)
		}
	}
}
