package region

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestContainsCountsTheEdge(t *testing.T) {
	u := units{1000, 5000, 0}
	spike := u.polygon(-0.9, -0.9, 0.9, 0.8, 0.9, 0.81)
	for name, c := range map[string]struct {
		shape formula
		x, y  float64
		want  bool
	}{
		"rim":                   {not(u.ball(0.5, 0, 0)), 0.3, 0.4 - 1e-9, true},
		"past the rim":          {not(u.ball(0.5, 0, 0)), 0.3, 0.4 - 1e-8, false},
		"face":                  {nil, 1 + 1e-9, 0, true},
		"beyond the box":        {nil, 1 + 1e-8, 0, false},
		"not a number":          {nil, math.NaN(), 0, false},
		"tip of a spike":        {spike, -0.9, -0.9, true},
		"between two cut-outs":  {not(or(u.polygon(0, 0, 1, 1, 0, 1), u.polygon(0, 0, 1, 1, 1, 0))), 0.5, 0.5, false},
		"cut-out on a box face": {not(u.polygon(0, 0, 1, 0, 1, 1, 0, 1)), 1, 0.5, false},
	} {
		if got := u.domain(c.shape).Contains([][]float64{{u.x + c.x*u.scale}, {u.y + c.y*u.scale}})[0]; got != c.want {
			t.Errorf("%s: inside is %v", name, got)
		}
	}
}

func TestCorners(t *testing.T) {
	u := units{1, 0, 0}
	for name, c := range map[string]struct {
		shape, cut formula
		want       [][2]float64
	}{
		"hole":    {not(u.ball(0.3, 0, 0)), nil, nil},
		"step":    {not(and(less(x0, num(0)), less(num(0), x1))), nil, [][2]float64{{0, 0}, {0, 1}, {-1, 0}}},
		"L":       {u.polygon(0, 0, 1, 0, 1, 1, -1, 1, -1, -1, 0, -1), nil, [][2]float64{{0, 0}, {1, 0}, {1, 1}, {-1, 1}, {-1, -1}, {0, -1}}},
		"union":   {or(u.ball(0.5, -0.3, 0), u.ball(0.5, 0.3, 0)), nil, [][2]float64{{0, 0.4}, {0, -0.4}}},
		"tangent": {not(u.ball(0.3, 0.7, 0.1)), nil, [][2]float64{{1, 0.1}}},
		"diamond": {less(add(abs(x0), abs(x1)), num(0.5)), nil, [][2]float64{{0, 0.5}, {0, -0.5}, {0.5, 0}, {-0.5, 0}}},
		"cut":     {not(u.ball(0.5, 0, 0)), less(x0, num(0.3)), [][2]float64{{0.3, 0.4}, {0.3, -0.4}, {0.3, 1}, {0.3, -1}}},
	} {
		got := u.domain(c.shape).Corners(Surfaces(c.cut))
		if got == nil {
			got = make([][]float64, 2)
		}
		left := slices.Clone(c.want)
		for i := range got[0] {
			left = slices.DeleteFunc(left, func(w [2]float64) bool { return math.Hypot(w[0]-got[0][i], w[1]-got[1][i]) < 1e-12 })
		}
		if len(left) > 0 || len(got[0]) != len(c.want) {
			t.Errorf("%s: corners %v, want %v", name, got, c.want)
		}
	}
}

