package viz

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/gif"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/multiscalepinn/multiscalepinn/pinnlib"
)

const plate = `
shape = "ball(0.5, 0, 0.4) or x > 1.5"
domain = { x = [0, 2], y = [-0.5, 0.5], t = [0, 3] }
constants = { k = 0.25 }
equations = { heat = "u_t  = k*laplacian(u)", rim = "u = 0 on boundary", start = "u = 1 at t = 0" }
`

func TestAShapeIsMaskedAndDrawnToScale(t *testing.T) {
	figure, err := Plot{Expressions: []string{"if(x < 1, 0, 1)"}, At: map[string]float64{"t": 1}}.Figure(flatModel(t, plate))
	if err != nil {
		t.Fatal(err)
	}
	if want := "u_t = k*laplacian(u)\nwith k = 0.25"; figure.Title != want {
		t.Errorf("the title is %q, want %q", figure.Title, want)
	}
	img, err := figure.image()
	if err != nil {
		t.Fatal(err)
	}
	var disc image.Rectangle
	area, lowest := 0.0, color.RGBAModel.Convert(colorMap(false)[0])
	for x := range img.Rect.Dx() * 2 / 3 { // short of the colour bar
		for y := range img.Rect.Dy() {
			if img.At(x, y) == lowest {
				disc, area = disc.Union(image.Rect(x, y, x+1, y+1)), area+1
			}
		}
	}
	width, height := float64(disc.Dx()), float64(disc.Dy())
	if width < 100 || math.Abs(width-height) > 2 || math.Abs(area/(width*height)-math.Pi/4) > 0.01 {
		t.Errorf("the disc is %g by %g pixels, of which it fills %g", width, height, area)
	}
}

func TestPlotsHoldTheExpression(t *testing.T) {
	model := flatModel(t, plate)
	figure, err := Plot{Expressions: []string{"x + t", "rim"}, At: map[string]float64{"t": 2, "y": 0}}.Figure(model)
	if err != nil {
		t.Fatal(err)
	}
	panels, titles := panelsOf(figure)
	if !slices.Equal(titles, []string{"x + t, y = 0, t = 2", "residual of rim, y = 0, t = 2"}) {
		t.Fatalf("the panels are %q", titles)
	}
	curve := panels[titles[0]].(Lines).Series[0]
	for i, x := range curve.X {
		if inside := math.Abs(x-0.5) <= 0.4 || x >= 1.5; inside && curve.Y[i] != x+2 || !inside && !math.IsNaN(curve.Y[i]) {
			t.Fatalf("at x = %g the curve is %g", x, curve.Y[i])
		}
	}
	for want, plot := range map[string]Plot{
		"no axis \"z\"":      {At: map[string]float64{"z": 0}},
		"outside the domain": {At: map[string]float64{"t": 4}},
		"nothing to draw":    {At: map[string]float64{"x": 0, "y": 0, "t": 0}},
		"two free axes":      {At: map[string]float64{"x": 0, "y": 0}, Flow: [2]string{"u", "u"}},
		"unknown name":       {Expressions: []string{"w"}},
	} {
		if _, err := plot.Figure(model); !errors.Is(err, pinnlib.ErrInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	// A slice may miss the shape altogether.
	if figure, err = (Plot{At: map[string]float64{"x": 1.2}}).Figure(model); err == nil {
		_, err = figure.PNG()
	}
	if err != nil {
		t.Error(err)
	}
}

func TestAnimationKeepsItsScale(t *testing.T) {
	model := flatModel(t, plate)
	animation, err := Plot{Expressions: []string{"t"}}.Animation(model)
	if err != nil {
		t.Fatal(err)
	}
	for i, frame := range animation {
		h := frame.Rows[0][0].(Heatmap)
		if got := extent(h.Values)[0]; h.ColorRange != (Range{0, 3}) || math.Abs(got-float64(i)/8) > 1e-12 {
			t.Fatalf("frame %d shows %g on a scale of %v", i, got, h.ColorRange)
		}
	}
	data, err := Animation{animation[0], animation[frames-1]}.GIF()
	if err != nil {
		t.Fatal(err)
	}
	film, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil || len(film.Image) != 2 || film.Image[0].Rect != film.Image[1].Rect {
		t.Fatalf("the GIF does not hold two frames of one size: %v", err)
	}
	if _, err := (Plot{At: map[string]float64{"t": 1}}).Animation(model); !errors.Is(err, pinnlib.ErrInput) {
		t.Errorf("an animation at one time gave %v", err)
	}
}

// The streamlines of a rotation are circles, however the axes are stretched.
func TestStreamlinesFollowTheFlow(t *testing.T) {
	h := Heatmap{X: pinnlib.Linspace(-1, 1, 9), Y: pinnlib.Linspace(-1, 1, 30)}
	for _, x := range h.X {
		for _, y := range h.Y {
			h.Flow = [2][]float64{append(h.Flow[0], -y), append(h.Flow[1], x)}
		}
	}
	unit := axis{lo: -1, hi: 1}
	lines := h.streamlines(draw.Canvas{Rectangle: rectangle(-200, -100, 200, 100)}, unit, unit)
	radius := func(p vg.Point) float64 { return math.Hypot(float64(p.X)/200, float64(p.Y)/100) }
	for _, line := range lines {
		turn := line[0].X*line[1].Y - line[0].Y*line[1].X
		if drift := radius(line[len(line)-1]) - radius(line[0]); math.Abs(drift) > 1e-3 || turn <= 0 {
			t.Fatalf("a line from %v drifts by %g, and turns by %g", line[0], drift, turn)
		}
	}
	if len(lines) < 15 {
		t.Errorf("there are only %d lines", len(lines))
	}
}

func TestAFlowIsToldByItsEquations(t *testing.T) {
	for equation, want := range map[string][2]string{
		"v_y + u_x + w_z = 0":            {"u", "v"},
		"u_t + u*u_x + v*u_y = u_xx":     {"u", "v"},
		"d(u_x + v_y, x) + u_yy = 0":     {},
		"u_x - v_y = 0":                  {},
		"u_x + v_y = 0 at x = 0":         {},
		"u_t = laplacian(u) - u*v^2 + 1": {},
	} {
		p := pinnlib.Problem{Fields: []string{"w", "v", "u"}, Equations: map[string]string{"a": equation}}
		if got := velocityOf(p, "x", "y"); got != want {
			t.Errorf("%s gives %q", equation, got)
		}
	}
}
