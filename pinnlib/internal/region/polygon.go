package region

import (
	"fmt"
	"math"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/pinnlib/internal/expr"
)

// MaxVertices is the most that a polygon may have. An aerofoil or a traced outline has some hundreds, and the work on a
// polygon grows as the square of the number.
const MaxVertices = 5000

// CheckPolygon returns the vertices without those that repeat their neighbour, as the last does in a closed outline.
// It fails unless they enclose an area with edges that meet only end to end. Its messages count vertices from 1.
func CheckPolygon(vertices [][2]float64) ([][2]float64, error) {
	var kept [][2]float64
	var numbers []int
	for i, v := range vertices {
		if sum := v[0] + v[1]; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return nil, fmt.Errorf("vertex %d of the polygon is not a pair of finite numbers", i+1)
		}
		if i == 0 || v != vertices[i-1] {
			kept, numbers = append(kept, v), append(numbers, i+1)
		}
	}
	kept = withoutClosingVertex(kept)
	n := len(kept)
	if n < 3 {
		return nil, fmt.Errorf("a polygon needs at least 3 different vertices, and this has %d", n)
	}
	if n > MaxVertices {
		return nil, fmt.Errorf("the polygon has %d vertices, and the limit is %d", n, MaxVertices)
	}
	if !slices.ContainsFunc(kept, func(v [2]float64) bool { return turn(kept[0], kept[1], v) != 0 }) {
		return nil, fmt.Errorf("the polygon has no area: its vertices lie on one line")
	}
	for i, p := range kept {
		q, next := kept[(i+1)%n], kept[(i+2)%n]
		if turn(p, q, next) == 0 && (q[0]-p[0])*(next[0]-q[0])+(q[1]-p[1])*(next[1]-q[1]) < 0 {
			return nil, fmt.Errorf("the polygon turns back along itself at vertex %d", numbers[(i+1)%n])
		}
		for j := i + 2; j < n && j < n-1+i; j++ {
			if segmentsMeet(p, q, kept[j], kept[(j+1)%n]) {
				return nil, fmt.Errorf("the polygon crosses itself: the edge from vertex %d to %d meets the one from %d to %d",
					numbers[i], numbers[i+1], numbers[j], numbers[(j+1)%n])
			}
		}
	}
	return kept, nil
}

// withoutClosingVertex drops a last vertex that is the first again, to the rounding of a formula such as sin(2π).
func withoutClosingVertex(vertices [][2]float64) [][2]float64 {
	if len(vertices) < 2 {
		return vertices
	}
	first, last := vertices[0], vertices[len(vertices)-1]
	for a := range first {
		width := 0.0
		for _, v := range vertices {
			width = max(width, math.Abs(v[a]-first[a]))
		}
		if math.Abs(last[a]-first[a]) > nudge*resolution*width {
			return vertices
		}
	}
	return vertices[:len(vertices)-1]
}

// turn is positive if r lies to the left of the line from p to q, and negative to the right.
func turn(p, q, r [2]float64) float64 {
	return float64((q[0]-p[0])*(r[1]-p[1])) - float64((q[1]-p[1])*(r[0]-p[0]))
}

func segmentsMeet(p, q, r, s [2]float64) bool {
	for a := range p {
		if max(p[a], q[a]) < min(r[a], s[a]) || max(r[a], s[a]) < min(p[a], q[a]) {
			return false
		}
	}
	return turn(p, q, r)*turn(p, q, s) <= 0 && turn(r, s, p)*turn(r, s, q) <= 0
}

// edges is a level for each edge of a polygon that comes near c, or for all of them if c is nil.
func edges(polygon *expr.Expr, c *cell) (levels []*level) {
	x, y := polygon.Args[0].Index, polygon.Args[1].Index
	p := polygon.Polygon[len(polygon.Polygon)-1]
	for _, q := range polygon.Polygon {
		l := level{polygon: &polygon.Polygon[0], bounded: only(x) | only(y)}
		l.origin[x], l.origin[y] = p[0], p[1]
		l.normal[x], l.normal[y] = q[1]-p[1], p[0]-q[0]
		l.extent.low[x], l.extent.high[x] = min(p[0], q[0]), max(p[0], q[0])
		l.extent.low[y], l.extent.high[y] = min(p[1], q[1]), max(p[1], q[1])
		p = q
		if c != nil && !l.reaches(c, &vector{}) {
			continue
		}
		for a := range l.bounded.all() {
			if l.normal[a] != 0 {
				l.axes |= only(a)
			}
		}
		levels = append(levels, new(l))
	}
	return levels
}
