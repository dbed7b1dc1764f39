package pinnlib

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// lawInput is an input of an unknown function that holds a field.
type lawInput struct {
	function, name string
	*expr.Expr
}

// unknownFunction adds an unknown function to the system. An input whose range is still to be found gets [0, 1].
func (c *compiled) unknownFunction(name string) (*expr.Expr, error) {
	u := c.problem.UnknownFunctions[name]
	exprs, err := c.inputs(u.Of, len(system.FunctionDegrees)-1)
	if err = cmp.Or(err, checkStart(u.Start, u.Positive)); err != nil {
		return nil, err
	}
	for _, input := range sortedKeys(u.Range) {
		if k := slices.Index(u.Of, input); k < 0 || exprs[k].Known() {
			return nil, fmt.Errorf("range.%s: only an input that holds a field takes a range", input)
		}
	}
	var inputs []system.Input
	for k, e := range exprs {
		input := system.Input{Axis: system.Axis{Name: u.Of[k], Max: 1}, Expr: e.Expanded()}
		switch ends, given := u.Range[u.Of[k]]; {
		case given:
			input.Min, input.Max = ends[0], ends[1]
		case e.Op == expr.OpColumn:
			input.Axis = c.system.Axes[e.Index]
		case !e.Known():
			c.unranged = append(c.unranged, lawInput{name, u.Of[k], input.Expr})
		default:
			input.Min, input.Max = c.rangeOf(input.Expr)
		}
		if !(input.Min < input.Max) || system.NotFinite(input.Length()) || e.CallsGo() || e.Jumps() {
			return nil, fmt.Errorf("its input %s must vary within a finite range, with no jump and no Go function", u.Of[k])
		}
		inputs = append(inputs, input)
	}
	return c.system.AddFunction(system.Unknown{Name: name, Start: u.Start, Positive: u.Positive}, inputs).Value, nil
}

// rangeOf bounds a known expression on the box, by intervals on each cell of a lattice.
func (c *compiled) rangeOf(e *expr.Expr) (least, most float64) {
	const cells = 4096
	axes := c.system.Axes
	side := int(math.Round(math.Pow(cells, 1/float64(len(axes)))))
	least, most = math.Inf(1), math.Inf(-1)
	for cell := range int(math.Pow(float64(side), float64(len(axes)))) {
		var low, high []float64
		for _, axis := range axes {
			from := float64(cell % side)
			low, high, cell = append(low, axis.At(from/float64(side))), append(high, axis.At((from+1)/float64(side))), cell/side
		}
		if lo, hi := e.Range(low, high); !math.IsNaN(lo) {
			least, most = min(least, lo), max(most, hi)
		}
	}
	return least, most
}

// withRanges compiles the problem again, with the range of each law's input taken from its observations and from the
// initial and boundary values.
func (c *compiled) withRanges(observed map[string]observations) (*compiled, error) {
	p := c.problem
	p.UnknownFunctions = maps.Clone(p.UnknownFunctions)
	for _, input := range c.unranged {
		values := c.prescribed(input.Expr)
		for _, o := range observed {
			if k := slices.Index(o.names, input.name); k >= 0 {
				values = append(values, o.rows[len(c.system.Axes)+k]...)
			}
		}
		if values = slices.DeleteFunc(values, system.NotFinite); len(values) == 0 || slices.Min(values) == slices.Max(values) {
			return nil, usererror.Input("unknowns.%s: no observation, initial or boundary value tells what range %s takes; "+
				"add range = { %[2]s = [min, max] }",
				input.function, input.name)
		}
		u := p.UnknownFunctions[input.function]
		u.Range = with(maps.Clone(u.Range), input.name, [2]float64{slices.Min(values), slices.Max(values)})
		p.UnknownFunctions[input.function] = u
	}
	return compile(p)
}

// prescribed samples the values that conditions such as "u = sin(x) at t = 0" give a field.
func (c *compiled) prescribed(field *expr.Expr) (values []float64) {
	const count = 1024
	s := c.system
	for _, t := range s.Terms {
		gain := t.Residual.Partial(field)
		rest := t.Residual.Replaced(func(e *expr.Expr) *expr.Expr {
			if e.Op == expr.OpJet && e.Jet == field.Jet {
				return expr.Number(0)
			}
			return nil
		})
		if field.Op == expr.OpJet && gain.Known() && rest.Known() {
			points := s.Draw(t.Site, count, system.Stream(0, system.ForChecking, 0))
			values = append(values, expr.New(expr.OpDiv, expr.New(expr.OpNeg, rest), gain).Eval(expr.Env{Columns: points})...)
		}
	}
	return values
}

// parseExactFunction reads the true form of an unknown function, which for a law holds fields.
func (c *compiled) parseExactFunction(f *system.UnknownFunction, text string) (err error) {
	if f.Exact, err = c.scope.Parse(text); err != nil {
		return err
	}
	learned := func(e *expr.Expr) bool { return e.Op == expr.OpUnknown || e.Op == expr.OpIntegral }
	if f.Exact.Holds(learned) || f.Exact.UsesNormal(len(c.system.Axes)) {
		return errors.New("write it in its inputs and the constants alone")
	}
	return nil
}

// standardError is √(gᵀCg), with g the gradient of e by the raw unknowns and C their covariance, row-major.
func (m *Model) standardError(e *expr.Expr, covariance []float64) (*expr.Expr, error) {
	s := m.system
	outside := e.Replaced(func(part *expr.Expr) *expr.Expr {
		if slices.ContainsFunc(s.Functions, func(f system.UnknownFunction) bool { return f.Value == part }) {
			return expr.Unknown(0)
		}
		return nil
	})
	if outside.Known() || expr.Jets(outside) != nil || expr.Integrals(outside) != nil {
		return nil, errors.New("stderr() takes an unknown, an unknown function or a formula in those, and no field")
	}
	n := len(s.Unknowns)
	if len(covariance) != n*n {
		return nil, errors.New("this model has no covariance of its unknowns, so stderr() is not known")
	}
	var gradient []*expr.Expr
	for k, raw := range m.solution.RawUnknowns() {
		gradient = append(gradient, expr.New(expr.OpMul, expr.Number(s.Unknowns[k].Slope(raw)), e.Partial(expr.Unknown(k))))
	}
	c := mat.NewDense(n, n, covariance)
	return expr.Call(&expr.Function{Name: "stderr", Call: func(slopes [][]float64) []float64 {
		deviations, g := make([]float64, len(slopes[0])), mat.NewVecDense(n, nil)
		for i := range deviations {
			for k := range n {
				g.SetVec(k, slopes[k][i])
			}
			deviations[i] = math.Sqrt(max(mat.Inner(g, c, g), 0))
		}
		return deviations
	}}, gradient...), nil
}
