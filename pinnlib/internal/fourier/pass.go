// Package fourier solves smooth initial-value problems that are periodic along every axis of space, by a
// pseudo-spectral method of lines. The linear part with constant coefficients is integrated exactly.
//
// Two solutions are marched from the start, and never meet. The first is kept, window by window, as harmonics times
// Chebyshev polynomials in time. The second has a finer grid and shorter steps, and its distance from what was kept is
// the error: that of the steps, the grid, the storage and rounding, with all the growth that the equations give them.
package fourier

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/newton"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/patch"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/region"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

// ErrUnsuited is returned where the solution needs too fine a grid or too short a step.
var ErrUnsuited = errors.New("no grid of harmonics follows the solution")

// Spend is told of work before it is done, in the units of newton.Budget. An error stops the march.
type Spend func(work float64) error

// Solver holds what all passes through one problem share.
type Solver struct {
	*equations
	knowns survey
	breaks []float64 // the times that no window crosses, with the first and the last
}

// New returns nil unless the problem is of this kind. The boxes, which it asks for only if the equations suit, tile the
// domain so that no feature of a known function is much narrower than its box. They are nil if none do.
func New(sys *system.System, boxes func() []region.Box) *Solver {
	s := &Solver{equations: explicit(sys)}
	if s.equations == nil {
		return nil
	}
	tiles, ok := boxes(), false
	if tiles == nil {
		return nil
	}
	for _, box := range tiles {
		s.breaks = append(s.breaks, box.Low[s.Time()], box.High[s.Time()])
	}
	slices.Sort(s.breaks)
	s.breaks = slices.Compact(s.breaks)
	if s.knowns, ok = s.survey(tiles, s.breaks); !ok {
		return nil
	}
	return s
}

// LeastGoal is the one below which there is nothing to gain.
func (s *Solver) LeastGoal() float64 { return 5 * s.knowns.noise }

// Pass is a march through time under way.
type Pass struct {
	Copies grid  `json:"copies"`
	Kept   track `json:"kept"`
	Strict track `json:"strict"`
	// Time has been reached, and Length is that of the next window.
	Time   float64 `json:"time"`
	Length float64 `json:"length"`
	// Watched is when growing modes are next looked for.
	Watched float64 `json:"watched"`
	// Distances is how far the fields of the last window were from the second solution.
	Distances []float64 `json:"distances"`
}

// Window is the solution for some time. Errors is the root mean square error of each field.
type Window struct {
	Model, Correction *patch.Cell
	Errors            []float64
	Moments           newton.Moments
	distances         []float64
}

const (
	// The second solution has a goal that is stricter by this factor, and steps that are shorter by that one.
	stricter, shorter = 10, 1.6
	// A window should need this share of its degree in time, and must leave spareDegrees of it.
	aimedShare, spareDegrees = 0.72, 2
	// The second solution is taken at the nodes of a degree that is higher by so much.
	higherDegree = 3
	// firstWindow is a share of the whole time.
	firstWindow = 1.0 / 32
	// The second solution's own error is taken to be between these shares of the first's.
	leastOwnError, mostOwnError = 0.15, 0.75
	// A correction is kept to this share of its size. On a grid with more than mostCorrected values it would outweigh the
	// model, and the error in the middle of the window stands for all of it.
	correctionShare, mostCorrected = 0.2, 1 << 14
)

// Begin starts a pass whose steps, grid and storage each add a relative error of about the goal.
func (s *Solver) Begin(period Period, goal float64) (*Pass, error) {
	start := s.breaks[0]
	kept, strict := s.marcher(track{}, period.Copies, start, nil), s.marcher(track{}, period.Copies, start, nil)
	err := kept.begin(goal)
	if err == nil {
		strict.require(kept.finer(kept.Least))
		err = strict.begin(goal / stricter)
	}
	return &Pass{
		Copies: period.Copies, Kept: kept.track, Strict: strict.track,
		Time: start, Length: firstWindow * s.duration(), Watched: start, Distances: make([]float64, len(s.Fields)),
	}, err
}

// finer is the next grid along every axis.
func (m *marcher) finer(g grid) grid {
	for slot, n := range g {
		if n > 1 {
			g[slot] = m.sizeFrom(slot, n+1)
		}
	}
	return g
}

