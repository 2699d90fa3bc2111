package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// Numbers beyond largest, and ranges narrower than its inverse, would overflow an axis's arithmetic.
const largest = 1e150

func drawable(v float64) bool { return math.Abs(v) <= largest }

// An interval is a closed range of numbers.
type interval struct{ min, max float64 }

// nothing is the interval that holds no number.
var nothing = interval{math.Inf(1), math.Inf(-1)}

// including returns the interval grown to hold those of the values that can be drawn.
func (i interval) including(values ...float64) interval {
	for _, v := range values {
		if drawable(v) {
			i = interval{min(i.min, v), max(i.max, v)}
		}
	}
	return i
}

func (i interval) length() float64 { return i.max - i.min }

func (i interval) at(share float64) float64 { return i.min + share*i.length() }

// cell returns which of n equal cells is nearest to v.
func (i interval) cell(v float64, n int) int {
	return int(min(max((v-i.min)/i.length()*float64(n), 0), float64(n-1)))
}

func (i interval) padded(share float64) interval { return interval{i.at(-share), i.at(1 + share)} }

// opened returns an interval wide enough to carry ticks.
func (i interval) opened() interval {
	size := max(math.Abs(i.min), math.Abs(i.max))
	switch {
	case !drawable(size/10) || size < 1/largest:
		return interval{-1, 1}
	case i.length() < 1e-11*size:
		return interval{i.min - size/10, i.max + size/10}
	}
	return i
}

// An axis is one side of a panel. If it has no ticks, ticked chooses them.
type axis struct {
	label string
	interval
	ticks []plot.Tick
}

func (a axis) ticked() axis {
	a.interval = a.opened()
	if a.ticks == nil {
		a.ticks = linearTicks(a.interval)
	}
	return a
}

func (a axis) applyTo(to *plot.Axis) {
	to.Min, to.Max, to.Padding = a.min, a.max, 0
	to.Label.Text, to.Label.Padding = printable(a.label), 2
	to.Color, to.Tick.Color, to.Tick.Length, to.Tick.Marker = ink, ink, 3, plot.ConstantTicks(a.ticks)
	setFont(&to.Label.TextStyle, 9)
	setFont(&to.Tick.Label, 8)
}

// linearTicks works in units of about the interval's length, since gonum's ticks have absolute tolerances.
func linearTicks(span interval) []plot.Tick {
	unit := math.Pow10(int(math.Floor(math.Log10(span.length()))))
	size := max(math.Abs(span.min), math.Abs(span.max))
	digits, format := 3+int(max(math.Log10(size/unit), 0)), byte('f')
	if size < 1e-3 || size >= 1e6 {
		format = 'e'
	}
	var ticks []plot.Tick
	for _, tick := range (plot.DefaultTicks{}).Ticks(span.min/unit, span.max/unit) {
		if !tick.IsMinor() {
			value := math.Round(tick.Value*100) / 100 * unit
			ticks = append(ticks, plot.Tick{Value: value, Label: rounded(value, digits, format)})
		}
	}
	return ticks
}

// decades returns an axis for values that are logarithms to base ten.
func decades(label string, span interval) axis {
	span = span.opened()
	low, high := int(math.Floor(span.min)), int(math.Floor(span.max))+1
	a := axis{label: label, interval: interval{float64(low), float64(high)}}
	step := (high-low)/8 + 1
	for power := low; power <= high; power++ {
		if power%step == 0 {
			a.ticks = append(a.ticks, plot.Tick{Value: float64(power), Label: fmt.Sprintf("1e%d", power)})
		}
	}
	return a
}

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// rounded writes v to that many significant digits, without trailing zeros.
func rounded(v float64, digits int, format byte) string {
	if v == 0 {
		return "0"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64) // Out of range, it gives an infinity.
	return shortExponent.Replace(strconv.FormatFloat(v, format, -1, 64))
}

// number writes v for a table or a title.
func number(digits int, v float64) string {
	if size := math.Abs(v); size < 1e-3 || size >= 1e6 {
		return rounded(v, digits, 'e')
	}
	return rounded(v, digits, 'f')
}

func setFont(style *text.Style, size vg.Length) {
	style.Font, style.Color = font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, ink
}

// printable shortens a label to fit a panel, and drops the characters that XML forbids.
func printable(label string) string {
	const longest = 48
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, label))
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	return string(runes)
}
