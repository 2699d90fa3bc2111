package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

// logAxis is for logarithms to base ten. Settings often differ by less than a decade, so it is no longer than they need.
func logAxis(label string, span interval) axis {
	span = span.opened().padded(0.05)
	a := decades(label, span)
	switch {
	case span.length() < 0.7:
		a.ticks = linearTicks(interval{math.Pow(10, span.min), math.Pow(10, span.max)}.opened())
		for i := range a.ticks {
			a.ticks[i].Value = math.Log10(a.ticks[i].Value)
		}
	case span.length() < 3:
		a.ticks = nil
		for power := a.min; power <= a.max; power++ {
			for _, digit := range []float64{1, 2, 5} {
				a.ticks = append(a.ticks, plot.Tick{Value: power + math.Log10(digit), Label: fmt.Sprintf("%ge%g", digit, power)})
			}
		}
	}
	a.interval = span
	a.ticks = slices.DeleteFunc(a.ticks, func(t plot.Tick) bool { return !drawable(t.Value) || t.Value < span.min || t.Value > span.max })
	return a
}

// levelAxis places labels by their logarithms if they are positive numbers that span a factor of four, else by their values,
// and in order if any is not a number.
func levelAxis(name string, labels []string) (axis, map[string]float64) {
	const mostTicks = 10
	values, numeric := make([]float64, len(labels)), true
	for i, label := range labels {
		value, err := strconv.ParseFloat(label, 64)
		values[i], numeric = value, numeric && err == nil && drawable(value)
	}
	low, high := slices.Min(values), slices.Max(values)
	a, places := axis{label: name, interval: nothing}, map[string]float64{}
	for i, label := range labels {
		switch {
		case !numeric:
			places[label] = float64(i)
		case low > 0 && high >= 4*low && !evenlySpaced(values):
			places[label] = math.Log10(values[i])
		default:
			places[label] = values[i]
		}
		if a.interval = a.including(places[label]); i%((len(labels)-1)/mostTicks+1) == 0 {
			a.ticks = append(a.ticks, plot.Tick{Value: places[label], Label: printable(label)})
		}
	}
	a.interval = a.opened().padded(0.06)
	return a, places
}

func evenlySpaced(values []float64) bool {
	sorted := slices.Sorted(slices.Values(values))
	for i := 2; i < len(sorted); i++ {
		if step := sorted[1] - sorted[0]; math.Abs(sorted[i]-sorted[i-1]-step) > 1e-6*step {
			return false
		}
	}
	return true
}
