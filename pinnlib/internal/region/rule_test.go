package region

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

type formula = *expr.Expr

var num = expr.Number

func op(o expr.Op) func(...formula) formula {
	return func(args ...formula) formula { return expr.New(o, args...) }
}

var (
	add, sub, mul, div = op(expr.OpAdd), op(expr.OpSub), op(expr.OpMul), op(expr.OpDiv)
	less, and, or, not = op(expr.OpLess), op(expr.OpAnd), op(expr.OpOr), op(expr.OpNot)
	abs, sqrt          = op(expr.OpAbs), op(expr.OpSqrt)
	x0, x1, x2         = expr.Column(0), expr.Column(1), expr.Column(2)
)

func pow(a formula, p float64) formula { return expr.New(expr.OpPow, a, num(p)) }

func ball(r float64, centre ...float64) formula {
	sum := num(0)
	for a, c := range centre {
		sum = add(sum, pow(sub(expr.Column(a), num(c)), 2))
	}
	return less(sum, num(r*r))
}

func polygon(vertices ...[2]float64) formula { return expr.Polygon(vertices, x0, x1) }

func cube(n int, low, high float64) Box {
	return Box{slices.Repeat([]float64{low}, n), slices.Repeat([]float64{high}, n)}
}

// units maps the square from -1 to 1 to a problem's own coordinates.
type units struct{ scale, x, y float64 }

func (u units) ball(r, x, y float64) formula { return ball(r*u.scale, u.x+x*u.scale, u.y+y*u.scale) }

func (u units) polygon(coordinates ...float64) formula {
	var vertices [][2]float64
	for v := range slices.Chunk(coordinates, 2) {
		vertices = append(vertices, [2]float64{u.x + v[0]*u.scale, u.y + v[1]*u.scale})
	}
	return polygon(vertices...)
}

func (u units) domain(shape formula) Domain {
	box := Box{[]float64{u.x - u.scale, u.y - u.scale}, []float64{u.x + u.scale, u.y + u.scale}}
	return Domain{Box: box, Shape: shape, Time: -1}
}

type figure struct {
	name         string
	shape        formula
	area, length float64
}

// periodicIntegral is the trapezoidal rule over one turn, which is exact to rounding for these integrands.
func periodicIntegral(f func(float64) float64) (sum float64) {
	const n = 2000
	for i := range n {
		sum += f(2*math.Pi*float64(i)/n) * 2 * math.Pi / n
	}
	return sum
}

