package pinnlib

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// compiled is a problem with its text parsed and checked.
type compiled struct {
	problem  Problem
	scope    expr.Scope
	system   *system.System
	exact    map[int]*expr.Expr // by field
	unranged []lawInput         // whose ranges are still to be found
}

// compile checks the statement of a problem. It reads no data and calls no Go function.
func compile(p Problem) (*compiled, error) {
	c := &compiled{problem: p, system: &system.System{Fields: p.Fields}, exact: map[int]*expr.Expr{}}
	for _, step := range []func() error{c.declare, c.define, c.parseEquations, c.parseExact, c.parseGuess} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// prepare compiles a problem, reads its data, and checks that it can be solved.
func prepare(p Problem) (*compiled, error) {
	p, err := p.withFilesRead()
	if err != nil {
		return nil, err
	}
	c, err := compile(p)
	if err != nil {
		return nil, err
	}
	if err := c.checkSettings(); err != nil {
		return nil, err
	}
	observed, err := c.readData()
	if err == nil && c.unranged != nil {
		c, err = c.withRanges(observed)
	}
	if err != nil {
		return nil, err
	}
	for _, step := range []func() error{func() error { return c.addData(observed) }, c.checkUse, c.checkKnowns, c.checkTables} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (c *compiled) declare() error {
	p, s := c.problem, c.system
	if len(s.Fields) == 0 {
		s.Fields = []string{"u"}
	}
	if len(p.Domain) == 0 {
		return usererror.Input("the domain is empty; give [domain] an axis, such as x = [0, 1]")
	}
	if err := p.checkLimits(); err != nil {
		return err
	}
	c.scope = expr.Scope{Fields: s.Fields, Unknowns: sortedKeys(p.Unknowns), Constants: p.Constants, Functions: map[string]*expr.Function{}}
	for _, a := range p.Domain {
		if !(a.Min < a.Max) || system.NotFinite(a.Max-a.Min) {
			return usererror.Input("domain.%s: [%v, %v] is empty or unbounded; write [min, max] with finite min < max", a.Name, a.Min, a.Max)
		}
		s.Axes = append(s.Axes, system.Axis{Name: a.Name, Min: a.Min, Max: a.Max, Periodic: slices.Contains(p.Periodic, a.Name)})
		c.scope.Axes = append(c.scope.Axes, a.Name)
	}
	if _, err := c.axes("periodic", p.Periodic); err != nil {
		return err
	}
	for name, value := range p.Constants {
		if system.NotFinite(value) {
			return usererror.Input("constants.%s is %v; give it a finite value", name, value)
		}
	}
	for _, name := range c.scope.Unknowns {
		u := p.Unknowns[name]
		if err := checkStart(u.Start, u.Positive); err != nil {
			return usererror.Input("unknowns.%s: %w", name, err)
		}
		s.Unknowns = append(s.Unknowns, system.Unknown{Name: name, Start: u.Start, Positive: u.Positive})
	}
	for name, f := range p.Functions {
		c.scope.Functions[name] = hostFunction(name, f)
	}
	return nil
}

func checkStart(start float64, positive bool) error {
	if system.NotFinite(start) || positive && start <= 0 {
		return fmt.Errorf("it cannot start at %v; give a finite start, above zero if it is positive", start)
	}
	return nil
}

// hostFunction applies a user's function point by point. A loaded model knows only the name.
func hostFunction(name string, f func(...float64) float64) *expr.Function {
	return &expr.Function{Name: name, Call: func(args [][]float64) []float64 {
		if f == nil {
			panic(usererror.Input("the Go function %s is not saved with a model; call Solve with the problem to get the model with it", name))
		}
		defer func() {
			if cause := recover(); cause != nil {
				panic(usererror.Input("the Go function %s failed on %d argument(s): %v", name, len(args), cause))
			}
		}()
		values, point := make([]float64, len(args[0])), make([]float64, len(args))
		for i := range values {
			for a := range args {
				point[a] = args[a][i]
			}
			values[i] = f(point...)
		}
		return values
	}}
}

// axes turns names into indices.
func (c *compiled) axes(key string, names []string) (indices []int, err error) {
	for _, name := range names {
		a := slices.Index(c.scope.Axes, name)
		if a < 0 {
			return nil, usererror.Input("%s: there is no axis %q; the domain has %s", key, name, strings.Join(c.scope.Axes, ", "))
		}
		indices = append(indices, a)
	}
	return indices, nil
}

// parseEquations orders the terms by name, with those over the whole domain first.
func (c *compiled) parseEquations() error {
	names, equations, places := sortedKeys(c.problem.Equations), map[string]expr.Equation{}, map[string][]region.Place{}
	for _, name := range names {
		equation, err := c.scope.ParseEquation(c.problem.Equations[name])
		if err == nil {
			err = c.checkEquation(equation.Residual)
		}
		if err == nil {
			places[name], err = c.locate(equation.Residual, c.pinned(equation.Residual, equation.Places))
		}
		if err != nil {
			return usererror.Input("equation %q: %w", name, err)
		}
		equations[name] = equation
	}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(min(len(equations[a].Places), 1), min(len(equations[b].Places), 1))
	})
	for _, name := range names {
		c.system.Add(name, equations[name].Stated, places[name])
	}
	return nil
}

