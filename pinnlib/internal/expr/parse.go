package expr

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	nameToken   = regexp.MustCompile(`^\pL[\pL\pN_]*`)
	numberToken = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
	anyToken    = regexp.MustCompile(`\pL[\pL\pN_]*|(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|\*\*|[<>]=|[^\s\pZ]`)

	// Equations pasted from a paper carry typographic signs.
	typographic = strings.NewReplacer("−", "-", "–", "-", "×", "*", "·", "*", "⋅", "*", "²", "^2", "³", "^3",
		"≤", "<=", "≥", ">=")
)

// Equation is "left = right" as the residual left - right, with the places where it holds.
// No places means everywhere.
type Equation struct {
	Residual *Expr
	Stated   *Expr // the residual with each d() as it was written
	Places   []Place
}

// Parse reads an expression.
func (s *Scope) Parse(text string) (*Expr, error) {
	e, err := s.ParseStated(text)
	return e.Expanded(), err
}

// ParseStated reads an expression, and leaves each d() as it was written.
func (s *Scope) ParseStated(text string) (*Expr, error) {
	p := s.parser(text)
	e := p.sum()
	return e, p.finish("brackets go in pairs, and a comparison or a place does not belong here")
}

// ParseEquation reads "left = right", perhaps followed by places such as "at x = 0 and y = 0 or on hole".
func (s *Scope) ParseEquation(text string) (Equation, error) {
	p := s.parser(text)
	left := p.sum()
	p.expect("=", `write "left = right"`)
	stated := sub(left, p.sum())
	equation := Equation{Residual: stated.Expanded(), Stated: stated, Places: p.places()}
	return equation, p.finish(`the form is "left = right at x = 0 or x = 1", with brackets in pairs`)
}

// ParseOutput reads an expression that may name outputs, perhaps followed by places.
func (s *Scope) ParseOutput(text string) (*Expr, []Place, error) {
	p := s.parser(text)
	p.inOutput = true
	e, places := p.sum().Expanded(), p.places()
	return e, places, p.finish(`write "expression", or "expression at x = 0 and y = 1", with brackets in pairs`)
}

// ParseRegion reads a condition on space alone.
func (s *Scope) ParseRegion(text string) (*Expr, error) {
	p := s.parser(text)
	e := p.region(p.condition())
	return e, p.finish(`join comparisons, balls and regions by "and", "or" and "not", with brackets in pairs`)
}

// parser descends recursively. Its first error drops the remaining tokens, which ends every loop.
type parser struct {
	*Scope
	tokens    []string
	nesting   int
	branches  int // of if() that are open
	inOutput  bool
	narrowing bool // a place
	err       error
}

func (s *Scope) parser(text string) *parser {
	p := &parser{Scope: s}
	if len(text) > MaxLength {
		p.fail(fmt.Errorf("the text has %d bytes and the limit is %d; move part of it into a Go function", len(text), MaxLength))
		return p
	}
	p.tokens = anyToken.FindAllString(typographic.Replace(text), -1)
	return p
}

func (p *parser) fail(err error) *Expr {
	if p.err == nil {
		p.err, p.tokens = err, nil
	}
	return Number(1)
}

func (p *parser) checked(e *Expr, err error) *Expr {
	switch {
	case err != nil:
		return p.fail(err)
	case e.size > MaxNodes:
		return p.fail(errNodes)
	case p.branches == 0 && e.Op == OpNumber && (math.IsNaN(e.Value) || math.IsInf(e.Value, 0)):
		return p.fail(fmt.Errorf("a constant part of it comes to %v; look for a division by zero, an overflow or a root of a negative number", e.Value))
	}
	return e
}

func (p *parser) apply(op Op, args ...*Expr) *Expr { return p.checked(New(op, args...), nil) }

func (p *parser) peek() string { return p.ahead(0) }

func (p *parser) ahead(i int) string {
	if i >= len(p.tokens) {
		return ""
	}
	return p.tokens[i]
}

func (p *parser) accept(token string) bool {
	if token == "" || p.peek() != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) unexpected(remedy string) *Expr {
	if p.peek() == "" {
		return p.fail(errors.New("it ends too soon; " + remedy))
	}
	return p.fail(fmt.Errorf("unexpected %q; %s", p.peek(), remedy))
}

func (p *parser) expect(token, remedy string) {
	if !p.accept(token) {
		p.unexpected(remedy)
	}
}

func (p *parser) finish(remedy string) error {
	if len(p.tokens) > 0 {
		p.unexpected(remedy)
	}
	return p.err
}

// nested parses one level further in.
func (p *parser) nested(parse func() *Expr) *Expr {
	p.nesting++
	defer func() { p.nesting-- }()
	if p.nesting > MaxNesting {
		return p.fail(fmt.Errorf("it nests more than %d deep; name some parts as constants or functions", MaxNesting))
	}
	return parse()
}

func (p *parser) axis() int {
	axis := slices.Index(p.Axes, p.peek())
	if axis < 0 {
		p.unexpected("name one of the axes here: " + strings.Join(p.Axes, ", "))
		return 0
	}
	p.accept(p.peek())
	return axis
}

func (p *parser) chain(ops map[string]Op, operand func() *Expr) *Expr {
	e := operand()
	for op, ok := ops[p.peek()]; ok; op, ok = ops[p.peek()] {
		p.accept(p.peek())
		e = p.apply(op, e, operand())
	}
	return e
}

func (p *parser) sum() *Expr { return p.chain(map[string]Op{"+": OpAdd, "-": OpSub}, p.product) }

func (p *parser) product() *Expr { return p.chain(map[string]Op{"*": OpMul, "/": OpDiv}, p.power) }

func (p *parser) power() *Expr { return p.nested(p.signed) }

func (p *parser) signed() *Expr {
	switch {
	case p.accept("-"):
		return p.apply(OpNeg, p.power())
	case p.accept("+"):
		return p.power()
	}
	base := p.atom()
	if p.accept("^") || p.accept("**") {
		return p.apply(OpPow, base, p.power())
	}
	if next := p.peek(); next == "(" || isName(next) && next != "on" || numberToken.MatchString(next) {
		return p.unexpected("write * for a product")
	}
	return base
}

func isName(token string) bool {
	return nameToken.MatchString(token) && !slices.Contains(keywords, token)
}

func (p *parser) atom() *Expr {
	switch token := p.peek(); {
	case p.accept("("):
		e := p.sum()
		p.expect(")", "close the bracket")
		return e
	case numberToken.MatchString(token):
		p.accept(token)
		v, _ := strconv.ParseFloat(token, 64) // An overflow gives Inf, which is refused.
		return p.checked(Number(v), nil)
	case isName(token):
		p.accept(token)
		if p.accept("(") {
			return p.call(token)
		}
		return p.named(token)
	}
	return p.unexpected("a number, a name or a bracket belongs here")
}

func (p *parser) named(name string) *Expr {
	switch kind := p.kindOf(name); {
	case kind == Region:
		return p.fail(fmt.Errorf("%s is a region and has no value; write if(%[1]s, 1, 0)", name))
	case kind == Output && !p.inOutput:
		return p.fail(fmt.Errorf("%s is an output, which only other outputs may use; make it a definition", name))
	}
	return p.checked(p.lookup(name))
}
