package region

import (
	"math"
	"math/rand/v2"
	"slices"
)

// maxProductAxes is the dimension beyond which random points beat a product rule.
const maxProductAxes = 5

// needsRandomPoints reports whether a Gauss rule for the site is too dear.
func (s *site) needsRandomPoints() bool {
	return s.shaped().count() > maxRuleAxes || s.dimension() > maxProductAxes
}

// Quadrature is a rule of roughly the given number of points for a whole place, as accurate as those allow: a Gauss
// rule, or in many axes random points that are the same every time. A shape of many pieces may take more points.
func (d Domain) Quadrature(p Place, cuts []Surface, points int) Rule {
	s := d.site(p, d.Box, cuts)
	if s.needsRandomPoints() {
		return d.Sampler(p, cuts).Uniform(points, rand.New(rand.NewPCG(1, 2)))
	}
	root := 1 / float64(max(s.dimension(), 1))
	n := math.Pow(float64(points), root)
	build := func(n float64) Rule {
		return s.rule(s.reducer(thrifty, func(_ int, share float64) int {
			return max(fewestPoints, int(math.Round(n*math.Sqrt(share))))
		}))
	}
	rule := build(n)
	if excess := float64(len(rule.Weights)) / float64(points); excess > 1.25 {
		return build(n / math.Pow(excess, root))
	}
	return rule
}

const (
	// integralTolerance is the error at which Integrate stops, relative to the integral of the magnitude.
	integralTolerance = 1e-13
	// integralPoints bounds the values that Integrate asks for, to within one box's.
	integralPoints = 1 << 20
	// integralBoxes bounds its boxes, which is enough to close in on some tens of singular points.
	integralBoxes = 2000
	// randomIntegralPoints give about two and a half digits.
	randomIntegralPoints = 1 << 17
)

// integralOrders is, by dimension, the points along an axis of the two rules whose difference is a box's error.
var integralOrders = [maxProductAxes + 1][2]int{{1, 1}, {14, 20}, {11, 15}, {5, 7}, {4, 5}, {3, 4}}

// Integrand gives a function's values at a rule's points.
type Integrand func(Rule) ([]float64, error)

// part is the integral over one box.
type part struct {
	cell
	value, magnitude, error float64
}

// Integrate integrates a function over a place, halving the box with most error until rounding or a million points are
// reached. The integrand may jump on the cuts. The estimate of the error is
// the difference between two rules or, in many axes, the standard error of random points.
func (d Domain) Integrate(p Place, cuts []Surface, integrand Integrand) (value, estimate float64, err error) {
	whole := d.site(p, d.Box, cuts)
	if whole.needsRandomPoints() {
		return d.integrateAtRandom(p, cuts, integrand)
	}
	points := 0
	measure := func(c cell) (part, error) {
		result := part{cell: c}
		for _, n := range integralOrders[whole.dimension()] {
			rule := d.FineRule(p, c.box(len(d.Box.Low)), cuts, d.each(n))
			if len(rule.Weights) == 0 {
				continue
			}
			values, err := integrand(rule)
			if err != nil {
				return result, err
			}
			coarse := result.value
			result.value, result.magnitude = 0, 0
			for i, w := range rule.Weights {
				result.value, result.magnitude = result.value+w*values[i], result.magnitude+w*math.Abs(values[i])
			}
			result.error, points = math.Abs(result.value-coarse), points+len(values)
		}
		return result, nil
	}
	first, err := measure(whole.box)
	for parts := []part{first}; err == nil; {
		worst, magnitude := 0, 0.0
		value, estimate = 0, 0
		for i, q := range parts {
			value, estimate, magnitude = value+q.value, estimate+q.error, magnitude+q.magnitude
			if q.error > parts[worst].error {
				worst = i
			}
		}
		axis, share := parts[worst].longest(whole.frame.free(), &whole.box)
		spent := points > integralPoints || len(parts) > integralBoxes || share < edgeWidth
		if spent || !(estimate > integralTolerance*magnitude) {
			return value, estimate, nil
		}
		below, above := parts[worst].halves(axis)
		parts = slices.Delete(parts, worst, worst+1)
		for _, half := range [2]cell{below, above} {
			if err == nil {
				first, err = measure(half)
				parts = append(parts, first)
			}
		}
	}
	return 0, 0, err
}

// integrateAtRandom takes the mean over the strata's trials, so that its standard error covers that of the measure too.
func (d Domain) integrateAtRandom(p Place, cuts []Surface, integrand Integrand) (float64, float64, error) {
	s, rng := d.Sampler(p, cuts), rand.New(rand.NewPCG(1, 3))
	if s.Empty() || len(s.strata) == 0 {
		return 0, 0, nil
	}
	rule, trials := s.site.newRule(), 0.0
	for ; len(rule.Weights) < randomIntegralPoints && trials < maxTrials*randomIntegralPoints; trials++ {
		s.try(rng, func(x vector, v verdict) { rule.add(x, 1, v.normal) })
	}
	weight := s.reach[len(s.reach)-1] / trials
	for i := range rule.Weights {
		rule.Weights[i] = weight
	}
	values, err := integrand(rule)
	var sum, squares float64
	for _, v := range values {
		sum, squares = sum+weight*v, squares+weight*v*weight*v
	}
	return sum, math.Sqrt(max(squares-sum*sum/trials, 0)), err
}
