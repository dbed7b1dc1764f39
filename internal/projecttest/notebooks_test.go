package projecttest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// codeLines returns the lines of each shipped notebook's code cells, by its path.
func codeLines(t *testing.T) map[string][]string {
	paths, err := filepath.Glob("../../notebooks/*.ipynb")
	if len(paths) == 0 {
		t.Fatalf("found no notebooks: %v", err)
	}
	paths = append(paths, "../../scripts/starter.ipynb")
	lines := map[string][]string{}
	for _, path := range paths {
		var notebook struct {
			Cells []struct {
				Type   string `json:"cell_type"`
				Source []string
			}
		}
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &notebook)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, cell := range notebook.Cells {
			if cell.Type == "code" {
				lines[path] = append(lines[path], cell.Source...)
			}
		}
	}
	return lines
}

// A user edits any path in a notebook, so none may write files other than its runs, which overwrite nothing.
func TestNotebooksWriteNoFiles(t *testing.T) {
	writes := regexp.MustCompile(`os\.(WriteFile|Create|OpenFile|Remove|Rename)|dataset\.Write\w*\(|\.Save\(|%%writefile`)
	for path, lines := range codeLines(t) {
		for _, line := range lines {
			if writes.MatchString(line) {
				t.Errorf("%s writes a file: %s", path, strings.TrimSpace(line))
			}
		}
	}
}

func TestNotebooksFitThePageAndSurviveAnEdit(t *testing.T) {
	const pageWidth = 100 // JupyterLab shows a little more on a laptop's screen, and does not wrap code.
	for path, lines := range codeLines(t) {
		for _, line := range lines {
			line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")
			if utf8.RuneCountInString(line) > pageWidth {
				t.Errorf("%s has a line of over %d columns: %s", path, pageWidth, line)
			}
			if strings.Contains(line, "Dir:") {
				t.Errorf("%s names a run's directory, which refuses an edited problem: %s", path, line)
			}
		}
	}
}
