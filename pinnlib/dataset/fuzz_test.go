package dataset

import (
	"encoding/binary"
	"strings"
	"testing"
)

// checkAnyFile requires an error, or a table that keeps Read's promises and
// survives being written and read again. columns holds the entries for x, t and u, with "|" between.
func checkAnyFile(t *testing.T, content, columns string) {
	layout := with()
	for i, given := range strings.SplitN(columns, "|", 3) {
		if given != "" {
			layout.Columns[layout.names()[i]] = given
		}
	}
	table, err := Read(save(t, content), layout)
	if err != nil {
		return
	}
	if table.Len() == 0 {
		t.Fatal("neither rows nor an error")
	}
	wantTable(t, save(t, asCSV(t, table)), with(), asCSV(t, table))
}

func FuzzText(f *testing.F) {
	for _, content := range savedForms {
		f.Add(content, "")
	}
	for content := range refusals {
		f.Add(content, "")
	}
	for _, content := range comsolTimes {
		f.Add(content, "||u.imag")
	}
	f.Add("Run 3\n0;1,125;-2,5\n1000;0,5;\n", "2|1|3")
	f.Fuzz(checkAnyFile)
}

func FuzzArrays(f *testing.F) {
	for _, name := range numpyFiles {
		f.Add(fixture(f, name), "")
	}
	for content := range arrayRefusals {
		f.Add(content, "")
	}
	f.Add(fixture(f, "complex.npz"), "x[0]||uu[0,:].imag")
	f.Add(fixture(f, "version3.npy"), "3|2|1")
	f.Fuzz(checkAnyFile)
}

func FuzzMAT(f *testing.F) {
	f.Add(fixture(f, "grid.mat"), "")
	f.Add(fixture(f, "compressed.mat"), "")
	f.Add(fixture(f, "struct.mat"), "run.axes.x|run.axes.t|run.uu.imag")
	f.Add(inflate(f, fixture(f, "struct.mat")), "run.rows[0]|run.rows[1]|run.rows[2]")
	f.Add(matFile(binary.BigEndian, "m", []int32{2, 3}, make([]int16, 6)), "m[0]|m[1]|m[2]")
	f.Fuzz(checkAnyFile)
}

// FuzzSheet changes a sheet's XML, which a change to the file's bytes would not get past the checksum.
func FuzzSheet(f *testing.F) {
	editWorkbook(f, func(sheet string) string {
		f.Add(sheet, "")
		f.Add(sheet, "named!2|3|4")
		return sheet
	})
	f.Fuzz(func(t *testing.T, sheet, columns string) {
		checkAnyFile(t, editWorkbook(t, func(string) string { return sheet }), columns)
	})
}
