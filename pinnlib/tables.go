package pinnlib

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spline"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// readTable returns a table with the grid and values of its file, whose rows may come in any order.
func (p Problem) readTable(name string) (Table, error) {
	t := p.Tables[name]
	if err := checkInputCount(t.Of, maxTableInputs); err != nil {
		return t, err
	}
	if t.Grid != nil || t.Values != nil {
		return t, errors.New("give either a file, or a grid and its values")
	}
	var rows system.Points
	err := dataset.Scan(t.File, p.layout(t.Of, []string{name}, t.Columns), func(chunk *dataset.Table) error {
		var given []int
		for i, v := range chunk.Columns[len(t.Of)] {
			if !math.IsNaN(v) {
				given = append(given, i)
			}
		}
		if rows = rows.Append(system.Points(chunk.Columns).Pick(given)); rows.Len() > maxTableValues {
			return fmt.Errorf("a table may have up to %d values; thin it out", maxTableValues)
		}
		return nil
	})
	if err != nil {
		return t, err
	}
	grid, values, err := onGrid(t.Of, rows)
	return Table{Of: t.Of, Interpolation: t.Interpolation, Grid: grid, Values: values}, err
}

// sameCoordinate is the share of an input's range within which two coordinates differ only by rounding.
const sameCoordinate = 1e-12

// onGrid arranges rows of inputs and a value on the grid of their coordinates.
func onGrid(inputs []string, rows system.Points) (grid [][]float64, values []float64, err error) {
	if rows.Len() == 0 || slices.ContainsFunc(slices.Concat(rows...), system.NotFinite) {
		return nil, nil, errors.New("it needs rows in which every input and the value are finite numbers")
	}
	indices, size, counts := make([]int, rows.Len()), 1, []string{}
	for k, input := range inputs {
		nodes := distinct(rows[k])
		grid, counts = append(grid, nodes), append(counts, fmt.Sprintf("%d of %s", len(nodes), input))
		size = min(size*len(nodes), rows.Len()+1)
		for i, x := range rows[k] {
			indices[i] = indices[i]*len(nodes) + sort.Search(len(nodes), func(j int) bool { return nodes[j] > x }) - 1
		}
	}
	values = slices.Repeat([]float64{math.NaN()}, size)
	for i := 0; i < rows.Len() && size <= rows.Len(); i++ {
		value, earlier := rows[len(inputs)][i], values[indices[i]]
		if !math.IsNaN(earlier) && earlier != value {
			return nil, nil, fmt.Errorf("it has both %v and %v at %s; keep one, and write a jump with if()",
				earlier, value, pointText(inputs, rows, i))
		}
		values[indices[i]] = value
	}
	if slices.ContainsFunc(values, math.IsNaN) {
		return nil, nil, fmt.Errorf("several inputs need a full grid, with a value for every combination of its %s, and it has %d values",
			strings.Join(counts, " and "), rows.Len())
	}
	return grid, values, nil
}

// distinct sorts coordinates, and keeps the least of those that differ only by rounding.
func distinct(coordinates []float64) (nodes []float64) {
	sorted := slices.Sorted(slices.Values(coordinates))
	tolerance := sameCoordinate * (sorted[len(sorted)-1] - sorted[0])
	for _, x := range sorted {
		if len(nodes) == 0 || x-nodes[len(nodes)-1] > tolerance {
			nodes = append(nodes, x)
		}
	}
	return nodes
}

func checkInputCount(of []string, most int) error {
	if len(of) == 0 || len(of) > most || len(slices.Compact(slices.Sorted(slices.Values(of)))) < len(of) {
		return fmt.Errorf(`it needs from 1 to %d different inputs, such as of = ["x"], and has %q`, most, of)
	}
	return nil
}

// inputs parses the names under `of`.
func (c *compiled) inputs(of []string, most int) (inputs []*expr.Expr, err error) {
	if err := checkInputCount(of, most); err != nil {
		return nil, err
	}
	for _, name := range of {
		e, err := c.scope.ParseStated(name)
		if err != nil {
			return nil, err
		}
		if e.Op == expr.OpNumber || e.UsesNormal(len(c.system.Axes)) || expr.Integrals(e) != nil {
			return nil, fmt.Errorf("%s cannot be an input; name an axis, a field, or a definition with no normal and no integral", name)
		}
		inputs = append(inputs, e)
	}
	return inputs, nil
}

var interpolationDegrees = map[string]int{"": 3, "cubic": 3, "linear": 1, "nearest": 0}

