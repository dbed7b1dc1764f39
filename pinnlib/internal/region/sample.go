package region

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"
)

// Sampler draws random points of a place. It is safe for concurrent use.
//
// It covers the place with cells. In a volume or on a plane it draws a point of a cell, and on a curved surface the
// roots along a random line through one, of which it keeps each with the chance that makes them uniform (Crofton's
// formula).
type Sampler struct {
	site     *site
	strata   []stratum
	reach    []float64 // the running sum of the strata's sizes
	measure  float64
	bounds   bool
	coarse   pool // a rule for the whole place, if it has few enough axes
	small    pool // the part of that rule which uniform points would miss
	timeless bool // nothing depends on time, so the pools' points serve at any
}

// stratum is a cell in which to look for points.
type stratum struct {
	cell
	target int // the level that they lie on, or -1
}

// pool is points to be drawn with given odds.
type pool struct {
	points, normals []vector
	reach           []float64
}

func (p *pool) add(x, normal vector, odds float64) {
	if len(p.reach) > 0 {
		odds += p.reach[len(p.reach)-1]
	}
	p.points, p.normals, p.reach = append(p.points, x), append(p.normals, normal), append(p.reach, odds)
}

// pick draws an index from a running sum of odds.
func pick(reach []float64, rng *rand.Rand) int {
	return sort.SearchFloat64s(reach, rng.Float64()*reach[len(reach)-1])
}

const (
	// coverCells is the number of halvings that fit a cover to its place.
	coverCells = 2048
	// pilotTrials estimate a measure to about 1% where no rule gives it.
	pilotTrials = 1 << 15
	// smallShare is the share of a place below which a piece could go without a point in a batch.
	smallShare = 1.0 / 200
	// smallEvery is how many points of a batch there are to one from a small piece.
	smallEvery = 8
	// maxTrials for each point wanted are made before a place is taken to be too thin to hit, and its rule serves.
	maxTrials = 200
	// poolPoints is about how many points each piece gives to the pools.
	poolPoints = 32
)

// Sampler prepares random points of a place. Thin layers between the cuts count as features, as the shape's do.
func (d Domain) Sampler(p Place, cuts []Surface) *Sampler {
	s := &Sampler{site: d.site(p, d.Box, cuts), bounds: true}
	if s.site.empty {
		return s
	}
	s.cover()
	if s.site.shaped().count() <= maxRuleAxes {
		s.fillPools()
	} else if len(s.strata) > 0 {
		rng := rand.New(rand.NewPCG(1, 1))
		hits := 0
		for range pilotTrials {
			s.try(rng, func(_ vector, v verdict) { hits, s.bounds = hits+1, s.bounds && v.bounds })
		}
		s.measure = s.reach[len(s.reach)-1] * float64(hits) / pilotTrials
	}
	return s
}

// Empty reports whether the place has no point.
func (s *Sampler) Empty() bool { return s.measure == 0 }

// Bounds reports whether the place is a surface with the domain on one side only, all over, and so has an outward normal.
func (s *Sampler) Bounds() bool { return s.bounds && !s.Empty() }

// Measure is the place's size to about 1%: its length, area or volume, with time as an axis, or its number of points.
func (s *Sampler) Measure() float64 { return s.measure }

// Dimension is the number of coordinates that vary freely on a place, time among them.
func (d Domain) Dimension(p Place) int { return d.site(p, d.Box, nil).dimension() }

func (s *site) dimension() int {
	free := s.frame.free()
	for i, l := range s.levels[:s.targets] {
		if s.carries(i) && l.axes&free != 0 {
			return free.count() - 1
		}
	}
	return free.count()
}

func (s *Sampler) cover() {
	site := s.site
	var queue []stratum
	if !site.onSurface() {
		queue = append(queue, stratum{site.frame, -1})
	}
	for i := range site.targets {
		if c, ok := site.carrier(i); ok {
			queue = append(queue, stratum{c, i})
		}
	}
	total := 0.0
	for budget := coverCells; len(queue) > 0; queue = queue[1:] {
		st := queue[0]
		doubt, possible := s.doubt(&st)
		if !possible {
			continue
		}
		if axis, _ := st.longest(doubt, &site.box); doubt != 0 && budget > 0 {
			budget--
			below, above := st.halves(axis)
			queue = append(queue, stratum{below, st.target}, stratum{above, st.target})
			continue
		}
		total += s.size(&st)
		s.strata, s.reach = append(s.strata, st), append(s.reach, total)
	}
}

// doubt is the axes along which halving a stratum may leave a part without points, and whether it may have any.
func (s *Sampler) doubt(st *stratum) (along axes, possible bool) {
	site := s.site
	near := st.grown(2*nudge, site.grain)
	inShape, outOfShape := near.decided(site.Shape)
	always, never := near.decided(site.Where)
	if !inShape {
		along |= axesOf(site.Shape)
	}
	if !always {
		along |= axesOf(site.Where)
	}
	if st.target >= 0 {
		l := site.levels[st.target]
		if e := l.enclose(&st.cell, &site.grain); !l.flat() && !e.crosses() {
			return 0, false
		}
		if in, out := near.decided(site.On); site.On != nil && (in || out) {
			return 0, false
		}
		along |= l.axes | axesOf(site.On)
	}
	return along & st.free(), !never && !outOfShape
}

