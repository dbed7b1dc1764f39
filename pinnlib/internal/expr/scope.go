package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Limits on what the parser accepts.
const (
	MaxLength  = 20_000  // bytes of text
	MaxNesting = 100     // brackets, signs and powers within one another
	MaxNodes   = 100_000 // operations once d() is expanded
	MaxOrder   = 8       // of a derivative
)

var (
	errOrder = fmt.Errorf("derivatives go up to order %d; introduce a field for a lower derivative", MaxOrder)
	errNodes = fmt.Errorf("it expands to more than %d operations; introduce a field for an inner derivative", MaxNodes)
)

// reserved are the functions whose names nothing may take.
var reserved = map[string]Op{
	"sin": OpSin, "cos": OpCos, "tan": OpTan, "exp": OpExp, "log": OpLog, "sqrt": OpSqrt, "abs": OpAbs,
	"sinh": OpSinh, "cosh": OpCosh, "tanh": OpTanh, "erf": OpErf, "min": OpMin, "max": OpMax,
}

// contextual are the functions that give way to a problem's own names, as forms do.
var contextual = map[string]Op{
	"atan": OpAtan, "atan2": OpAtan2, "asin": OpAsin, "acos": OpAcos, "sech": OpSech, "sign": OpSign, "erfc": OpErfc,
	"besselj": OpBesselJ,
}

// forms look like functions, and have a grammar of their own.
var forms = []string{"d", "if", "integral", "laplacian"}

var keywords = []string{"at", "or", "and"}

// Scope holds the names that an expression may use. Once every name given to Define has been resolved, it is safe
// for concurrent use.
type Scope struct {
	Axes, Fields, Unknowns []string
	Constants              map[string]float64
	Functions              map[string]*Function
	// Integrate, if not nil, checks an integral against the domain and returns what stands for it.
	Integrate func(*Integral) (*Expr, error)
	// StandardError, if not nil, gives stderr() its meaning.
	StandardError func(*Expr) (*Expr, error)

	declared  []string // by Define
	defined   map[string]*definition
	resolving []string
}

// Time is the index of the axis t, or -1.
func (s *Scope) Time() int { return slices.Index(s.Axes, "t") }

// Space lists every axis but t.
func (s *Scope) Space() (axes []int) {
	for a := range s.Axes {
		if a != s.Time() {
			axes = append(axes, a)
		}
	}
	return axes
}

// Normal is the component of the outward normal along one of so many axes.
func Normal(axes, axis int) *Expr { return Column(axes + axis) }

// UsesNormal reports whether e, on a domain of so many axes, holds the normal.
func (e *Expr) UsesNormal(axes int) bool { return e.Uses(axes, 2*axes) }

// UnknownNameError reports a name that the scope lacks.
type UnknownNameError struct {
	Name   string
	remedy string
}

func (e *UnknownNameError) Error() string {
	return fmt.Sprintf("unknown name %q; %s", e.Name, e.remedy)
}

// Check refuses names that are malformed, reserved, declared twice or that read as a derivative.
func (s *Scope) Check() error {
	seen := map[string]bool{}
	for _, name := range s.names() {
		_, builtin := reserved[name]
		switch field, _ := s.derivative(name, false); {
		case name == "" || nameToken.FindString(name) != name:
			return fmt.Errorf("%q is not a name; use letters, digits and underscores, starting with a letter", name)
		case builtin || slices.Contains(keywords, name):
			return fmt.Errorf("the name %q is part of the language; choose another", name)
		case seen[name]:
			return fmt.Errorf("the name %q is declared twice; give each axis, field, constant, unknown, function, region, definition and output its own", name)
		case field != nil:
			return fmt.Errorf("the name %q reads as a derivative; choose another", name)
		}
		seen[name] = true
	}
	return nil
}

func (s *Scope) names() []string {
	return slices.Concat(s.Axes, s.Fields, s.Unknowns, s.declared,
		slices.Sorted(maps.Keys(s.Constants)), slices.Sorted(maps.Keys(s.Functions)))
}

// lookup resolves a name that no bracket follows. A bare function takes all the coordinates.
func (s *Scope) lookup(name string) (*Expr, error) {
	if i := slices.Index(s.Axes, name); i >= 0 {
		return Column(i), nil
	}
	if i := slices.Index(s.Fields, name); i >= 0 {
		return Field(Jet{Field: i}), nil
	}
	if i := slices.Index(s.Unknowns, name); i >= 0 {
		return Unknown(i), nil
	}
	if v, ok := s.Constants[name]; ok {
		return Number(v), nil
	}
	if f, ok := s.Functions[name]; ok {
		args := make([]*Expr, len(s.Axes))
		for i := range args {
			args[i] = Column(i)
		}
		return Call(f, args...), nil
	}
	if s.defined[name] != nil {
		return s.Resolve(name)
	}
	if name == "pi" {
		return Number(math.Pi), nil
	}
	if e, err := s.derivative(name, true); e != nil || err != nil {
		return e, err
	}
	for _, a := range s.Space() {
		if name == "n_"+s.Axes[a] {
			return Normal(len(s.Axes), a), nil
		}
	}
	if _, ok := reserved[name]; ok {
		return nil, fmt.Errorf("%s is a function; write %s(...)", name, name)
	}
	remedy := "declare it as a constant, an unknown, a field or an axis"
	if stem, axis, _ := strings.Cut(name, "_"); s.defined[stem] != nil {
		remedy = fmt.Sprintf("only a field takes a subscript, so write d(%s, %s)", stem, axis)
	}
	for _, other := range append(s.names(), "pi") {
		if strings.EqualFold(other, name) {
			remedy = fmt.Sprintf("names are case-sensitive, so write %s, or %s", other, remedy)
		}
	}
	return nil, &UnknownNameError{name, remedy}
}

// derivative reads a name such as u_xxt and, if normals count, u_n. Both results are nil if it does not start with a field.
func (s *Scope) derivative(name string, normals bool) (e *Expr, err error) {
	cut := strings.LastIndexByte(name, '_')
	field := slices.Index(s.Fields, name[:max(cut, 0)])
	if cut <= 0 || field < 0 || cut == len(name)-1 {
		return nil, nil
	}
	e = Field(Jet{Field: field})
	for _, letter := range name[cut+1:] {
		switch axis := slices.Index(s.Axes, string(letter)); {
		case axis >= 0:
			e, err = e.Along(axis)
		case letter == 'n' && normals:
			e, err = s.alongNormal(e)
		default:
			err = fmt.Errorf("%s: there is no axis %q (the axes are %s); for an axis with a longer name write d(%s, axis)",
				name, string(letter), strings.Join(s.Axes, ", "), name[:cut])
		}
		if err != nil {
			return nil, err
		}
	}
	return e, nil
}

// alongNormal is n·∇e.
func (s *Scope) alongNormal(e *Expr) (*Expr, error) {
	if s.Space() == nil {
		return nil, errors.New("a normal needs an axis of space, and the domain has none")
	}
	sum := Number(0)
	for _, a := range s.Space() {
		slope, err := e.Along(a)
		if err != nil {
			return nil, err
		}
		if sum = add(sum, mul(Normal(len(s.Axes), a), slope)); sum.size > MaxNodes {
			return nil, errNodes
		}
	}
	return sum, nil
}
