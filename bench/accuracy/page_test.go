package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/gallery"
	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return string(content)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// inEmptyRoot goes to a folder that has only the page.
func inEmptyRoot(t *testing.T) {
	page := text(t, "../../"+pagePath)
	t.Chdir(t.TempDir())
	t.Setenv("GOMLX_BACKEND", backendOfPatches)
	check(t, atomicfile.WriteBytes(pagePath, []byte(page)))
}

func TestThePageHasEveryCase(t *testing.T) {
	if names := slices.Sorted(slices.Values(pageCases()[:len(benchmarkCases)])); !slices.Equal(names, gallery.Pinnacle()) {
		t.Errorf("the cases are %v", names)
	}
	p, err := load(fastLid, "")
	check(t, err)
	_, lines, err := statement(fastLid)
	if err != nil || p.Constants["nu"] != 1e-3 || !slices.Contains(lines, "nu = 0.001") {
		t.Errorf("%s is solved with %v, and shown as %q: %v", fastLid, p.Constants, lines, err)
	}
}

func TestThePicturesAreSmall(t *testing.T) {
	var bytes int64
	_ = filepath.Walk(filepath.Dir("../../"+picturePath("any")), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			bytes += info.Size()
		}
		return err // A checkout may have no pictures.
	})
	if bytes > 1e6 {
		t.Errorf("they take %d bytes", bytes)
	}
}

func TestProseOutlastsItsSections(t *testing.T) {
	page, err := withSections("a\n<!-- begin x -->old<!-- end x -->\nb", map[string]string{"x": "new"})
	if err != nil || page != "a\n<!-- begin x -->\n\nnew\n\n<!-- end x -->\nb" {
		t.Errorf("the page is %q: %v", page, err)
	}
	if _, err := withSections("<!-- end x --> <!-- begin x -->", map[string]string{"x": "new"}); err == nil {
		t.Error("a section with no end was written")
	}
}

func TestCountsRestOnTheReferences(t *testing.T) {
	result := func(converged bool, distance, own float64) solved {
		scores := []score{{Of: ofFields, Error: &distance, OwnError: &own}, {Of: ofPlain, Error: &distance, OwnError: &own}}
		return solved{outcome: outcome{Scores: scores, Converged: converged}}
	}
	holds(t, benchmarkSection(map[string]solved{
		"poisson-holes": result(true, 1e-8, 1e-9),  // 1.23e-2/1.1e-8
		"cavity":        result(true, 1e-8, 1e-3),  // 3.6e-2/1.00001e-3
		"backstep":      result(true, 1e-4, 1e-6),  // 8.24e-2/1.01e-4
		"poisson-3d":    result(false, 0.09, 0.02), // 0.102/0.11
		"heat-longtime": result(false, 0.9, 1e-6),
		"heat-5d":       {outcome: outcome{Failure: "crashed"}},
		"heat-inverse":  {outcome: outcome{Converged: true, Scores: []score{{Of: "a", Error: new(0.01), Estimate: new(0.004)}}}},
	}),
		"4 of the 22 cases are better than the published best, and 2 are at least 100", "Of the 6 that are unchanged, 3 are better, and 1 ",
		"better: 3 (poisson-3d, heat-longtime, heat-5d)", "Wrongly so: 1 (backstep)", "to tell: 1 (cavity)",
		"| 1.1e6 |", "| 35 |", "| 810 |", "| 0.92 |", "| failed |")
}

func TestTheGalleryResumesAndScoresAgain(t *testing.T) {
	inEmptyRoot(t)
	const name = "wave-1d"
	for _, other := range pageCases() {
		if other != name {
			check(t, solvedResults.keep(other, solved{}))
		}
	}
	solve := func(reuse bool) solved {
		check(t, solveGallery(nil, 0, reuse))
		kept, err := solvedResults.read()
		check(t, err)
		return kept[name]
	}
	first := solve(false)
	if e := first.score(ofPlain).Error; e == nil || *e > 1e-10 || first.Limit != 120 {
		t.Fatalf("the result is %+v", first)
	}
	holds(t, text(t, pagePath), "1 of the 22 cases are better", "(../"+picturePath(name)+")", `pde = "u_tt = 4*u_xx"`)
	check(t, os.Remove(picturePath(name)))
	if solve(false).Seconds != first.Seconds || exists(picturePath(name)) {
		t.Error("it ran again")
	}
	if solve(true).Seconds != first.Seconds || !exists(picturePath(name)) {
		t.Error("its run was not taken up")
	}
	if solveGallery([]string{"absent"}, 0, false) == nil || solveGallery([]string{name}, time.Hour, false) == nil {
		t.Error("an unknown case, or a limit of an hour, was accepted")
	}
}