// crossed is the axes along which lines are drawn through a stratum: none, unless it holds a surface that is not flat.
func (s *Sampler) crossed(st *stratum) axes {
	if st.target < 0 || s.site.levels[st.target].flat() {
		return 0
	}
	return s.site.levels[st.target].axes & st.free()
}

// size is the measure of the points or lines that a stratum offers.
func (s *Sampler) size(st *stratum) (size float64) {
	if s.crossed(st) == 0 {
		return st.measure(st.free())
	}
	for a := range s.crossed(st).all() {
		size += st.measure(st.free() &^ only(a))
	}
	return size
}

// try makes one trial, which finds a point or a few, or none.
func (s *Sampler) try(rng *rand.Rand, take func(vector, verdict)) {
	site, st := s.site, &s.strata[pick(s.reach, rng)]
	x := st.low
	for a := range st.free().all() {
		x[a] += rng.Float64() * st.width(a)
	}
	offer := func(x vector, v verdict) {
		if v.belongs {
			take(x, v)
		}
	}
	crossed := s.crossed(st)
	switch {
	case st.target < 0:
		offer(x, site.judge(x))
		return
	case crossed == 0:
		offer(x, site.judgeOn(st.target, x))
		return
	}
	axis, rest := 0, rng.Float64()*s.size(st)
	for axis = range crossed.all() {
		if rest -= st.measure(st.free() &^ only(axis)); rest < 0 {
			break
		}
	}
	l, line := site.levels[st.target], st.segment(x, axis)
	for _, at := range l.zeros(nil, line, &site.grain) {
		var g vector
		sum := 0.0
		for a := range crossed.all() {
			g[a] = l.slope(line.point(at), a, &site.grain)
			sum += math.Abs(g[a])
		}
		if rng.Float64()*sum <= g.norm() { // Lines along the axes meet a surface Σ|n| times as often as its area.
			offer(line.point(at), site.judgeOn(st.target, line.point(at)))
		}
	}
}

// midpoints is n equal steps, so that the weight of a point tells the size of its piece.
func midpoints(n int) nodes {
	rule := nodes{make([]float64, n), slices.Repeat([]float64{1 / float64(n)}, n)}
	for i := range rule.x {
		rule.x[i] = (float64(i) + 0.5) / float64(n)
	}
	return rule
}

func (s *Sampler) fillPools() {
	site := s.site
	s.timeless = site.Time >= 0 && site.frame.free().has(site.Time) &&
		!slices.ContainsFunc(site.levels, func(l *level) bool { return l.axes.has(site.Time) })
	dimension := site.dimension()
	if s.timeless {
		dimension--
	}
	side := max(1, int(math.Pow(poolPoints, 1/float64(max(dimension, 1)))))
	r := site.reducer(thrifty, func(axis int, _ float64) int {
		if s.timeless && axis == site.Time {
			return 1
		}
		return side
	})
	r.smallest = site.fineEffort().smallest
	r.nodes = midpoints
	var weights []float64
	site.visit(r, func(x vector, weight float64, v verdict) {
		s.coarse.add(x, v.normal, weight)
		s.measure, s.bounds, weights = s.measure+weight, s.bounds && v.bounds, append(weights, weight)
	})
	for i, weight := range weights {
		if weight*math.Pow(float64(side), float64(dimension)) < smallShare*s.measure {
			s.small.add(s.coarse.points[i], s.coarse.normals[i], 1)
		}
	}
}

// Uniform draws n points uniformly, with equal weights that sum to the measure. An empty place gives none.
func (s *Sampler) Uniform(n int, rng *rand.Rand) Rule { return s.draw(n, 0, rng) }

// Draw is Uniform for training. If the place has small pieces, such as a thin fin or the rim of a small hole, one point
// in eight comes from those, and the weights do not make up for it.
func (s *Sampler) Draw(n int, rng *rand.Rand) Rule {
	if len(s.small.points) == 0 {
		return s.draw(n, 0, rng)
	}
	return s.draw(n, (n+rng.IntN(smallEvery))/smallEvery, rng)
}

func (s *Sampler) draw(n, small int, rng *rand.Rand) Rule {
	rule := s.site.newRule()
	if s.Empty() {
		return rule
	}
	weight := s.measure / float64(n)
	fromPool := func(p *pool) {
		i := pick(p.reach, rng)
		x := p.points[i]
		if t := s.site.Time; s.timeless {
			x[t] = s.site.frame.low[t] + rng.Float64()*s.site.frame.width(t)
		}
		rule.add(x, weight, p.normals[i])
	}
	for trials := 0; len(rule.Weights) < n-small; trials++ {
		if len(s.coarse.points) > 0 && (trials >= maxTrials*(len(rule.Weights)+1) || len(s.strata) == 0) {
			fromPool(&s.coarse)
			trials = maxTrials * (len(rule.Weights) + 1)
			continue
		}
		s.try(rng, func(x vector, v verdict) {
			if len(rule.Weights) < n-small {
				rule.add(x, weight, v.normal)
			}
		})
	}
	for range small {
		fromPool(&s.small)
	}
	return rule
}
