// Package viz draws figures fit to print. A [Figure] is rows of panels, each a plain struct whose
// zero values are useful: [Lines], [Heatmap] or [Diagram].
//
// Text is drawn as typed, in DejaVu Sans. There is no markup: write σ, ε₁ or 10⁻³ directly.
package viz

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Figure is a grid of panels. The panels of a row share its width equally, and a nil panel leaves a gap.
type Figure struct {
	Title string
	Note  string // small print under the panels
	Rows  [][]Panel

	Width       float64 // in inches; if zero, 3.6 for each panel of the longest row, and at least 5
	PanelHeight float64 // of each data area, in inches; 2.1 if zero
}

// Panel is a [Lines], a [Heatmap] or a [Diagram].
type Panel interface {
	// arrange checks the panel and plans it for a cell of the given width and a data area of the given height.
	arrange(f Figure, width, height vg.Length) (cell, error)
}

// cell is a panel ready to draw: the room it needs around its data area, and how to paint around and in that area.
type cell struct {
	title               string
	left, right, bottom vg.Length
	paint               func(area draw.Canvas, whole vg.Rectangle)
	spare               vg.Length // of the data area's height, which the panel does not need
}

const gap vg.Length = 8

const (
	dotsPerInch   = 150
	largestInches = 50
)

// layout returns the figure's size and the function that paints it.
func (f Figure) layout() (vg.Point, func(draw.Canvas), error) {
	columns := 0
	for _, row := range f.Rows {
		columns = max(columns, len(row))
	}
	if columns == 0 {
		return vg.Point{}, nil, errors.New("the figure has no panels: put at least one in Rows")
	}
	width := vg.Length(cmp.Or(f.Width, max(5, 3.6*float64(columns)))) * vg.Inch
	height := vg.Length(cmp.Or(f.PanelHeight, 2.1)) * vg.Inch
	if !(width >= 2*vg.Inch*vg.Length(columns) && height >= vg.Inch/2 && max(width, height) <= largestInches*vg.Inch) {
		return vg.Point{}, nil, fmt.Errorf("the figure needs a Width of 2 inches a panel and a PanelHeight of 0.5, and neither may exceed %d: got %.3g and %.3g, with %d panels in a row",
			largestInches, width/vg.Inch, height/vg.Inch, columns)
	}
	cells, err := f.arrange(width-gap, height)
	if err != nil {
		return vg.Point{}, nil, err
	}

	// Everything is placed downward from y = 0, and shifted up once the full height is known.
	var painters []func(draw.Canvas)
	y := -gap
	addText := func(t text, x, y vg.Length, at anchor) {
		painters = append(painters, func(c draw.Canvas) { t.draw(c, vg.Point{X: x, Y: y}, at) })
	}
	if title := (text{f.Title, headingSize}).wrap(width - 2*gap); f.Title != "" {
		addText(title, width/2, y, below)
		y -= title.height() + gap
	}
	for _, row := range cells {
		var titles, bottom vg.Length
		cellWidth := (width - gap) / vg.Length(len(row))
		titleOf := func(p cell) text {
			return text{p.title, titleSize}.wrap(cellWidth - gap - max(p.left-p.right, p.right-p.left))
		}
		spare := height
		for _, p := range row {
			titles, bottom, spare = max(titles, titleOf(p).height()), max(bottom, p.bottom), min(spare, p.spare)
		}
		height := height - spare
		y -= titles + gap/2
		for j, p := range row {
			x := gap + vg.Length(j)*cellWidth
			whole := rectangle(x, y-height-bottom, x+cellWidth-gap, y)
			area := rectangle(x+p.left, y-height, max(whole.Max.X-p.right, x+p.left+gap), y)
			addText(titleOf(p), (area.Min.X+area.Max.X)/2, y+gap/2, above)
			if p.paint != nil {
				painters = append(painters, func(c draw.Canvas) { p.paint(draw.Canvas{Canvas: c.Canvas, Rectangle: area}, whole) })
			}
		}
		y -= height + bottom + gap
	}
	if note := (text{f.Note, smallSize}).wrap(width - 2*gap); f.Note != "" {
		addText(note, width/2, y, below)
		y -= note.height() + gap
	}
	return vg.Point{X: width, Y: -y}, func(c draw.Canvas) {
		c.Translate(vg.Point{Y: -y})
		for _, paint := range painters {
			paint(c)
		}
	}, nil
}

// arrange plans every panel, and lines up the data areas of a column among rows of equal length.
func (f Figure) arrange(width, height vg.Length) ([][]cell, error) {
	cells := make([][]cell, len(f.Rows))
	for i, row := range f.Rows {
		cells[i] = make([]cell, len(row))
		for j, panel := range row {
			if panel == nil {
				continue
			}
			p, err := panel.arrange(f, width/vg.Length(len(row))-gap, height)
			if err != nil {
				return nil, fmt.Errorf("row %d, panel %d: %w", i+1, j+1, err)
			}
			cells[i][j] = p
		}
	}
	for _, row := range cells {
		for _, other := range cells {
			for j := 0; len(other) == len(row) && j < len(row); j++ {
				row[j].left, row[j].right = max(row[j].left, other[j].left), max(row[j].right, other[j].right)
			}
		}
	}
	return cells, nil
}

func rectangle(left, bottom, right, top vg.Length) vg.Rectangle {
	return vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: right, Y: top}}
}

// pen returns the thin dark line of frames, ticks and arrows.
func pen() draw.LineStyle { return draw.LineStyle{Color: color.Gray{Y: 0x22}, Width: 0.6} }

func outline(c draw.Canvas, r vg.Rectangle) {
	c.SetLineStyle(pen())
	c.Stroke(r.Path())
}
