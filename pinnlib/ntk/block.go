package ntk

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/multiscalepinn/multiscalepinn/internal/usererror"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/engine"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/modelparts"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/network"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// Block is some rows of a kernel: one quantity at each of some points.
type Block struct {
	// Of is the name of a term of the loss, which stands for its residual, or an expression such as "u" or "u_xx".
	Of string
	// Points has one row a point and one column an axis. If the normal is used, its components along the axes follow,
	// and for a data term the observed fields, as [Terms] gives them.
	Points mat.Matrix
}

// Terms returns one block for each term of the loss, at about n points of its place or its data. The points
// lie on a jittered grid, or at random if there is a shape, and are the same at every call. A table of up to n rows is taken whole.
func Terms(m *pinnlib.Model, n int) (blocks []Block, err error) {
	defer engine.Guard(&err)
	const limit = 1_000_000
	if n < 1 || n > limit {
		return nil, usererror.Input("a term cannot have %d points; give it 1 to %d", n, limit)
	}
	s := partsOf(m).System
	for _, t := range s.Terms {
		points := s.Cover(t.Site, n, system.Stream(0, system.ForBalancing, t.Site))
		if !s.IsData(t) && !t.Residual.UsesNormal(len(s.Axes)) {
			points = points[:len(s.Axes)]
		}
		byAxis := mat.NewDense(len(points), points.Len(), slices.Concat(points...))
		blocks = append(blocks, Block{t.Name, mat.DenseCopyOf(byAxis.T())})
	}
	return blocks, nil
}

// parts is a model from within. Its methods panic on bad input, for engine.Guard to catch.
type parts struct{ modelparts.Parts }

func partsOf(m *pinnlib.Model) parts {
	if m == nil {
		panic(usererror.Input("there is no model; get one from pinnlib.Init, Solve or LoadModel"))
	}
	return parts{modelparts.Of(m)}
}

// resolve gives a block's expression, its number of points, and its weight in the loss.
func (p parts) resolve(b Block) (e *expr.Expr, n int, weight float64) {
	s, width := p.System, 0
	if b.Points != nil {
		n, width = b.Points.Dims()
	}
	e, err := p.Parse(b.Of)
	wanted, weight := len(s.Axes), 1.0
	if i := slices.IndexFunc(s.Terms, func(t system.Term) bool { return t.Name == b.Of }); i >= 0 {
		if rows := s.Sites[s.Terms[i].Site].Rows; rows != nil && (err != nil || width != wanted) { // Data may be named after a field.
			e, err, wanted = s.Terms[i].Residual, nil, len(rows)
		}
		weight = p.Descent.Weights[i]
	}
	if err != nil {
		panic(usererror.Input("%w; a block is of a term's name or of an expression", err))
	}
	if wanted == len(s.Axes) && e.UsesNormal(wanted) {
		wanted *= 2
	}
	if n == 0 || width != wanted {
		panic(usererror.Input("the points of %q are %d × %d; give one row a point and %d column(s): the axes, and then the normal if it is used, or what was observed", b.Of, n, width, wanted))
	}
	return e, n, weight
}

func (p parts) env(b network.Block) expr.Env { return p.System.Env(p.Solution, b.Points, b.Expr) }

func columns(points mat.Matrix) system.Points {
	_, width := points.Dims()
	out := make(system.Points, width)
	for a := range out {
		if out[a] = mat.Col(nil, a, points); slices.ContainsFunc(out[a], system.NotFinite) {
			panic(usererror.Input("column %d of the points is not finite; remove the rows with NaN or infinity", a))
		}
	}
	return out
}
