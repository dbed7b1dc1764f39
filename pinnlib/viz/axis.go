package viz

import (
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Range is the lowest and highest value shown. The zero Range fits the data.
type Range [2]float64

// axis spans [lo, hi] in scaled units: the values themselves, or their logarithms.
type axis struct {
	label  string
	log    bool
	lo, hi float64
}

// newAxis spans the given range, or else those of the values that it can show, plus a fraction pad at each end.
func newAxis(label string, log bool, given Range, pad float64, values ...[]float64) (axis, error) {
	a := axis{label: label, log: log, lo: math.Inf(1), hi: math.Inf(-1)}
	if given != (Range{}) {
		if !a.shows(given[0]) || !a.shows(given[1]) || given[0] > given[1] {
			return a, fmt.Errorf("the range %v must be finite, rising and, on a log scale, positive", given)
		}
		values, pad = [][]float64{given[:]}, 0
	}
	for _, list := range values {
		for _, v := range list {
			if a.shows(v) {
				a.lo, a.hi = min(a.lo, a.scaled(v)), max(a.hi, a.scaled(v))
			}
		}
	}
	size, margin := max(math.Abs(a.lo), math.Abs(a.hi)), pad*(a.hi-a.lo)
	switch {
	case a.lo > a.hi: // nothing to show
		a.lo, a.hi, margin = 0, 1, 0
	case log && a.hi-a.lo < 1e-9, !log && size < 1e-290:
		margin = 1
	case a.hi-a.lo < 1e-12*size:
		margin = size / 10
	}
	a.lo, a.hi = a.lo-margin, a.hi+margin
	return a, nil
}

// shows reports whether v has a place on the axis. The bounds keep differences and ticks from overflowing.
func (a axis) shows(v float64) bool { return math.Abs(v) <= 1e300 && (!a.log || v >= 1e-300) }

func (a axis) scaled(v float64) float64 {
	if a.log {
		return math.Log10(max(v, 0))
	}
	return v
}

// fraction maps the axis to [0, 1]. What lies far outside is brought near enough to clip safely.
func (a axis) fraction(v float64) float64 { return min(max((a.scaled(v)-a.lo)/(a.hi-a.lo), -1e6), 1e6) }

// tick is a mark at a fraction of the axis. A minor tick has no label.
type tick struct {
	at    float64
	label text
}

// ticks returns the densest ticks whose labels, each taking room(label), fit in the given length.
func (a axis) ticks(length vg.Length, room func(text) vg.Length) (ticks []tick) {
	for count := 8.0; count >= 2; count-- {
		ticks = a.ticksUpTo(count)
		fits, previous := true, math.Inf(-1)
		for _, t := range ticks {
			if t.label.words != "" {
				fits, previous = fits && vg.Length(t.at-previous)*length >= room(t.label)+gap, t.at
			}
		}
		if fits {
			break
		}
	}
	return ticks
}

// ticksUpTo divides the axis into at most count round intervals.
func (a axis) ticksUpTo(count float64) (ticks []tick) {
	add := func(v float64, label string) {
		if at := a.fraction(v); at > -1e-9 && at < 1+1e-9 {
			ticks = append(ticks, tick{at, text{label, smallSize}})
		}
	}
	if a.log && a.hi-a.lo >= 0.8 {
		stride := max(1, roundStep((a.hi-a.lo)/count))
		fewPowers := math.Floor(a.hi+1e-9)-math.Ceil(a.lo-1e-9) < 1
		for e := stride * math.Floor(a.lo/stride); e <= a.hi+1e-9; e += stride {
			add(math.Pow(10, e), power(int(e)))
			for m := 2.0; m < 10 && stride == 1; m++ {
				v, label := m*math.Pow(10, e), ""
				if fewPowers && (m == 2 || m == 5) {
					label = fmt.Sprintf("%g×%s", m, power(int(e)))
				}
				add(v, label)
			}
		}
		return ticks
	}
	lo, hi := a.lo, a.hi
	if a.log {
		lo, hi = math.Pow(10, lo), math.Pow(10, hi)
	}
	step := roundStep((hi - lo) / count)
	for k := math.Floor(lo / step); k <= math.Ceil(hi/step); k++ {
		add(k*step, number(k*step, step, max(-lo, hi)))
	}
	return ticks
}

// roundStep returns the least 1, 2 or 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	unit := math.Pow10(decade(x))
	for _, m := range []float64{1, 2, 5} {
		if m*unit >= x*(1-1e-9) {
			return m * unit
		}
	}
	return 10 * unit
}

