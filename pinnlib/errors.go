package pinnlib

import "github.com/multiscalepinn/multiscalepinn/internal/usererror"

// ErrInput matches, through [errors.Is], every error that the caller can mend by changing a
// problem, a setting or a file.
var ErrInput = usererror.ErrInput

func refuse(condition bool, format string, args ...any) error {
	if condition {
		return usererror.Input(format, args...)
	}
	return nil
}
