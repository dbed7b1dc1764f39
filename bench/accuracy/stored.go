package main

import (
	"fmt"
	"path/filepath"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// referencePath is where bench/peers/reference.py keeps a solution that it has computed.
func referencePath(name string) string {
	return filepath.Join("bench", "accuracy", "references", name+".npz")
}

// readReference reads a flat array for each axis, and for each field f the arrays f and f_coarser.
func readReference(path string, p pinnlib.Problem) (sample, error) {
	arrays, err := dataset.ReadNPZ(path)
	if err != nil {
		return sample{}, err
	}
	count := len(arrays[p.Domain[0].Name].Values)
	column := func(name string) []float64 {
		if values := arrays[name].Values; count > 0 && len(values) == count {
			return values
		}
		err = fmt.Errorf("%s has no array %s with a value for each point", path, name)
		return make([]float64, max(count, 1))
	}
	s := sample{
		points: mat.NewDense(max(count, 1), len(p.Domain), nil),
		values: map[string][]float64{}, coarser: map[string][]float64{},
	}
	for a, axis := range p.Domain {
		s.points.SetCol(a, column(axis.Name))
	}
	for _, field := range p.Fields {
		s.values[field], s.coarser[field] = column(field), column(field+"_coarser")
	}
	return s, err
}