// Next solves one window, and returns the pass after it.
func (s *Solver) Next(p Pass, spend Spend) (*Window, *Pass, error) {
	if !s.fits(p) {
		return nil, nil, ErrUnsuited
	}
	from, end := p.Time, s.breaks[slices.IndexFunc(s.breaks, func(t float64) bool { return t > p.Time })]
	watches := from >= p.Watched
	if watches {
		m := s.marcher(p.Kept, p.Copies, from, spend)
		if err := m.watch(); err != nil {
			return nil, nil, err
		}
		p.Kept, p.Watched = m.track, from+s.duration()/watchedTimes
	}
	for degree := degreeFor(p.Kept.Goal); ; {
		if p.Time = end; end-from > p.Length {
			p.Time = from + (end-from)/math.Ceil((end-from)/p.Length)
		}
		length := p.Time - from
		if !(length > shortestStep*max(s.duration(), math.Abs(from))) {
			return nil, nil, ErrUnsuited
		}
		kept := s.marcher(p.Kept, p.Copies, from, spend)
		model, tolerances, err := kept.record(length, degree, p.Distances)
		if err != nil {
			return nil, nil, err
		}
		stride := min(2, aimedShare*float64(degree)/float64(len(model)-1))
		if len(model)-1 > degree-spareDegrees {
			p.Length, p.Kept.Sizes = length/2, risen(p.Kept.Sizes, kept.Sizes)
			continue
		}
		kept.stepper = nil
		strict := s.marcher(p.Strict, p.Copies, from, spend)
		strict.Least, strict.longest = kept.finer(kept.finest), kept.taken/shorter
		strict.most = kept.finer(strict.Least)
		for slot := range strict.cell { // The wavenumbers are rounded too.
			strict.cell[slot] = math.Nextafter(strict.cell[slot], 0)
		}
		if watches {
			if err := strict.disturb(rounding / stricter); err != nil {
				return nil, nil, err
			}
		}
		w, differences, err := strict.measure(model, length, degree+higherDegree)
		if err != nil {
			return nil, nil, err
		}
		loose := floats.ScaleTo(make([]float64, len(s.Fields)), correctionShare, w.distances)
		w.Model = s.tree(model, kept.cell, from, p.Time, tolerances)
		w.Correction = s.tree(interpolate(differences, loose), kept.cell, from, p.Time, loose)
		if stride < 1 || stride*length > p.Length { // A window that was cut short says little.
			p.Length = stride * length
		}
		p.Kept, p.Strict, p.Distances = kept.track, strict.track, w.distances
		return w, &p, nil
	}
}

// degreeFor is the degree in time that suits the digits of a goal. It shares no factor with the second solution's.
func degreeFor(goal float64) int { return 10 + higherDegree*int(-math.Log10(goal)/2.5) }

// risen gives the components that had no size the one that they have come to.
func risen(before, after []float64) []float64 {
	sizes := slices.Clone(before)
	for f, size := range sizes {
		if size == 0 {
			sizes[f] = after[f]
		}
	}
	return sizes
}

// fits reports whether a pass, which may come from a file, can be gone on with.
func (s *Solver) fits(p Pass) bool {
	n := len(s.starts)
	for _, t := range []track{p.Kept, p.Strict} {
		for slot, points := range t.U.Grid {
			if points > mostAlong || s.axis(slot) < 0 && points != 1 || s.axis(slot) >= 0 && (points < fewestPoints || points%2 != 0) {
				return false
			}
		}
		if len(t.U.Values) != n*t.U.Grid.modes() || len(t.Sizes) != n || len(t.Means) != n {
			return false
		}
	}
	return (p.Copies == s.knowns.copies || p.Copies == grid{1, 1, 1}) && len(p.Distances) == len(s.Fields) && p.Time < slices.Max(s.breaks)
}

// record marches through a window, and keeps the fields as well as the goal asks, or as their errors so far deserve.
func (m *marcher) record(length float64, degree int, errors []float64) (model series, tolerances []float64, err error) {
	snapshots := make([]spectrum, degree+1)
	for i := range snapshots {
		if err := m.advance(length * node(i, degree)); err != nil {
			return nil, nil, err
		}
		snapshots[i] = m.U.first(len(errors))
	}
	for f, e := range errors {
		tolerances = append(tolerances, max(m.allowed(f, m.Sizes[f])/2, e/4))
	}
	return interpolate(snapshots, tolerances), tolerances, nil
}

// saturation allows for the second solution's own error, which is large where its finer grid has hardly a smaller tail.
func (m *marcher) saturation(f int, e energies) float64 {
	own := leastOwnError
	for slot, n := range m.U.Grid {
		if n > 1 {
			own = max(own, e.from(slot, m.tail(slot, n))/m.allowed(f, m.Sizes[f])/stricter)
		}
	}
	return 1 / (1 - min(own, mostOwnError))
}

// measure marches through a window, and returns how the fields differ from a model at the nodes.
func (m *marcher) measure(model series, length float64, degree int) (w *Window, differences []spectrum, err error) {
	fields := model[0].fields()
	w = &Window{Errors: make([]float64, fields), distances: make([]float64, fields)}
	all := finest(m.U.Grid, m.Least).points()*fields <= mostCorrected
	for i := range degree + 1 {
		if err := m.advance(length * node(i, degree)); err != nil {
			return nil, nil, err
		}
		u, part := m.U.first(fields), weight(i, degree)
		difference, moments := u.on(finest(u.Grid, model[0].Grid)), newton.Moments{Volume: part * length}
		difference.add(-1, model.at(i, degree))
		for f := range fields {
			e, distance := u.energies(f), math.Sqrt(part)*difference.rms(f)
			moments.Means, moments.Deviations = append(moments.Means, u.mean(f)), append(moments.Deviations, e.deviation())
			w.distances[f], w.Errors[f] = math.Hypot(w.distances[f], distance), math.Hypot(w.Errors[f], m.saturation(f, e)*distance)
		}
		if w.Moments = w.Moments.Join(moments); all || i == degree/2 {
			differences = append(differences, difference)
		}
	}
	for f, size := range w.Moments.RMS() {
		w.Errors[f] = math.Hypot(w.Errors[f], m.solver.knowns.noise/stricter*size)
	}
	return w, differences, nil
}
