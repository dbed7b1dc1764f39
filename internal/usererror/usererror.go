// Package usererror marks the errors that a caller can mend, without changing their text.
package usererror

import (
	"errors"
	"fmt"
)

// ErrInput is what marked errors match. Users know it as pinnlib.ErrInput.
var ErrInput = errors.New("bad input")

type marked struct{ error }

func (e marked) Unwrap() []error { return []error{e.error, ErrInput} }

// Mark makes err match ErrInput.
func Mark(err error) error { return marked{err} }

// Input formats a marked error.
func Input(format string, args ...any) error { return Mark(fmt.Errorf(format, args...)) }