func figures(u units) []figure {
	x, y := div(sub(x0, num(u.x)), num(u.scale)), div(sub(x1, num(u.y)), num(u.scale))
	const pi, r = math.Pi, 0.5
	angle := math.Acos(0.3 / r) // Two discs 0.6 apart meet at this half angle.
	lens := 2 * r * r * (angle - math.Sin(2*angle)/2)
	left, right := u.ball(r, -0.2, 0.1), u.ball(r, -0.2+0.36, 0.1-0.48)
	radius := sqrt(add(pow(x, 2), pow(y, 2)))
	petals := add(num(0.6), mul(num(0.2), expr.New(expr.OpCos, mul(num(5), expr.New(expr.OpAtan2, y, x)))))
	var ring []float64
	for i := range 90 {
		ring = append(ring, 0.8*math.Cos(2*pi*float64(i)/90), 0.8*math.Sin(2*pi*float64(i)/90))
	}
	holes := num(0)
	for i := range 25 {
		holes = or(holes, u.ball(0.1, 0.375*float64(i%5-2), 0.375*float64(i/5-2)))
	}
	return []figure{
		{"box", nil, 4, 8},
		{"disc", u.ball(0.7, 0.1, -0.2), pi * 0.49, 2 * pi * 0.7},
		{"inscribed disc", u.ball(1, 0, 0), pi, 2 * pi},
		{"hole", not(u.ball(0.3, 0, 0)), 4 - pi*0.09, 8 + 2*pi*0.3},
		{"hole that touches bisectors", not(u.ball(0.25, 0.25, 0.25)), 4 - pi/16, 8 + pi/2},
		{"hole that touches the box", not(u.ball(0.4, 0.6, -0.2)), 4 - pi*0.16, 8 + 2*pi*0.4},
		{"tiny hole", not(u.ball(1e-4, 0.3, 0.4)), 4 - pi*1e-8, 8 + 2*pi*1e-4},
		{"thin ring", and(u.ball(0.8, 0, 0), not(u.ball(0.79, 0, 0))), pi * (0.64 - 0.79*0.79), 2 * pi * 1.59},
		{"quarter disc", u.ball(1, -1, -1), pi / 4, 2 + pi/2},
		{"union", or(left, right), 2*pi*r*r - lens, 4 * r * (pi - angle)},
		{"difference", and(left, not(right)), pi*r*r - lens, 2 * pi * r},
		{"lens", and(left, right), lens, 4 * r * angle},
		{"touching discs", or(u.ball(0.3, -0.18, -0.24), u.ball(0.3, 0.18, 0.24)), 2 * pi * 0.09, 4 * pi * 0.3},
		{"L", u.polygon(0, 0, 1, 0, 1, 1, -1, 1, -1, -1, 0, -1), 3, 8},
		{"step", not(and(less(x, num(0)), less(num(0), y))), 3, 8},
		{"triangle", u.polygon(-0.7, -0.5, 0.5, 0.4, -0.7, 0.4), 0.54, 3.6},
		{"polygon beyond the box", u.polygon(-2, -2, 2, 2, -2, 2), 2, 4 + 2*math.Sqrt2},
		{"polygons that share an edge", or(u.polygon(0, 0, 0.8, 0.6, 0, 0.6), u.polygon(0, 0, 0.8, 0.6, 0.8, 0)), 0.48, 2.8},
		{"perforated plate", not(holes), 4 - 25*pi*0.01, 8 + 25*pi*0.2},
		{"90 sides", u.polygon(ring...), 45 * 0.64 * math.Sin(2*pi/90), 180 * 0.8 * math.Sin(pi/90)},
		{"sector", and(u.ball(0.6, 0, 0), u.polygon(0, 0, 2, 2, -2, 2)), pi * 0.09, 1.2 + pi*0.3},
		{"notched triangle", and(u.polygon(-0.8, -0.6, 0.8, 0.6, -0.8, 0.6), not(u.ball(0.2, 0, 0))), 0.96 - pi*0.02, 4.4 + pi*0.2},
		{"diamond", less(add(abs(x), abs(y)), num(0.9)), 1.62, 3.6 * math.Sqrt2},
		{"square", less(expr.New(expr.OpMax, abs(x), abs(y)), num(0.5)), 1, 4},
		{"strip", less(pow(x, 2), num(0.25)), 2, 6},
		{"chequers", less(mul(x, y), num(0)), 2, 8},
		{"half disc", and(less(num(0), y), less(y, sqrt(sub(num(0.64), pow(x, 2))))), pi * 0.32, 1.6 + pi*0.8},
		{"wedge", and(u.ball(0.9, 0, 0), less(expr.New(expr.OpAtan2, y, x), num(-2.5))), 0.405 * (pi - 2.5), 0.9 * (2 + pi - 2.5)},
		{"ellipse", less(add(add(pow(x, 2), mul(x, y)), pow(y, 2)), num(0.48)), pi * 0.96 / math.Sqrt(3),
			periodicIntegral(func(t float64) float64 {
				return math.Hypot(math.Sqrt(0.96)*math.Sin(t), math.Sqrt(0.32)*math.Cos(t))
			})},
		{"flower", less(radius, petals), pi * (0.36 + 0.02),
			periodicIntegral(func(t float64) float64 { return math.Hypot(0.6+0.2*math.Cos(5*t), math.Sin(5*t)) })},
	}
}

// tiling splits a box at its middle or anywhere.
func tiling(box Box, depth int, rng *rand.Rand) []Box {
	if depth == 0 {
		return []Box{box}
	}
	c, a, share := box.cell(), depth%len(box.Low), 0.5
	if rng != nil {
		a, share = rng.IntN(len(box.Low)), []float64{0.5, rng.Float64()}[rng.IntN(2)]
	}
	below, above := c.split(a, c.low[a]+share*c.width(a))
	return append(tiling(below.box(len(box.Low)), depth-1, rng), tiling(above.box(len(box.Low)), depth-1, rng)...)
}

func total(rule Rule, f func(x, normal vector) float64) (sum float64) {
	for i, w := range rule.Weights {
		if !(w > 0) {
			return math.NaN()
		}
		sum += w * f(pointOf(rule.Points, i), pointOf(rule.Normals, i))
	}
	return sum
}

