package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

// loadProblem returns the paper's problem of that name, or else reads a problem file, or else returns the gallery's
// problem. Each setting, NAME=VALUE, replaces a constant of the file.
func loadProblem(ctx context.Context, nameOrFile string, settings ...string) (pinnlib.Problem, error) {
	constants := map[string]string{}
	for _, setting := range settings {
		name, value, found := strings.Cut(setting, "=")
		name = strings.TrimSpace(name)
		if _, twice := constants[name]; !found || twice {
			return pinnlib.Problem{}, usererror.Input("--set is %q; give NAME=VALUE, once for each constant", setting)
		}
		constants[name] = value
	}
	if slices.Contains(paper.Names(), nameOrFile) {
		if len(settings) > 0 {
			return pinnlib.Problem{}, usererror.Input("--set changes a problem file, and %s is fixed by the paper; "+
				"copy its file from paper/problems, or from `pinn examples %[1]s`", nameOrFile)
		}
		return paper.Problem(ctx, nameOrFile, dataProgressTo(os.Stderr))
	}
	if info, err := os.Stat(nameOrFile); (err != nil || info.IsDir()) && slices.Contains(gallery.Names(), nameOrFile) {
		return gallery.Problem(nameOrFile, constants)
	}
	p, err := pinnlib.ReadProblemWith(nameOrFile, constants)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; give a problem file, one of %s, or a name from `pinn examples`", err, strings.Join(paper.Names(), ", "))
	}
	return p, err
}
