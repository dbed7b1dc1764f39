package system

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// Table is a known function that is given by its values.
type Table struct {
	Name   string
	Inputs []string
	Value  *expr.Expr
}

// Input is one argument of an unknown function.
type Input struct {
	Axis // its name and range; periodic if it is a periodic axis
	Expr *expr.Expr
}

// UnknownFunction is start + unit Σ θⱼ φⱼ, or start exp(Σ θⱼ φⱼ) if it is positive. The θⱼ are scalar unknowns that
// start at zero. Each φⱼ is a product of one Chebyshev polynomial for each input, or one harmonic if that is periodic.
type UnknownFunction struct {
	Name     string
	Positive bool
	Unknowns []int   // the θⱼ, as indices into System.Unknowns
	Degrees  [][]int // of each φⱼ in each input, in the order of their sums
	Value    *expr.Expr
	Inputs   []*expr.Expr
	// Ranges name and bound the inputs, and Curve is Value with input k read from column k.
	Ranges []Axis
	Curve  *expr.Expr
	// Exact, if not nil, only ever scores it.
	Exact *expr.Expr
}

// FunctionDegrees is the total degree of an unknown function, by its number of inputs: 25, 66 and 84 coefficients.
var FunctionDegrees = []int{1: 24, 2: 10, 3: 6}

// AddFunction appends an unknown function, and its coefficients to the unknowns. u gives its name and start.
func (s *System) AddFunction(u Unknown, inputs []Input) UnknownFunction {
	f := UnknownFunction{Name: u.Name, Positive: u.Positive}
	for degree := range FunctionDegrees[len(inputs)] + 1 {
		for _, product := range partitions(degree, len(inputs)) {
			f.Unknowns, f.Degrees = append(f.Unknowns, len(s.Unknowns)), append(f.Degrees, product)
			s.Unknowns = append(s.Unknowns, Unknown{Name: fmt.Sprint(u.Name, product)})
		}
	}
	var columns []*expr.Expr
	for k, input := range inputs {
		f.Inputs, f.Ranges, columns = append(f.Inputs, input.Expr), append(f.Ranges, input.Axis), append(columns, expr.Column(k))
	}
	of := func(arguments []*expr.Expr) *expr.Expr {
		var bases [][]*expr.Expr
		for k, input := range inputs {
			bases = append(bases, input.basis(arguments[k], FunctionDegrees[len(inputs)]))
		}
		sum := expr.Number(0)
		for j, product := range f.Degrees {
			phi := expr.Number(1)
			for k, degree := range product {
				phi = expr.New(expr.OpMul, phi, bases[k][degree])
			}
			sum = expr.New(expr.OpAdd, sum, expr.New(expr.OpMul, expr.Unknown(f.Unknowns[j]), phi))
		}
		if u.Positive {
			return expr.New(expr.OpMul, expr.Number(u.Start), expr.New(expr.OpExp, sum))
		}
		return expr.New(expr.OpAdd, expr.Number(u.Start), expr.New(expr.OpMul, expr.Number(u.Unit()), sum))
	}
	f.Value, f.Curve = of(f.Inputs), of(columns)
	s.Functions = append(s.Functions, f)
	return f
}

// partitions lists the ways to write a total as an ordered sum of so many whole numbers.
func partitions(total, parts int) (all [][]int) {
	if parts == 1 {
		return [][]int{{total}}
	}
	for first := range total + 1 {
		for _, rest := range partitions(total-first, parts-1) {
			all = append(all, append([]int{first}, rest...))
		}
	}
	return all
}

// lawMargin is the share of a law's range that its polynomials reach beyond each end, where it levels off.
const lawMargin = 0.1

