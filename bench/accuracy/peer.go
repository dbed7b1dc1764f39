package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

const peersFolder = "bench/peers"

// peer is a script that solves one case at a level of its ladder; see bench/peers/points.py.
type peer struct {
	Package string
	// Lines are the script's own, and SharedLines those of the modules beside it that it imports, but for points.py.
	Lines, SharedLines int
}

func scriptPath(name string) string {
	return filepath.Join(peersFolder, strings.ReplaceAll(name, "-", "_")+".py")
}

var (
	peerPackage = regexp.MustCompile(`scikit-fem|Dedalus`)
	docstring   = regexp.MustCompile(`(?ms)^\s*r?""".*?"""`)
	imported    = regexp.MustCompile(`(?m)^(?:from|import) (\w+)`)
)

// findPeer reports whether a case has a script that is a fair rival, which its first line says.
func findPeer(name string) (p peer, found bool) {
	script, _ := os.ReadFile(scriptPath(name)) // With no file there is no package.
	first, _, _ := strings.Cut(string(script), "\n")
	p = peer{Package: peerPackage.FindString(first), Lines: len(codeLines(string(script)))}
	for _, match := range imported.FindAllStringSubmatch(string(script), -1) {
		if module, err := os.ReadFile(scriptPath(match[1])); err == nil && match[1] != "points" {
			p.SharedLines += len(codeLines(string(module)))
		}
	}
	return p, p.Package != "" && !strings.Contains(strings.ToLower(first), "reference only")
}

// codeLines leaves the blanks, comments and docstrings out of Python or TOML.
func codeLines(text string) (lines []string) {
	for line := range strings.SplitSeq(docstring.ReplaceAllString(text, ""), "\n") {
		if trimmed := strings.TrimSpace(line); trimmed != "" && trimmed[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// warmUp loads the peers' packages once, so that no timed run waits for the disk or for Python's compiler.
func warmUp(python string) error {
	if out, err := exec.Command(python, "-c", "import dedalus.public, gmsh, meshio, skfem").CombinedOutput(); err != nil {
		return fmt.Errorf("%s cannot load the peers, which `make peers` installs: %w\n%s", python, err, out)
	}
	return nil
}

// run times one level, from the start of its process to the end. Beyond the limit it fails with context.DeadlineExceeded.
func (p peer) run(python string, c course, level int, limit time.Duration) (m mark, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	out := filepath.Join(filepath.Dir(c.points), fmt.Sprint("level", level, ".npz"))
	cmd := exec.CommandContext(ctx, python, scriptPath(c.name), fmt.Sprint(level), c.points, out)
	if cmd.WaitDelay = time.Second; p.Package == "Dedalus" {
		cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "NUMEXPR_MAX_THREADS=1") // as its manual asks
	}
	began := time.Now()
	said, err := cmd.CombinedOutput()
	m = mark{Seconds: time.Since(began).Seconds(), At: fmt.Sprint("level ", level)}
	if err != nil {
		text := strings.TrimSpace(string(said))
		return m, cmp.Or(ctx.Err(), fmt.Errorf("%s: %s (%w)", m.At, text[strings.LastIndex(text, "\n")+1:], err))
	}
	arrays, err := dataset.ReadNPZ(out)
	if err != nil {
		return m, err
	}
	values := map[string][]float64{}
	for name, array := range arrays {
		values[name] = array.Values
	}
	m.Error, err = c.errorOf(values)
	return m, err
}
