package viz

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	streamSpacing vg.Length = 4.5 // the side of the squares of which a streamline claims each that it enters
	streamStep    vg.Length = 0.75
	shortestLine            = 5 * streamSpacing
	arrowLength   vg.Length = 4
)

// tracer follows a heat map's flow across a canvas.
type tracer struct {
	Heatmap
	c       draw.Canvas
	x, y    axis
	claimed map[[2]int]bool
}

// locate is the cell of a grid that holds a coordinate, and the share of the way across it.
func locate(grid []float64, at float64) (cell int, share float64) {
	i, _ := slices.BinarySearch(grid, at)
	i = min(max(i, 1), len(grid)-1)
	return i - 1, (at - grid[i-1]) / (grid[i] - grid[i-1])
}

// direction is the flow's unit vector on the canvas, or false where it has none.
func (t *tracer) direction(p vg.Point) (vg.Point, bool) {
	size := t.c.Size()
	perX, perY := (t.x.hi-t.x.lo)/float64(size.X), (t.y.hi-t.y.lo)/float64(size.Y)
	i, a := locate(t.X, t.x.lo+float64(p.X-t.c.Min.X)*perX)
	j, b := locate(t.Y, t.y.lo+float64(p.Y-t.c.Min.Y)*perY)
	bilinear := func(v []float64) float64 {
		left, right := v[i*len(t.Y)+j:], v[(i+1)*len(t.Y)+j:]
		return (1-a)*((1-b)*left[0]+b*left[1]) + a*((1-b)*right[0]+b*right[1])
	}
	u, v := bilinear(t.Flow[0])/perX, bilinear(t.Flow[1])/perY
	speed := math.Hypot(u, v)
	onGrid := min(a, b) >= 0 && max(a, b) <= 1 && t.c.Contains(p)
	return vg.Point{X: vg.Length(u / speed), Y: vg.Length(v / speed)}, onGrid && speed > 0 && speed < math.Inf(1)
}

func square(p vg.Point) [2]int {
	return [2]int{int(math.Floor(float64(p.X / streamSpacing))), int(math.Floor(float64(p.Y / streamSpacing)))}
}

// follow takes midpoint steps from p until the flow ends or turns back, or the line comes to a square that is claimed.
func (t *tracer) follow(p vg.Point, step vg.Length) (line []vg.Point) {
	for lingering := 0; lingering < int(4*streamSpacing/streamStep); lingering++ {
		first, ok := t.direction(p)
		if !ok {
			break
		}
		middle, ok := t.direction(p.Add(first.Scale(step / 2)))
		next := p.Add(middle.Scale(step))
		if !ok || first.Dot(middle) < 0 || !t.c.Contains(next) {
			break
		}
		if square(next) != square(p) {
			if t.claimed[square(next)] {
				break
			}
			t.claimed[square(next)], lingering = true, 0
		}
		p, line = next, append(line, next)
	}
	return line
}

// streamlines covers the canvas with lines that keep apart.
func (h Heatmap) streamlines(c draw.Canvas, x, y axis) (lines [][]vg.Point) {
	t := tracer{h, c, x, y, map[[2]int]bool{}}
	// Seeds far apart go first, so that their lines run long.
	for spacing := 8 * streamSpacing; spacing >= 2*streamSpacing; spacing /= 2 {
		for across := c.Min.X + spacing/2; across < c.Max.X; across += spacing {
			for up := c.Min.Y + spacing/2; up < c.Max.Y; up += spacing {
				seed := vg.Point{X: across, Y: up}
				if t.claimed[square(seed)] {
					continue
				}
				t.claimed[square(seed)] = true
				upstream := t.follow(seed, -streamStep)
				slices.Reverse(upstream)
				line := slices.Concat(upstream, []vg.Point{seed}, t.follow(seed, streamStep))
				if vg.Length(len(line))*streamStep >= shortestLine {
					lines = append(lines, line)
					continue
				}
				for _, p := range line {
					delete(t.claimed, square(p))
				}
			}
		}
	}
	return lines
}

func (h Heatmap) drawFlow(c draw.Canvas, x, y axis) {
	if h.Flow[0] == nil || min(len(h.X), len(h.Y)) < 2 {
		return
	}
	for _, line := range h.streamlines(c, x, y) {
		c.StrokeLines(draw.LineStyle{Color: color.White, Width: 0.55}, line)
		middle := line[len(line)/2]
		ahead := line[len(line)/2+1].Sub(middle).Scale(arrowLength / 2 / streamStep)
		aside, back := vg.Point{X: -ahead.Y, Y: ahead.X}.Scale(0.7), middle.Sub(ahead)
		c.FillPolygon(color.White, []vg.Point{middle.Add(ahead), back.Add(aside), back.Sub(aside)})
	}
}
