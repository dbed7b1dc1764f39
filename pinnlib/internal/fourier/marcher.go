package fourier

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// track is one solution at one time, with what its control has learned. A marcher changes no slice of it in place.
type track struct {
	U    spectrum `json:"u"`
	Goal float64  `json:"goal"`
	// Step is the longest that should meet the goal, and Unchecked counts those since its error was last measured.
	Step      float64 `json:"step"`
	Unchecked int     `json:"unchecked"`
	// Sizes is the furthest that each component has been from Means, its mean at the start.
	Sizes []float64 `json:"sizes"`
	Means []float64 `json:"means"`
	// Least is the coarsest grid that may be taken.
	Least grid `json:"least"`
}

// marcher moves a track on, and chooses its steps and its grid so that each adds an error of about the goal.
type marcher struct {
	track
	solver *Solver
	spend  Spend
	cell   cell
	// A grid has a multiple of unit points along each axis, and its tail has at least twice gap harmonics.
	unit, gap grid
	// The time is origin + now, so that a far origin does not blur the steps.
	origin, now float64
	longest     float64 // step
	most        grid    // beyond which a crowded tail is put up with

	stepper *stepper
	// The longest step and the finest grid so far.
	taken  float64
	finest grid
}

const (
	// mostAlong bounds a grid along one axis, and mostValues its points times the components.
	mostAlong, mostValues = 1 << 15, 3 << 20
	// firstStep and shortestStep are shares of the whole time.
	firstStep, shortestStep = 1e-4, 1e-12
	// A leg is up to legSteps equal steps. Its last is checked if checkedEvery have gone by.
	legSteps, checkedEvery = 24, 16
	// A leg is taken again if it misses the goal by more than this factor.
	leeway = 4
	// tailShare is the part of a grid's harmonics that should be all but empty.
	tailShare = 0.15
	// A field that is smaller than it was by the factor faded may grow again, and must keep its shape on a coarser grid.
	faded = 30
	// A front that a rough grid does not quite resolve would fill its tail, and blow up by aliasing. So for a goal over
	// absorbedAbove the tail is longer, and absorbs what reaches it.
	absorbedAbove = 2e-4
)

// marcher works on one of so many copies along each axis.
func (s *Solver) marcher(t track, copies grid, origin float64, spend Spend) *marcher {
	m := &marcher{track: t, solver: s, spend: spend, cell: s.cell(copies), origin: origin, longest: math.Inf(1), finest: t.U.Grid}
	for slot, n := range copies {
		m.most[slot] = math.MaxInt
		m.unit[slot], m.gap[slot] = s.knowns.copies[slot]/n, s.knowns.gap[slot]/n
	}
	return m
}

