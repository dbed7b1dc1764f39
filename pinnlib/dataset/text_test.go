package dataset

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var xtu = Layout{Axes: []string{"x", "t"}, Fields: []string{"u", "v"}}

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func asCSV(t testing.TB, table *Table) string {
	t.Helper()
	var out strings.Builder
	if err := WriteCSV(&out, table); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantTable(t *testing.T, path string, layout Layout, want string) {
	t.Helper()
	table, err := Read(path, layout)
	if err != nil {
		t.Fatal(err)
	}
	if got := asCSV(t, table); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func wantError(t *testing.T, path string, layout Layout, want string) {
	t.Helper()
	if _, err := Read(path, layout); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

const clean = "x,t,u\n1.125,0,-2.5\n0.5,1000,NaN\n"

const comsolTitle = "% Model:   rod.mph\n% Nodes:   2\n% Description:   x t u\n"

var savedForms = map[string]string{
	"clean":            clean,
	"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(clean, "\n", "\r"),
	"semicolons":       "x;t;u\n1,125;0;-2,5\n0,5;1000;\n",
	"semicolon points": "sep=;\nx;t;u\n1.125;0;-2.5\n0.5;1000;#N/A\n",
	"tabs":             "x\tu\tt\n1,125\t-2,5\t0\n0,5\t\t1000",
	"quoted commas":    "\"x\",\"t\",\"u\"\n\"1,125\",0,\"-2,5\"\n\"0,5\",1000,NA\n",
	"savetxt":          "# x t u\n 1.125e+00  0 -2.5 \n5e-01 1.0D+03 nan\n",
	"title":            "u against x and t\nRun 3,,\n\nx,t,u\n\n1.125,0,-2.5\n,,\n \n0.5,1000,\n",
	"pandas":           ",U,note,T,X\n0,-2.5,\"two\nlines, caf\xe9\",0,1.125\n1,,,1000,0.5\n",
	"numbered":         "#,x,t,u,note\n1,1.125,0,-2.5\n2,0.5,1000,,broken,,\n",
	"broken name":      "\"x\n(m)\",t,\"a \"\"long\"\",\n\nnote\",\"u\r\n[K]\"\n1.125,0,,-2.5\n0.5,1000,,\n",
	"broken name, CR":  "x;\"t\n(s)\";u\r1,125;0;-2,5\r0,5;1000;\r",
	"open quote":       "Pipe of 5\" bore\n\"draft\n" + clean,
	"MATLAB title":     "MATLAB run 3\n" + clean,
	"units":            "x,t,u\n[m],s,°C\n1.125,0,-2.5\n0.5,1000,#DIV/0!\n",
	"units of one":     "x;t;u\n\n1;1/Hz;-\n1,125;0;-2,5\n0,5;1000;#WERT!\n",
	"units in spaces":  "x (m) t u [m / s]\n1.125 0 -2.5\n0.5 1000 Err:502\n",
	"COMSOL":           comsolTitle + "% X       t        u (m/s)\n1.125     0        -2.5\n0.5       1000     NaN\n",
	"COMSOL CSV":       comsolTitle + "% X,d(u,x) (1/s),t,u (m/s)\n1.125,7,0,-2.5\n0.5,7,1000,NaN\n",
	"COMSOL table":     comsolTitle + "% x   Heat flux (W), Point: 1   t (s)   u\n1.125 7 0 -2.5\n0.5 7 1000 NaN\n",
	"typed":            "x （m）, t [s] , U (m/s)\n1.125, 0, \u22122.5\n+.5,\u00a01e3, n/a\n",
}

func TestSavedFormsReadAsClean(t *testing.T) {
	for name, content := range savedForms {
		t.Run(name, func(t *testing.T) { wantTable(t, save(t, content), xtu, clean) })
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	wantTable(t, save(t, utf16), xtu, clean)
}

// refusals maps a file to part of its error.
var refusals = map[string]string{
	"":                                 "no rows",
	"x,t,u":                            "no rows",
	"x,t,u\n\n":                        "no rows",
	"1,2,3\n":                          "line 1: there is no header",
	"Run\nx;time;u\n0,5;1,5;2,5\n":     `line 2: no column or array named "t" among ["x" "time" "u"]`,
	"x,t,w\n1,2,3\n":                   `named "u" or "v"`,
	"x,t,u,u\n1,2,3,4\n":               "could be u",
	"x,T,t (s),u\n1,2,3,4\n":           "could be t",
	"1,2,3\nx,t,u\n4,5,6\n":            "line 1: a row of numbers stands above",
	"Run\nx,t,u\n\n1,2,3\n1,,3\n":      "line 5: column t: a coordinate is empty",
	"x,t,u\n1,2,inf\n":                 "line 2: column u: the value is infinite",
	"x,t,u\n1,2,3\n1,2\n":              "line 3: the row ends before column u",
	"x,t,u\n0,5,2,3\n":                 "line 2: 4 cells under a header of 3",
	"x t u max error\n1 2 3 4\n":       "line 2: 4 cells under a header of 5",
	"x,t,u\n1,2,3\n#REF!,2,3\n":        "line 3: column x: a coordinate is empty, NaN or an error",
	"x,t,u\n1,2,####\n":                `"####" is not a number`,
	"x,t,u\n1,2,(3)\n":                 `"(3)" is not a number`,
	"x,t,u\n1,2,3+4i\n":                `v = "u.imag"`,
	"x,t,u\n1,1,oops\n4,5,6\n":         `line 2: column u: "oops"`,
	"x,t,u\n0.1O,s,K\n4,5,6\n":         `line 2: column x: "0.1O"`,
	"x,t,u\nm,2,K\n4,5,6\n":            `line 2: column x: "m"`,
	"x,t,u\nabout 0,,1\n4,5,6\n":       `line 2: column x: "about 0"`,
	"x,t,u\n０,,1\n4,5,6\n":             `line 2: column x: "０"`,
	"x,t,u\n1,2,3\nm,s,K\n":            `line 3: column x: "m"`,
	"\"x\n(m)\",t,u\n1,2,3\n1,,3\n":    "line 4: column t",
	"% x,t,Point 1, left,u\n1,2,3,4\n": "4 cells under a header of 5",
	"# Created by Octave 9.2.0\n":      "-v7",
	"x,t,u,note\n1,2,3,\"a\n4,5,6\n":   "line 2: extraneous or missing \"",
	"x\tt\tu\n1\t2\t1,234\n":           "line 2: the ',' in \"1,234\" could mark decimals or thousands",
	"x;t;u\n1;2;1.234\n":               "could mark decimals or thousands",
	"x;t;u\n0,5;2;3\n1;2;1.234\n":      "line 3: column u: \"1.234\" has '.' where line 2 has ','",
	"\x80\x04\x95":                     "pickle",
	"x\x00,\x00":                       "UTF-8",
}

func TestTextRefusals(t *testing.T) {
	for content, want := range refusals {
		wantError(t, save(t, content), xtu, want)
	}
	wantError(t, save(t, "x,t,u\n1,2,\"3\n"+strings.Repeat("1,2,3\n", maxRowBytes/4)), xtu, "longer than the limit")
	huge := save(t, clean)
	if err := os.Truncate(huge, maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	wantError(t, huge, xtu, "larger than the limit")
}

func TestNames(t *testing.T) {
	heat := Layout{Axes: []string{"t"}, Fields: []string{"T"}}
	wantTable(t, save(t, "T,t\n1,2\n"), heat, "t,T\n2,1\n")
	wantTable(t, save(t, "T (K),t (s)\n1,2\n"), heat, "t,T\n2,1\n")
	wantError(t, save(t, "T\n1\n"), heat, `named "t"`)

	renamed := xtu
	renamed.Columns = map[string]string{"v": "u"}
	wantTable(t, save(t, "x,t,u\n1,2,3\n"), renamed, "x,t,v\n1,2,3\n")
	renamed.Columns = map[string]string{"v": "speed"}
	wantError(t, save(t, clean), renamed, `named "speed"`)
	renamed.Columns = map[string]string{"speed": "v"}
	wantError(t, save(t, clean), renamed, `the key "speed"`)
}

func TestScanGivesTheRowsOfRead(t *testing.T) {
	x, ts := make([]float64, 300), make([]float64, 500)
	for i := range x {
		x[i] = math.Sqrt(float64(i))
	}
	for i := range ts {
		ts[i] = float64(i)
	}
	points := Layout{Axes: xtu.Axes}
	grid := saveNPZ(t, map[string]Array{"x": vector(x...), "t": vector(ts...)})
	whole, err := Read(grid, points)
	if err != nil || whole.Len() != len(x)*len(ts) {
		t.Fatal(err)
	}
	for _, path := range []string{grid, save(t, asCSV(t, whole))} {
		var chunks []*Table
		if err := Scan(path, points, func(c *Table) error { chunks = append(chunks, c); return nil }); err != nil || len(chunks) != 3 {
			t.Fatalf("%d chunks, error %v", len(chunks), err)
		}
		for i, want := range whole.Columns {
			if !slices.Equal(slices.Concat(chunks[0].Columns[i], chunks[1].Columns[i], chunks[2].Columns[i]), want) {
				t.Errorf("column %d differs", i)
			}
		}
		stop := errors.New("stop")
		if err := Scan(path, points, func(*Table) error { return stop }); err != stop {
			t.Errorf("got %v, want the visitor's error", err)
		}
	}
}

func TestOneNameNeverStandsForAnother(t *testing.T) {
	times := []string{"t"}
	for _, c := range []struct {
		names  []string
		layout Layout
		want   string
	}{
		{[]string{"time", "T"}, Layout{Axes: times, Fields: []string{"T"}}, `named "t"`},
		{[]string{"time", "T"}, Layout{Axes: times}, `both "T" and "time"`},
		{[]string{"Time (s)", "T (K)", "u"}, Layout{Axes: times, Fields: []string{"u"}}, "could be t"},
		{[]string{"Zeit", "T (K)"}, Layout{Axes: times, Reserved: []string{"T"}}, `named "t"`},
		{[]string{"s", "T", "probe"}, Layout{Axes: times, Fields: []string{"T"}, Columns: map[string]string{"T": "probe"}}, `named "t"`},
		{[]string{"s", "t"}, Layout{Axes: times, Fields: []string{"T"}, Columns: map[string]string{"t": "s"}}, `named "T"`},
		{[]string{"R"}, Layout{Axes: []string{"r"}, Reserved: []string{"R"}}, `named "r"`},
	} {
		table, arrays := &Table{Names: c.names}, map[string]Array{}
		for _, name := range c.names {
			table.Columns, arrays[name] = append(table.Columns, []float64{1}), vector(1)
		}
		wantError(t, save(t, asCSV(t, table)), c.layout, c.want)
		wantError(t, saveNPZ(t, arrays), c.layout, c.want)
		if _, err := table.Select(c.layout); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got error %v, want one with %q", c.names, err, c.want)
		}
	}
	wantTable(t, save(t, "T,t (s)\n1,2\n"), Layout{Axes: times, Reserved: []string{"T"}}, "t\n2\n")
	table := &Table{[]string{"T", "time"}, [][]float64{{1}, {2}}}
	got, err := table.Select(Layout{Axes: times, Fields: []string{"T"}, Columns: map[string]string{"t": "time"}})
	if err != nil || asCSV(t, got) != "t,T\n2,1\n" || table.Column("t") != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

var byNumber = with("x", "2", "t", "1", "u", "3")

func TestColumnNumbers(t *testing.T) {
	for _, content := range []string{
		"0,1.125,-2.5\n1000,0.5,\n",
		"Run 3\n0;1,125;-2,5\n1000;0,5;\n",
		"# 1 2 3\n 0  1.125 -2.5\n1000 0.5 nan\n",
		"0\t1,125\t-2,5\tfirst\n1000\t0,5\t#N/A\n",
		"a,b,c\ns,m,K\n0,1.125,-2.5\n1000,0.5,\n",
	} {
		wantTable(t, save(t, content), byNumber, clean)
	}
	byPlace := with("x", "#2", "t", "#1", "u", "#3")
	wantTable(t, save(t, "1,2,3\n4,5,6\n"), byPlace, "x,t,u\n2,1,3\n5,4,6\n")
	wantTable(t, save(t, "x,t,a,b\n1,2,3,4\n"), with("u", "4"), "x,t,u\n1,2,4\n")
	// A name that is a number comes first.
	wantTable(t, save(t, "x,t,10,1\n1,2,3,4\n"), with("u", "1"), "x,t,u\n1,2,4\n")
	wantTable(t, save(t, "0,1,2\n4,5,6\n"), with("x", "0", "t", "1", "u", "2"), "x,t,u\n4,5,6\n")
	wantTable(t, save(t, "0,1,2,3\n4,5,6,7\n"), byNumber, "x,t,u\n6,5,7\n")
	wantTable(t, save(t, "3,1,2\n4,5,6\n"), byNumber, "x,t,u\n6,5,4\n")

	wantError(t, save(t, "0,1,2,3\n4,5,6,7\n"), byPlace, "could be data or the header")
	wantError(t, save(t, "O,1.5,2\n4,5,6\n"), byNumber, `line 1: column t: "O"`)
	wantError(t, save(t, "1,2\n4,5,6\n"), byNumber, "line 1: the row ends")
	wantError(t, save(t, "4,5,6\n"), with("x", "0", "t", "1", "u", "2"), "count from 1 to 3")
	wantError(t, save(t, "4,5\n"), byNumber, "numbered 3 for u")
}

func TestComplexText(t *testing.T) {
	layout := xtu
	layout.Columns = map[string]string{"u": "p.real", "v": "p.imag"}
	wantTable(t, save(t, "x,t,p (Pa)\n0,1,1.5-2E-1i\n0,2, (3+4j)\n0,3,5\n0,4,\n"), layout,
		"x,t,u,v\n0,1,1.5,-0.2\n0,2,3,4\n0,3,5,0\n0,4,NaN,NaN\n")
}

var comsolTimes = []string{
	"% X     u (1) @ t=2     u (1) @ t=4\n0   2   4\n0.5   7   9\n1   12   14\n",
	"% X   u @ t=2, nu=1 w (m/s) @ t=2, nu=1 u @ t=4, nu=1 w (m/s) @ t=4, nu=1\n0 2 0 4 0\n0.5 7 0 9 0\n1 12 0 14 0\n",
	"% X,u (K) @ nu=1, t=4,u (K) @ nu=1, t=2\n0,4,2\n0.5,9,7\n1,14,12\n",
}

func TestCOMSOLTimesBecomeRows(t *testing.T) {
	for _, content := range comsolTimes {
		wantTable(t, save(t, comsolTitle+content), xtu, sample)
	}
	path, steady := save(t, comsolTitle+comsolTimes[0]), Layout{Axes: []string{"x"}, Fields: []string{"u"}}
	wantError(t, path, steady, `tells "t=2" from "t=4"`)
	steady.Columns = map[string]string{"u": "u (1) @ t=4"}
	wantTable(t, path, steady, "x,u\n0,4\n0.5,9\n1,14\n")
	wantError(t, save(t, "% x  u @ t=1  v @ t=2\n1 2 3\n"), xtu, "export the same expressions")
}
