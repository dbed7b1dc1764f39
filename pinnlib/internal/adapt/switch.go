package adapt

import (
	"context"
	"errors"
	"math"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/lsq"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
)

// A patch costs the cube of its size, so in two axes of space a window can cost a hundred times what a snapshot does.
// Windows give more digits, and come first. Where they prove too dear, steps take over.
const (
	// That is after firstWork without nearing the end of time, or after dearWork with an error above roughError.
	firstWork, dearWork = 8e10, 1e12
	// dearness is about the work of a window, over the cost of its tree to the power 5/4.
	dearness = 600
	// probeRate, over the length of time, is that of the one long step on which uniqueness is tested.
	probeRate = 4
)

// maySwitch reports whether steps could take over from a pass.
func (s *Solver) maySwitch(p *Pass) bool {
	return s.canStep && !s.WindowsOnly && p.Free == nil && p.Contradictions == 0 && s.Best.Worst() > roughError
}

// dear reports whether windows take too much work for what they give. The tree is that of the next one.
func (s *Solver) dear(p *Pass, tree *patch.Cell) bool {
	if s.swings() && (s.Best != nil || p.Least < firstStepGoal) { // Windows that give a wave any digits give it more.
		return false
	}
	if s.Best.Worst() < math.Inf(1) {
		return s.Budget.Work > dearWork
	}
	work, done := s.Budget.Work, s.System.Axes[s.time].Unit(s.reached(p))+0.5
	if fields := float64(len(s.System.Fields)); p.Attempts == 0 {
		work += dearness * math.Pow(cost(tree)*fields*fields, 1.25)
	}
	return work > firstWork*(1+5*done)
}

// switchToSteps does so unless the problem may lack a condition, since only windows can tell which.
func (s *Solver) switchToSteps(ctx context.Context) error {
	budget, ofWindows := s.Budget, s.limits
	s.Stepping = &Stepping{}
	s.limits = s.chooseLimits()
	tree, unseen := s.sweptTree()
	unique, err := s.uniqueStep(ctx, tree, &budget)
	if !unique {
		s.Stepping, s.limits = nil, ofWindows
	}
	if err != nil && !errors.Is(err, newton.ErrMemory) && !errors.Is(err, newton.ErrNotFinite) {
		return err
	}
	if s.WindowsOnly = !unique; unique {
		s.caches, s.Trail = [2]lsq.Cache{}, nil
		s.Pass = &Pass{Goal: min(firstStepGoal, s.Best.Worst()/3), Tree: tree, Unseen: unseen, Work: budget.Work}
	}
	return s.commit(budget, Progress{Stage: "patches", Error: s.Best.Worst()})
}

// sweptTree is the first tree of snapshots, with points on the features of all times.
func (s *Solver) sweptTree() (tree *patch.Cell, unseen bool) {
	axis := s.System.Axes[s.time]
	p := Pass{Length: axis.Length(), Tree: s.polynomialTree(s.System.Domain.Box)}
	for s.reached(&p) < axis.Max {
		p.Tree = s.window(&p)
		p.Windows, p.Length = []*patch.Cell{p.Tree}, 2*p.Length
	}
	return p.Tree, p.Unseen
}

// uniqueStep reports whether a long step has no hint of a free change, in any stage.
func (s *Solver) uniqueStep(ctx context.Context, tree *patch.Cell, budget *newton.Budget) (bool, error) {
	axis := s.System.Axes[s.time]
	for from := axis.Min; from < axis.Max; from = s.stage.end() {
		if err := s.setStage(ctx, tree, from); err != nil {
			return false, err
		}
		var linears [2]*newton.Linear
		for k, space := range s.stage.spaces {
			x, err := space.Project(ctx, frozen{s.start[0], s.time, axis.Min})
			if space.At((from+s.stage.end())/2, probeRate/axis.Length(), x); err == nil {
				linears[k], err = space.Linearise(ctx, x, budget, nil)
			}
			if err != nil {
				return false, err
			}
		}
		var a attempt
		a.amplification[0], _ = amplification(linears[0], linears[0].Scales())
		if a.probe(linears[1], true); a.free || a.suspect() {
			return false, nil
		}
	}
	return true, nil
}
