package fourier

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Two solutions agree on a mode that neither holds, however fast it would grow from a trace. Such modes lie beyond
// the grid, or between the harmonics of a cell that repeats.
const (
	// The equations are frozen at watchedPoints, at watchedTimes, for harmonics that are watchedRatio apart.
	watchedPoints, watchedTimes, watchedRatio = 4, 8, 1.04
	// harmless is the logarithm of a growth over the whole time that needs no care.
	harmless = 2
)

// watch requires a grid that holds the modes which grow faster than any at its edge.
func (m *marcher) watch() error {
	if err := m.regrid(m.U.Grid); err != nil {
		return err
	}
	s := m.stepper
	varying, program := s.linearised(m.U, m.origin+m.now)
	for k := range min(watchedPoints, 1+watchedPoints*len(varying)) {
		_, share := math.Modf(float64(k) * math.Phi)
		point := int(share * float64(s.grid.points()))
		for i, slope := range program.Eval(s.env(point, point+1)) {
			varying[i].factor = slope[0]
		}
		for axes := 1; axes < 1<<len(s.Space()); axes++ {
			m.require(m.holding(slices.Concat(s.linear, varying), axes))
		}
	}
	return m.regrid(m.U.Grid)
}

// disturb adds noise, of a share of each component's size, to every mode. A mode that is exactly zero, by a symmetry or
// because the grid is new, would else never show that it is unstable.
func (m *marcher) disturb(share float64) error {
	if err := m.regrid(m.U.Grid); err != nil {
		return err
	}
	noise, rng := newSpectrum(m.U.Grid, m.U.fields()), rand.New(rand.NewPCG(0, math.Float64bits(m.origin+m.now)))
	for f := range m.Sizes {
		size, values := share*m.U.rms(f), reals(noise.field(f))
		for i := range values {
			values[i] = size * rng.NormFloat64()
		}
	}
	m.stepper.forward(noise.Values)
	noise.add(1, m.U)
	m.U = noise
	return nil
}

// holding is the grid for the modes of some terms in one direction: along the axes that are set in a mask.
func (m *marcher) holding(terms []term, axes int) grid {
	var edge [slots]float64
	for slot, n := range m.U.Grid {
		edge[slot] = float64(axes >> (slots - 1 - slot) & 1 * m.tail(slot, n))
	}
	reach, fastest := 0.0, math.Inf(-1)
	for k := math.Ceil(math.Log(mostAlong/slices.Max(edge[:])) / math.Log(watchedRatio)); k >= 0; k-- {
		beyond := math.Pow(watchedRatio, k)
		growth := m.growth(terms, [slots]float64{beyond * edge[0], beyond * edge[1], beyond * edge[2]})
		if fastest = max(fastest, growth); fastest > growth+harmless {
			reach = max(reach, beyond)
		}
	}
	g := grid{1, 1, 1}
	for slot := range g {
		if reach*edge[slot] > 0 { // The tail should start well past the fastest.
			g[slot] = m.sizeFrom(slot, int(4*reach*edge[slot]))
		}
	}
	return g
}

// growth is the logarithm of the most that a mode grows in the whole time, or zero if that is harmless.
func (m *marcher) growth(terms []term, harmonics [slots]float64) float64 {
	s, n := m.solver, len(m.Sizes)
	symbol := make([]complex128, n*n)
	for _, t := range terms {
		factor := complex(t.factor*s.duration(), 0)
		for slot, k := range harmonics {
			factor *= s.derivative(m.cell, t.jet, slot, k)
		}
		symbol[t.row*n+t.jet.Field] += factor
	}
	// Gershgorin's discs bound the eigenvalues, which are those of a real matrix of twice the size.
	bound, paired := 0.0, mat.NewDense(2*n, 2*n, nil)
	for i := range n {
		disc := real(symbol[i*n+i])
		for j, v := range symbol[i*n:][:n] {
			if j != i {
				disc += cmplx.Abs(v)
			}
			copy(paired.RawRowView(2 * i)[2*j:], []float64{real(v), -imag(v)})
			copy(paired.RawRowView(2*i + 1)[2*j:], []float64{imag(v), real(v)})
		}
		bound = max(bound, disc)
	}
	var eigen mat.Eigen
	if n == 1 || bound < harmless || !finite(bound) || !eigen.Factorize(paired, mat.EigenNone) {
		return bound
	}
	const accuracy = 1e-7 // of a double eigenvalue
	var fastest, largest float64
	for _, z := range eigen.Values(nil) {
		fastest, largest = max(fastest, real(z)), max(largest, cmplx.Abs(z))
	}
	return max(0, fastest-accuracy*largest)
}

const (
	// A rough solution on the whole domain, to probeGoal, is disturbed by a share of probeSize.
	// From probePoints on, its grid is not refined.
	probeGoal, probeSize, probePoints = 3e-2, 1e-10, 1 << 14
	// mostHidden is the error up to which an instability is only reported, and not solved for.
	mostHidden = 1e-9
)

// Period is how many copies of one cell the solution is along each axis, and the relative error that may come from
// rounding errors which do not repeat.
type Period struct {
	Copies grid    `json:"copies"`
	Hidden float64 `json:"hidden,omitempty"`
}

// Period is that of the known functions, unless the equations would magnify a departure from it.
func (s *Solver) Period(spend Spend) (Period, error) {
	whole, p := Period{Copies: grid{1, 1, 1}}, Period{Copies: s.knowns.copies}
	if p == whole {
		return p, nil
	}
	m := s.marcher(track{}, whole.Copies, s.breaks[0], spend)
	for slot := range m.most {
		m.most[slot] = int(math.Pow(probePoints, 1/float64(len(s.Space()))))
	}
	err := m.begin(probeGoal)
	for k := 0; k < watchedTimes && err == nil; k++ {
		if err = m.watch(); err == nil {
			err = m.disturb(probeSize)
		}
		end := s.duration() * float64(k+1) / watchedTimes
		for _, stop := range s.breaks[1:] {
			for from, i := m.now, 1.0; i <= timesInBox && err == nil && from < min(end, stop-m.origin); i++ {
				err = m.advance(from + (min(end, stop-m.origin)-from)*i/timesInBox)
				p.Hidden = max(p.Hidden, m.departure()/probeSize*rounding)
			}
		}
		if p.Hidden > mostHidden {
			return whole, nil
		}
	}
	return p, err
}

// departure is the largest share of a field that does not repeat as the known functions do.
func (m *marcher) departure() (worst float64) {
	for f, size := range m.Sizes[:len(m.solver.Fields)] {
		var sum float64
		for slot, line := range m.U.energies(f) {
			for k, square := range line {
				if k%m.unit[slot] != 0 {
					sum += square
				}
			}
		}
		if sum > 0 {
			worst = max(worst, math.Sqrt(sum)/math.Hypot(size, m.Means[f]))
		}
	}
	return worst
}
