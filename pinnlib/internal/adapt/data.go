package adapt

import (
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/noise"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/system"
)

const (
	// leadingWeight lets the data lead while the patches do not resolve them, so that no trivial solution tempts.
	leadingWeight = 30
	// stiffness is about the least that a change of the fields moves a patch's rows by.
	stiffness = 0.2
	// leastDataWeight keeps the data's rows far above rounding.
	leastDataWeight = 1e-4
	// leadsBelow is the factor on their misfit that the last step or a richer space must reach for the data to keep the lead.
	leadsBelow = 0.9
)

// firstDataWeight is low if the unknowns are held, perhaps far from where the data would have them.
func (s *Solver) firstDataWeight() float64 {
	if s.Held != nil {
		return stiffness
	}
	return leadingWeight
}

// nextDataWeight, once the data have lost the lead, is as large as it can be without bending the equations by more
// than the error. Data of weight w bend them by (w/stiffness)² times the misfit. So as the error falls the equations
// become constraints, and the data settle only what they leave open.
func (s *Solver) nextDataWeight(st *Steady, a *attempt) float64 {
	weight, accuracy := st.DataWeight, st.Accuracy
	falling := a.before.Data < leadsBelow*st.Misfit || !a.noisy && a.after.Data < leadsBelow*a.before.Data
	if Regression(s.System) || s.Held == nil && weight == leadingWeight && falling {
		return weight
	}
	weight = stiffness * math.Sqrt(max(accuracy, a.worst()/10)/max(a.before.Data, leastError)*float64(len(a.shares)))
	return min(leadingWeight/10, max(leastDataWeight, weight))
}

// onlyNoise reports whether the richer space fits the data no better than its added features would fit noise: each
// removes 1/n of the mean square, give or take.
func (s *Solver) onlyNoise(a *attempt, added int) bool {
	n := Observations(s.System)
	if Regression(s.System) {
		if len(a.model.Parameters())+added > n/2 {
			return true
		}
		if a.before.Data > noiseBelow && clustered(s.System, a.model) {
			return false
		}
	} else { // Of the added features, the equations leave free at most those of a boundary.
		added = int(math.Ceil(math.Pow(float64(added), 1-1/float64(len(s.System.Axes)))))
	}
	expected := (2*float64(added) + 4*math.Sqrt(float64(added))) / float64(n)
	return a.after.Data*a.after.Data >= a.before.Data*a.before.Data*(1-expected)
}

// Observations counts the rows of all the data terms.
func Observations(s *system.System) (n int) {
	for _, t := range s.Terms {
		n += s.Sites[t.Site].Rows.Len()
	}
	return n
}

// Regression reports whether a problem has data and no equation.
func Regression(s *system.System) bool {
	return !slices.ContainsFunc(s.Terms, func(t system.Term) bool { return !s.IsData(t) })
}

func clustered(s *system.System, u system.Solution) bool {
	return slices.ContainsFunc(s.Terms, func(t system.Term) bool {
		rows := s.Sites[t.Site].Rows
		return noise.Clustered(rows[:len(s.Axes)], t.Residual.Eval(s.Env(u, rows, t.Residual)))
	})
}

// forData lowers the limits so that the data's rows fit in memory, and so that a regression has more of them than
// it has features.
func (l limits) forData(s *system.System, maxBytes int) limits {
	const share, bytes, perFeature = 6, 8, 5
	n := Observations(s)
	if l.coefficients = min(l.coefficients, maxBytes/share/bytes/max(n, 1)); Regression(s) {
		features := math.Pow(float64(n/perFeature/len(s.Fields)), 1/float64(len(s.Axes)))
		l.first = max(1, min(l.first, int(features)))
	}
	return l
}