func (c *compiled) table(name string, t Table) (*expr.Expr, error) {
	inputs, err := c.inputs(t.Of, maxTableInputs)
	if err != nil {
		return nil, err
	}
	degree, ok := interpolationDegrees[t.Interpolation]
	if !ok {
		return nil, fmt.Errorf("interpolation is %q; choose cubic, linear or nearest", t.Interpolation)
	}
	if err := t.checkGrid(); err != nil {
		return nil, err
	}
	e := expr.Table(spline.Interpolate(t.Grid, t.Values, degree), inputs...)
	if !e.Known() && len(t.Values) > maxLawTableValues {
		return nil, fmt.Errorf("a table of a field may have up to %d values, and this has %d; thin it out", maxLawTableValues, len(t.Values))
	}
	c.system.Tables = append(c.system.Tables, system.Table{Name: name, Inputs: t.Of, Value: e.Expanded()})
	return e, nil
}

func (t Table) checkGrid() error {
	if len(t.Grid) != len(t.Of) {
		return errors.New("give a file, or a grid with the coordinates of each input")
	}
	size := 1
	for k, nodes := range t.Grid {
		if len(nodes) < 2 || slices.ContainsFunc(nodes, system.NotFinite) || !slices.Equal(nodes, distinct(nodes)) {
			return fmt.Errorf("it needs at least two coordinates of %s, finite and rising", t.Of[k])
		}
		size = min(size*len(nodes), maxTableValues+1)
	}
	if size > maxTableValues || len(t.Values) != size || slices.ContainsFunc(t.Values, system.NotFinite) {
		return fmt.Errorf("it needs a finite value at each point of its grid, which may have up to %d", maxTableValues)
	}
	return nil
}

// checkTables refuses a table that an equation uses beyond the range of a known input.
func (c *compiled) checkTables() error {
	s := c.system
	if s.Tables == nil {
		return nil
	}
	for _, t := range s.Terms {
		err := c.checkReach(t.Residual, expr.Number(1), s.Sites[t.Site].Places)
		for _, in := range expr.Integrals(t.Residual) {
			var places []region.Place
			for _, place := range in.Places {
				places = append(places, region.Place(place))
			}
			err = cmp.Or(err, c.checkReach(in.Integrand, expr.Number(1), places))
		}
		if err != nil {
			return usererror.Input("equation %q: %w", t.Name, err)
		}
	}
	return nil
}

// checkReach looks at the tables in e, which is used at the places wherever a condition holds.
func (c *compiled) checkReach(e, used *expr.Expr, places []region.Place) (err error) {
	seen := map[*expr.Expr]bool{}
	e.Walk(func(part *expr.Expr) bool {
		if seen[part] || err != nil {
			return false
		}
		if seen[part] = true; part.Op == expr.OpIf && !part.Args[0].UsesNormal(len(c.system.Axes)) {
			condition := part.Args[0]
			err = cmp.Or(c.checkReach(condition, used, places),
				c.checkReach(part.Args[1], expr.New(expr.OpAnd, used, condition), places),
				c.checkReach(part.Args[2], expr.New(expr.OpAnd, used, expr.New(expr.OpNot, condition)), places))
			return false
		}
		for _, table := range c.system.Tables {
			if part.Op == expr.OpTable && part.Table.Source() == table.Value.Table {
				err = c.checkRange(table, used, places)
			}
		}
		return true
	})
	return err
}

func (c *compiled) checkRange(t system.Table, used *expr.Expr, places []region.Place) error {
	box := c.system.Domain.Box
	for k, input := range t.Value.Args {
		if !input.Known() || input.CallsGo() || used.CallsGo() {
			continue
		}
		basis := t.Value.Table.Bases[k]
		low, high := basis.Reach()
		beyond := expr.New(expr.OpOr, expr.New(expr.OpLess, input, expr.Number(low)), expr.New(expr.OpLess, expr.Number(high), input))
		if _, may := beyond.Range(box.Low, box.High); may == 0 {
			continue
		}
		for _, place := range places {
			place.Where = expr.New(expr.OpAnd, cmp.Or(place.Where, used), expr.New(expr.OpAnd, used, beyond))
			if sampler := c.system.Domain.Sampler(place, nil); !sampler.Empty() {
				point := sampler.Uniform(1, system.Stream(0, system.ForChecking, 0)).Points
				low, high = basis.Ends()
				return fmt.Errorf("the table %s covers %s from %.6g to %.6g, and is used beyond that, as at %s; "+
					"extend it, or narrow the domain",
					t.Name, t.Inputs[k], low, high, pointText(c.scope.Axes, point, 0))
			}
		}
	}
	return nil
}
