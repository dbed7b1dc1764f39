package pinnlib

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Observations are the data of one term, without the gaps.
type Observations struct {
	// Name is the term's, as in [Result.Noise], and Of the field, definition or unknown function that is observed.
	Name, Of string
	// Points has a row for each of the Values. Sigmas is nil unless the problem gives them.
	Points         *mat.Dense
	Values, Sigmas []float64
}

// Observations returns a copy of the data that the model was fitted to. One from [LoadModel] has none.
func (m *Model) Observations() (all []Observations) {
	s := m.system
	for _, t := range s.Terms {
		if !s.IsData(t) {
			continue
		}
		rows := s.Sites[t.Site].Rows
		o := Observations{Name: t.Name, Of: s.Fields[0], Points: mat.NewDense(rows.Len(), len(s.Axes), nil)}
		if _, onlyField := m.problem.Data[t.Name]; !onlyField {
			o.Of = t.Name[strings.LastIndex(t.Name, ".")+1:]
		}
		for a := range s.Axes {
			o.Points.SetCol(a, rows[a])
		}
		if o.Values = slices.Clone(t.Residual.Args[1].Eval(expr.Env{Columns: rows})); t.Sigma != nil {
			o.Sigmas = slices.Clone(t.Sigma.Eval(expr.Env{Columns: rows}))
		}
		all = append(all, o)
	}
	return all
}

// observations are what one set of data holds.
type observations struct {
	rows  system.Points // the axes, the values observed, and then any column of deviations
	names []string      // of what is observed
}

func (c *compiled) readData() (map[string]observations, error) {
	observed := map[string]observations{}
	for _, name := range sortedKeys(c.problem.Data) {
		if _, taken := c.problem.Equations[name]; taken {
			return nil, usererror.Input("data %q has the name of an equation; rename one of them", name)
		}
		rows, names, err := c.rows(c.problem.Data[name])
		if err != nil {
			return nil, usererror.Input("data %q: %w", name, err)
		}
		observed[name] = observations{rows, names}
	}
	return observed, nil
}

func (c *compiled) addData(observed map[string]observations) error {
	for _, name := range sortedKeys(observed) {
		before := len(c.system.Terms)
		if err := c.addObservations(name, observed[name]); err != nil {
			return usererror.Input("data %q: %w", name, err)
		}
		if len(c.system.Terms) == before {
			return usererror.Input("data %q holds no observation within the domain; check its columns and the domain", name)
		}
	}
	return nil
}

// addObservations adds one term for each thing observed: "name.thing", or "name" for a problem's only field.
func (c *compiled) addObservations(name string, o observations) error {
	s, d := c.system, c.problem.Data[name]
	axes, whole := len(s.Axes), -1
	for k, thing := range o.names {
		var kept []int
		for i, v := range o.rows[axes+k] {
			if !math.IsNaN(v) {
				kept = append(kept, i)
			}
		}
		site := len(s.Sites)
		switch {
		case len(kept) == 0:
			continue
		case len(kept) < o.rows.Len():
			s.Sites = append(s.Sites, system.Site{Rows: o.rows.Pick(kept)})
		case whole < 0:
			whole, s.Sites = site, append(s.Sites, system.Site{Rows: o.rows})
		default: // Those with no gaps share their points.
			site = whole
		}
		e, err := c.scope.Parse(thing)
		if err = cmp.Or(err, checkIntegrals(e)); err != nil {
			return err
		}
		if e.UsesNormal(axes) {
			return fmt.Errorf("%s holds the normal, which rows of data lack; define it along an axis", thing)
		}
		term := system.Term{Name: name + "." + thing, Residual: expr.New(expr.OpSub, e, expr.Column(axes+k)), Site: site}
		if slices.Equal(s.Fields, []string{thing}) {
			term.Name = name
		}
		if d.SigmaColumn != "" {
			term.Sigma = expr.Column(len(o.rows) - 1)
		} else if d.Sigma > 0 {
			term.Sigma = expr.Number(d.Sigma)
		}
		s.Terms = append(s.Terms, term)
	}
	return nil
}

// observable names what data may hold: the fields, the unknown functions, and the definitions that depend on either.
func (c *compiled) observable() []string {
	names := slices.Concat(c.system.Fields, sortedKeys(c.problem.UnknownFunctions))
	for _, name := range sortedKeys(c.problem.Definitions) {
		if e, err := c.scope.Resolve(name); err == nil && !e.Known() {
			names = append(names, name)
		}
	}
	return names
}