func one(_, _ vector) float64 { return 1 }

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.15g, want %.15g: off by %.1e", what, got, want, got-want)
	}
}

// The divergence theorem for (exp x cos y, x sin 2y) ties the volume's rule to the boundary's and to its normals.
func TestRulesAgreeWithClosedForms(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for i, u := range []units{{1, 0, 0}, {3.7e-6, 1e-5, -2e-6}, {1234.5, -40000, 77777}} {
		for _, f := range figures(u) {
			d := u.domain(f.shape)
			boxes := [][]Box{{d.Box}, tiling(d.Box, 4, nil), tiling(d.Box, 4, rng)}[i]
			t.Run(fmt.Sprint(f.name, "/", u.scale), func(t *testing.T) {
				var area, length, divergence, flux, roughArea, roughLength float64
				for _, box := range boxes {
					volume, boundary := d.FineRule(Place{}, box, nil, d.each(14)), d.FineRule(Place{Boundary: true}, box, nil, d.each(14))
					area, length = area+total(volume, one), length+total(boundary, one)
					divergence += total(volume, func(p, _ vector) float64 {
						x, y := (p[0]-u.x)/u.scale, (p[1]-u.y)/u.scale
						return math.Exp(x)*math.Cos(y) + 2*x*math.Cos(2*y)
					})
					flux += total(boundary, func(p, n vector) float64 {
						x, y := (p[0]-u.x)/u.scale, (p[1]-u.y)/u.scale
						return math.Exp(x)*math.Cos(y)*n[0] + x*math.Sin(2*y)*n[1]
					})
					roughArea += total(d.Rule(Place{}, box, nil, d.each(14)), one)
					roughLength += total(d.Rule(Place{Boundary: true}, box, nil, d.each(14)), one)
				}
				near(t, "area", area/u.scale/u.scale, f.area, 1e-10*f.area)
				near(t, "length", length/u.scale, f.length, 1e-10*f.length)
				near(t, "flux", flux/u.scale, divergence/u.scale/u.scale, 1e-10*f.length)
				near(t, "area by Rule", roughArea/u.scale/u.scale, f.area, 1e-3*f.area)
				near(t, "length by Rule", roughLength/u.scale, f.length, 1e-3*f.length)
			})
		}
	}
}

// Centres, radii and vertices on a coarse lattice make surfaces touch, coincide and meet on the faces of tiles.
func TestRandomShapesCloseAndTile(t *testing.T) {
	u := units{1, 0, 0}
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 2))
		c := func() float64 {
			if seed%2 == 0 {
				return float64(rng.IntN(9)-4) / 4
			}
			return 2*rng.Float64() - 1
		}
		part := func() formula {
			switch rng.IntN(4) {
			case 0:
				return u.polygon(c(), c(), c(), c(), c(), c())
			case 1:
				return less(add(mul(num(c()), x0), mul(num(c()), x1)), num(c()))
			}
			return u.ball(math.Abs(c()), c(), c())
		}
		d := u.domain(and(or(part(), part()), not(or(part(), and(part(), part())))))
		var areas, lengths [2]float64
		for i, boxes := range [][]Box{{d.Box}, tiling(d.Box, 4, rng)} {
			flux := 0.0
			for _, box := range boxes {
				boundary := d.FineRule(Place{Boundary: true}, box, nil, d.each(12))
				areas[i], lengths[i] = areas[i]+total(d.FineRule(Place{}, box, nil, d.each(12)), one), lengths[i]+total(boundary, one)
				flux += total(boundary, func(x, n vector) float64 { return ((x[0]+3)*n[0] + (x[1]+5)*n[1]) / 2 })
			}
			near(t, fmt.Sprint("seed ", seed, ": flux"), flux, areas[i], 1e-10)
		}
		near(t, fmt.Sprint("seed ", seed, ": tiled area"), areas[1], areas[0], 1e-10)
		near(t, fmt.Sprint("seed ", seed, ": tiled length"), lengths[1], lengths[0], 1e-10)
	}
}

