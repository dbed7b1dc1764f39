package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func TestControlCharactersInNamesAreEscaped(t *testing.T) {
	const written, meant = `é\u001b[2J\u000d\u009b\u007f`, "é\x1b[2J\r\u009b\x7f"
	inScratch(t,
		"named.toml", strings.Replace(transport, "pde =", `"`+written+`" =`, 1),
		"data.toml", transport+`data.readings = "`+written+`.csv"`)
	report, _ := pinn(t, 0, "solve named.toml")
	object, _ := pinn(t, 0, "solve named.toml --json")
	_, refusal := pinn(t, 2, "solve data.toml")
	for _, text := range []string{report, object, refusal} {
		if strings.ContainsAny(text, "\x1b\r\u009b\x7f") || !strings.Contains(text, "é") {
			t.Errorf("it printed %q", text)
		}
	}
	wantText(t, report, written)
	var result pinnlib.Result
	check(t, json.Unmarshal([]byte(object), &result))
	if !slices.ContainsFunc(result.Residuals, func(r pinnlib.Residual) bool { return r.Name == meant }) {
		t.Errorf("the name changed in %s", object)
	}
}
