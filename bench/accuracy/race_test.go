package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/dataset"
)

// ladder stands in for Python. Its levels give wave-1d's closed form with these relative errors, and then it runs last.
func ladder(t *testing.T, last string, errors ...float64) (program string) {
	dir := t.TempDir()
	c, err := newCourse("wave-1d", dir)
	check(t, err)
	points, err := dataset.ReadNPZ(c.points)
	check(t, err)
	for level, e := range errors {
		u := dataset.Array{Shape: []int{coursePoints}}
		for i, x := range points["x"].Values {
			x, t := math.Pi*x, math.Pi*points["t"].Values[i]
			u.Values = append(u.Values, (1+e)*(math.Sin(x)*math.Cos(2*t)+math.Sin(4*x)*math.Cos(8*t)/2))
		}
		check(t, atomicfile.Write(filepath.Join(dir, fmt.Sprint(level)), func(w io.Writer) error {
			return dataset.WriteNPZ(w, map[string]dataset.Array{"u": u})
		}))
	}
	program = filepath.Join(dir, "python")
	check(t, os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\n[ $1 = -c ] || cp %q/$2 $4 || { %s; }\n", dir, last), 0o755))
	return program
}

func TestARaceChargesTheFirstRunThatGetsThere(t *testing.T) {
	inEmptyRoot(t)
	for name, script := range map[string]string{
		"wave-1d": "\"\"\"In Dedalus.\n\nMore.\n\"\"\"\n\nfrom march import march\nfrom points import read\n# Note.\nmarch()\n",
		"march":   "def march():\n    \"\"\"Go.\"\"\"\n    pass\n",
		"points":  "pass\n",
		"cavity":  "\"\"\"In scikit-fem, reference only.\"\"\"\n",
	} {
		check(t, atomicfile.WriteBytes(scriptPath(name), []byte(script)))
	}
	r := race{python: ladder(t, "echo IndexError; exit 1", 1e-2, 1e-7, 1e-8), limit: time.Minute, rivals: []string{byUs, byPeer}}
	check(t, r.all(nil))
	kept, err := racedResults.read()
	check(t, err)
	ours, theirs := kept["wave-1d"].Climbs[byUs], kept["wave-1d"].Climbs[byPeer]
	if len(kept) != 1 || len(ours.Reached) != 3 || ours.Reached[2].Error > 1e-9 || len(theirs.Reached) != 2 || theirs.Failure != "" {
		t.Fatalf("the results are %+v", kept)
	}
	if first := theirs.Reached[0]; first.At != "level 1" || first != theirs.Reached[1] {
		t.Errorf("the peer is charged %+v", theirs.Reached)
	}
	holds(t, text(t, pagePath), "of the 1 cases compared", "/ (1.0e-8) |", "| 8 / 3 + 2 |")
	if r.python = "absent"; r.all(nil) != nil || r.all([]string{"wave-1d"}) == nil {
		t.Error("only a case that is named should run again")
	}
}

func TestTheLimitEndsARun(t *testing.T) {
	c, err := newCourse("wave-1d", t.TempDir())
	check(t, err)
	r := race{python: ladder(t, "exec sleep 600"), limit: time.Millisecond, adamLimit: time.Millisecond, adamBackend: backendOfPatches}
	for _, climb := range []climb{r.ours(c), r.peer(peer{}, c), r.adam(c)} {
		if climb.Best != nil || climb.Failure != "" || climb.Longest != 1e-3 {
			t.Errorf("the climb is %+v", climb)
		}
	}
}

func TestOnlyWhatIsShownCountsAsLevel(t *testing.T) {
	in := func(seconds float64) climb {
		return climb{Limit: 40, Longest: seconds, Reached: []mark{{Seconds: 1}, {Seconds: seconds}}}
	}
	short := climb{Limit: 40, Longest: 5, Best: &mark{Error: 0.1}}
	between := func(ours, theirs climb) raced { return raced{Climbs: map[string]climb{byUs: ours, byPeer: theirs}} }
	coarse := between(in(1), in(2))
	coarse.OwnError = 2e-6
	holds(t, peersSection(map[string]raced{
		"burgers-1d": between(in(1), in(2)), "burgers-2d": between(in(6), in(2)), "poisson-holes": between(in(7), in(2)),
		"poisson-3d": between(in(10), short), "heat-varying": between(in(16), short),
		"cavity": between(short, in(30)), "backstep": between(short, short), "wave-1d": coarse,
	}),
		"on 3 of the 7 cases", "Faster: 1 (burgers-1d)", "three times: 2 (burgers-2d, poisson-3d)", "| < 2.00 |",
		"times on 1 (poisson-holes)", "1 (cavity) only", "against us: 2 (heat-varying, backstep)", "run: 1 (wave-1d)")
}