// begin samples the start.
func (m *marcher) begin(goal float64) error {
	s := m.solver
	m.Goal, m.Step, m.Unchecked = goal, firstStep*s.duration(), checkedEvery
	least := grid{1, 1, 1}
	for slot := range least {
		highest := s.knowns.highest[slot] * m.unit[slot] / s.knowns.copies[slot]
		for s.axis(slot) >= 0 && m.tail(slot, least[slot]) <= highest {
			least[slot] = m.sizeFrom(slot, least[slot]+1)
		}
	}
	if m.require(least); !m.fits(m.Least) {
		return ErrUnsuited
	}
	m.U = s.sample(s.starts, m.cell, newTransform(m.Least), m.origin)
	for f := range s.starts {
		m.Sizes, m.Means = append(m.Sizes, m.U.energies(f).deviation()), append(m.Means, m.U.mean(f))
	}
	if !finite(floats.Sum(m.Sizes) + floats.Sum(m.Means)) {
		return ErrUnsuited
	}
	return nil
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

func (m *marcher) sizeFrom(slot, n int) int {
	return m.unit[slot] * sizeFrom((n+m.unit[slot]-1)/m.unit[slot])
}

// tail is the first harmonic of the tail of n points. Products could leap over a shorter tail.
func (m *marcher) tail(slot, n int) int {
	share := tailShare
	if m.absorbs() {
		share = 1 - absorbedFrom
	}
	return n/2 - max(int(share*float64(n/2)), 2*m.gap[slot], 2*m.unit[slot])
}

func (m *marcher) absorbs() bool { return m.solver.steepens && m.Goal > absorbedAbove }

func (m *marcher) fits(g grid) bool {
	return slices.Max(g[:]) <= mostAlong && g.points()*len(m.solver.starts) <= mostValues
}

// require keeps the grid from being coarser than another.
func (m *marcher) require(g grid) { m.Least = finest(m.Least, g) }

func finest(g, h grid) grid { return grid{max(g[0], h[0]), max(g[1], h[1]), max(g[2], h[2])} }

// regrid also shortens the step as much as it refines the grid.
func (m *marcher) regrid(g grid) error {
	if g = finest(g, m.Least); !m.fits(g) {
		return ErrUnsuited
	}
	if g != m.U.Grid {
		ratio := 1.0
		for slot, n := range g {
			ratio = min(ratio, float64(m.U.Grid[slot])/float64(n))
		}
		m.U, m.Step, m.stepper = m.U.on(g), m.Step*ratio, nil
	}
	if m.finest = finest(m.finest, g); m.stepper == nil {
		if m.stepper = m.solver.stepper(m.cell, g); m.absorbs() {
			m.stepper.absorb(m.U, m.origin+m.now)
		}
	}
	return nil
}

// allowed is the error of a component that meets the goal, given its size.
func (m *marcher) allowed(f int, size float64) float64 {
	return max(m.Goal*size, m.solver.knowns.noise*math.Hypot(size, m.Means[f]), math.SmallestNonzeroFloat64)
}

// advance goes on to a time after the origin.
func (m *marcher) advance(to float64) error {
	for next := m.U.Grid; m.now < to; {
		if !(m.Step > shortestStep*m.solver.duration()) {
			return ErrUnsuited
		}
		err := m.regrid(next)
		if err == nil {
			next, err = m.leg(to)
		}
		if err != nil {
			return err
		}
		if m.now == to {
			return m.regrid(next)
		}
	}
	return nil
}

// leg tries some steps towards a time, and returns the grid to go on with.
func (m *marcher) leg(to float64) (next grid, err error) {
	s, count := m.stepper, math.Ceil((to-m.now)/min(m.Step, m.longest))
	h, steps := (to-m.now)/count, int(min(count, legSteps))
	if math.Abs(h-s.length) < 1e-9*h && count > legSteps {
		h = s.length
	}
	before, change := s.spare[0], s.spare[1]
	copy(before.Values, m.U.Values)
	for i := range steps {
		if err := m.spend(s.work); err != nil {
			return next, err
		}
		if i > 0 {
			floats.Add(reals(before.Values), reals(change.Values))
		}
		s.change(change, before, m.origin+(m.now+float64(i)*h), h)
	}
	u, sizes, spectra := before.clone(), slices.Clone(m.Sizes), make([]energies, len(m.Sizes))
	floats.Add(reals(u.Values), reals(change.Values))
	for f := range sizes {
		spectra[f] = u.energies(f)
		sizes[f] = max(sizes[f], math.Hypot(spectra[f].deviation(), u.mean(f)-m.Means[f]))
	}
	if !finite(floats.Sum(sizes)) {
		m.Step = h / leeway
		return s.grid, nil
	}
	m.Sizes = slices.Clone(m.Sizes)
	for f, size := range m.Sizes {
		if size == 0 { // The first steps of a component that rises from nothing look alike however short they are.
			m.Sizes[f] = sizes[f]
		}
	}
	next, crowding := m.suitable(spectra, sizes)
	if m.Unchecked += steps; m.Unchecked >= checkedEvery || crowding > 1 {
		if err := m.spend(2 * s.work); err != nil {
			return next, err
		}
		// Steps that are too long also fill the tail, so they are dealt with first.
		excess := m.stepError(before, change, sizes, m.origin+(m.now+float64(steps-1)*h), h)
		if m.Step = min(h*max(1.0/leeway, 0.9*math.Pow(excess, -1/4.5)), max(m.Step, 1.5*h)); excess > leeway {
			return s.grid, nil
		}
		m.Unchecked = 0
	}
	if crowding > leeway {
		return next, nil
	}
	if m.U, m.Sizes, m.taken, m.now = u, sizes, max(m.taken, h), m.now+float64(steps)*h; count <= legSteps {
		m.now = to
	}
	return next, nil
}

// stepError compares the change of a step from u with that of two halves, and overwrites both. It is relative to what
// is allowed if the errors of all steps add up at random.
func (m *marcher) stepError(u, change spectrum, sizes []float64, time, h float64) (excess float64) {
	half := m.stepper.spare[2]
	for i := range 2 {
		m.stepper.change(half, u, time+float64(i)*h/2, h/2)
		floats.Add(reals(u.Values), reals(half.Values))
		floats.Sub(reals(change.Values), reals(half.Values))
	}
	for f, size := range sizes {
		excess = max(excess, change.rms(f)/m.allowed(f, size)/math.Sqrt(h/m.solver.duration()))
	}
	if !finite(excess) {
		return math.MaxFloat64
	}
	return excess
}

// suitable is the next finer grid along the axes where the tail holds more than is allowed, by the factor crowding,
// and the next coarser one where that would do with some to spare.
func (m *marcher) suitable(spectra []energies, sizes []float64) (next grid, crowding float64) {
	next = m.U.Grid
	for slot, n := range next {
		if n == 1 {
			continue
		}
		coarser := m.unit[slot] * sizeBelow(n/m.unit[slot])
		var own, onCoarser float64
		for f, e := range spectra {
			own = max(own, e.from(slot, m.tail(slot, n))/m.allowed(f, sizes[f]))
			onCoarser = max(onCoarser, e.from(slot, max(0, m.tail(slot, coarser)))/m.allowed(f, min(sizes[f], faded*e.deviation())))
		}
		if own > 1 && n < m.most[slot] {
			next[slot], crowding = m.sizeFrom(slot, n+1), max(crowding, own)
		} else if onCoarser < 0.7 {
			next[slot] = coarser
		}
	}
	return next, crowding
}
