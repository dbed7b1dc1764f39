package pinnlib

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/bad"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// readData adds one term for each observed field: "name", or "name.field" if the problem has several fields.
func (c *compiled) readData() error {
	s := c.system
	for _, name := range sortedKeys(c.problem.Data) {
		if _, taken := c.problem.Equations[name]; taken {
			return bad.Input("data %q has the name of an equation; rename one of them", name)
		}
		rows, fields, err := c.rows(c.problem.Data[name])
		if err != nil {
			return bad.Input("data %q: %w", name, err)
		}
		axes, terms, whole := len(s.Axes), len(s.Terms), -1
		for k, field := range fields {
			var observed []int
			for i, v := range rows[axes+k] {
				if !math.IsNaN(v) {
					observed = append(observed, i)
				}
			}
			site := len(s.Sites)
			switch {
			case len(observed) == 0:
				continue
			case len(observed) < rows.Len():
				s.Sites = append(s.Sites, system.Site{Rows: rows.Pick(observed)})
			case whole < 0:
				whole, s.Sites = site, append(s.Sites, system.Site{Rows: rows})
			default: // Fields with no gaps share their points.
				site = whole
			}
			term := system.Term{Name: name, Site: site}
			if len(s.Fields) > 1 {
				term.Name += "." + field
			}
			term.Residual = expr.New(expr.OpSub, expr.Field(expr.Jet{Field: slices.Index(s.Fields, field)}), expr.Column(axes+k))
			s.Terms = append(s.Terms, term)
		}
		if len(s.Terms) == terms {
			return bad.Input("data %q holds no observation within the domain; check its columns and the domain", name)
		}
	}
	return nil
}

// rows returns the axes and then the observed fields, which it also names.
func (c *compiled) rows(d Data) (rows system.Points, fields []string, err error) {
	axes, seen := c.system.Axes, 0
	visit := func(t *dataset.Table) error {
		var keep []int
		for i := range t.Len() {
			inside := true
			for a, column := range t.Columns {
				v := column[i]
				if math.IsInf(v, 0) || a < len(axes) && math.IsNaN(v) {
					return fmt.Errorf("row %d has %s = %v; correct or remove it", seen+i+1, t.Names[a], v)
				}
				// The margin admits coordinates that were rounded to float32.
				if a < len(axes) && !axes[a].Periodic && math.Abs(axes[a].Unit(v)) > 0.5+1e-6 {
					if inside = false; !d.Crop {
						return fmt.Errorf("row %d has %s = %v, outside the domain [%v, %v]; widen the domain, or set crop = true to leave such rows out",
							seen+i+1, axes[a].Name, v, axes[a].Min, axes[a].Max)
					}
				}
			}
			if inside {
				keep = append(keep, i)
			}
		}
		rows, fields, seen = rows.Append(system.Points(t.Columns).Pick(keep)), t.Names[len(axes):], seen+t.Len()
		return nil
	}
	layout := dataset.Layout{Axes: c.scope.Axes, Fields: c.system.Fields, Columns: d.Columns}
	switch {
	case (d.File == "") == (d.Table == nil):
		err = errors.New("give either a file or a table")
	case d.Table == nil:
		err = dataset.Scan(d.File, layout, visit)
	default:
		var t *dataset.Table
		if t, err = arrange(d.Table, layout); err == nil {
			err = visit(t)
		}
	}
	return rows, fields, err
}

// arrange puts a table's columns in the order that a file's would have.
func arrange(t *dataset.Table, layout dataset.Layout) (*dataset.Table, error) {
	if len(t.Names) != len(t.Columns) || slices.ContainsFunc(t.Columns, func(c []float64) bool { return len(c) != t.Len() }) {
		return nil, errors.New("the table needs one name a column, and columns of equal length")
	}
	out := &dataset.Table{}
	for i, name := range slices.Concat(layout.Axes, layout.Fields) {
		wanted := cmp.Or(layout.Columns[name], name)
		if column := t.Column(wanted); column != nil {
			out.Names, out.Columns = append(out.Names, name), append(out.Columns, column)
		} else if i < len(layout.Axes) || wanted != name {
			return nil, fmt.Errorf("the table has no column %q, only %s", wanted, strings.Join(t.Names, ", "))
		}
	}
	return out, nil
}
