package pinnlib

import (
	"cmp"
	"errors"
	"reflect"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// constants evaluates a file's constants, which may name one another in any order. It keeps the first error.
type constants struct {
	pending map[string]any
	scope   expr.Scope
	err     error
}

func (c *constants) named(name string) float64 {
	if value, ok := c.pending[name]; ok {
		delete(c.pending, name)
		c.scope.Constants[name] = c.number("constants."+name, value)
	}
	return c.scope.Constants[name]
}

func (c *constants) number(key string, value any) float64 {
	for c.err == nil {
		switch value := value.(type) {
		case int64:
			return float64(value)
		case float64:
			return value
		case string:
			e, err := c.scope.Parse(value)
			var missing *expr.UnknownNameError
			if errors.As(err, &missing) && c.pending[missing.Name] != nil {
				c.named(missing.Name)
			} else if missing != nil {
				c.err = usererror.Input("%s: %q is not a constant, or is defined through itself; "+
					"only numbers, pi and other constants belong here", key, missing.Name)
			} else if err != nil {
				c.err = usererror.Input("%s: %w", key, err)
			} else {
				return e.Value
			}
		default:
			c.err = usererror.Input("%s takes a number, or an expression in quotes", key)
		}
	}
	return 0
}

func (c *constants) fail(format string, args ...any) {
	if c.err == nil {
		c.err = usererror.Input(format, args...)
	}
}

func (c *constants) pair(key string, values []any, form string) [2]float64 {
	if len(values) != 2 {
		c.fail("%s: write %s", key, form)
		return [2]float64{}
	}
	return [2]float64{c.number(key, values[0]), c.number(key, values[1])}
}

// sigma reads a positive number, or the name of a constant or of a column.
func (c *constants) sigma(key string, value any) (number float64, column string) {
	name, isText := value.(string)
	if _, isConstant := c.scope.Constants[name]; value == nil || isText && !isConstant {
		return 0, name
	}
	if number = c.number(key, value); !(number > 0) {
		c.fail("%s is %v; give the positive deviation of the noise, or leave it out", key, number)
	}
	return number, ""
}

// region reads a condition, { polygon = "file" } or { polygon = [[x, y], ...] }.
func (c *constants) region(key string, value any) (r Region) {
	const form = `a condition in quotes, { polygon = [[0, 0], [1, 0], [0, 1]] } or { polygon = "file.csv" }`
	if r.Condition, _ = value.(string); r.Condition != "" {
		return r
	}
	var table struct {
		Polygon any                `toml:"polygon"`
		Columns map[string]formula `toml:"columns"`
	}
	if _, isTable := value.(map[string]any); isTable {
		c.err = cmp.Or(c.err, fill(reflect.ValueOf(&table).Elem(), value, key))
	}
	vertices, _ := table.Polygon.([]any)
	for _, vertex := range vertices {
		pair, _ := vertex.([]any)
		r.Polygon = append(r.Polygon, c.pair(key, pair, form))
	}
	if r.File, _ = table.Polygon.(string); r.File == "" && r.Polygon == nil {
		c.fail("%s: write %s", key, form)
	}
	r.Columns = columnNames(table.Columns)
	return r
}
