package pinnlib

import "github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"

// Problem is a set of equations on a box or a part of it, and optionally how to solve them. It is a problem file as a Go value.
type Problem struct {
	// Domain lists the axes in order. The axis called t is time.
	Domain []Axis `json:"domain"`
	// Fields names the unknown functions. The default is one field, u.
	Fields []string `json:"fields,omitempty"`
	// Periodic names the axes along which all fields are exactly periodic.
	Periodic []string `json:"periodic,omitempty"`
	// Shape is the condition that picks the domain out of the box, such as "not hole". Empty, it is the whole box.
	Shape string `json:"shape,omitempty"`
	// Regions are parts of space that the shape, places and conditions can name.
	Regions map[string]Region `json:"regions,omitempty"`
	// Definitions name expressions of the axes, the fields, their derivatives and one another.
	Definitions map[string]string `json:"definitions,omitempty"`
	// Constants are numbers that equations can name.
	Constants map[string]float64 `json:"constants,omitempty"`
	// Unknowns are numbers that are learned with the fields.
	Unknowns map[string]Unknown `json:"unknowns,omitempty"`
	// UnknownFunctions are functions that are learned with the fields. In a file they are [unknowns] that have `of`.
	UnknownFunctions map[string]UnknownFunction `json:"unknown_functions,omitempty"`
	// Tables are known functions that are given by their values.
	Tables map[string]Table `json:"tables,omitempty"`
	// Equations maps a name to "left = right", over the whole domain or followed by a place such
	// as "at x = 0 or x = 1" or "on boundary". Each is one loss term.
	Equations map[string]string `json:"equations,omitempty"`
	// Data maps a name to observations. Each observed field, definition or unknown function is one loss term.
	Data map[string]Data `json:"data,omitempty"`
	// Functions enter equations by name: f(x, 2*t) passes those arguments, and a bare f passes all
	// the coordinates. They must be safe for concurrent use, and are not saved with a model.
	Functions map[string]func(args ...float64) float64 `json:"-"`
	// Exact maps a field or an unknown function to its true solution, which only ever scores a result.
	Exact map[string]string `json:"exact,omitempty"`
	// Guess maps a field to the expression from which a solve starts, which picks the branch of a nonlinear problem.
	Guess map[string]string `json:"guess,omitempty"`
	// Outputs name numbers to report: expressions of constants, unknowns, integrals and other outputs, or the value
	// at a point, such as "u at x = 0.5".
	Outputs map[string]string `json:"outputs,omitempty"`

	Network  Network  `json:"network,omitzero"`
	Training Training `json:"training,omitzero"`
}

// Axis is one side of the domain.
type Axis struct {
	Name string  `json:"name"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`
}

// Region is a part of space, which is every axis but t. Give a condition, a polygon or a file.
type Region struct {
	// Condition is such as "ball(0, 0, 1) and not x < 0".
	Condition string `json:"condition,omitempty"`
	// Polygon lists vertices in the first two axes of space, either way round.
	Polygon [][2]float64 `json:"polygon,omitempty"`
	// File is a table of a polygon's vertices, with a column for each of those axes. They are saved with a model.
	File string `json:"file,omitempty"`
	// Columns is as for Data.
	Columns map[string]string `json:"columns,omitempty"`
}

// Table is a known function, which an expression uses by its bare name. Give a file, or a grid and its values.
// Either way it is saved with a model.
type Table struct {
	// Of names its inputs: axes, fields or definitions.
	Of []string `json:"of"`
	// Interpolation is "cubic", which is the default, "linear" or "nearest".
	Interpolation string `json:"interpolation,omitempty"`
	// File has a column for each input and one with the table's name, and a row for each point of a full grid.
	File string `json:"file,omitempty"`
	// Columns is as for Data.
	Columns map[string]string `json:"columns,omitempty"`
	// Grid has the rising coordinates of each input, and Values one for each combination, the last input fastest.
	Grid   [][]float64 `json:"grid,omitempty"`
	Values []float64   `json:"values,omitempty"`
}

// UnknownFunction is a function to be learned, which an expression uses by its bare name.
type UnknownFunction struct {
	// Of names its inputs: axes or, for a law, fields and definitions.
	Of []string `json:"of"`
	// Start is its first value everywhere. A positive one is learned through its logarithm.
	Start    float64 `json:"start"`
	Positive bool    `json:"positive,omitempty"`
	// Range has the least and the greatest value of an input that holds a field. Where it is absent, it is that of
	// the observations and the initial and boundary values.
	Range map[string][2]float64 `json:"range,omitempty"`
}

// Unknown is a number to be learned. A positive one is learned through its logarithm.
type Unknown struct {
	Start    float64 `json:"start"`
	Positive bool    `json:"positive,omitempty"`
}

// Data is observations of some of the fields, from a file or a table. NaN is a gap.
type Data struct {
	// File is a CSV, TSV, XLSX, MAT, NPY or NPZ file.
	File string `json:"file,omitempty"`
	// Table, in place of File, has columns named after the axes and fields.
	Table *dataset.Table `json:"-"`
	// Columns maps an axis or field to its name in the data, where the two differ.
	Columns map[string]string `json:"columns,omitempty"`
	// Crop leaves out the rows that lie outside the domain, which are otherwise an error.
	Crop bool `json:"crop,omitempty"`
	// Sigma is the standard deviation of the noise, where it is known, and SigmaColumn names a column that gives it
	// row by row. Give one at most.
	Sigma       float64 `json:"sigma,omitempty"`
	SigmaColumn string  `json:"sigma_column,omitempty"`
}