// layout seeks some of the problem's names in a file, and keeps its other names from standing for them.
func (p Problem) layout(axes, fields []string, columns map[string]string) dataset.Layout {
	names := slices.Concat(p.Fields, sortedKeys(p.Definitions), sortedKeys(p.Tables), sortedKeys(p.UnknownFunctions))
	for _, axis := range p.Domain {
		names = append(names, axis.Name)
	}
	sought := func(name string) bool { return slices.Contains(axes, name) || slices.Contains(fields, name) }
	return dataset.Layout{Axes: axes, Fields: fields, Columns: columns, Reserved: slices.DeleteFunc(names, sought)}
}

// columnNames writes a file's integers as "#3", which is a column's number even where a cell of the first row is 3.
func columnNames(columns map[string]formula) map[string]string {
	names := texts(columns)
	for name, given := range columns {
		if _, isInteger := given.(int64); isInteger {
			names[name] = "#" + names[name]
		}
	}
	return names
}

// sigmas are the deviations of noise that are given as numbers, by set of data.
func (p Problem) sigmas() (sigmas map[string]float64) {
	for name, d := range p.Data {
		if d.Sigma != 0 {
			sigmas = with(sigmas, name, d.Sigma)
		}
	}
	return sigmas
}

// sigmaName is what a column of deviations is sought as. No name of a problem has a space.
const sigmaName = "the sigma"

// rows returns the axes, what is observed, which it also names, and then any column of deviations.
func (c *compiled) rows(d Data) (rows system.Points, names []string, err error) {
	axes, seen := c.system.Axes, 0
	layout := c.problem.layout(c.scope.Axes, c.observable(), maps.Clone(d.Columns))
	if d.SigmaColumn != "" {
		layout.Fields, layout.Columns = append(layout.Fields, sigmaName), with(layout.Columns, sigmaName, d.SigmaColumn)
	}
	visit := func(t *dataset.Table) error {
		keep, err := c.rowsToKeep(d, t, seen)
		rows, names, seen = rows.Append(system.Points(t.Columns).Pick(keep)), t.Names[len(axes):], seen+t.Len()
		return err
	}
	switch {
	case (d.File == "") == (d.Table == nil):
		err = errors.New("give either a file or a table")
	case d.Sigma < 0 || system.NotFinite(d.Sigma) || d.Sigma > 0 && d.SigmaColumn != "":
		err = errors.New("give sigma either as a positive number or as a column")
	case d.Table == nil:
		err = dataset.Scan(d.File, layout, visit)
	default:
		var t *dataset.Table
		if t, err = d.Table.Select(layout); err == nil {
			err = visit(t)
		}
	}
	return rows, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == sigmaName }), err
}

// dataMargin is the share of an axis by which a row may miss the domain, as a coordinate in float32 does.
const dataMargin = 1e-6

// rowsToKeep checks a chunk of rows, of which so many came before, and lists those that are in the domain.
func (c *compiled) rowsToKeep(d Data, t *dataset.Table, before int) (keep []int, err error) {
	const remedy = "or set crop = true to leave such rows out"
	axes, nearShape := c.system.Axes, c.nearShape(t.Columns)
	for i := range t.Len() {
		inside, observed := true, false
		for a, column := range t.Columns {
			v := column[i]
			switch {
			case math.IsInf(v, 0), a < len(axes) && math.IsNaN(v), t.Names[a] == sigmaName && observed && !(v > 0):
				return nil, fmt.Errorf("row %d has %s = %v; correct or remove it", before+i+1, t.Names[a], v)
			case a >= len(axes):
				observed = observed || !math.IsNaN(v)
			case !axes[a].Periodic && math.Abs(axes[a].Unit(v)) > 0.5+dataMargin:
				if inside = false; !d.Crop {
					return nil, fmt.Errorf("row %d has %s = %v, outside the domain [%v, %v]; widen the domain, %s",
						before+i+1, axes[a].Name, v, axes[a].Min, axes[a].Max, remedy)
				}
			}
		}
		if inside && !nearShape(i) {
			if inside = false; observed && !d.Crop {
				return nil, fmt.Errorf("row %d, at %s, is outside the shape; correct it, %s",
					before+i+1, pointText(c.scope.Axes, t.Columns, i), remedy)
			}
		}
		if inside {
			keep = append(keep, i)
		}
	}
	return keep, nil
}

// shapeMargin is the share of the box by which a row may miss the shape, as a point of its edge typed to four digits does.
const shapeMargin = 1e-4

// nearShape tells of each of the points whether the shape may hold within that margin of it.
func (c *compiled) nearShape(points system.Points) func(i int) bool {
	axes, shape := c.system.Axes, c.system.Domain.Shape
	low, high := make([]float64, len(axes)), make([]float64, len(axes))
	return func(i int) bool {
		if shape == nil {
			return true
		}
		for a, axis := range axes {
			x := axis.Wrap(points[a][i])
			low[a], high[a] = x-shapeMargin*axis.Length(), x+shapeMargin*axis.Length()
		}
		_, may := shape.Range(low, high)
		return may > 0
	}
}
