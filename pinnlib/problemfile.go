package pinnlib

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// ReadProblem reads a problem file. Paths of data in it are relative to the file.
func ReadProblem(path string) (Problem, error) { return ReadProblemWith(path, nil) }

// ReadProblemWith reads a problem file with some of its constants replaced, as [ParseProblemWith] does.
func ReadProblemWith(path string, constants map[string]string) (Problem, error) {
	file, err := os.Open(path)
	if err != nil {
		return Problem{}, usererror.Mark(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxProblemBytes+1))
	if err != nil {
		return Problem{}, usererror.Mark(err)
	}
	p, err := ParseProblemWith(string(text), constants)
	if err != nil {
		return Problem{}, fmt.Errorf("%s: %w", path, err)
	}
	locate := func(file string) string {
		if file == "" || filepath.IsAbs(file) {
			return file
		}
		return filepath.Join(filepath.Dir(path), file)
	}
	for name, data := range p.Data {
		data.File = locate(data.File)
		p.Data[name] = data
	}
	for name, table := range p.Tables {
		table.File = locate(table.File)
		p.Tables[name] = table
	}
	for name, region := range p.Regions {
		region.File = locate(region.File)
		p.Regions[name] = region
	}
	return p, nil
}

// problemFile is a problem as TOML has it. Where a key takes several forms, its type is any.
type problemFile struct {
	Fields      []string               `toml:"fields"`
	Periodic    []string               `toml:"periodic"`
	Shape       string                 `toml:"shape"`
	Domain      map[string][]any       `toml:"domain"`
	Constants   map[string]any         `toml:"constants"`
	Unknowns    map[string]unknownFile `toml:"unknowns"`
	Regions     map[string]any         `toml:"regions"`
	Definitions map[string]formula     `toml:"definitions"`
	Tables      map[string]tableFile   `toml:"tables"`
	Equations   map[string]string      `toml:"equations"`
	Data        map[string]dataFile    `toml:"data"`
	Exact       map[string]formula     `toml:"exact"`
	Guess       map[string]formula     `toml:"guess"`
	Outputs     map[string]formula     `toml:"outputs"`
	Network     Network                `toml:"network"`
	Training    Training               `toml:"training"`
}

// formula is an expression or a column's name in quotes, or a number without them.
type formula any

func texts(formulas map[string]formula) (m map[string]string) {
	for name, value := range formulas {
		m = with(m, name, fmt.Sprint(value))
	}
	return m
}

type unknownFile struct {
	Start    any              `toml:"start"`
	Positive bool             `toml:"positive"`
	Of       []string         `toml:"of"`
	Range    map[string][]any `toml:"range"`
}

type tableFile struct {
	File          string             `toml:"file"`
	Of            []string           `toml:"of"`
	Interpolation string             `toml:"interpolation"`
	Columns       map[string]formula `toml:"columns"`
}

type dataFile struct {
	File    string             `toml:"file"`
	Columns map[string]formula `toml:"columns"`
	Crop    bool               `toml:"crop"`
	Sigma   any                `toml:"sigma"`
}

// ParseProblem reads the text of a problem file. [Solve] checks the equations.
func ParseProblem(text string) (Problem, error) { return ParseProblemWith(text, nil) }

// ParseProblemWith reads the text of a problem file with some of its constants replaced, each by a number or an
// expression. The constants, bounds and vertices that depend on them follow.
func ParseProblemWith(text string, replacements map[string]string) (Problem, error) {
	if len(text) > maxProblemBytes {
		return Problem{}, usererror.Input("a problem file may have up to %d bytes; put tables of numbers in a data file", maxProblemBytes)
	}
	var tree map[string]any
	meta, err := toml.Decode(text, &tree)
	if err != nil {
		return Problem{}, usererror.Input("%w; a problem file is TOML, with straight quotes around expressions", err)
	}
	if err := checkShapeKey(meta); err != nil {
		return Problem{}, err
	}
	var f problemFile
	ntk := expandShorthands(tree)
	if err := fill(reflect.ValueOf(&f).Elem(), tree, ""); err != nil {
		return Problem{}, err
	}
	for _, name := range sortedKeys(replacements) {
		if f.Constants[name] == nil {
			return Problem{}, usererror.Input("there is no constant %q to replace; [constants] has %q", name, sortedKeys(f.Constants))
		}
		f.Constants[name] = replacements[name]
	}
	p := Problem{
		Fields: f.Fields, Periodic: f.Periodic, Shape: f.Shape, Definitions: texts(f.Definitions), Equations: f.Equations,
		Exact: texts(f.Exact), Guess: texts(f.Guess), Outputs: texts(f.Outputs), Network: f.Network, Training: f.Training,
	}
	p.Training.NTKWeights = ntk
	if meta.IsDefined("network", "depth") && p.Network.Depth == 0 && p.Network.Features == nil {
		p.Network.Features = []Band{}
	}
	c := constants{f.Constants, expr.Scope{Constants: map[string]float64{}}, nil}
	for _, name := range slices.Sorted(maps.Keys(f.Constants)) {
		p.Constants = with(p.Constants, name, c.named(name))
	}
	for _, key := range meta.Keys() {
		if len(key) != 2 || key[0] != "domain" {
			continue
		}
		bounds := c.pair(key.String(), f.Domain[key[1]], "[min, max]")
		p.Domain = append(p.Domain, Axis{key[1], bounds[0], bounds[1]})
	}
	for _, name := range sortedKeys(f.Unknowns) {
		u, key := f.Unknowns[name], "unknowns."+name
		if u.Of == nil && u.Range == nil {
			p.Unknowns = with(p.Unknowns, name, Unknown{c.number(key+".start", u.Start), u.Positive})
			continue
		}
		function := UnknownFunction{Of: u.Of, Start: c.number(key+".start", u.Start), Positive: u.Positive}
		for _, input := range sortedKeys(u.Range) {
			function.Range = with(function.Range, input, c.pair(key+".range."+input, u.Range[input], "[min, max]"))
		}
		p.UnknownFunctions = with(p.UnknownFunctions, name, function)
	}
	for name, t := range f.Tables {
		p.Tables = with(p.Tables, name, Table{Of: t.Of, Interpolation: t.Interpolation, File: t.File, Columns: columnNames(t.Columns)})
	}
	for _, name := range sortedKeys(f.Data) {
		d := f.Data[name]
		data := Data{File: d.File, Columns: columnNames(d.Columns), Crop: d.Crop}
		data.Sigma, data.SigmaColumn = c.sigma("data."+name+".sigma", d.Sigma)
		p.Data = with(p.Data, name, data)
	}
	for _, name := range sortedKeys(f.Regions) {
		p.Regions = with(p.Regions, name, c.region("regions."+name, f.Regions[name]))
	}
	return p, c.err
}