func TestThreeAxes(t *testing.T) {
	const pi, r, h = math.Pi, 0.5, 0.2 // Two balls 0.6 apart overlap in two caps of height h.
	for _, c := range []struct {
		figure
		tolerance float64
	}{
		{figure{"ball", ball(0.7, 0.1, -0.2, 0.05), 4 * pi * 0.343 / 3, 4 * pi * 0.49}, 1e-7},
		{figure{"inscribed ball", ball(1, 0, 0, 0), 4 * pi / 3, 4 * pi}, 1e-7},
		{figure{"half ball", and(ball(0.6, 0, 0, 0), less(add(x0, add(x1, x2)), num(0))), 2 * pi * 0.216 / 3, 3 * pi * 0.36}, 1e-5},
		{figure{"two balls", or(ball(r, 0, 0, 0), ball(r, 0.2, 0.4, -0.4)),
			8*pi*r*r*r/3 - 2*pi*h*h*(3*r-h)/3, 8*pi*r*r - 4*pi*r*h}, 1e-5},
		{figure{"prism", polygon([2]float64{-0.7, -0.5}, [2]float64{0.5, 0.4}, [2]float64{-0.7, 0.4}), 1.08, 8.28}, 1e-12},
	} {
		d := Domain{Box: cube(3, -1, 1), Shape: c.shape, Time: -1}
		for _, boxes := range [][]Box{{d.Box}, tiling(d.Box, 2, rand.New(rand.NewPCG(3, 3)))} {
			var volume, area, flux float64
			for _, box := range boxes {
				boundary := d.FineRule(Place{Boundary: true}, box, nil, d.each(6))
				volume, area = volume+total(d.FineRule(Place{}, box, nil, d.each(6)), one), area+total(boundary, one)
				flux += total(boundary, func(x, n vector) float64 { return (x[0]*n[0] + x[1]*n[1] + x[2]*n[2]) / 3 })
			}
			near(t, c.name+": volume", volume, c.area, c.tolerance*c.area)
			near(t, c.name+": flux", flux, c.area, c.tolerance*c.area)
			near(t, c.name+": area", area, c.length, c.tolerance*c.length)
		}
	}
}

func TestTimeUnequalUnitsAndTinyBoxes(t *testing.T) {
	u := units{1, 0, 0}
	for _, f := range figures(u) {
		if slices.Contains([]string{"union", "sector", "L"}, f.name) {
			d := Domain{Box: cube(3, -1, 1), Shape: f.shape, Time: 2}
			near(t, f.name+" in time", total(d.FineRule(Place{}, d.Box, nil, []int{12, 12, 2}), one), 2*f.area, 1e-10)
			near(t, f.name+"'s rim in time", total(d.FineRule(Place{Boundary: true}, d.Box, nil, []int{12, 12, 2}), one), 2*f.length, 1e-10)
		}
	}
	front := Domain{Box: cube(2, 0, 1), Time: 1}
	behind := less(x0, pow(x1, 2))
	rule := front.Rule(Place{}, front.Box, Surfaces(behind), front.each(8))
	near(t, "behind a front", total(rule, func(x, _ vector) float64 { return behind.ValueAt(x[:]) }), 1.0/3, 1e-6)

	// This ellipse is so thin that its length is four times its long radius.
	ellipse := less(add(pow(div(x0, num(1e-4)), 2), pow(div(x1, num(1e3)), 2)), num(1))
	thin := Domain{Box: Box{[]float64{-2e-4, -1100}, []float64{1.5e-4, 1700}}, Shape: ellipse, Time: -1}
	near(t, "thin area", total(thin.FineRule(Place{}, thin.Box, nil, thin.each(12)), one), math.Pi/10, 1e-11)
	near(t, "thin length", total(thin.FineRule(Place{Boundary: true}, thin.Box, nil, thin.each(12)), one), 4000, 1e-7)

	const h = 1e-8
	d, tiny := u.domain(u.ball(0.5, 0, 0)), Box{[]float64{0.3 - h, 0.4 - h}, []float64{0.3 + h, 0.4 + h}}
	near(t, "area in a tiny box", total(d.Rule(Place{}, tiny, nil, d.each(8)), one)/h/h, 2, 1e-6)
	near(t, "length in a tiny box", total(d.Rule(Place{Boundary: true}, tiny, nil, d.each(8)), one)/h, 2.5, 1e-6)
}

