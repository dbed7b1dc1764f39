package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

const pagePath = "docs/gallery.md"

// writePage renews the page's generated sections from the kept results. All else on it is written by hand, and stays.
func writePage() error {
	text, err := os.ReadFile(pagePath)
	if err != nil {
		return fmt.Errorf("%w; run this from the repository's root", err)
	}
	solves, err := solvedResults.read()
	if err != nil {
		return err
	}
	races, err := racedResults.read()
	if err != nil {
		return err
	}
	cases, err := casesSection(solves)
	if err != nil {
		return err
	}
	page, err := withSections(string(text), map[string]string{
		"pinnacle": benchmarkSection(solves), "flows": flowsSection(solves), "peers": peersSection(races), "cases": cases,
	})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(pagePath, []byte(page))
}

// withSections puts each section between its markers, <!-- begin NAME --> and <!-- end NAME -->.
func withSections(page string, sections map[string]string) (string, error) {
	for name, section := range sections {
		begin, end := "<!-- begin "+name+" -->", "<!-- end "+name+" -->"
		before, rest, _ := strings.Cut(page, begin)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return "", fmt.Errorf("%s needs %s and then %s", pagePath, begin, end)
		}
		page = before + begin + "\n\n" + strings.TrimSpace(section) + "\n\n" + end + after
	}
	return page, nil
}

func header(names ...any) string {
	return row(names...) + strings.Repeat("| --- ", len(names)) + "|\n"
}

func row(cells ...any) (line string) {
	for _, cell := range cells {
		line += fmt.Sprint("| ", cell, " ")
	}
	return line + "|\n"
}

// listed follows a count with the names that it counts.
func listed(names []string) string {
	if len(names) == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%s)", len(names), strings.Join(names, ", "))
}

func linkTo(name string) string { return fmt.Sprintf("[%s](#%[1]s)", name) }

// brief is short without the zero that pads an exponent.
func brief(v *float64) string {
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(short(v))
}
