package expr

import (
	"flag"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"pgregory.net/rapid"
)

func init() {
	_ = flag.Set("rapid.seed", "1") // The flag exists, and the command line can still change it.
}

var scope = Scope{
	Axes: []string{"x", "t", "depth"}, Fields: []string{"u", "T"}, Unknowns: []string{"nu"},
	Constants: map[string]float64{"d": 3, "k_x": 5},
	Functions: map[string]*Function{"first": {Name: "first", Call: func(args [][]float64) []float64 { return args[0] }}},
}

// valueOf evaluates text at (x, t, 0) with nu = 7, u = exp(2x - t), T = 10u, the normal (0.6, 0, 0.8) and integrals of 9.
func valueOf(t rapid.TB, text string, x, time float64) float64 {
	e, err := scope.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return e.Eval(envAt(e, x, time))[0]
}

func envAt(e *Expr, x, t float64) Env {
	env := Env{Columns: [][]float64{{x}, {t}, {0}, {0.6}, {0}, {0.8}}, Unknowns: []float64{7}, Jets: map[Jet][]float64{}}
	env.Integrals = map[*Integral][]float64{}
	for _, in := range Integrals(e) {
		env.Integrals[in] = []float64{9}
	}
	for _, j := range Jets(e) {
		gain := math.Pow10(j.Field) * math.Pow(2, float64(j.Order[0])) * math.Pow(-1, float64(j.Order[1])) * math.Pow(0, float64(j.Order[2]))
		env.Jets[j] = []float64{gain * math.Exp(2*x-t)}
	}
	return env
}

func TestMeanings(t *testing.T) {
	for text, want := range map[string]float64{ // at x = 2, t = 4, where u = 1
		"-x^2": -4, "(-x)^2": 4, "2^3^2": 512, "x**3": 8, "x^-1": 0.5, "1 - x - t": -5, "t/x/x": 1, "+x*-t": -8,
		"1e-1 + .5 + 2.": 2.6, "3×x² − t·x": 4, "cos(pi)": -1, "min(x, t) - max(x, t)": -2,
		"u_xxt": -4, "u_txx": -4, "T - t": 6, "T_x": 20, "nu*k_x": 35, "d*d(x*u, x)": 15, "d(u, depth)": 0,
		"d(d(u^2, x), t)": -8, "first": 2, "first(t, x)": 4,
		"d(x^2*u, x, 2)": 34, "laplacian(x*u + depth^2 + t^2)": 14, "u_n": 1.2, "u_nt": -1.2, "d(x^2*depth, n, 2) + n_depth": 4.64,
		"if(1 < x <= 2, 5, 6)": 5, "if(1 < x < 2, 5, 6)": 6, "if(t ≥ 4 and not x > 2, 5, 6)": 5, "if(d > 3, 1/(d - 3), 6)": 6,
		"if(x > 1 or t < 0 and x < 0, 5, 6)": 5, "if((x > 1 or t < 0) and x < 0, 5, 6)": 6, "if(not x > 1 or t > 0, 5, 6)": 5,
		"if((x + t)/2 > 2.5, 5, 6)": 5, "if(((x) > 3), 5, 6)": 6, "if(ball(2.5, 0, 0.6), 5, 6)": 5, "if(ball(2.5, 0, 0.4), 5, 6)": 6,
		"if(ball(2, 0, 3 - t), 5, 6)": 6, "atan2(x, -x)/pi": 0.75, "sign(-x) + besselj(0, x - 2) + erfc(0)": 1, "integral(u)/d": 3,
	} {
		if got := valueOf(t, text, 2, 4); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s = %v, want %v", text, got, want)
		}
	}
}

