package adapt_test

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/adapt"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/systemtest"
)

// fuse is a context that, once it is lit, ends after it has been asked so many times.
type fuse struct {
	context.Context
	lit  atomic.Bool
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.lit.Load() && f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Each sitting is stopped at random, some time after its first report. The next goes on from its JSON, on another
// number of cores.
func TestAResumedSolveEndsBitForBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for text, template := range map[string]adapt.Solver{
		problems["a corner"]:          {Tolerance: 1e-5},
		problems["a nonlinear front"]: {Tolerance: 1e-5},
		problems["a wave"]:            {Tolerance: 1e-5},
		warmedDisc:                    {MaxSteps: 2, MaxBytes: steppingBytes},
		struckDrum:                    {MaxSteps: 1, MaxBytes: steppingBytes},
	} {
		p := systemtest.Parse(t, text)
		template.System = p.System
		unbroken, s := template, template
		end := unbroken.Solve(t.Context())
		err, random := context.Canceled, rand.New(rand.NewPCG(1, 2))
		for sitting := 0; errors.Is(err, context.Canceled); sitting++ {
			runtime.GOMAXPROCS(1 + sitting%3)
			ctx, state := &fuse{Context: t.Context()}, reread(t, p, &s.State)
			ctx.left.Store(random.Int64N(128))
			s = template
			s.State, s.Report = state, func(adapt.Progress) error { ctx.lit.Store(true); return nil }
			err = s.Solve(ctx)
		}
		same := slices.Equal(s.Best.Model(p.System).Parameters(), unbroken.Best.Model(p.System).Parameters())
		if !errors.Is(err, end) || !same || s.Budget.Work != unbroken.Budget.Work {
			t.Errorf("%s\nends with %v; same model %v, after %g operations for %g", text, err, same, s.Budget.Work, unbroken.Budget.Work)
		}
	}
}

func reread(t *testing.T, p systemtest.Problem, state *adapt.State) (read adapt.State) {
	text, err := json.Marshal(state)
	if err == nil {
		err = json.Unmarshal(text, &read)
	}
	if err == nil {
		_, err = patch.Unpack(p.System, patch.Pack(state.Trees()...), read.Trees()...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// A window of steps that is cut short is dropped, wherever that happens.
func TestStepsStopAnywhere(t *testing.T) {
	p := systemtest.Parse(t, warmedDisc)
	s := adapt.Solver{System: p.System, MaxSteps: 2, MaxBytes: steppingBytes}
	ctx, asks := &fuse{Context: t.Context()}, int64(0)
	s.Report = func(adapt.Progress) error { ctx.lit.Store(s.Steps > 0); asks = 0; return nil }
	for err := context.Canceled; !errors.Is(err, adapt.ErrLimit); asks += 9 {
		ctx.left.Store(asks)
		if err = s.Solve(ctx); !errors.Is(err, context.Canceled) && !errors.Is(err, adapt.ErrLimit) {
			t.Fatal(err)
		}
	}
}
