package main

import (
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// The layout is that of the MRI study by Kissas et al., CMAME 358 (2020) 112623. All is in SI.
const (
	junction    = 0.04964
	heldOutSite = 0.1383
	heartbeat   = 0.9

	// Pressure is counted from a diastolic 10 kPa, so the veins are at minus that.
	venousPressure = -10000.0

	arteryNoise     = 0.01 // of each series' standard deviation
	settledPressure = 0.01 // Pa a beat
)

var (
	aorta = bifurcation{
		vessels: [3]vessel{
			{start: 0, end: junction, restArea: 2.3e-4, beta: 2.5e6},
			{start: junction, end: 0.10284, restArea: 2.6e-5, beta: 9.5e6},
			{start: junction, end: 0.17056, restArea: 2.2e-4, beta: 2.7e6},
		},
		outlets: [2]windkessel{
			{proximal: 2e8, distal: 1.8e9, compliance: 8e-10, drain: venousPressure},
			{proximal: 1.5e7, distal: 1.6e8, compliance: 1.2e-8, drain: venousPressure},
		},
		inflow: aorticInflow,
		period: heartbeat,
	}
	arteryResolution = resolution{degree: 10, samples: 200, steps: 10}
)

// aorticInflow is a sum of periodic bells: the ejection and its shoulder, the backflow as the valve
// shuts, and a small diastolic wave.
func aorticInflow(t float64) (q float64) {
	for _, bell := range [...]struct{ height, centre, width float64 }{
		{290e-6, 0.15, 0.055}, {160e-6, 0.26, 0.06}, {-40e-6, 0.39, 0.035}, {30e-6, 0.62, 0.1},
	} {
		distance := heartbeat / math.Pi * math.Sin(math.Pi*(t-bell.centre)/heartbeat) / bell.width
		q += bell.height * math.Exp(-distance*distance/2)
	}
	return q
}

// site is a place in a vessel, from 0, and the letters of the fields recorded there.
type site struct {
	vessel int
	x      float64
	fields string
}

func (s site) series(beat []flow) map[rune][]float64 {
	series := map[rune][]float64{}
	for _, f := range beat {
		a, u, p := f.at(s.vessel, s.x)
		series['A'], series['u'], series['p'] = append(series['A'], a), append(series['u'], u), append(series['p'], p)
	}
	return series
}

func arterySites() (observed, heldOut []site) {
	v := aorta.vessels
	observed = []site{{0, 0, "Au"}, {0, junction, "Au"}, {1, v[1].end, "Au"}, {2, v[2].end, "Au"}}
	heldOut = []site{{2, heldOutSite, "Aup"}, {0, junction / 2, "p"}, {1, (junction + v[1].end) / 2, "p"}}
	return observed, heldOut
}

func arterySheets() (observations, truth *sheet) {
	beat := aorta.periodicBeat(arteryResolution, settledPressure)
	random := rand.New(rand.NewPCG(2, 2))
	record := func(into *sheet, sites []site, noise float64) *sheet {
		for _, s := range sites {
			series := s.series(beat)
			for i := range beat {
				row := map[string]float64{"t": heartbeat * float64(i) / float64(len(beat)-1), "x": s.x}
				for _, field := range s.fields {
					sigma := noise * stat.StdDev(series[field], nil)
					row[string(field)+strconv.Itoa(s.vessel+1)] = series[field][i] + sigma*random.NormFloat64()
				}
				into.add(row)
			}
		}
		return into
	}
	observed, heldOut := arterySites()
	return record(newSheet("t", "x", "A1", "u1", "A2", "u2", "A3", "u3"), observed, arteryNoise),
		record(newSheet("t", "x", "A3", "u3", "p3", "p1", "p2"), heldOut, 0)
}
