package dataset

import (
	"archive/zip"
	"io/fs"
	"strings"
	"testing"
)

// editWorkbook returns xlsxwriter.xlsx, uncompressed, with the XML of its first sheet changed.
func editWorkbook(t testing.TB, edit func(sheet string) string) string {
	t.Helper()
	original := fixture(t, "xlsxwriter.xlsx")
	in, err := zip.NewReader(strings.NewReader(original), int64(len(original)))
	if err != nil {
		t.Fatal(err)
	}
	var edited strings.Builder
	out := zip.NewWriter(&edited)
	for _, part := range in.File {
		content, _ := fs.ReadFile(in, part.Name)
		if part.Name == "xl/worksheets/sheet1.xml" {
			content = []byte(edit(string(content)))
		}
		w, _ := out.CreateHeader(&zip.FileHeader{Name: part.Name})
		w.Write(content)
	}
	out.Close()
	return edited.String()
}

func TestWorkbooks(t *testing.T) {
	wantTable(t, "testdata/openpyxl.xlsx", with(), sample)
	wantTable(t, "testdata/openpyxl.xlsx", with("u", "Old!u"), "x,t,u\n0,1,2\n")
	wantTable(t, "testdata/openpyxl.xlsx", with("x", "'Run 1'!x (m)"), sample)
	wantTable(t, "testdata/xlsxwriter.xlsx", with(), sample)
	wantTable(t, "testdata/xlsxwriter.xlsx", with("x", "bare!1", "t", "2", "u", "3"), sample)
	wantTable(t, "testdata/xlsxwriter.xlsx", Layout{Axes: []string{"s"}, Fields: []string{"w"}},
		"s,w\n0.3333333333333333,NaN\n2,NaN\n3,NaN\n4,1.5\n")
}

func TestWorkbookRefusals(t *testing.T) {
	for name, want := range map[string]string{
		"clock": `sheet "Sheet": line 2: column u: "00:01:30" is a date`,
		"day":   `"2024-03-01" is a date`,
		"twice": "line 2: column u: a formula has no value",
		"speed": `sheet "Sheet": line 1: no column or array named "speed"`,
	} {
		wantError(t, "testdata/unusable.xlsx", with("t", "x", "x", "x", "u", name), want)
	}
	wantError(t, "testdata/xlsxwriter.xlsx", with("u", "pending"), "line 3: column u: a formula has no value")
	wantError(t, "testdata/xlsxwriter.xlsx", with("x", "2", "t", "2", "u", "3"), `pick it with columns = { x = "named!2" }`)
	wantError(t, "testdata/xlsxwriter.xlsx", with("x", "bare!1", "u", "named!u"), "a data set of its own")

	cut := editWorkbook(t, func(sheet string) string { return sheet[:strings.LastIndex(sheet, "<row")] })
	wantError(t, save(t, cut), with(), "cut short")
	whole := editWorkbook(t, func(sheet string) string { return sheet })
	wantError(t, save(t, strings.Replace(whole, "<v>0.5</v>", "<v>0.6</v>", 1)), with(), "checksum")
}
