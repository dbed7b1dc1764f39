package main

import (
	"bytes"
	"image"
	"image/gif"
	"image/png"
	"io"
	"maps"
	"slices"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
	"github.com/multiscalepinn/multiscalepinn/pinnlib"
	"github.com/multiscalepinn/multiscalepinn/pinnlib/viz"
)

func picturePath(name string) string { return "figures/gallery/" + name + ".png" }

// drawPicture saves one small panel: of the unknown function, the flow or the first field.
func drawPicture(model *pinnlib.Model, path string) error {
	// The shares at which further axes are cut: off the middle of space and the end of time, which are often nodes.
	const inSpace, inTime = 0.6, 0.9
	p := model.Problem()
	plot := viz.Plot{Expressions: append(slices.Sorted(maps.Keys(p.UnknownFunctions)), p.Fields...)[:1], At: map[string]float64{}}
	if slices.Equal(p.Fields, []string{"u", "v", "p"}) {
		plot.Expressions, plot.Flow = nil, [2]string{"u", "v"}
	}
	for _, axis := range p.Domain[min(2, len(p.Domain)):] {
		if plot.At[axis.Name] = axis.Min + inSpace*(axis.Max-axis.Min); axis.Name == "t" {
			plot.At[axis.Name] = axis.Min + inTime*(axis.Max-axis.Min)
		}
	}
	whole, err := plot.Figure(model)
	if err != nil {
		return err
	}
	figure := viz.Figure{Rows: [][]viz.Panel{whole.Rows[0][:1]}, Width: max(3.3, 0.6*whole.Width), PanelHeight: 1.7}
	frame, err := paletted(figure)
	if err != nil {
		return err
	}
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	return atomicfile.Write(path, func(w io.Writer) error { return encoder.Encode(w, frame) })
}

// paletted draws a figure in the 256 colours of an animation, which takes a third of the bytes.
func paletted(figure viz.Figure) (image.Image, error) {
	film, err := viz.Animation{figure}.GIF()
	if err != nil {
		return nil, err
	}
	return gif.Decode(bytes.NewReader(film))
}