func TestPlacesAreCountedOnceByATiling(t *testing.T) {
	u := units{1, 0, 0}
	ell := u.polygon(0, 0, 1, 0, 1, 1, -1, 1, -1, -1, 0, -1)
	step, hole := and(less(x0, num(0)), less(num(0), x1)), u.ball(0.5, 0, 0)
	periodic := u.domain(ell)
	periodic.Periodic = []bool{true, false}
	moving := Domain{Box: cube(3, -1, 1), Shape: not(hole), Time: 2}
	rod := Domain{Box: cube(2, -1, 1), Shape: less(pow(x0, 2), num(0.25)), Time: 1}
	type at = map[int]float64
	for name, c := range map[string]struct {
		Domain
		Place
		measure, normalX float64 // the integrals of 1 and n_x
		dimension        int
		bounds           bool
	}{
		"box under a polygon":    {u.domain(ell), Place{BoxOnly: true}, 6, -1, 1, true},
		"polygon on the box":     {u.domain(ell), Place{On: ell}, 8, 0, 1, true},
		"periodic faces":         {periodic, Place{Boundary: true}, 5, 1, 1, true},
		"step":                   {u.domain(not(step)), Place{On: step}, 2, -1, 1, true},
		"inner surface":          {u.domain(nil), Place{On: step}, 2, 1, 1, false},
		"inner circle":           {u.domain(nil), Place{On: hole, Where: less(num(0), x0)}, math.Pi / 2, 1, 1, false},
		"face beside a step":     {u.domain(not(step)), Place{At: at{0: -1}}, 1, -1, 1, true},
		"plane along a step":     {u.domain(not(step)), Place{At: at{0: 0}, Where: less(num(0), x1)}, 1, -1, 1, true},
		"plane through a hole":   {u.domain(not(hole)), Place{At: at{0: 0.3}}, 1.2, 1.2, 1, false},
		"inner plane":            {u.domain(nil), Place{At: at{0: 0}}, 2, 2, 1, false},
		"upper face":             {u.domain(nil), Place{At: at{0: 1}, Where: less(x1, num(0.3))}, 1.3, 1.3, 1, true},
		"all but a face":         {u.domain(nil), Place{Boundary: true, Where: less(num(-1), x0)}, 6, 2, 1, true},
		"a face, by a tie":       {u.domain(nil), Place{Boundary: true, Where: expr.New(expr.OpLessEqual, x0, num(-1))}, 2, -2, 1, true},
		"boundary in a plane":    {u.domain(ell), Place{Boundary: true, At: at{0: 0}}, 1, 1, 1, true},
		"all but the rim":        {u.domain(not(hole)), Place{Boundary: true, Where: not(u.ball(0.6, 0, 0))}, 8, 0, 1, true},
		"two points of a rim":    {u.domain(not(hole)), Place{On: hole, At: at{0: 0.3}}, 2, -1.2, 0, true},
		"point on a rim":         {u.domain(not(hole)), Place{At: at{0: 0.3, 1: 0.4}}, 1, 0, 0, false},
		"point where tiles meet": {u.domain(ell), Place{At: at{0: 0, 1: 0}}, 1, 0, 0, false},
		"point in a hole":        {u.domain(not(hole)), Place{At: at{0: 0, 1: 0}}, 0, 0, 0, false},
		"part of the volume":     {u.domain(not(hole)), Place{Where: less(x1, x0)}, 2 - math.Pi/8, 0, 2, false},
		"rim in time":            {moving, Place{On: hole}, 2 * math.Pi, 0, 2, true},
		"rim at one time":        {moving, Place{Boundary: true, At: at{2: 0}}, 8 + math.Pi, 0, 1, true},
		"start":                  {moving, Place{At: at{2: -1}}, 4 - math.Pi/4, 0, 2, false},
		"ends of a rod":          {rod, Place{Boundary: true}, 4, 0, 1, true},
		"ends at the last time":  {rod, Place{Boundary: true, At: at{1: 1}}, 2, 0, 0, true},
	} {
		for _, boxes := range [][]Box{{c.Box}, tiling(c.Box, 4, nil), tiling(c.Box, 4, rand.New(rand.NewPCG(4, 4)))} {
			var measure, normalX float64
			for _, box := range boxes {
				rule := c.FineRule(c.Place, box, nil, c.each(12))
				measure, normalX = measure+total(rule, one), normalX+total(rule, func(_, n vector) float64 { return n[0] })
			}
			near(t, name+": measure", measure, c.measure, 1e-10)
			near(t, name+": n_x", normalX, c.normalX, 1e-10)
		}
		s := c.Sampler(c.Place, nil)
		if s.Empty() != (c.measure == 0) || s.Bounds() != c.bounds || c.Dimension(c.Place) != c.dimension {
			t.Errorf("%s: empty %v, bounds %v, dimension %d", name, s.Empty(), s.Bounds(), c.Dimension(c.Place))
		}
		drawn := s.Uniform(4000, rand.New(rand.NewPCG(5, 5)))
		near(t, name+": sampled measure", total(drawn, one), c.measure, 0.01*c.measure)
		near(t, name+": sampled n_x", total(drawn, func(_, n vector) float64 { return n[0] }), c.normalX, 0.06*c.measure)
	}
}

