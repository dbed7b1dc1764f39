package viz

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"path/filepath"
	"strings"

	"github.com/multiscalepinn/multiscalepinn/internal/atomicfile"
)

// Animation is figures of one size, shown in turn and over again.
type Animation []Figure

// The time that a frame is shown, and the last one, in hundredths of a second.
const frameDelay, lastDelay = 15, 100

// Save writes the animation as a GIF, creating its folder if need be. The file appears whole or not at all.
func (a Animation) Save(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".gif") {
		return fmt.Errorf("saving animation %q: the name must end in .gif", path)
	}
	data, err := a.GIF()
	if err != nil {
		return fmt.Errorf("saving animation %q: %w", path, err)
	}
	return atomicfile.WriteBytes(path, data)
}

// GIF returns the animation at 150 dots an inch.
func (a Animation) GIF() ([]byte, error) {
	if len(a) == 0 {
		return nil, errors.New("the animation has no frames")
	}
	var film gif.GIF
	palette, nearest := gifPalette(), map[color.RGBA]uint8{}
	for i, figure := range a {
		img, err := figure.image()
		if err != nil {
			return nil, fmt.Errorf("frame %d: %w", i+1, err)
		}
		frame := image.NewPaletted(img.Bounds(), palette)
		for p := range frame.Pix {
			c := img.RGBAAt(p%frame.Stride, p/frame.Stride)
			index, known := nearest[c]
			if !known {
				index = uint8(palette.Index(c))
				nearest[c] = index
			}
			frame.Pix[p] = index
		}
		film.Config.Width, film.Config.Height = max(film.Config.Width, img.Rect.Dx()), max(film.Config.Height, img.Rect.Dy())
		film.Image, film.Delay = append(film.Image, frame), append(film.Delay, frameDelay)
	}
	film.Delay[len(a)-1] = lastDelay
	var out bytes.Buffer
	err := gif.EncodeAll(&out, &film)
	return out.Bytes(), err
}

// gifPalette shares 256 colours among the greys of text, the series and the two colour maps.
func gifPalette() (palette color.Palette) {
	const greys, series, shades = 16, 7, 116
	for i := range greys {
		palette = append(palette, color.Gray{Y: uint8(255 * i / (greys - 1))})
	}
	for i := range series {
		palette = append(palette, Color(i))
	}
	for _, colors := range []color.Palette{colorMap(false), colorMap(true)} {
		for i := range shades {
			palette = append(palette, colors[i*(len(colors)-1)/(shades-1)])
		}
	}
	return palette
}
