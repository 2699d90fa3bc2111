package report

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"sync"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// backdrop gives a figure a white ground, and fonts of the same widths as the one it was laid out with.
const backdrop = `<style>text{font-family:"Liberation Sans",Arial,Helvetica,sans-serif!important}</style>
<rect width="100%" height="100%" fill="#fff"/>
`

// canvas is an SVG canvas that writes its own images, beneath all else. Those of vgsvg are
// labelled as JPEG, cannot have sharp cells, and allocate a megabyte of compressor each.
type canvas struct {
	*vgsvg.Canvas
	images strings.Builder
}

// picture is an image that is either smoothed or shown cell by cell.
type picture struct {
	*image.Paletted
	sharp bool
}

// compressors lends PNG encoders their buffers.
type compressors struct{ pool sync.Pool }

func (c *compressors) Get() *png.EncoderBuffer {
	buffer, _ := c.pool.Get().(*png.EncoderBuffer)
	return buffer
}

func (c *compressors) Put(buffer *png.EncoderBuffer) { c.pool.Put(buffer) }

var encoder = png.Encoder{CompressionLevel: png.BestSpeed, BufferPool: &compressors{}}

func (c *canvas) drawPicture(at vg.Rectangle, p picture) {
	var file bytes.Buffer
	must(encoder.Encode(&file, p.Paletted))
	rendering := "auto"
	if p.sharp {
		rendering = "pixelated"
	}
	_, height := c.Size()
	fmt.Fprintf(&c.images, `<image x="%.2f" y="%.2f" width="%.2f" height="%.2f" preserveAspectRatio="none" style="image-rendering:%s" xlink:href="data:image/png;base64,%s"/>`+"\n",
		at.Min.X, height-at.Max.Y, at.Size().X, at.Size().Y, rendering, base64.StdEncoding.EncodeToString(file.Bytes()))
}

// element returns the svg element, which serves both as a file and inside a page.
func (c *canvas) element() string {
	var document strings.Builder
	_, err := c.WriteTo(&document)
	must(err)
	_, element, _ := strings.Cut(document.String(), "<svg")
	attributes, content, _ := strings.Cut(element, ">")
	return "<svg" + attributes + ">" + backdrop + c.images.String() + content
}

// must is for errors that no input can cause, such as those of writing to memory.
func must(err error) {
	if err != nil {
		panic("report: " + err.Error())
	}
}