func TestCheckPolygon(t *testing.T) {
	kept, err := CheckPolygon([][2]float64{{0, 0}, {1, 0}, {1, 0}, {2, 0}, {0, 1}, {-2e-16, 0}})
	if err != nil || !slices.Equal(kept, [][2]float64{{0, 0}, {1, 0}, {2, 0}, {0, 1}}) {
		t.Errorf("a closed outline gives %v, %v", kept, err)
	}
	many := make([][2]float64, MaxVertices+1)
	for i := range many {
		many[i] = [2]float64{float64(i), float64(i * i)}
	}
	if _, err := CheckPolygon(many[1:]); err != nil {
		t.Error(err)
	}
	for want, vertices := range map[string][][2]float64{
		"from vertex 1 to 3 meets the one from 4 to 5": {{0, 0}, {0, 0}, {1, 1}, {1, 0}, {0, 1}},
		"crosses itself":    {{0, 0}, {2, 0}, {2, 2}, {1, 0}, {0, 2}},
		"back along itself": {{0, 0}, {2, 0}, {1, 0}, {1, 1}},
		"on one line":       {{0, 0}, {1, 1}, {3, 3}},
		"this has 2":        {{0, 0}, {1, 1}, {0, 0}},
		"this has 0":        nil,
		"vertex 2 of":       {{0, 0}, {math.NaN(), 1}, {1, 0}},
		"the limit is 5000": many,
	} {
		if _, err := CheckPolygon(vertices); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRandomPointsAreUniform(t *testing.T) {
	u := units{1, 0, 0}
	moment := func(x, n vector) float64 { return x[0]*x[0] + x[1] + n[0]*n[0]*n[1]*n[1]*4 }
	for _, f := range figures(u) {
		for _, p := range []Place{{}, {Boundary: true}} {
			d := u.domain(f.shape)
			exact, drawn := d.Rule(p, d.Box, nil, d.each(14)), d.Sampler(p, nil).Uniform(3000, rand.New(rand.NewPCG(6, 6)))
			near(t, f.name, total(drawn, moment), total(exact, moment), 0.05*total(exact, one))
			if slices.Contains(d.Contains(drawn.Points), false) {
				t.Errorf("%s: a point is outside", f.name)
			}
		}
	}
}

func TestABallInFiveAxesWithTime(t *testing.T) {
	d := Domain{Box: cube(6, -1, 1), Shape: ball(1, 0, 0, 0, 0, 0), Time: 5}
	const sphere = 8 * math.Pi * math.Pi / 3
	rim, rng := d.Sampler(Place{Boundary: true}, nil), rand.New(rand.NewPCG(7, 7))
	drawn := rim.Draw(10000, rng)
	near(t, "area", total(drawn, one), 2*sphere, 0.03*2*sphere)
	near(t, "x·n", total(drawn, func(x, n vector) float64 { x[5] = 0; return x.plus(-1, n).norm() }), 0, 1e-12)
	near(t, "mean of x⁴", total(drawn, func(x, _ vector) float64 { return math.Pow(x[2], 4) })/rim.Measure(), 3.0/35, 0.005)
	near(t, "volume", d.Sampler(Place{At: map[int]float64{5: -1}}, nil).Measure(), sphere/5, 0.03*sphere/5)
	if !rim.Bounds() || !d.Sampler(Place{BoxOnly: true}, nil).Empty() {
		t.Error("the sphere should bound the domain, and the box's faces should not")
	}
}

func TestSmallFeaturesGetPoints(t *testing.T) {
	u := units{1, 0, 0}
	band := func(f formula, width float64) formula { return and(less(num(0), f), less(f, num(width))) }
	fin := and(band(sub(x1, mul(num(0.3), x0)), 1e-7), less(num(0), x0))
	for name, c := range map[string]struct {
		shape, cut formula
		Place
		feature formula
	}{
		"rim of a pinhole": {not(u.ball(1e-5, 0.3, 0.3)), nil, Place{Boundary: true}, u.ball(2e-5, 0.3, 0.3)},
		"near a pinhole":   {not(u.ball(1e-5, 0.3, 0.3)), nil, Place{}, u.ball(1e-3, 0.3, 0.3)},
		"fin":              {or(less(x0, num(0)), fin), nil, Place{}, less(num(0), x0)},
		"only a fin":       {fin, nil, Place{}, fin},
		"coating":          {nil, less(x0, num(-1+1e-6)), Place{}, less(x0, num(-1+1e-6))},
		"short piece":      {nil, nil, Place{At: map[int]float64{0: 1}, Where: band(x1, 1e-8)}, band(x1, 1e-8)},
	} {
		drawn := u.domain(c.shape).Sampler(c.Place, Surfaces(c.cut)).Draw(256, rand.New(rand.NewPCG(8, 8)))
		hits := 0
		for i := range drawn.Weights {
			if holds(c.feature, pointOf(drawn.Points, i)) {
				hits++
			}
		}
		if len(drawn.Weights) != 256 || hits < 5 {
			t.Errorf("%s: %d of %d points", name, hits, len(drawn.Weights))
		}
	}
}

func BenchmarkSampler(b *testing.B) {
	u := units{1, 0, 0}
	for name, d := range map[string]Domain{
		"hole":   u.domain(not(u.ball(0.3, 0, 0))),
		"3 axes": {Box: cube(3, -1, 1), Shape: not(or(ball(0.3, 0, 0, 0), ball(0.2, 0.5, 0.5, 0.5))), Time: -1},
		"5 axes": {Box: cube(6, -1, 1), Shape: ball(1, 0, 0, 0, 0, 0), Time: 5},
	} {
		for where, p := range map[string]Place{"inside": {}, "boundary": {Boundary: true}} {
			b.Run(name+"/"+where+"/build", func(b *testing.B) {
				for b.Loop() {
					d.Sampler(p, nil)
				}
			})
			b.Run(name+"/"+where+"/draw 256", func(b *testing.B) {
				s, rng := d.Sampler(p, nil), rand.New(rand.NewPCG(9, 9))
				for b.Loop() {
					s.Draw(256, rng)
				}
			})
		}
	}
}