func (c *compiled) checkEquation(residual *expr.Expr) error {
	exprs := expr.WithIntegrands(residual)
	coefficient := func(e *expr.Expr) bool { return e.Op == expr.OpUnknown && e.Index >= len(c.scope.Unknowns) }
	if expr.Jets(exprs...) == nil && !slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Holds(coefficient) }) {
		return fmt.Errorf("it holds no field; the fields are %s", strings.Join(c.system.Fields, ", "))
	}
	return checkIntegrals(residual)
}

func checkIntegrals(residual *expr.Expr) error {
	for _, in := range expr.Integrals(residual) {
		if expr.Integrals(in.Integrand) != nil {
			return errors.New("an integral in an equation cannot hold another; take the inner one out as a factor, or make it an unknown")
		}
	}
	return nil
}

func (c *compiled) parseExact() error {
	texts := maps.Clone(c.problem.Exact)
	for i, f := range c.system.Functions {
		if text, ok := texts[f.Name]; ok {
			delete(texts, f.Name)
			if err := c.parseExactFunction(&c.system.Functions[i], text); err != nil {
				return usererror.Input("exact.%s: %w", f.Name, err)
			}
		}
	}
	formulas, err := c.formulas("exact", texts)
	for field, e := range formulas {
		if e != nil {
			c.exact[field] = e
		}
	}
	return err
}

func (c *compiled) parseGuess() (err error) {
	c.system.Guess, err = c.formulas("guess", c.problem.Guess)
	return err
}

// formulas parses a table that gives some of the fields a known expression, and returns one entry a field.
func (c *compiled) formulas(key string, texts map[string]string) ([]*expr.Expr, error) {
	formulas := make([]*expr.Expr, len(c.system.Fields))
	for _, name := range sortedKeys(texts) {
		field := slices.Index(c.system.Fields, name)
		if field < 0 {
			return nil, usererror.Input("%s.%s: there is no such field; the fields are %s", key, name, strings.Join(c.system.Fields, ", "))
		}
		e, err := c.scope.Parse(texts[name])
		switch {
		case err != nil:
			return nil, usererror.Input("%s.%s: %w", key, name, err)
		case !e.Known():
			return nil, usererror.Input("%s.%s uses a field or an unknown; write it in the coordinates and constants alone", key, name)
		case e.UsesNormal(len(c.system.Axes)):
			return nil, usererror.Input("%s.%s: %w", key, name, errNormalInside)
		}
		formulas[field] = e
	}
	return formulas, nil
}

// checkUse refuses fields and unknowns that nothing would determine.
func (c *compiled) checkUse() error {
	s := c.system
	if len(s.Terms) == 0 {
		return usererror.Input("there is nothing to solve; add [equations] or [data]")
	}
	exprs := expr.WithIntegrands(s.Residuals(-1)...)
	jets := expr.Jets(exprs...)
	for f, name := range s.Fields {
		if !slices.ContainsFunc(jets, func(j expr.Jet) bool { return j.Field == f }) {
			return usererror.Input("field %q is in no equation and no data; use it, or remove it from fields", name)
		}
	}
	unknowns := map[string][]int{}
	for k, u := range s.Scalars() {
		unknowns[u.Name] = []int{k}
	}
	for _, f := range s.Functions {
		unknowns[f.Name] = f.Unknowns
	}
	used := func(k int) bool {
		return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return !e.Partial(expr.Unknown(k)).Is(0) })
	}
	for _, name := range sortedKeys(unknowns) {
		if !slices.ContainsFunc(unknowns[name], used) {
			return usererror.Input("unknown %q is in no equation; use it, or remove it from [unknowns]", name)
		}
	}
	return nil
}

// checkKnowns tries the sources, coefficients, guesses and exact solutions where they will be used.
func (c *compiled) checkKnowns() (err error) {
	const count = 1024
	s, rng := c.system, system.Stream(0, system.ForChecking, 0)
	try := func(what string, e *expr.Expr, points system.Points) {
		if i := slices.IndexFunc(e.Eval(expr.Env{Columns: points}), system.NotFinite); i >= 0 && err == nil {
			err = usererror.Input("%s is not finite at %s; keep the arguments of log, sqrt, exp and / in range", what, pointText(c.scope.Axes, points, i))
		}
	}
	for _, t := range s.Terms {
		what := fmt.Sprintf("equation %q", t.Name)
		for _, known := range t.Residual.Knowns() {
			try(what, known, s.Draw(t.Site, count, rng))
		}
		for _, in := range expr.Integrals(t.Residual) {
			for _, known := range in.Integrand.Knowns() {
				try(what, known, system.Nodes(in, s.Draw(t.Site, 1, rng)))
			}
		}
	}
	for f, name := range s.Fields {
		if e := c.exact[f]; e != nil {
			try("exact."+name, e, s.Uniform(region.Place{}, count, rng))
		}
		if e := s.Guess[f]; e != nil {
			try("guess."+name, e, s.Uniform(region.Place{}, count, rng))
		}
	}
	return err
}

func pointText(names []string, points system.Points, i int) string {
	var at []string
	for a, name := range names {
		at = append(at, fmt.Sprintf("%s = %.6g", name, points[a][i]))
	}
	return strings.Join(at, ", ")
}