// basis lists the functions of x up to a degree.
func (in Input) basis(x *expr.Expr, degree int) (basis []*expr.Expr) {
	times := func(factor float64, e *expr.Expr) *expr.Expr { return expr.New(expr.OpMul, expr.Number(factor), e) }
	z := times(2/in.Length(), expr.New(expr.OpSub, x, expr.Number(in.At(0.5))))
	if !in.Expr.Known() { // z stays itself on [-1, 1], and goes on with two continuous derivatives to ±(1 + margin).
		const margin = 2 * lawMargin
		held := expr.New(expr.OpMax, expr.Number(-1), expr.New(expr.OpMin, expr.Number(1), z))
		beyond := times(margin, expr.New(expr.OpTanh, times(1/margin, expr.New(expr.OpSub, z, held))))
		z = times(1/(1+margin), expr.New(expr.OpAdd, held, beyond))
	}
	for k := range degree + 1 {
		if in.Periodic {
			basis = append(basis, expr.New([]expr.Op{expr.OpCos, expr.OpSin}[k%2], times(math.Pi*float64((k+1)/2), z)))
		} else {
			basis = append(basis, expr.Chebyshev(k, z))
		}
	}
	return basis
}

// Scalars are the unknowns that are no coefficient of an unknown function. They come first.
func (s *System) Scalars() []Unknown {
	if len(s.Functions) == 0 {
		return s.Unknowns
	}
	return s.Unknowns[:s.Functions[0].Unknowns[0]]
}

// moved is a solution with other unknowns.
type moved struct {
	Solution
	raw []float64
}

func (m moved) RawUnknowns() []float64 { return m.raw }

// functionScale is how much a residual changes if each unknown function does by its own size.
func (s *System) functionScale(u Solution, residual *expr.Expr, points Points) (scale float64) {
	const step = 1e-3
	before := residual.Eval(s.Env(u, points, residual))
	for _, f := range s.Functions {
		raw := slices.Clone(u.RawUnknowns())
		raw[f.Unknowns[0]] += step
		after := residual.Eval(s.Env(moved{u, raw}, points, residual))
		scale += RMS(floats.SubTo(after, after, before)) / step
	}
	return scale
}

// FunctionErrors is the relative L2 error, on the points, of each unknown function that has an exact form.
func (s *System) FunctionErrors(u Solution, points Points) map[string]float64 {
	errors := map[string]float64{}
	for _, f := range s.Functions {
		if f.Exact != nil {
			env := s.Env(u, points, f.Value, f.Exact)
			errors[f.Name] = RMS(expr.New(expr.OpSub, f.Value, f.Exact).Eval(env)) / cmp.Or(RMS(f.Exact.Eval(env)), 1)
		}
	}
	return errors
}

// Excess is a table or a law that a solution takes beyond its range, where the end value holds.
type Excess struct {
	Name      string
	Range     Axis // the input's name, and what it covers
	Low, High float64
}

// excessShare is the part of its range by which an input must pass an end to be reported. Less is the model's error,
// as where a boundary value is itself the end.
const excessShare = 1e-3

// Excesses finds them among the inputs that are not known, on the points.
func (s *System) Excesses(u Solution, points Points) (excesses []Excess) {
	check := func(name string, input *expr.Expr, covered Axis, share float64) {
		if input.Known() {
			return
		}
		values := input.Eval(s.Env(u, points, input))
		if low, high := slices.Min(values), slices.Max(values); low < covered.At(-share) || high > covered.At(1+share) {
			excesses = append(excesses, Excess{name, covered, low, high})
		}
	}
	for _, t := range s.Tables {
		for k, input := range t.Value.Args {
			low, high := t.Value.Table.Bases[k].Ends()
			check(t.Name, input, Axis{Name: t.Inputs[k], Min: low, Max: high}, excessShare)
		}
	}
	for _, f := range s.Functions {
		for k, input := range f.Inputs {
			check(f.Name, input, f.Ranges[k], lawMargin)
		}
	}
	return excesses
}

func (e Excess) String() string {
	return fmt.Sprintf("%s covers %s from %.4g to %.4g, and the solution takes it from %.4g to %.4g. "+
		"Beyond that range the end value holds.",
		e.Name, e.Range.Name, e.Range.Min, e.Range.Max, e.Low, e.High)
}