func TestPlaces(t *testing.T) {
	e, err := scope.ParseEquation("u_x = t at x = -1 and t = d/2 or depth = 2*pi")
	if want := []Place{{At: map[int]float64{0: -1, 1: 1.5}}, {At: map[int]float64{2: 2 * math.Pi}}}; err != nil || !reflect.DeepEqual(e.Places, want) {
		t.Fatalf("got %v and %v, want %v", e.Places, err, want)
	}
	if got := e.Residual.Eval(envAt(e.Residual, 2, 4))[0]; got != -2 {
		t.Errorf("the residual is %v, want left - right = -2", got)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"u":                                "left = right",
		"u = ":                             "ends too soon",
		"u == 0":                           `unexpected "="`,
		"u = 2x":                           "write * for a product",
		"u = (x":                           "close the bracket",
		"u = x)":                           "brackets in pairs",
		"u = X":                            "case-sensitive, so write x",
		"u_y = 0":                          `no axis "y"`,
		"u(0) = 1":                         `"at x = 0" for a place`,
		"u = sin":                          "write sin(...)",
		"u = sin(0,5)":                     "decimals with a point",
		"u = 1/0":                          "division by zero",
		"u = if(u > 0, 1, 2)":              "uses the field u",
		"u = if(x, 1, 2)":                  "a condition compares",
		"u = if(d > 2, 1/0, 2)":            "division by zero",
		"u = 0 on ball(0, 0, t)":           "space alone",
		"u = 0 on x = 0":                   `write "at x = 0"`,
		"u = 0 on boundary and first > 0":  "Go function",
		"u = integral(u on box and t < 1)": "cannot depend on t",
		"u = stderr(nu)":                   "after a solve",
		"u = 1e999":                        "overflow",
		"u = 0 at x = t":                   "must be a constant",
		"u = 0 at x = 0 and x = 1":         `with "or"`,
		"u = 0 at u = 0":                   "name one of the axes",
		"d(first*u, x) = 0":                "cannot pass through the Go function",
		"first(u) = 0":                     "coordinates only",
		"u_xxxxxxxxx = 0":                  "up to order 8",
		"d(u_xxxxtttt, x) = 0":             "up to order 8",

		"u = " + strings.Repeat("x+", MaxLength) + "x":                                        "the limit is",
		"u = " + strings.Repeat("(", 1000) + "x" + strings.Repeat(")", 1000):                  "nests more than",
		"u = " + strings.Repeat("d(", 40) + "tan(x)/sqrt(1+x*t)" + strings.Repeat(", x)", 40): "expands to more than",
	} {
		if _, err := scope.ParseEquation(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", text, err, want)
		}
	}
}

// formula is a random expression as text, and as Go computes it.
type formula struct {
	text       string
	precedence int
	value      func(x, t float64) float64
}

func (f formula) within(precedence int) string {
	if f.precedence < precedence {
		return "(" + f.text + ")"
	}
	return f.text
}

