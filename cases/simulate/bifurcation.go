package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// With the wave speed c = √(β√A / 2ρ), the equations
//
//	A_t + (A u)_x = 0,   u_t + u u_x + p_x/ρ = 0,   p = β(√A − √A0)
//
// say that u + 4c travels at speed u + c, and u − 4c at speed u − c. The solver carries these two
// invariants on Chebyshev points. At each end of a vessel one of them leaves, and the conditions
// there fix the one that enters.

const bloodDensity = 1060.0

type vessel struct{ start, end, restArea, beta float64 }

func (v vessel) area(c float64) float64 {
	root := 2 * bloodDensity * c * c / v.beta
	return root * root
}

func (v vessel) pressure(c float64) float64 {
	return 2*bloodDensity*c*c - v.beta*math.Sqrt(v.restArea)
}

func (v vessel) restSpeed() float64 {
	return math.Sqrt(v.beta * math.Sqrt(v.restArea) / (2 * bloodDensity))
}

// port is an end of a vessel. With velocity counted outwards, leaving is velocity + 4c.
type port struct {
	vessel
	leaving float64
}

func (p port) outflow(c float64) float64 { return p.area(c) * (p.leaving - 4*c) }

// entering is velocity − 4c.
func (p port) entering(c float64) float64 { return p.leaving - 8*c }

// speedAt solves p + ρu²/2 = total, a quadratic in c.
func (p port) speedAt(total float64) float64 {
	head := (total - p.pressure(0)) / bloodDensity
	return (2*p.leaving + math.Sqrt(10*head-p.leaving*p.leaving)) / 10
}

// windkessel is a resistance, then a compliance in parallel with a resistance that ends at drain.
type windkessel struct{ proximal, distal, compliance, drain float64 }

// bifurcation is a parent vessel, with a periodic inflow, and two branches that end in windkessels.
type bifurcation struct {
	vessels [3]vessel
	outlets [2]windkessel
	inflow  func(t float64) float64
	period  float64
}

// flow is the state of a bifurcation at one time.
type flow struct {
	*bifurcation
	grid  chebyshev
	state []float64 // each vessel's two invariants, then the pressure in each compliance
}

func (f flow) invariants(y []float64, k int) (forward, backward []float64) {
	n := len(f.grid.nodes)
	return y[2*k*n:][:n], y[(2*k+1)*n:][:n]
}

func (f flow) stored(y []float64) []float64 { return y[len(y)-len(f.outlets):] }

// at gives the area, velocity and pressure at x in vessel k, from 0.
func (f flow) at(k int, x float64) (area, velocity, pressure float64) {
	v := f.vessels[k]
	forward, backward := f.invariants(f.state, k)
	s := (x - v.start) / (v.end - v.start)
	plus, minus := f.grid.at(forward, s), f.grid.at(backward, s)
	c := (plus - minus) / 8
	return v.area(c), (plus + minus) / 2, v.pressure(c)
}

// impose sets the entering invariants in y, and gives the flow into each windkessel.
func (f flow) impose(t float64, y []float64) (outflows [2]float64) {
	last := len(f.grid.nodes) - 1
	var forward, backward [3][]float64
	var starts, ends [3]port
	for k, v := range f.vessels {
		forward[k], backward[k] = f.invariants(y, k)
		starts[k], ends[k] = port{v, -backward[k][0]}, port{v, forward[k][last]}
	}
	inlet, inflow := starts[0], f.inflow(t)
	forward[0][0] = -inlet.entering(secant(inlet.restSpeed(), 0.1, func(c float64) float64 { return inlet.outflow(c) + inflow }))

	guess := f.vessels[0].pressure((forward[0][last] - backward[0][last-1]) / 8)
	total := secant(guess, 100, func(total float64) (imbalance float64) {
		for _, p := range [...]port{ends[0], starts[1], starts[2]} {
			imbalance += p.outflow(p.speedAt(total))
		}
		return imbalance
	})
	backward[0][last] = ends[0].entering(ends[0].speedAt(total))

	for i, w := range f.outlets {
		start, end, stored := starts[i+1], ends[i+1], f.stored(y)[i]
		forward[i+1][0] = -start.entering(start.speedAt(total))
		c := secant(end.restSpeed(), 0.1, func(c float64) float64 { return end.pressure(c) - stored - w.proximal*end.outflow(c) })
		backward[i+1][last], outflows[i] = end.entering(c), end.outflow(c)
	}
	return outflows
}

func (f flow) rate(dy []float64, t float64, y []float64) {
	for i, outflow := range f.impose(t, y) {
		w := f.outlets[i]
		f.stored(dy)[i] = (outflow - (f.stored(y)[i]-w.drain)/w.distal) / w.compliance
	}
	for k, v := range f.vessels {
		forward, backward := f.invariants(y, k)
		forwardRate, backwardRate := f.invariants(dy, k)
		for i, slope := range f.grid.derivative {
			u, c := (forward[i]+backward[i])/2, (forward[i]-backward[i])/8
			forwardRate[i] = -(u + c) * floats.Dot(slope, forward) / (v.end - v.start)
			backwardRate[i] = -(u - c) * floats.Dot(slope, backward) / (v.end - v.start)
		}
	}
}

// resolution is the polynomial degree in a vessel, the samples in a beat, and the time steps between samples.
type resolution struct{ degree, samples, steps int }

// periodicBeat starts from rest and beats until a beat moves the stored pressures by under the
// tolerance, in Pa. It gives the last beat, both of its ends included.
func (b *bifurcation) periodicBeat(r resolution, tolerance float64) []flow {
	f := flow{b, newChebyshev(r.degree), make([]float64, 2*len(b.vessels)*(r.degree+1)+len(b.outlets))}
	for k, v := range b.vessels {
		forward, backward := f.invariants(f.state, k)
		floats.AddConst(4*v.restSpeed(), forward)
		floats.AddConst(-4*v.restSpeed(), backward)
	}
	stepper, gap := newRK4(len(f.state), f.rate), b.period/float64(r.samples)
	for {
		beat := make([]flow, r.samples+1)
		for i := range beat {
			if i > 0 {
				stepper.advance(f.state, float64(i-1)*gap, gap, r.steps)
			}
			f.impose(float64(i)*gap, f.state)
			beat[i] = flow{b, f.grid, slices.Clone(f.state)}
		}
		change := floats.Distance(f.stored(f.state), f.stored(beat[0].state), 1)
		if math.IsNaN(change) {
			panic("simulate: the time step is too long for this degree")
		}
		if change < tolerance {
			return beat
		}
	}
}

// secant finds the root of a nearly linear function, given a guess and the scale of its error.
func secant(x, scale float64, f func(float64) float64) float64 {
	before := f(x - scale)
	for step := scale; math.Abs(step) > 1e-7*scale; x += step {
		now := f(x)
		step *= now / (before - now)
		before = now
	}
	return x
}
