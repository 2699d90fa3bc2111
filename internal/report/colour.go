package report

import (
	"image"
	"image/color"
	"sync"

	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/palette/moreland"
)

// shades is the number of colours in a map. Index 0 of its palette is transparent, and they follow.
const shades = 255

var (
	ink  = rgb(0x30363d)
	rule = rgb(0xe6e8eb)

	// distinct begins with Okabe and Ito's colours, which stay apart for colour-blind readers.
	distinct = [...]color.Color{
		rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000), rgb(0x888888),
	}

	// sequential passes through five colours of viridis, evenly in lightness.
	sequential = sync.OnceValue(func() color.Palette {
		m, err := moreland.NewLuminance([]color.Color{rgb(0x440154), rgb(0x3b528b), rgb(0x21918c), rgb(0x5ec962), rgb(0xfde725)})
		must(err)
		return tabulateColours(m)
	})
	diverging = sync.OnceValue(func() color.Palette { return tabulateColours(moreland.SmoothBlueRed()) })
)

func rgb(hex uint32) color.Color {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

func tabulateColours(m palette.ColorMap) color.Palette {
	m.SetMin(0)
	m.SetMax(shades)
	colours := color.Palette{color.NRGBA{}}
	for i := range shades {
		c, err := m.At(float64(i) + 0.5)
		must(err)
		colours = append(colours, color.NRGBAModel.Convert(c))
	}
	return colours
}

// A grid holds the values at the centres of equal cells, row by row from the bottom.
type grid struct {
	columns, rows int
	values        []float64
	sharp         bool // the cells are bins, and must not be smoothed
}

// A colourScale turns values into colours.
type colourScale struct {
	interval
	colours color.Palette
}

func (s colourScale) paint(g *grid) picture {
	img := image.NewPaletted(image.Rect(0, 0, g.columns, g.rows), s.colours)
	for row := range g.rows {
		pixels := img.Pix[(g.rows-1-row)*img.Stride:]
		for column, v := range g.values[row*g.columns:][:g.columns] {
			if drawable(v) {
				pixels[column] = 1 + uint8(s.cell(v, shades))
			}
		}
	}
	return picture{img, g.sharp}
}
