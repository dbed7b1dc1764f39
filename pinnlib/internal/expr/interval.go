package expr

import "math"

// Range bounds the values of a known expression on the box from low to high, to rounding. A condition gives 0, 0 or
// 1, 1 where it is decided, and 0, 1 where it may go either way. A Go function is unbounded. Points at which e is
// undefined are left out, and if there are no others both bounds are NaN.
func (e *Expr) Range(low, high []float64) (lo, hi float64) {
	r := e.enclose(low, high)
	return r.lo, r.hi
}

// ValueAt is the value of a known expression at one point. It allocates only to call a Go function.
func (e *Expr) ValueAt(point []float64) float64 {
	switch e.Op {
	case OpNumber:
		return e.Value
	case OpColumn:
		return point[e.Index]
	case OpIf:
		if e.Args[0].ValueAt(point) != 0 {
			return e.Args[1].ValueAt(point)
		}
		return e.Args[2].ValueAt(point)
	case OpBesselJ:
		return math.Jn(e.Index, e.Args[0].ValueAt(point))
	case OpPolygon:
		return truth(inPolygon(e.Polygon, e.Args[0].ValueAt(point), e.Args[1].ValueAt(point)))
	}
	if f := unary[e.Op]; f != nil {
		return f(e.Args[0].ValueAt(point))
	}
	if f := binary[e.Op]; f != nil {
		a, b := e.Args[0].ValueAt(point), e.Args[1].ValueAt(point)
		if e.Op == OpPow {
			return power(a, b)
		}
		return f(a, b)
	}
	args, out := make([][]float64, len(e.Args)), []float64{0}
	for i, a := range e.Args {
		args[i] = []float64{a.ValueAt(point)}
	}
	e.operate(out, args, Env{})
	return out[0]
}

func power(a, b float64) float64 {
	if b == 2 {
		return a * a
	}
	return math.Pow(a, b)
}

// interval holds the values that an expression takes where it is defined.
type interval struct {
	lo, hi float64
	gaps   bool // it may be undefined somewhere, where a comparison is false
}

var (
	anything  = interval{math.Inf(-1), math.Inf(1), true}
	undefined = interval{math.NaN(), math.NaN(), true}
	either    = interval{0, 1, false}
)

// between is the interval with the given ends, in either order.
func between(a, b float64) interval { return interval{lo: min(a, b), hi: max(a, b)} }

func (a interval) empty() bool        { return math.IsNaN(a.lo) }
func (a interval) has(v float64) bool { return a.lo <= v && v <= a.hi }

// through maps a by a monotone function.
func (a interval) through(f func(float64) float64) interval { return between(f(a.lo), f(a.hi)) }

func (a interval) abs() interval {
	return interval{lo: max(a.lo, -a.hi, 0), hi: max(-a.lo, a.hi)}
}

func (a interval) hull(b interval) interval {
	switch {
	case a.empty():
		return interval{b.lo, b.hi, true}
	case b.empty():
		return interval{a.lo, a.hi, true}
	}
	return interval{min(a.lo, b.lo), max(a.hi, b.hi), a.gaps || b.gaps}
}

// on maps a by a monotone function that is defined from lo to hi.
func (a interval) on(lo, hi float64, f func(float64) float64) interval {
	if a.hi < lo || a.lo > hi {
		return undefined
	}
	r := between(f(max(a.lo, lo)), f(min(a.hi, hi)))
	r.gaps = a.lo < lo || a.hi > hi
	return r
}

func (e *Expr) enclose(low, high []float64) interval {
	switch e.Op {
	case OpNumber:
		return interval{e.Value, e.Value, math.IsNaN(e.Value)}
	case OpColumn:
		return interval{lo: low[e.Index], hi: high[e.Index]}
	case OpTable:
		return e.encloseTable(low, high)
	case OpJet, OpUnknown, OpIntegral, OpCall:
		return anything
	}
	a := e.Args[0].enclose(low, high)
	if e.Op == OpIf {
		switch {
		case a.lo > 0:
			return e.Args[1].enclose(low, high)
		case a.hi == 0:
			return e.Args[2].enclose(low, high)
		}
		return e.Args[1].enclose(low, high).hull(e.Args[2].enclose(low, high))
	}
	b := a
	if len(e.Args) > 1 {
		b = e.Args[1].enclose(low, high)
	}
	if e.IsCondition() {
		return e.decide(a, b)
	}
	r := undefined
	if !a.empty() && !b.empty() {
		r = e.bound(a, b)
	}
	if e.Op == OpPow && (a.gaps && b.has(0) || b.gaps && a.has(1)) { // NaN^0 and 1^NaN are 1.
		r = r.hull(between(1, 1))
	}
	if e.Op == OpSign && a.gaps { // NaN has a sign.
		r = between(-1, 1)
	}
	r.gaps = r.gaps || a.gaps || b.gaps
	return r
}

// decide bounds a condition from the bounds of its arguments.
func (e *Expr) decide(a, b interval) interval {
	whole := !a.gaps && !b.gaps
	switch e.Op {
	case OpLess:
		return interval{lo: truth(whole && a.hi < b.lo), hi: truth(a.lo < b.hi)}
	case OpLessEqual:
		return interval{lo: truth(whole && a.hi <= b.lo), hi: truth(a.lo <= b.hi)}
	case OpAnd:
		return interval{lo: min(a.lo, b.lo), hi: min(a.hi, b.hi)}
	case OpOr:
		return interval{lo: max(a.lo, b.lo), hi: max(a.hi, b.hi)}
	case OpNot:
		return interval{lo: 1 - a.hi, hi: 1 - a.lo}
	}
	p := e.Polygon[len(e.Polygon)-1]
	for _, q := range e.Polygon {
		if !whole || meets(p, q, a, b) {
			return either
		}
		p = q
	}
	inside := truth(inPolygon(e.Polygon, a.lo, b.lo))
	return interval{lo: inside, hi: inside}
}

