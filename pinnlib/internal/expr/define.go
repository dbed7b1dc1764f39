package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Kind is what a defined name stands for.
type Kind int

// The kinds of defined names.
const (
	Definition Kind = iota + 1 // a value
	Region                     // a condition
	Output                     // a value that only outputs may use
)

type definition struct {
	kind  Kind
	key   string
	build func() (*Expr, error)
	value *Expr
}

// DefinitionError is a fault in a defined name, under the key that holds it.
type DefinitionError struct {
	Key   string
	Cause error
}

func (e *DefinitionError) Error() string { return e.Key + ": " + e.Cause.Error() }

// Define declares a name, which build gives its meaning when it is first used, so that names may use one another in
// any order. Errors call it by its key.
func (s *Scope) Define(name string, kind Kind, key string, build func() (*Expr, error)) {
	if s.defined == nil {
		s.defined = map[string]*definition{}
	}
	s.declared = append(s.declared, name)
	s.defined[name] = &definition{kind: kind, key: key, build: build}
}

// Defined lists the names given to Define.
func (s *Scope) Defined() []string { return s.declared }

func (s *Scope) kindOf(name string) Kind {
	if d := s.defined[name]; d != nil {
		return d.kind
	}
	return 0
}

// Resolve gives the meaning of a defined name, as stated. Its error is a DefinitionError of the name at fault.
func (s *Scope) Resolve(name string) (*Expr, error) {
	d := s.defined[name]
	if d.value != nil {
		return d.value, nil
	}
	if i := slices.Index(s.resolving, name); i >= 0 {
		circle := strings.Join(s.resolving[i:], " uses ") + " uses " + name
		return nil, &DefinitionError{d.key, fmt.Errorf("it is defined in a circle: %s; write one of them without the others", circle)}
	}
	s.resolving = append(s.resolving, name)
	value, err := d.build()
	s.resolving = s.resolving[:len(s.resolving)-1]
	if inner, ok := errors.AsType[*DefinitionError](err); ok {
		return nil, inner
	} else if err != nil {
		return nil, &DefinitionError{d.key, err}
	}
	d.value = value
	return value, nil
}
