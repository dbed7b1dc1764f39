package projecttest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// GoMLX uses cgo, so a build for another system needs that system's C compiler. A type check of our packages and
// their tests does not, if it takes the names from C on trust.
func TestPackagesTypeCheckOnOtherSystems(t *testing.T) {
	for _, platform := range []string{"windows/amd64", "darwin/arm64"} {
		t.Run(platform, func(t *testing.T) {
			t.Parallel()
			system, processor, _ := strings.Cut(platform, "/")
			all := load(t, packages.Config{
				Dir:   root,
				Env:   append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=1"),
				Mode:  packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps,
				Tests: true,
			})
			positions := token.NewFileSet()
			for p := range packages.Postorder(all) {
				p.Types = typeCheck(t, positions, p)
			}
		})
	}
}

// typeCheck reports the errors in a package of ours. Of any other it reads only the declarations.
func typeCheck(t *testing.T, positions *token.FileSet, p *packages.Package) *types.Package {
	if p.PkgPath == "unsafe" {
		return types.Unsafe
	}
	var files []*ast.File
	for _, name := range p.GoFiles {
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		check(t, err)
		files = append(files, file)
	}
	ours := strings.HasPrefix(p.PkgPath, module)
	config := types.Config{
		Importer:         importsOf{p},
		FakeImportC:      true,
		IgnoreFuncBodies: !ours,
		Error: func(err error) {
			if ours {
				t.Error(err)
			}
		},
	}
	checked, _ := config.Check(p.PkgPath, positions, files, nil)
	return checked
}

type importsOf struct{ *packages.Package }

func (p importsOf) Import(path string) (*types.Package, error) { return p.Imports[path].Types, nil }
