package viz

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

// Save writes the figure as PNG, SVG or PDF, by the path's extension, creating its folder if need be.
// The file appears whole or not at all.
func (f Figure) Save(path string) error {
	encoders := map[string]func() ([]byte, error){".png": f.PNG, ".svg": f.svg, ".pdf": f.pdf}
	encode, ok := encoders[strings.ToLower(filepath.Ext(path))]
	if !ok {
		return fmt.Errorf("saving figure %q: the name must end in .png, .svg or .pdf", path)
	}
	data, err := encode()
	if err != nil {
		return fmt.Errorf("saving figure %q: %w", path, err)
	}
	return atomicfile.WriteBytes(path, data)
}

// PNG returns the figure at 150 dots an inch. The same figure always gives the same bytes.
func (f Figure) PNG() ([]byte, error) {
	img, err := f.image()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = png.Encode(&out, img)
	return out.Bytes(), err
}

func (f Figure) image() (*image.RGBA, error) {
	size, paint, err := f.layout()
	if err != nil {
		return nil, err
	}
	canvas := vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dotsPerInch))
	paint(draw.New(canvas))
	return canvas.Image().(*image.RGBA), nil
}

func (f Figure) svg() ([]byte, error) {
	data, err := f.vector(func(size vg.Point) vg.CanvasWriterTo {
		canvas := vgsvg.New(size.X, size.Y)
		canvas.SetColor(color.White) // On a dark page, black text needs its paper.
		canvas.Fill(vg.Rectangle{Max: size}.Path())
		return canvas
	})
	// gonum calls its PNG images JPEG, and does not let them stretch to their rectangles.
	const written, meant = `xlink:href="data:image/jpg`, `preserveAspectRatio="none" xlink:href="data:image/png`
	return bytes.ReplaceAll(data, []byte(written), []byte(meant)), err
}

func (f Figure) pdf() ([]byte, error) {
	return f.vector(func(size vg.Point) vg.CanvasWriterTo { return pdfCanvas{vgpdf.New(size.X, size.Y)} })
}

func (f Figure) vector(newCanvas func(size vg.Point) vg.CanvasWriterTo) ([]byte, error) {
	size, paint, err := f.layout()
	if err != nil {
		return nil, err
	}
	canvas := newCanvas(size)
	paint(draw.New(canvas))
	var out bytes.Buffer
	_, err = canvas.WriteTo(&out)
	return out.Bytes(), err
}

// pdfCanvas mends two faults of gonum's: it darkens translucent colours, and draws images upside down.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(clr color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(clr).(color.NRGBA)))
}

func (c pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	c.Push()
	defer c.Pop()
	c.SetColor(color.Black) // an image takes its opacity from the current colour
	c.Translate(vg.Point{Y: r.Min.Y + r.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(r, img)
}
