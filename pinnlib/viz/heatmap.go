package viz

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Heatmap is a panel that shows a field on a grid, with a colour bar. Values that are not finite are white.
// Detail finer than a pixel is averaged, not aliased: zoom in with XRange and YRange to see it.
type Heatmap struct {
	Title, XLabel, YLabel string
	X, Y                  []float64 // rising, not necessarily evenly
	Values                []float64 // Values[i*len(Y)+j] is at (X[i], Y[j])
	XRange, YRange        Range
	Square                bool // keep the data area square, as for a square domain
	ToScale               bool // draw a unit of X as long as a unit of Y, as for a domain in space

	// Flow, if set, is a vector's components along X and Y, laid out as Values. Its streamlines are drawn.
	Flow [2][]float64

	ColorLabel string
	ColorRange Range
	ColorGroup string // a figure's heat maps that name the same group are fitted to one colour range
	Diverging  bool   // blue to red, and centred on zero unless ColorRange or LogColor is set
	LogColor   bool   // values that are not positive get the lowest colour

	inside func(x, y float64) bool // places the edge between values and gaps more finely than the grid can
}

func (h Heatmap) check() error {
	if len(h.Values) != len(h.X)*len(h.Y) {
		return fmt.Errorf("a grid of %d X by %d Y needs %d Values, got %d", len(h.X), len(h.Y), len(h.X)*len(h.Y), len(h.Values))
	}
	if u, v := len(h.Flow[0]), len(h.Flow[1]); (h.Flow[0] != nil || v > 0) && (u != len(h.Values) || v != u) {
		return fmt.Errorf("each component of Flow needs %d values, as in Values; got %d and %d", len(h.Values), u, v)
	}
	for k, grid := range [][]float64{h.X, h.Y} {
		for i, v := range grid {
			if !(axis{}).shows(v) || i > 0 && v <= grid[i-1] {
				return fmt.Errorf("%c[%d] is %g, but a grid must be finite and rising: give each coordinate once, in order", "XY"[k], i, v)
			}
		}
	}
	return nil
}

// colorAxis fits the values in view, in this heat map and in the others of its group.
func (h Heatmap) colorAxis(f Figure) (axis, error) {
	group := []Heatmap{h}
	for _, panel := range slices.Concat(f.Rows...) {
		if pointer, ok := panel.(*Heatmap); ok && pointer != nil {
			panel = *pointer
		}
		if other, ok := panel.(Heatmap); ok && h.ColorGroup != "" && other.ColorGroup == h.ColorGroup && other.check() == nil {
			group = append(group, other)
		}
	}
	var values [][]float64
	for _, m := range group {
		for i, x := range m.X {
			if m.XRange == (Range{}) || m.XRange[0] <= x && x <= m.XRange[1] {
				values = append(values, within(m.YRange, m.Y, m.Values[i*len(m.Y):][:len(m.Y)]))
			}
		}
	}
	a, err := newAxis(h.ColorLabel, h.LogColor, h.ColorRange, 0, values...)
	if h.Diverging && !h.LogColor && h.ColorRange == (Range{}) {
		a.lo, a.hi = min(a.lo, -a.hi), max(-a.lo, a.hi)
	}
	return a, err
}

