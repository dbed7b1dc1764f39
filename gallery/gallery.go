// Package gallery holds example problems with their readings, so that they ship with the command.
// The paper's four are in package paper.
package gallery

import (
	"embed"
	"encoding/csv"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

//go:embed *.toml readings pinnacle/*.toml pinnacle/tables
var files embed.FS

const pinnacleFolder = "pinnacle"

// Names lists all the problems: our own in alphabetical order, and then [Pinnacle].
func Names() []string { return slices.Concat(namesIn("."), Pinnacle()) }

// Pinnacle lists the 22 cases of the PINNacle benchmark.
func Pinnacle() []string { return namesIn(pinnacleFolder) }

func namesIn(folder string) (names []string) {
	paths, _ := fs.Glob(files, path.Join(folder, "*.toml")) // The pattern is well formed.
	for _, p := range paths {
		names = append(names, strings.TrimSuffix(path.Base(p), ".toml"))
	}
	return names
}

// Text returns the file of one of [Names], or a table of readings by the path that its problem gives.
func Text(name string) (string, error) {
	for _, folder := range []string{"", pinnacleFolder + "/"} {
		for _, extension := range []string{".toml", ""} {
			if text, err := files.ReadFile(folder + name + extension); err == nil {
				return string(text), nil
			}
		}
	}
	return "", usererror.Input("there is no example %q; `pinn examples` lists them", name)
}

// Problem returns one of [Names] with its readings, and with any of its constants replaced as by
// [pinnlib.ParseProblemWith].
func Problem(name string, constants map[string]string) (pinnlib.Problem, error) {
	text, err := Text(name)
	if err != nil {
		return pinnlib.Problem{}, err
	}
	p, err := pinnlib.ParseProblemWith(text, constants)
	if err != nil {
		return pinnlib.Problem{}, err
	}
	for key, data := range p.Data {
		if data.Table, err = readings(data.File); err != nil {
			return pinnlib.Problem{}, err
		}
		data.File = ""
		p.Data[key] = data
	}
	return p, nil
}

// readings reads one of our own tables, which have a header and then only numbers.
func readings(file string) (*dataset.Table, error) {
	text, err := Text(file)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	}
	table := &dataset.Table{Names: rows[0], Columns: make([][]float64, len(rows[0]))}
	for _, row := range rows[1:] {
		for k, cell := range row {
			value, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, err
			}
			table.Columns[k] = append(table.Columns[k], value)
		}
	}
	return table, nil
}
