package paper

import (
	"context"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/paper/grayscott"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

//go:embed problems/*.toml
var problemFiles embed.FS

// Names lists the paper's problems, in the order of its sections.
func Names() []string { return []string{"poisson", "heat", "wave", "gray-scott"} }

// Problem returns one of [Names] with its network and training. The data of gray-scott, 257 MB, are made on
// first use and kept in the user's cache directory. Meanwhile progress, unless nil, is called for each snapshot.
func Problem(ctx context.Context, name string, progress func(done, total int)) (pinnlib.Problem, error) {
	text, err := problemFiles.ReadFile("problems/" + name + ".toml")
	if err != nil {
		return pinnlib.Problem{}, usererror.Input("the paper has no problem %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	p, err := pinnlib.ParseProblem(string(text))
	if err != nil || name != "gray-scott" {
		return p, err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return pinnlib.Problem{}, fmt.Errorf("there is nowhere to keep the Gray-Scott data: %w", err)
	}
	observed := p.Data["observed"]
	observed.File = filepath.Join(cache, "multiscalepinn", observed.File)
	p.Data["observed"] = observed
	return p, grayscott.Ensure(ctx, observed.File, progress)
}