func decade(x float64) int { return int(math.Floor(math.Log10(math.Abs(x)) + 1e-14)) }

// number writes v, a multiple of step, on an axis whose largest value is size.
func number(v, step, size float64) string {
	if v == 0 {
		return "0"
	}
	exponent, suffix := 0, ""
	if size >= 1e6 || size < 2e-3 {
		exponent, suffix = decade(v), "×"+power(decade(v))
	}
	digits := strconv.FormatFloat(v/math.Pow10(exponent), 'f', max(0, exponent-decade(step)), 64)
	return strings.Replace(digits, "-", "−", 1) + suffix
}

func power(exponent int) string {
	superscripts := []rune("⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
	return "10" + strings.Map(func(r rune) rune { return superscripts[strings.IndexRune("-0123456789", r)] }, strconv.Itoa(exponent))
}

const tickLength vg.Length = 3.5

func (t tick) length() vg.Length {
	if t.label.words == "" {
		return tickLength / 2
	}
	return tickLength
}

// upright plans a vertical axis: the width it takes, and how to draw it on the left (side −1) or right (+1) of an area.
func (a axis) upright(height, side vg.Length) (vg.Length, func(draw.Canvas)) {
	ticks, label, numbers := a.ticks(height, text.height), text{a.label, labelSize}.wrap(height), vg.Length(0)
	for _, t := range ticks {
		numbers = max(numbers, t.label.width()+tickLength+5)
	}
	return numbers + label.height(), func(c draw.Canvas) {
		edge, at := c.Min.X, leftOf
		if side > 0 {
			edge, at = c.Max.X, rightOf
		}
		for _, t := range ticks {
			c.StrokeLine2(pen(), edge, c.Y(t.at), edge+side*t.length(), c.Y(t.at))
			t.label.draw(c, vg.Point{X: edge + side*(tickLength+2), Y: c.Y(t.at)}, at)
		}
		c.Push()
		c.Translate(vg.Point{X: edge + side*(numbers+label.height()/2), Y: c.Y(0.5)})
		c.Rotate(math.Pi / 2)
		label.draw(c, vg.Point{}, centred)
		c.Pop()
	}
}

// framed plans a panel with two axes around whatever inside paints.
func framed(title string, x, y axis, width, height vg.Length, grid bool, inside func(draw.Canvas)) cell {
	left, drawY := y.upright(height, -1)
	label := text{x.label, labelSize}.wrap(width - left - 2*gap)
	const numbers = tickLength + lineSpacing*smallSize + 3
	return cell{title: title, left: left, right: 2 * gap, bottom: numbers + label.height(), paint: func(c draw.Canvas, _ vg.Rectangle) {
		faint := draw.LineStyle{Color: color.Gray{Y: 0xe8}, Width: 0.5}
		for _, t := range x.ticks(c.Size().X, text.width) {
			c.StrokeLine2(pen(), c.X(t.at), c.Min.Y, c.X(t.at), c.Min.Y-t.length())
			t.label.draw(c, vg.Point{X: c.X(t.at), Y: c.Min.Y - tickLength - 1}, below)
			if grid && t.label.words != "" {
				c.StrokeLine2(faint, c.X(t.at), c.Min.Y, c.X(t.at), c.Max.Y)
			}
		}
		for _, t := range y.ticks(height, text.height) {
			if grid && t.label.words != "" {
				c.StrokeLine2(faint, c.Min.X, c.Y(t.at), c.Max.X, c.Y(t.at))
			}
		}
		label.draw(c, vg.Point{X: c.X(0.5), Y: c.Min.Y - numbers}, below)
		drawY(c)
		inside(c)
		outline(c, c.Rectangle)
	}}
}