func TestASurfaceOnAFaceBelongsToTheDomainsSide(t *testing.T) {
	d := units{1, 0, 0}.domain(not(and(less(x0, num(0)), less(num(0), x1))))
	for _, c := range []struct {
		low, high []float64
		length    float64
	}{{[]float64{-1, 0}, []float64{0, 1}, 0}, {[]float64{0, 0}, []float64{1, 1}, 3}, {[]float64{-1, -1}, []float64{0, 0}, 3}} {
		near(t, fmt.Sprint(c.low), total(d.Rule(Place{Boundary: true}, Box{c.low, c.high}, nil, d.each(3)), one), c.length, 1e-14)
	}
	join := d.Rule(Place{}, Box{[]float64{0, -1}, []float64{0, 1}}, nil, d.each(3))
	near(t, "the face with the domain on both sides", total(join, one), 1, 1e-14)
}

func TestCutsAreNotStraddled(t *testing.T) {
	u := units{1, 0, 0}
	field := expr.Field(expr.Jet{})
	circle := expr.Call(&expr.Function{Name: "circle", Call: func(args [][]float64) []float64 {
		return add(pow(x0, 2), pow(x1, 2)).Eval(expr.Env{Columns: args})
	}}, x0, x1)
	for name, c := range map[string]struct {
		coefficient     formula
		surfaces        int
		integral, inner float64
	}{
		"disc":        {expr.New(expr.OpIf, u.ball(0.4, 0, 0), num(1), num(0)), 1, math.Pi * 0.16, math.Pi * 0.8},
		"Go function": {expr.New(expr.OpIf, less(circle, num(0.16)), num(1), num(0)), 1, math.Pi * 0.16, math.Pi * 0.8},
		"said thrice": {add(mul(less(x0, num(0.4)), less(num(0.4), x0)), abs(sub(x0, num(0.4)))), 1, 2.32, 2},
		"kink":        {expr.New(expr.OpMax, x0, x1), 1, 4.0 / 3, 2 * math.Sqrt2},
		"diamond":     {less(add(abs(x0), abs(x1)), num(0.5)), 1, 0.5, 2 * math.Sqrt2},
		"on the box":  {expr.New(expr.OpSign, add(x0, num(1))), 1, 4, 0},
		"stripes":     {less(expr.New(expr.OpSin, mul(num(2*math.Pi), x0)), num(0)), 1, 2, 6},
	} {
		d, cuts := u.domain(nil), Surfaces(mul(c.coefficient, abs(field)), c.coefficient)
		if len(cuts) != c.surfaces {
			t.Fatalf("%s: %d surfaces", name, len(cuts))
		}
		sum := 0.0
		for _, box := range tiling(d.Box, 4, nil) {
			rule := d.FineRule(Place{}, box, Crossing(box, cuts), d.each(12))
			sum += total(rule, func(x, _ vector) float64 { return c.coefficient.ValueAt(x[:]) })
		}
		near(t, name+": integral", sum, c.integral, 1e-10)
		inner := d.Interface(d.Box, cuts, d.each(20))
		near(t, name+": interface", total(inner, one), c.inner, 1e-6)
		var sides [2][]bool
		for i, nudge := range []float64{2e-12, -2e-12} {
			moved := Rule{Points: make([][]float64, 2)}
			for j := range inner.Weights {
				moved.add(pointOf(inner.Points, j).plus(nudge, pointOf(inner.Normals, j)), 0, vector{})
			}
			sides[i] = cuts[0].Side(moved.Points)
		}
		for j := range sides[0] {
			if sides[0][j] == sides[1][j] {
				t.Fatalf("%s: a nudge of 1e-12 of the box does not cross at %v", name, pointOf(inner.Points, j))
			}
		}
	}
}