func (h Heatmap) arrange(f Figure, width, height vg.Length) (cell, error) {
	if err := h.check(); err != nil {
		return cell{}, err
	}
	x, errX := newAxis(h.XLabel, false, h.XRange, 0, h.X)
	y, errY := newAxis(h.YLabel, false, h.YRange, 0, h.Y)
	z, errZ := h.colorAxis(f)
	if err := errors.Join(errX, errY, errZ); err != nil {
		return cell{}, err
	}
	const barWidth = 8
	colors := colorMap(h.Diverging)
	scaleWidth, drawScale := z.upright(height, +1)
	aspect, spare := vg.Length(1), vg.Length(0)
	if h.ToScale {
		aspect = vg.Length((x.hi - x.lo) / (y.hi - y.lo))
		left, _ := y.upright(height, -1)
		spare = max(0, height-(width-left-gap-barWidth-scaleWidth)/aspect)
		height -= spare
		scaleWidth, drawScale = z.upright(height, +1)
	}
	right := gap + barWidth + scaleWidth
	p := framed(h.Title, x, y, width-right, height, false, func(c draw.Canvas) {
		pixels := c.Size().Scale(dotsPerInch / vg.Inch)
		c.DrawImage(c.Rectangle, h.raster(x, y, z, max(1, int(pixels.X)), max(1, int(pixels.Y)), colors))
		h.drawFlow(c, x, y)

		bar := image.NewPaletted(image.Rect(0, 0, barWidth, len(colors)), colors)
		for i := range bar.Pix {
			bar.Pix[i] = uint8(len(colors) - 1 - i/barWidth)
		}
		c.Min.X, c.Max.X = c.Max.X+gap, c.Max.X+gap+barWidth
		c.DrawImage(c.Rectangle, bar)
		outline(c, c.Rectangle)
		drawScale(c)
	})
	p.right, p.spare = right, spare
	if paint := p.paint; h.Square || h.ToScale {
		p.paint = func(c draw.Canvas, whole vg.Rectangle) {
			across := min(c.Size().X, c.Size().Y*aspect)
			c.Rectangle = rectangle(c.X(0.5)-across/2, c.Max.Y-across/aspect, c.X(0.5)+across/2, c.Max.Y)
			paint(c, whole)
		}
	}
	return p, nil
}

// footprint is the weights, summing to one, with which a pixel averages grid points along one axis.
type footprint []share

type share struct {
	index  int
	weight float64
}

// footprints interpolates linearly on the grid and smooths with a tent three pixels wide, which
// removes most of what the pixels could not resolve. A pixel off the grid has no footprint.
func footprints(grid []float64, a axis, pixels int) []footprint {
	const radius = 1.5
	prints, pixel := make([]footprint, pixels), (a.hi-a.lo)/float64(pixels)
	samples := 2 + 2*len(grid)/pixels // on each side
	for p := range prints {
		centre := a.lo + (float64(p)+0.5)*pixel
		if len(grid) == 1 {
			prints[p] = footprint{{0, 1}}
		}
		if len(grid) < 2 || centre < grid[0] || centre > grid[len(grid)-1] {
			continue
		}
		weights := map[int]float64{}
		for k := 1 - samples; k < samples; k++ {
			offset := float64(k) / float64(samples)
			at, weight := centre+offset*radius*pixel, (1-math.Abs(offset))/float64(samples)
			i, t := locate(grid, at)
			t = min(max(t, 0), 1)
			weights[i] += weight * (1 - t)
			weights[i+1] += weight * t
		}
		for index, weight := range weights {
			prints[p] = append(prints[p], share{index, weight})
		}
		slices.SortFunc(prints[p], func(a, b share) int { return cmp.Compare(a.index, b.index) })
	}
	return prints
}

func (h Heatmap) raster(x, y, z axis, width, height int, colors color.Palette) *image.Paletted {
	columns, rows := footprints(h.X, x, width), footprints(h.Y, y, height)
	levels := make([]float64, len(h.Values))
	for i, v := range h.Values {
		if levels[i] = math.NaN(); (axis{}).shows(v) {
			levels[i] = min(max(z.fraction(v), 0), 1) * float64(len(colors)-1)
		}
	}
	img := image.NewPaletted(image.Rect(0, 0, len(columns), len(rows)), append(slices.Clip(colors), color.White))
	for i, column := range columns {
		for j, row := range rows {
			var sum, known float64
			for _, a := range column {
				for _, b := range row {
					if level := levels[a.index*len(h.Y)+b.index]; !math.IsNaN(level) {
						sum, known = sum+a.weight*b.weight*level, known+a.weight*b.weight
					}
				}
			}
			shown := known >= 0.5
			if h.inside != nil && known > 0 && known < 1-1e-9 {
				shown = h.inside(x.lo+(x.hi-x.lo)*(float64(i)+0.5)/float64(width), y.lo+(y.hi-y.lo)*(float64(j)+0.5)/float64(height))
			}
			index := float64(len(colors))
			if shown {
				index = math.Round(sum / known)
			}
			img.SetColorIndex(i, len(rows)-1-j, uint8(index))
		}
	}
	return img
}
