package paper

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

func scratch(t *testing.T) (Study, Destination) {
	dir := t.TempDir()
	return Study{Data: filepath.Join(dir, "data"), Runs: filepath.Join(dir, "runs"), Log: io.Discard},
		Destination{Figures: filepath.Join(dir, "figures"), Scorecard: filepath.Join(dir, "scorecard.md")}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(text)
}

func named(name string) run {
	all := runs()
	return all[slices.IndexFunc(all, func(r run) bool { return r.name == name })]
}

// invent records a run that never took place.
func invent(t *testing.T, s Study, name string, steps int, relL2 float64) {
	r := named(name)
	record := &Record{Name: name, Problem: r.settings, Result: &pinnlib.Result{Seed: r.seed, Steps: steps, RelL2: relL2}}
	must(t, s.publish(r, record, map[string][]byte{}))
}

func planned(t *testing.T, s Study, w Workers, names ...string) (todo []string) {
	plan, err := s.plan(names, w)
	must(t, err)
	for _, r := range plan {
		todo = append(todo, r.name)
	}
	return todo
}

func TestTrainRecordAndDraw(t *testing.T) {
	if testing.Short() {
		t.Skip("trains")
	}
	const name = "poisson-seed0"
	s, to := scratch(t)
	for _, s.Steps = range []int{20, 40} {
		must(t, s.Retrain(t.Context(), []string{name}, Workers{}))
	}
	record, err := Load(s.Data, "poisson")
	must(t, err)
	p := record.Problem
	p.Training.Steps = 40
	direct, err := pinnlib.Solve(t.Context(), p, pinnlib.Options{})
	must(t, err)
	if got := record.Result; !record.Shortened() || got.Model.Step() != 40 || math.Abs(got.RelL2/direct.RelL2-1) > 1e-3 {
		t.Errorf("the continued run has error %v at step %d, and a direct one %v at step 40", got.RelL2, got.Model.Step(), direct.RelL2)
	}
	if kept, _ := filepath.Glob(filepath.Join(s.Runs, "replaced", "*", name+".*")); len(kept) != 2 {
		t.Errorf("of the first record and model, these were kept: %v", kept)
	}

	before := contents(t, s.Data, name+".json")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	s.Steps = 0
	if err := s.Train(cancelled, name); !errors.Is(err, context.Canceled) || contents(t, s.Data, name+".json") != before {
		t.Errorf("an interrupted run gave %v, or touched its record", err)
	}

	to.PDF = true
	must(t, s.Draw(t.Context(), []string{"fig08", "fig09", "scorecard"}, to))
	if !strings.HasPrefix(contents(t, to.Figures, "fig09-poisson.png"), "\x89PNG") || !strings.HasPrefix(contents(t, to.Figures, "fig08-architectures.pdf"), "%PDF") {
		t.Error("a figure is not in its format")
	}
	if page := contents(t, to.Scorecard); !strings.Contains(page, "not judged: shortened to 40 of 40000 steps") {
		t.Errorf("the scorecard hides that the run was shortened:\n%s", page)
	}
}

func TestMissingRecords(t *testing.T) {
	s, to := scratch(t)
	for _, o := range outputs() {
		if o.needs == nil || o.file == scorecardName {
			continue
		}
		if err := s.Draw(t.Context(), []string{o.name()}, to); !errors.Is(err, ErrNotRecorded) || !strings.Contains(err.Error(), "--retrain "+o.name()) {
			t.Errorf("%s with no records: %v", o.name(), err)
		}
	}
	must(t, s.Draw(t.Context(), []string{"scorecard"}, to))
	if page := contents(t, to.Scorecard); strings.Contains(page, "| yes") || strings.Contains(page, "**no**") || strings.Contains(page, "{") {
		t.Errorf("the scorecard judges with no records:\n%s", page)
	}
	if err := s.Draw(t.Context(), []string{"fig19"}, to); !errors.Is(err, pinnlib.ErrInput) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestPartialSweepSaysSo(t *testing.T) {
	s, to := scratch(t)
	invent(t, s, "heat-plain-seed0", 40_000, 1)
	must(t, s.Draw(t.Context(), []string{"fig13"}, to))
	invent(t, s, "heat-sigma10-seed0", 40_000, 0.2)
	invent(t, s, "heat-sigma10-seed1", 40_000, 0.4)
	must(t, s.Draw(t.Context(), []string{"fig13", "scorecard"}, to))
	records, err := readShelf(s.Data)
	must(t, err)
	f, err := sweepFigure("Heat", "heat", heatSigmas)(t.Context(), records)
	must(t, err)
	var list bytes.Buffer
	must(t, s.List(&list, []string{"fig13"}))
	all := f.Title + f.Note + list.String() + contents(t, to.Scorecard)
	for _, want := range []string{
		"3 of 60 trials", "0 for σ = 1, 2 for σ = 10", "3 of 60 recorded", "1.00e+00 (one seed) | yes so far, with 1 of 10 seeds",
		"3.00e-01 (median of 2 seeds, 2.00e-01 to 4.00e-01) | **no** so far",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("%q is not in:\n%s", want, all)
		}
	}
}