// meets reports whether the segment from p to q meets the rectangle x by y.
func meets(p, q [2]float64, x, y interval) bool {
	if max(p[0], q[0]) < x.lo || min(p[0], q[0]) > x.hi || max(p[1], q[1]) < y.lo || min(p[1], q[1]) > y.hi {
		return false
	}
	u := between((q[1]-p[1])*(x.lo-p[0]), (q[1]-p[1])*(x.hi-p[0]))
	v := between((q[0]-p[0])*(y.lo-p[1]), (q[0]-p[0])*(y.hi-p[1]))
	return !(u.hi < v.lo || v.hi < u.lo)
}

// bound bounds arithmetic or a function from the bounds of its arguments.
func (e *Expr) bound(a, b interval) interval {
	switch e.Op {
	case OpAdd:
		return sum(a.lo+b.lo, a.hi+b.hi)
	case OpSub:
		return sum(a.lo-b.hi, a.hi-b.lo)
	case OpMul:
		if p, q := e.Args[0], e.Args[1]; p == q || p.Op == OpColumn && q.Op == OpColumn && p.Index == q.Index {
			return a.toThe(2)
		}
		return a.times(b)
	case OpDiv:
		if b.lo == b.hi && b.lo != 0 && !math.IsInf(b.lo, 0) {
			return between(a.lo/b.lo, a.hi/b.lo)
		}
		return a.times(b.reciprocal())
	case OpPow:
		if b.lo == b.hi {
			return a.toThe(b.lo)
		}
		if a.lo < 0 {
			return anything
		}
		return a.through(math.Log).times(b).through(math.Exp)
	case OpMin:
		return interval{lo: min(a.lo, b.lo), hi: min(a.hi, b.hi)}
	case OpMax:
		return interval{lo: max(a.lo, b.lo), hi: max(a.hi, b.hi)}
	case OpNeg, OpSign, OpExp, OpSinh, OpTanh, OpErf, OpErfc, OpAtan:
		return a.through(unary[e.Op])
	case OpAbs, OpCosh, OpSech:
		return a.abs().through(unary[e.Op])
	case OpLog, OpSqrt:
		return a.on(0, math.Inf(1), unary[e.Op])
	case OpAsin, OpAcos:
		return a.on(-1, 1, unary[e.Op])
	case OpSin:
		return a.wave(math.Sin, math.Pi/2)
	case OpCos:
		return a.wave(math.Cos, 0)
	case OpTan:
		if a.reaches(math.Pi/2, math.Pi) {
			return anything
		}
		return a.through(math.Tan)
	case OpAtan2:
		if a.has(0) && b.lo <= 0 && (a.lo < 0 && b.lo < 0 || b.hi >= 0) {
			return between(-math.Pi, math.Pi)
		}
		return between(math.Atan2(a.lo, b.lo), math.Atan2(a.hi, b.hi)).
			hull(between(math.Atan2(a.lo, b.hi), math.Atan2(a.hi, b.lo)))
	case OpBesselJ:
		if half := (a.hi - a.lo) / 2; half < 2 { // Neither J nor its slope exceeds 1.
			middle := math.Jn(e.Index, a.lo+half)
			return interval{lo: max(middle-half, -1), hi: min(middle+half, 1)}
		}
		return between(-1, 1)
	}
	return anything
}

// sum is the interval from lo to hi, either of which may be ∞ - ∞.
func sum(lo, hi float64) interval {
	if math.IsNaN(lo) || math.IsNaN(hi) {
		return anything
	}
	return interval{lo: lo, hi: hi}
}

func (a interval) times(b interval) interval {
	r := interval{lo: math.Inf(1), hi: math.Inf(-1)}
	for _, p := range [4]float64{a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi} {
		if math.IsNaN(p) { // 0 times ∞
			p, r.gaps = 0, true
		}
		r.lo, r.hi = min(r.lo, p), max(r.hi, p)
	}
	r.gaps = r.gaps || a.gaps || b.gaps
	return r
}

func (a interval) reciprocal() interval {
	switch {
	case !a.has(0):
		return between(1/a.lo, 1/a.hi)
	case a.lo == 0 && a.hi > 0:
		return interval{1 / a.hi, math.Inf(1), true}
	case a.hi == 0 && a.lo < 0:
		return interval{math.Inf(-1), 1 / a.lo, true}
	}
	return anything
}

func (a interval) toThe(p float64) interval {
	f := func(v float64) float64 { return power(v, p) }
	switch {
	case p != math.Trunc(p):
		return a.on(0, math.Inf(1), f)
	case p/2 == math.Trunc(p/2):
		return a.abs().through(f)
	case p < 0:
		return a.toThe(-p).reciprocal()
	}
	return a.through(f)
}

// reaches reports whether a holds phase plus a whole number of periods.
func (a interval) reaches(phase, period float64) bool {
	return math.Ceil((a.lo-phase)/period) <= (a.hi-phase)/period
}

// wave bounds a sine that peaks at crest.
func (a interval) wave(f func(float64) float64, crest float64) interval {
	if !(a.hi-a.lo < 2*math.Pi) {
		return between(-1, 1)
	}
	r := a.through(f)
	if a.reaches(crest, 2*math.Pi) {
		r.hi = 1
	}
	if a.reaches(crest+math.Pi, 2*math.Pi) {
		r.lo = -1
	}
	return r
}
