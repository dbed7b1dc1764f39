package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escaping keeps names from users' files, which reports and errors repeat, from steering the terminal.
type escaping struct{ out io.Writer }

func (w escaping) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.out, escape(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// raw is for progress bars, which do steer the terminal.
func raw(w io.Writer) io.Writer {
	if wrapped, ok := w.(escaping); ok {
		return wrapped.out
	}
	return w
}

// escape writes control characters other than tab and newline as \u001b, which means the same in TOML and JSON.
func escape(text string) string {
	var b strings.Builder
	for {
		i := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' })
		if i < 0 {
			return b.String() + text
		}
		control, size := utf8.DecodeRuneInString(text[i:])
		fmt.Fprintf(&b, `%s\u%04x`, text[:i], control)
		text = text[i+size:]
	}
}