func TestWhatIsRetrained(t *testing.T) {
	s, _ := scratch(t)
	expect := func(s Study, when string, want ...string) {
		t.Helper()
		if got := planned(t, s, Workers{}, "fig09"); !slices.Equal(got, want) {
			t.Errorf("%s, the plan is %v; want %v", when, got, want)
		}
	}
	clone := Study{Data: s.Data, Runs: t.TempDir(), Log: io.Discard}
	invent(t, s, "poisson-seed0", 40_000, 1)
	invent(t, s, "poisson-seed1", 100, 1)
	expect(clone, "with one full and one shortened", "poisson-seed1", "poisson-seed2")
	invent(t, s, "poisson-seed1", 40_000, 1)
	invent(t, s, "poisson-seed2", 40_000, 1)
	expect(s, "with all made here")
	invent(t, clone, "poisson-seed1", 40_000, 2)
	expect(clone, "part way through making them again", "poisson-seed0", "poisson-seed2")
	clone.Steps = 100
	expect(clone, "asked for shorter runs")

	r, before := named("poisson-seed0"), contents(t, s.Data, "poisson-seed0.json")
	short := &Record{Name: r.name, Problem: r.settings, Result: &pinnlib.Result{Steps: 100}}
	if err := s.publish(r, short, map[string][]byte{}); err == nil || contents(t, s.Data, "poisson-seed0.json") != before {
		t.Errorf("a shorter run replaced a record, with error %v", err)
	}
	path := filepath.Join(s.Data, "poisson-seed0.json")
	must(t, atomicfile.WriteBytes(path, []byte(strings.Replace(before, `"width":100`, `"width":50`, 1))))
	expect(s, "with one of other settings", "poisson-seed0")
	must(t, atomicfile.WriteBytes(path, []byte(before[:50])))
	if _, err := s.plan(nil, Workers{}); !errors.Is(err, pinnlib.ErrInput) || !strings.Contains(err.Error(), path) {
		t.Errorf("a truncated record gave %v", err)
	}
}

func TestShardsCoverEveryRunOnce(t *testing.T) {
	s, _ := scratch(t)
	all := slices.Sorted(slices.Values(planned(t, s, Workers{})))
	for _, shards := range []int{2, 7} {
		var dealt []string
		for shard := range shards {
			dealt = append(dealt, planned(t, s, Workers{Shard: shard, Shards: shards})...)
		}
		if slices.Sort(dealt); !slices.Equal(slices.Compact(slices.Clone(dealt)), all) || len(dealt) != len(all) {
			t.Errorf("%d shards hold %d runs of %d", shards, len(dealt), len(all))
		}
	}
	first, second := Workers{Shard: 0, Shards: 2}, Workers{Shard: 1, Shards: 2}
	before := planned(t, s, second)
	invent(t, s, planned(t, s, first)[0], 1_000_000, 1)
	if !slices.Equal(planned(t, s, second), before) {
		t.Error("a record of one shard changed the runs of another")
	}
	var loads [2]time.Duration
	for name, shard := range deal(runs(), 2) {
		loads[shard] += s.remaining(named(name))
	}
	if (loads[0] - loads[1]).Abs() > loads[0]/50 {
		t.Errorf("two shards cost %v", loads)
	}
}

func TestOutputsNeedRunsThatExist(t *testing.T) {
	records := shelf{runs: runs()}
	for _, o := range outputs() {
		for _, name := range o.needs {
			if records.of(name).planned == 0 {
				t.Errorf("%s needs %q, which is no run", o.name(), name)
			}
		}
	}
}

func TestThinnedKeepsBothEndsAndEvenSteps(t *testing.T) {
	h := pinnlib.History{Steps: []int{1, 10, 20, 30, 100, 200, 300, 400}, RelL2: []float64{1.2345678, 2, 3, 4, 5, 6, 7, 8}}
	if got := thinned(h, 2); !slices.Equal(got.Steps, []int{1, 200, 400}) || !slices.Equal(got.RelL2, []float64{1.2346, 6, 8}) {
		t.Errorf("thinned to %+v", got)
	}
}

func TestScalesIgnoreAStraightLine(t *testing.T) {
	x := pinnlib.Linspace(0, 1, 1001)
	var u []float64
	for _, x := range x {
		u = append(u, 2-3*x+0.5*math.Sin(2*math.Pi*x)+0.02*math.Sin(50*math.Pi*x))
	}
	if got, err := scales(x, u); err != nil || math.Abs(got[0]-0.5)+math.Abs(got[1]-0.2) > 1e-10 {
		t.Errorf("the shares are %v, with error %v; want 0.5 and 0.2", got, err)
	}
}

func TestPeriodicLaplacianOfAWave(t *testing.T) {
	const n, stride = 30, 4
	wave := func(i, j int) float64 { return math.Sin(2*math.Pi*float64(i)/n) * math.Cos(4*math.Pi*float64(j)/n) }
	var values []float64
	for k := range n * n {
		values = append(values, wave(k/n, k%n))
	}
	for k, got := range periodicLaplacian(values, n, 1./n, stride) {
		if want := -20 * math.Pi * math.Pi * wave(k/8*stride, k%8*stride); math.Abs(got-want) > 1e-3 {
			t.Fatalf("entry %d is %v; want %v", k, got, want)
		}
	}
}
