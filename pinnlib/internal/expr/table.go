package expr

import "github.com/multiscalepinn/multiscalepinn/pinnlib/internal/spline"

// Table is a spline of the inputs.
func Table(s *spline.Spline, inputs ...*Expr) *Expr {
	e := node(OpTable, inputs)
	e.Table = s
	return e
}

func (e *Expr) lookUp(out []float64, inputs [][]float64) {
	point := make([]float64, len(inputs))
	for i := range out {
		for k := range point {
			point[k] = inputs[k][i]
		}
		out[i] = e.Table.At(point)
	}
}

func (e *Expr) deriveTable(leaf func(*Expr) *Expr) *Expr {
	sum := Number(0)
	for k, input := range e.Args {
		if rate := derive(input, leaf); !rate.Is(0) && e.Table.Slope(k) != nil {
			sum = add(sum, mul(Table(e.Table.Slope(k), e.Args...), rate))
		}
	}
	return sum
}

// fewKinks is the most kinks of a linear table along an input that are worth a surface each. More are a smooth curve.
const fewKinks = 32

// Breaks lists, as comparisons, where a table of known inputs jumps, or has one of a few kinks. It is nil for any
// other operation.
func (e *Expr) Breaks() (breaks []*Expr) {
	if e.Op != OpTable {
		return nil
	}
	for k, b := range e.Table.Bases {
		if e.Args[k].Known() && (b.Degree == 0 || b.Degree == 1 && b.Size() <= fewKinks+2) {
			for _, at := range e.Table.Breaks(k) {
				breaks = append(breaks, New(OpLess, e.Args[k].Expanded(), Number(at)))
			}
		}
	}
	return breaks
}

// steps reports whether e is a table that is constant piece by piece along a known input.
func (e *Expr) steps() bool {
	for k, input := range e.Args {
		if e.Op == OpTable && input.Known() && e.Table.Bases[k].Degree == 0 {
			return true
		}
	}
	return false
}

func (e *Expr) encloseTable(low, high []float64) (r interval) {
	var from, to []float64
	for _, input := range e.Args {
		a := input.enclose(low, high)
		if a.empty() {
			return undefined
		}
		from, to, r.gaps = append(from, a.lo), append(to, a.hi), r.gaps || a.gaps
	}
	r.lo, r.hi = e.Table.Bounds(from, to)
	return r
}
