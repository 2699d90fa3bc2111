package main

import (
	"math"
	"math/cmplx"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"
)

var shippedBeat = sync.OnceValue(func() []flow { return aorta.periodicBeat(arteryResolution, settledPressure) })

// Small waves obey transmission-line theory, which covers their speed and every reflection.
func TestSmallWavesMatchTransmissionLines(t *testing.T) {
	const amplitude, period = 1e-9, 0.1
	omega := 2 * math.Pi / period
	b := aorta
	b.period, b.inflow = period, func(t float64) float64 { return amplitude * math.Sin(omega*t) }
	// line gives a loaded vessel's input impedance, and the ratio of its end's pressure to its start's.
	line := func(v vessel, load complex128) (input, transfer complex128) {
		speed := math.Sqrt(v.beta / (2 * bloodDensity) * math.Sqrt(v.restArea))
		z := complex(bloodDensity*speed/v.restArea, 0)
		delay, reflection := cmplx.Rect(1, -omega*(v.end-v.start)/speed), (load-z)/(load+z)
		echo := reflection * delay * delay
		return z * (1 + echo) / (1 - echo), delay * (1 + reflection) / (1 + echo)
	}
	var inputs, transfers [3]complex128
	for i := range b.outlets {
		w := &b.outlets[i]
		w.drain, w.distal, w.compliance = 0, w.distal/10, w.compliance/10 // settles within a few beats
		inputs[i+1], transfers[i+1] = line(b.vessels[i+1], complex(w.proximal, 0)+1/complex(1/w.distal, omega*w.compliance))
	}
	inputs[0], transfers[0] = line(b.vessels[0], 1/(1/inputs[1]+1/inputs[2]))
	atJunction := amplitude * inputs[0] * transfers[0]
	beat := b.periodicBeat(resolution{degree: 10, samples: 20, steps: 20}, 1e-8)
	for k, want := range []complex128{atJunction, atJunction * transfers[1], atJunction * transfers[2]} {
		for i, f := range beat {
			_, _, p := f.at(k, b.vessels[k].end)
			if exact := imag(want * cmplx.Rect(1, 2*math.Pi*float64(i)/20)); !(math.Abs(p-exact) < 1e-4*cmplx.Abs(want)) {
				t.Fatalf("vessel %d, sample %d: pressure %g, want %g", k+1, i, p, exact)
			}
		}
	}
}

// Integrated along a vessel, the equations balance the change of ∫A and ∫u with the fluxes at its ends.
func TestMassAndMomentumBalance(t *testing.T) {
	beat := shippedBeat()
	gap := heartbeat / float64(len(beat)-1)
	for k, v := range aorta.vessels {
		for law, name := range []string{"mass", "momentum"} {
			terms := func(f flow, x float64) (density, flux float64) {
				a, u, _ := f.at(k, x)
				return [...]float64{a, u}[law], [...]float64{a * u, u*u/2 + v.beta*math.Sqrt(a)/bloodDensity}[law]
			}
			content := func(i int) float64 {
				return quad.Fixed(func(x float64) float64 { d, _ := terms(beat[i], x); return d }, v.start, v.end, 8, nil, 0)
			}
			var changes, inflows []float64
			for i := 2; i < len(beat)-2; i++ {
				_, in := terms(beat[i], v.start)
				_, out := terms(beat[i], v.end)
				inflows = append(inflows, in-out)
				changes = append(changes, (8*(content(i+1)-content(i-1))-content(i+2)+content(i-2))/(12*gap))
			}
			if miss := floats.Distance(changes, inflows, 2) / floats.Norm(inflows, 2); !(miss < 1e-3) {
				t.Errorf("vessel %d: %s is out of balance by %g", k+1, name, miss)
			}
		}
	}
}

func TestInletAndJunctionConditions(t *testing.T) {
	beat := shippedBeat()
	for i, f := range beat {
		var flows, totals [3]float64
		for k := range flows {
			a, u, p := f.at(k, junction)
			flows[k], totals[k] = a*u, p+bloodDensity*u*u/2
		}
		a, u, _ := f.at(0, 0)
		lost := math.Abs(flows[0]-flows[1]-flows[2]) + math.Abs(a*u-aorticInflow(heartbeat*float64(i)/float64(len(beat)-1)))
		if !(lost < 1e-12 && floats.Max(totals[:])-floats.Min(totals[:]) < 1e-6) {
			t.Fatalf("sample %d: flow %g is lost, and the total pressures are %v", i, lost, totals)
		}
	}
}

func TestArteryIsConvergedAndPeriodic(t *testing.T) {
	r := arteryResolution
	fine := aorta.periodicBeat(resolution{degree: r.degree + 4, samples: r.samples, steps: 2 * r.steps}, settledPressure/10)
	for _, s := range slices.Concat(arterySites()) {
		want := s.series(fine)
		for field, got := range s.series(shippedBeat()) {
			miss := max(floats.Distance(got, want[field], math.Inf(1)), math.Abs(got[0]-got[len(got)-1]))
			if miss /= stat.StdDev(got, nil); !(miss < 1e-4) {
				t.Errorf("%c at %v is off by %g standard deviations", field, s, miss)
			}
		}
	}
}
