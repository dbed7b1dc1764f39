// Package docs_test runs the manual's snippets.
package docs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// base is the problem that a TOML snippet of settings is added to, and that Go snippets know as problem.
const base = `
domain = { x = [0, 1], t = [0, 1] }
equations = { pde = "u_t = u_xx/pi^2", start = "u = sin(pi*x) at t = 0", ends = "u = 0 at x = 0 or x = 1" }
`

const program = `package main

import (
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/ntk"
)

var problem, _ = pinnlib.ParseProblem(%q)

func main() {%s}
`

var (
	fence    = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```")
	fileName = regexp.MustCompile(`^# (\S+\.toml)\n`)
	link     = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
)

func pages(t *testing.T) (paths []string) {
	for _, pattern := range []string{"../README.md", "*.md", "../data/README.md"} {
		paths = append(paths, must(filepath.Glob(pattern))(t)...)
	}
	return paths
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func write(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	return must(path, os.WriteFile(path, []byte(text), 0o644))(t)
}

func run(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", cmd, err, out)
	}
}

func TestSnippets(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and runs several programs")
	}
	pinn, statements := filepath.Join(t.TempDir(), "pinn"), ""
	run(t, "..", "go", "build", "-o", pinn, "./cmd/pinn")
	for _, page := range pages(t) {
		dir := t.TempDir()
		write(t, dir, "points.csv", "x,t\n0.5,0.25\n")
		write(t, dir, "readings.csv", "t,u\n0,1\n0.2,0.67\n0.4,0.45\n0.6,0.3\n0.8,0.2\n1,0.14\n")
		for _, match := range fence.FindAllStringSubmatch(string(must(os.ReadFile(page))(t)), -1) {
			language, text := match[1], match[2]
			switch name := fileName.FindStringSubmatch(text); {
			case language == "go" && strings.HasPrefix(text, "package "):
				run(t, "..", "go", "run", write(t, dir, "main.go", text))
			case language == "go":
				statements += "\n{\n" + text + "}\n"
			case language == "toml" && name != nil:
				write(t, dir, name[1], text)
			case language == "toml":
				run(t, t.TempDir(), pinn, "solve", write(t, dir, "settings.toml", base+text), "--steps", "2")
			case language == "sh":
				runCommands(t, dir, pinn, text)
			}
		}
	}
	network := "network = { depth = 1, width = 8, embeddings = [{ sigmas = [1] }] }\ntraining = { method = 'adam', steps = 2 }"
	path := write(t, t.TempDir(), "main.go", fmt.Sprintf(program, base+network, statements))
	run(t, "..", "go", "tool", "goimports", "-w", path)
	run(t, "..", "go", "run", path)
}

// runCommands runs the lines that call pinn. It cuts solves short, and only checks the flags of what downloads or takes hours.
func runCommands(t *testing.T, dir, pinn, text string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) < 2 || words[0] != "pinn" {
			continue
		}
		if words[1] == "solve" {
			words = append(words, "--steps", "2")
		} else if !slices.Contains([]string{"predict", "plot", "diagnose"}, words[1]) {
			words = append(words, "--help")
		}
		run(t, dir, pinn, words[1:]...)
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(string(must(os.ReadFile(page))(t)), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}