// checkShapeKey catches a shape that stands below a table's heading, where TOML makes it part of that table.
func checkShapeKey(meta toml.MetaData) error {
	if meta.Type("domain", "shape") == "String" || meta.Type("regions", "shape") == "String" && !meta.IsDefined("shape") {
		return usererror.Input("shape stands below a [heading], which makes it an entry of that table; move it above the first one")
	}
	return nil
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// expandShorthands turns name = "file" and name = start into their tables, and takes out weights = "ntk".
func expandShorthands(tree map[string]any) (ntk bool) {
	for section, key := range map[string]string{"data": "file", "unknowns": "start"} {
		entries, _ := tree[section].(map[string]any)
		for name, value := range entries {
			if _, isTable := value.(map[string]any); !isTable {
				entries[name] = map[string]any{key: value}
			}
		}
	}
	training, _ := tree["training"].(map[string]any)
	if ntk = training["weights"] == "ntk"; ntk {
		delete(training, "weights")
	}
	return ntk
}

// fill sets target from a TOML value, with errors that name the key and what it takes. It accepts what people
// type: 4e4 for a count, and a lone item for a list.
func fill(target reflect.Value, value any, key string) error {
	source := reflect.ValueOf(value)
	table, isTable := value.(map[string]any)
	switch kind := target.Kind(); {
	case kind == reflect.Interface, source.Type() == target.Type():
		target.Set(source)
	case kind == reflect.Float64 && source.CanInt(), kind == reflect.Int && source.CanInt(),
		kind == reflect.Int && source.CanFloat() && float64(int32(source.Float())) == source.Float():
		target.Set(source.Convert(target.Type()))
	case kind == reflect.Slice:
		if source.Kind() != reflect.Slice {
			source = reflect.ValueOf([]any{value})
		}
		target.Set(reflect.MakeSlice(target.Type(), source.Len(), source.Len()))
		for i := range source.Len() {
			if err := fill(target.Index(i), source.Index(i).Interface(), key); err != nil {
				return err
			}
		}
	case kind == reflect.Map && isTable:
		target.Set(reflect.MakeMap(target.Type()))
		for _, name := range slices.Sorted(maps.Keys(table)) {
			entry := reflect.New(target.Type().Elem()).Elem()
			if err := fill(entry, table[name], key+"."+name); err != nil {
				return err
			}
			target.SetMapIndex(reflect.ValueOf(name), entry)
		}
	case kind == reflect.Struct && isTable:
		var names []string
		for field := range target.Type().Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			names = append(names, name)
		}
		for _, name := range slices.Sorted(maps.Keys(table)) {
			i, path := slices.Index(names, name), strings.TrimPrefix(key+"."+name, ".")
			if i < 0 || name == "-" {
				return usererror.Input("unknown key %s; the keys here are %s", path, strings.Replace(strings.Join(names, ", "), "-, ", "", 1))
			}
			if err := fill(target.Field(i), table[name], path); err != nil {
				return err
			}
		}
	default:
		wanted := map[reflect.Kind]string{
			reflect.String: "text in quotes", reflect.Int: "a whole number", reflect.Float64: "a number", reflect.Bool: "true or false",
			reflect.Map: "a table such as { name = value }", reflect.Struct: "a table such as { name = value }",
		}[kind]
		if key == "training.weights" {
			wanted = `"ntk" or ` + wanted
		}
		if text, ok := value.(string); ok {
			value = fmt.Sprintf("the text %q", text)
		}
		return usererror.Input("%s takes %s, not %v", key, wanted, value)
	}
	return nil
}