func TestCrossingIgnoresWhatLiesAlongAFace(t *testing.T) {
	u := units{1, 0, 0}
	for name, c := range map[string]struct {
		condition formula
		crosses   bool
	}{
		"plane on a face":   {less(mul(num(3), x0), num(3)), false},
		"middle plane":      {less(x0, num(0.5)), true},
		"tangent disc":      {u.ball(0.3, -0.3, 0.5), false},
		"disc inside":       {u.ball(1e-3, 0.3, 0.5), true},
		"polygon on faces":  {u.polygon(0, 0, 1, 0, 1, 1, 0, 1), false},
		"diagonal":          {u.polygon(0, 0, 1, 0, 1, 1), true},
		"wrong branch only": {less(add(abs(add(x0, num(1))), abs(add(x1, num(0.5)))), num(1)), false},
	} {
		if got := len(Crossing(cube(2, 0, 1), Surfaces(c.condition))) == 1; got != c.crosses {
			t.Errorf("%s: crosses is %v", name, got)
		}
	}
	if axis, at, ok := Surfaces(less(num(1), mul(num(4), x1)))[0].Plane(); axis != 1 || at != 0.25 || !ok {
		t.Errorf("the plane of 1 < 4y is %d, %g, %v", axis, at, ok)
	}
	d := u.domain(nil)
	if rule := d.Interface(cube(2, 0, 1), Surfaces(less(x0, num(0))), d.each(4)); len(rule.Weights) > 0 {
		t.Errorf("an interface on a face has points: %v", rule.Points)
	}
}

func TestIntegrateClosesInOnSingularities(t *testing.T) {
	u := units{1, 0, 0}
	r2 := add(pow(x0, 2), pow(x1, 2))
	for name, c := range map[string]struct {
		Domain
		Place
		integrand       formula
		want, tolerance float64
	}{
		"corner": {u.domain(and(u.ball(1, 0, 0), not(u.polygon(0, 0, 2, 0, 2, 2, 0, 2)))), Place{}, pow(r2, -1.0/3), 9 * math.Pi / 8, 1e-10},
		"waves":  {u.domain(u.ball(1, 0, 0)), Place{Boundary: true}, expr.New(expr.OpCos, mul(num(200), x0)), 2 * math.Pi * math.J0(200), 1e-10},
		"peak":   {u.domain(nil), Place{}, expr.New(expr.OpExp, mul(num(-900), r2)), math.Pi / 900, 1e-14},
		"ball":   {Domain{Box: cube(3, -1, 1), Shape: ball(0.9, 0, 0, 0), Time: -1}, Place{Boundary: true}, expr.New(expr.OpExp, x2), 4 * math.Pi * 0.9 * math.Sinh(0.9), 1e-7},
		"5 axes": {Domain{Box: cube(5, -1, 1), Shape: ball(1, 0, 0, 0, 0, 0), Time: -1}, Place{}, r2, 8 * math.Pi * math.Pi / 15 * 2 / 7, 0.02},
	} {
		value, estimate, _ := c.Integrate(c.Place, nil, func(r Rule) ([]float64, error) {
			return c.integrand.Eval(expr.Env{Columns: r.Points}), nil
		})
		near(t, name, value, c.want, min(c.tolerance, 4*estimate+1e-12))
	}
	d := u.domain(not(u.ball(0.3, 0, 0)))
	rule := d.Quadrature(Place{}, nil, 2000)
	near(t, "points of a quadrature", float64(len(rule.Weights)), 2000, 700)
	near(t, "area by a quadrature", total(rule, one), 4-math.Pi*0.09, 1e-6)
}

func BenchmarkRule(b *testing.B) {
	u := units{1, 0, 0}
	for _, f := range figures(u) {
		d := u.domain(f.shape)
		boxes := tiling(d.Box, 4, nil)
		b.Run(f.name, func(b *testing.B) {
			most := 0
			for i := 0; b.Loop(); i++ {
				most = max(most, len(d.Rule(Place{}, boxes[i%len(boxes)], nil, d.each(14)).Weights))
			}
			b.ReportMetric(float64(most), "most-points")
			b.ReportMetric(float64(len(d.Rule(Place{}, d.Box, nil, d.each(14)).Weights)), "points-in-one-box")
		})
	}
}
