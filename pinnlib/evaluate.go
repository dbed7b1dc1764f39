package pinnlib

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Predict returns the fields at the points, one column a field. They are NaN at a point that is inside the box and
// outside the shape. Beyond the box the model extrapolates.
func (m *Model) Predict(points mat.Matrix) (*mat.Dense, error) {
	var fields []*expr.Expr
	for _, jet := range m.system.FieldJets() {
		fields = append(fields, expr.Field(jet))
	}
	return m.evaluate(points, fields...)
}

// Evaluate returns an expression at the points, with NaN as in Predict: a field, a derivative such as "u_xx", a
// definition, or any formula in them. If it holds the normal, the points have one more column for each axis, with that.
func (m *Model) Evaluate(expression string, points mat.Matrix) ([]float64, error) {
	e, err := m.expression(expression)
	if err != nil {
		return nil, err
	}
	return column(m.evaluate(points, e))
}

// At is Evaluate at one point.
func (m *Model) At(expression string, point ...float64) (float64, error) {
	if len(point) == 0 {
		return 0, usererror.Input("give a coordinate for each of %q", m.scope.Axes)
	}
	values, err := m.Evaluate(expression, mat.NewDense(1, len(point), point))
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

// Output returns one number, written as under [Problem.Outputs]: "integral(u_n on hole)", "u at x = 0.5", or the name
// of one of the problem's outputs.
func (m *Model) Output(expression string) (value float64, err error) {
	defer engine.Guard(&err)
	e, err := m.output(expression)
	if err != nil {
		return 0, usererror.Input("%q: %w", expression, err)
	}
	return m.system.Value(m.solution, e), nil
}

// Residual returns left minus right of the named equation at the points, whatever its place, as Evaluate would.
func (m *Model) Residual(equation string, points mat.Matrix) ([]float64, error) {
	if _, ok := m.problem.Equations[equation]; !ok {
		return nil, usererror.Input("there is no equation %q; choose from %q", equation, sortedKeys(m.problem.Equations))
	}
	e, _ := m.parse(equation)
	return column(m.evaluate(points, e))
}

// Contains reports for each point whether it is in the domain or on its edge, to 1e-9 of the box.
// A periodic axis has no ends.
func (m *Model) Contains(points mat.Matrix) ([]bool, error) {
	return m.within(points, m.system.Domain.Shape)
}

// InBox is Contains for the box alone, whatever the shape. Beyond it the model extrapolates.
func (m *Model) InBox(points mat.Matrix) ([]bool, error) { return m.within(points, nil) }

func (m *Model) within(points mat.Matrix, shape *expr.Expr) (inside []bool, err error) {
	n, err := m.count(points, false)
	for from := 0; from < n && err == nil; from += evaluationChunk {
		inside = append(inside, m.inShape(chunkOf(points, from), shape)...)
	}
	return inside, err
}

func (m *Model) inShape(points system.Points, shape *expr.Expr) []bool {
	wrapped := system.Points(nil).Append(points[:len(m.system.Axes)])
	for a, axis := range m.system.Axes {
		for i, x := range wrapped[a] {
			wrapped[a][i] = axis.Wrap(x)
		}
	}
	return system.DomainOf(m.system.Axes, shape).Contains(wrapped)
}

func column(values *mat.Dense, err error) ([]float64, error) {
	if err != nil {
		return nil, err
	}
	return values.RawMatrix().Data, nil
}

// parse reads an equation's name as its residual, and any other text as an expression.
func (m *Model) parse(text string) (*expr.Expr, error) {
	for _, t := range m.system.Terms {
		if t.Name == text && !m.system.IsData(t) {
			return t.Residual, nil
		}
	}
	return parseIn(m.scope, text)
}

func (m *Model) expression(text string) (*expr.Expr, error) {
	scope := m.scope
	scope.StandardError = func(e *expr.Expr) (*expr.Expr, error) {
		return m.standardError(e, m.covariance)
	}
	return parseIn(scope, text)
}

func parseIn(scope expr.Scope, text string) (*expr.Expr, error) {
	e, err := scope.Parse(text)
	if err != nil {
		return nil, usererror.Input("%q: %w", text, err)
	}
	return e, nil
}

// evaluationChunk is the points taken at once, so that evaluation needs little memory beyond its result.
const evaluationChunk = 1 << 16

func chunkOf(points mat.Matrix, from int) system.Points {
	n, width := points.Dims()
	columns := make(system.Points, width)
	for a := range columns {
		columns[a] = make([]float64, min(evaluationChunk, n-from))
		for i := range columns[a] {
			columns[a][i] = points.At(from+i, a)
		}
	}
	return columns
}

func (m *Model) evaluate(points mat.Matrix, exprs ...*expr.Expr) (values *mat.Dense, err error) {
	defer engine.Guard(&err)
	n, err := m.count(points, slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.UsesNormal(len(m.system.Axes)) }))
	if err != nil {
		return nil, err
	}
	values = mat.NewDense(n, len(exprs), slices.Repeat([]float64{math.NaN()}, n*len(exprs)))
	for from := 0; from < n; from += evaluationChunk {
		chunk := chunkOf(points, from)
		rows := m.withValues(chunk)
		if len(rows) == 0 {
			continue
		}
		env := m.system.AccurateEnv(m.solution, chunk.Pick(rows), exprs...)
		for k, e := range exprs {
			for i, v := range e.Eval(env) {
				values.Set(from+rows[i], k, v)
			}
		}
	}
	return values, nil
}

// withValues lists the points that are in the shape, or beyond the box.
func (m *Model) withValues(points system.Points) (rows []int) {
	var inShape, inBox []bool
	if shape := m.system.Domain.Shape; shape != nil {
		inShape, inBox = m.inShape(points, shape), m.inShape(points, nil)
	}
	for i := range points.Len() {
		if inShape == nil || inShape[i] || !inBox[i] {
			rows = append(rows, i)
		}
	}
	return rows
}

// count is the number of points, which must have a column for each axis, and as many again for a normal.
func (m *Model) count(points mat.Matrix, normal bool) (n int, err error) {
	var width int
	if points != nil {
		n, width = points.Dims()
	}
	if normal {
		return n, refuse(n == 0 || width != 2*len(m.system.Axes),
			"it holds the normal, which bare points lack; take integral(... on PLACE), or write the derivative along an axis")
	}
	return n, refuse(n == 0 || width != len(m.system.Axes),
		"the points are %d × %d; give one row a point, and one column for each of %q", n, width, m.scope.Axes)
}
