package pinnlib

import "github.com/multiscalepinn/multiscalepinn/internal/bad"

// ErrInput matches, through [errors.Is], every error that the caller can mend by changing a
// problem, a setting or a file.
var ErrInput = bad.ErrInput

func refuse(condition bool, format string, args ...any) error {
	if condition {
		return bad.Input(format, args...)
	}
	return nil
}