// formulas are finite on the unit square, and have no more brackets than they need.
func formulas(t *rapid.T, depth int) formula {
	const sum, product, power, atom = 0, 1, 2, 3
	if depth == 0 {
		c := float64(rapid.IntRange(0, 4).Draw(t, "halves")) / 2
		return rapid.SampledFrom([]formula{
			{"x", atom, func(x, _ float64) float64 { return x }},
			{"t", atom, func(_, t float64) float64 { return t }},
			{"u_t", atom, func(x, t float64) float64 { return -math.Exp(2*x - t) }},
			{fmt.Sprint(c), atom, func(_, _ float64) float64 { return c }},
		}).Draw(t, "leaf")
	}
	a, b := formulas(t, depth-1), formulas(t, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	join := func(text string, precedence int, f func(a, b float64) float64) formula {
		return formula{text, precedence, func(x, t float64) float64 { return f(a.value(x, t), b.value(x, t)) }}
	}
	choices := []formula{
		join(a.text+" + "+b.within(product), sum, func(a, b float64) float64 { return a + b }),
		join(a.text+" - "+b.within(product), sum, func(a, b float64) float64 { return a - b }),
		join(a.within(product)+"*"+b.within(power), product, func(a, b float64) float64 { return a * b }),
		join(a.within(product)+"/(2 + sin("+b.text+"))", product, func(a, b float64) float64 { return a / (2 + math.Sin(b)) }),
		join("-"+a.within(atom)+"^2", power, func(a, _ float64) float64 { return -a * a }),
		join("(2 + cos("+a.text+"))**tanh("+b.text+")", power, func(a, b float64) float64 { return math.Pow(2+math.Cos(a), math.Tanh(b)) }),
		join("min(sin("+a.text+") + 3, tanh("+b.text+"))", atom, func(_, b float64) float64 { return math.Tanh(b) }),
		join("max(sin("+a.text+") + 3, tanh("+b.text+"))", atom, func(a, _ float64) float64 { return math.Sin(a) + 3 }),
		join("abs(sin("+a.text+") - 2)", atom, func(a, _ float64) float64 { return 2 - math.Sin(a) }),
	}
	for i, f := range []func(float64) float64{math.Tan, math.Exp, math.Log, math.Sqrt, math.Sinh, math.Cosh, math.Erf} {
		name := strings.Fields("tan exp log sqrt sinh cosh erf")[i]
		choices = append(choices, join(name+"(0.7 + sin("+a.text+")/2)", atom, func(a, _ float64) float64 { return f(0.7 + math.Sin(a)/2) }))
	}
	return rapid.SampledFrom(choices).Draw(t, "operation")
}

func TestValuesAndDerivativesOfRandomFormulas(t *testing.T) {
	for depth := 1; depth <= 3; depth++ {
		rapid.Check(t, func(t *rapid.T) {
			f, x, time := formulas(t, depth), rapid.Float64Range(0, 0.5).Draw(t, "x"), rapid.Float64Range(0.5, 1).Draw(t, "t")
			compare := func(text string, want, tolerance float64) {
				if got := valueOf(t, text, x, time); !(math.Abs(got-want) <= tolerance*(1+math.Abs(want)+math.Abs(f.value(x, time)))) {
					t.Fatalf("%s = %v, want %v", text, got, want)
				}
			}
			central := &fd.Settings{Formula: fd.Central, Step: 1e-6}
			compare(f.text, f.value(x, time), 1e-11)
			compare("d("+f.text+", x)", fd.Derivative(func(x float64) float64 { return f.value(x, time) }, x, central), 1e-6)
			compare("d(d("+f.text+", x), t)", valueOf(t, "d(d("+f.text+", t), x)", x, time), 1e-9)
		})
	}
}

func TestPartialMatchesFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, err := scope.Parse("u*" + formulas(t, 2).within(3) + " + u_t")
		if err != nil {
			t.Fatal(err)
		}
		jet, env := Jet{Order: Order{1: 1}}, envAt(e, 0.3, 0.6)
		got := e.Partial(Field(jet)).Eval(env)[0]
		want := fd.Derivative(func(v float64) float64 { env.Jets[jet][0] = v; return e.Eval(env)[0] }, env.Jets[jet][0], &fd.Settings{Formula: fd.Central})
		if !(math.Abs(got-want) <= 1e-6*(1+math.Abs(want))) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestLinear(t *testing.T) {
	for text, want := range map[string]bool{
		"u_xx - sin(x)*T/(1 + t) + x^2": true, "-d(u_x/(2 + sin(x)), x)": true, "u^1": true,
		"u*u_x": false, "nu*u": false, "x/u": false, "abs(u)": false, "u^2": false,
	} {
		if e, err := scope.Parse(text); err != nil || e.Linear() != want {
			t.Errorf("%s: want linear = %v; error %v", text, want, err)
		}
	}
}

func FuzzParseEquation(f *testing.F) {
	for _, text := range []string{"u_t + u*u_x = nu*u_xx", "d(u_x/(2 + sin(d*x)), x) = first(x, 2*t) at x = 0 and t = pi or depth = -1", "max(T, .5e1)**−x² = 0",
		"laplacian(if(0 < x <= 1 or not (t > 2), u, sign(x))) = d(u, n, 2) on boundary and (x > 0 or t < 1) or ball(0, 1, 2)",
		"d(integral(besselj(1, u)*n_x on box or at x = 0), t) = atan2(u_n, 1)",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		equation, err := scope.ParseEquation(text)
		if err != nil {
			return
		}
		e := equation.Residual
		if values := e.Eval(envAt(e, 0.3, 0.6)); len(values) != 1 {
			t.Fatalf("%d values at one point", len(values))
		}
		if padded, err := scope.ParseEquation("\t" + text + " "); len(text) < MaxLength-2 && (err != nil || Integrals(e) == nil && padded.Residual.Shape() != e.Shape()) {
			t.Fatalf("spaces around it changed its meaning: %v", err)
		}
	})
}
