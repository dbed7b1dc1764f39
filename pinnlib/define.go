package pinnlib

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// define gives their meanings to the names that a problem defines, and to the shape, which integrals need first.
func (c *compiled) define() error {
	p, scope := c.problem, &c.scope
	for _, name := range sortedKeys(p.Regions) {
		scope.Define(name, expr.Region, "regions."+name, func() (*expr.Expr, error) { return c.region(p.Regions[name]) })
	}
	for _, name := range sortedKeys(p.Definitions) {
		scope.Define(name, expr.Definition, "definitions."+name, func() (*expr.Expr, error) {
			return scope.ParseStated(p.Definitions[name])
		})
	}
	for _, name := range sortedKeys(p.Outputs) {
		scope.Define(name, expr.Output, "outputs."+name, func() (*expr.Expr, error) { return c.output(p.Outputs[name]) })
	}
	for _, name := range sortedKeys(p.Tables) {
		scope.Define(name, expr.Definition, "tables."+name, func() (*expr.Expr, error) { return c.table(name, p.Tables[name]) })
	}
	for _, name := range sortedKeys(p.UnknownFunctions) {
		scope.Define(name, expr.Definition, "unknowns."+name, func() (*expr.Expr, error) { return c.unknownFunction(name) })
	}
	if err := scope.Check(); err != nil {
		return usererror.Mark(err)
	}
	if err := c.parseShape(); err != nil {
		return err
	}
	scope.Integrate = c.integral
	// Unknown functions come first, so that the order of their coefficients does not depend on what else is defined.
	for _, name := range append(sortedKeys(p.UnknownFunctions), scope.Defined()...) {
		e, err := scope.Resolve(name)
		if err != nil {
			return usererror.Mark(err)
		}
		if _, ok := p.Outputs[name]; ok {
			c.system.Outputs = append(c.system.Outputs, system.Output{Name: name, Expr: e})
		}
	}
	return nil
}

func (c *compiled) parseShape() error {
	s := c.system
	if s.Domain = system.DomainOf(s.Axes, nil); c.problem.Shape == "" {
		return nil
	}
	shape, err := c.scope.ParseRegion(c.problem.Shape)
	if _, named := errors.AsType[*expr.DefinitionError](err); named {
		return usererror.Mark(err)
	} else if err != nil {
		return usererror.Input("shape: %w", err)
	}
	s.Domain.Shape = shape
	return refuse(s.Domain.Sampler(region.Place{}, nil).Empty(),
		"shape: %q holds nowhere in the box; check it and its regions against [domain]", c.problem.Shape)
}

func (c *compiled) region(r Region) (*expr.Expr, error) {
	space := c.scope.Space()
	switch {
	case (r.Condition == "") == (r.Polygon == nil):
		return nil, errors.New("give either a condition or a polygon")
	case r.Polygon == nil:
		return c.scope.ParseRegion(r.Condition)
	case len(space) < 2:
		return nil, errPolygonAxes
	}
	vertices, err := region.CheckPolygon(r.Polygon)
	return expr.Polygon(vertices, expr.Column(space[0]), expr.Column(space[1])), err
}

var errPolygonAxes = errors.New("a polygon needs two axes of space; on one axis, write a condition such as 0 < x < 1")

// withFilesRead replaces the files of polygons and tables by what they hold, so that it goes into the key and the model.
func (p Problem) withFilesRead() (Problem, error) {
	p.Regions = maps.Clone(p.Regions)
	for _, name := range sortedKeys(p.Regions) {
		if r := p.Regions[name]; r.File != "" {
			vertices, err := p.readPolygon(r)
			if err != nil {
				return p, usererror.Input("regions.%s: %w", name, err)
			}
			p.Regions[name] = Region{Polygon: vertices}
		}
	}
	p.Tables = maps.Clone(p.Tables)
	for _, name := range sortedKeys(p.Tables) {
		if p.Tables[name].File != "" {
			table, err := p.readTable(name)
			if err != nil {
				return p, usererror.Input("tables.%s: %w", name, err)
			}
			p.Tables[name] = table
		}
	}
	return p, nil
}

func (p Problem) readPolygon(r Region) (vertices [][2]float64, err error) {
	var space []string
	for _, axis := range p.Domain {
		if axis.Name != "t" {
			space = append(space, axis.Name)
		}
	}
	switch {
	case r.Condition != "" || r.Polygon != nil:
		return nil, errors.New("give only one of a condition, a polygon and a file")
	case len(space) < 2:
		return nil, errPolygonAxes
	}
	err = dataset.Scan(r.File, p.layout(space[:2], nil, r.Columns), func(t *dataset.Table) error {
		for i := range t.Len() {
			vertices = append(vertices, [2]float64{t.Columns[0][i], t.Columns[1][i]})
		}
		if len(vertices) > 2*region.MaxVertices { // Some may repeat their neighbours.
			return fmt.Errorf("the polygon has more than the limit of %d vertices", region.MaxVertices)
		}
		return nil
	})
	return vertices, err
}

// output parses a number to report. The value at a point becomes the integral over that point.
func (c *compiled) output(text string) (*expr.Expr, error) {
	e, places, err := c.scope.ParseOutput(text)
	switch {
	case err != nil:
		return nil, err
	case places == nil && len(c.freeAxes(e)) == 0:
		return e, nil
	case len(places) > 1:
		return nil, errors.New("an output is taken at one point; name an output for each, or write integral(...)")
	}
	place := c.pinned(e, places)[0]
	free := slices.DeleteFunc(c.freeAxes(e), func(name string) bool { return place.Fixes(slices.Index(c.scope.Axes, name)) })
	if len(free) > 0 {
		return nil, fmt.Errorf(`an output is one number, and this varies with %s; add "at %s = ...", or write integral(...)`,
			strings.Join(free, " and "), strings.Join(free, " = ... and "))
	}
	return c.integral(expr.NewIntegral(e, []expr.Place{place}, c.scope.Time()))
}

// freeAxes names the axes along which e may vary.
func (c *compiled) freeAxes(e *expr.Expr) []string {
	t := c.scope.Time()
	switch {
	case c.variesInSpace(e):
		return slices.Clone(c.scope.Axes)
	case e.Uses(t, t+1), slices.ContainsFunc(expr.Integrals(e), func(in *expr.Integral) bool { return in.Time >= 0 }):
		return []string{"t"}
	}
	return nil
}

// integral checks an integral's places. One that nothing can change, such as an area, becomes its value.
func (c *compiled) integral(in *expr.Integral) (*expr.Expr, error) {
	places, err := c.locate(in.Integrand, in.Places)
	if err != nil {
		return nil, err
	}
	in.Places = nil
	for _, place := range places {
		in.Places = append(in.Places, expr.Place(place))
	}
	c.system.SetRule(in)
	if in.Integrand.Known() && in.Time < 0 && !in.Integrand.CallsGo() {
		return expr.Number(c.system.Value(system.Formulas{Raw: c.system.Starts()}, in.Leaf())), nil
	}
	return in.Leaf(), nil
}
