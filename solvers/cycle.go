package solvers

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// cycle is time seen as a phase: frequency·(t − middle), with the frequency trained from a first estimate.
type cycle struct {
	time problem.Coordinate
	// turn is the first estimate of the phase, in radians, at the end of the range of time. The parameter adds to it.
	turn      float64
	parameter string
	// rivals are the turns that the data make about as likely, this one among them.
	rivals []float64
	// guessed is set if the user did not say that the fields repeat. The networks then see time itself too.
	guessed bool
}

func (c *cycle) phase() diff.Expr {
	return diff.Mul(diff.Add(diff.Variable(c.parameter), diff.Const(c.turn)), scaledCoordinate(c.time))
}

func (c *cycle) period(parameter float64) float64 {
	return 2 * math.Pi * lengthOf(c.time) / math.Abs(c.turn+parameter)
}

// findCycle estimates the frequency that the data repeat with. A guess is nil unless the data clearly do repeat.
//
// It takes the observations as a Gaussian process, of which half is steady and half oscillates at that frequency, with
// amplitudes and phases that vary smoothly in space. The frequency is the one under which they are likeliest. Unlike a
// periodogram, this needs no two observations at the same place.
func findCycle(system *problem.System, sources []*source, guess bool) *cycle {
	const (
		mostRows   = 200
		mostCycles = 32
		clearly    = 40  // in −2 log likelihood
		step       = 0.5 // radians at the ends of the range: well within what training corrects
	)
	axis := timeAxis(system)
	if axis < 0 || system.Coordinates[axis].Periodic {
		return nil
	}
	c := &cycle{time: system.Coordinates[axis], parameter: "cycle", guessed: guess}
	for slices.Contains(takenNames(system), c.parameter) {
		c.parameter += "_"
	}
	var processes []process
	instants := 0
	for _, s := range sources {
		if s.kind == Data {
			rows := s.rows.window(0, min(mostRows, s.rows.len()))
			processes = append(processes, newProcess(system, rows, axis))
			instants = max(instants, len(slices.Compact(slices.Sorted(slices.Values(s.rows[axis])))))
		}
	}
	var turns, surprises []float64
	for turn := math.Pi; turns == nil || turn <= math.Pi*min(mostCycles, float64(instants-1)/2); turn += step {
		surprise := 2 * math.Log(turn) // every octave is as likely as the next
		for _, p := range processes {
			surprise += p.surprise(turn)
		}
		turns, surprises = append(turns, turn), append(surprises, surprise)
	}
	best := floats.MinIdx(surprises)
	if c.turn = turns[best]; guess && (c.turn < 2*math.Pi || surprises[0]-surprises[best] < clearly) {
		return nil
	}
	c.rivals = likeliest(turns, surprises)
	return c
}

// likeliest returns the few turns at dips in the surprise that are nearly the deepest, the deepest first.
func likeliest(turns, surprises []float64) (rivals []float64) {
	const most, nearly = 5, 12
	order := make([]int, len(turns))
	floats.Argsort(slices.Clone(surprises), order)
	for _, i := range order {
		dip := surprises[i] <= min(surprises[max(0, i-1)], surprises[min(i+1, len(turns)-1)])
		if dip && len(rivals) < most && surprises[i] < surprises[order[0]]+nearly {
			rivals = append(rivals, turns[i])
		}
	}
	return rivals
}

// chooseCycle lets the equations decide between frequencies that the data alone do not: each is trained briefly, and the least loss wins.
func (f *fit) chooseCycle() error {
	const share = 0.03 // of the budget, for each
	if f.cycle == nil || len(f.cycle.rivals) < 2 || f.start != nil {
		return nil
	}
	system, stages, settings := *f.system, f.stages, f.trial.settings
	system.Train.Balance = "fixed" // so that the losses compare
	given := f.system
	f.system = &system
	best, turn, least := f.trial, f.cycle.turn, math.Inf(1)
	for _, f.cycle.turn = range f.cycle.rivals {
		f.trial = f.newTrial(settings, firstSlope)
		st := f.complete(problem.Stage{Optimizer: "soap", Precision: "float32"})
		st.Iterations, st.automatic, st.until = 0, true, f.clock.now()+share*f.clock.budget
		if _, err := f.train(st); err != nil {
			return err
		}
		if f.best.loss < least {
			best, turn, least = f.trial, f.cycle.turn, f.best.loss
		}
	}
	f.system, f.stages, f.trial, f.cycle.turn = given, stages, best, turn
	return nil
}

func takenNames(system *problem.System) []string {
	var names []string
	for _, c := range system.Coordinates {
		names = append(names, c.Name)
	}
	for _, f := range system.Fields {
		names = append(names, f.Name)
	}
	for _, u := range system.Unknowns {
		names = append(names, u.Name)
	}
	return names
}

// process is observations with the part of their covariance that does not depend on time.
type process struct {
	times    []float64 // from −1 to 1
	nearness *mat.SymDense
	values   []*mat.VecDense // centred
}

func newProcess(system *problem.System, rows columns, timeAxis int) process {
	const reach = 0.1 // of each range
	n, axes := rows.len(), len(system.Coordinates)
	p := process{nearness: mat.NewSymDense(n, nil)}
	p.times = diff.Tabulate(coordinateLeaves(system), rows[:axes], n, scaledCoordinate(system.Coordinates[timeAxis]))[0]
	for i := range n {
		for j := i; j < n; j++ {
			distance := 0.0
			for axis, c := range system.Coordinates {
				if axis != timeAxis {
					distance = math.Hypot(distance, (rows[axis][i]-rows[axis][j])/(reach*(c.Max-c.Min)))
				}
			}
			p.nearness.SetSym(i, j, math.Exp(-distance*distance/2))
		}
	}
	for _, observed := range rows[axes:] {
		if mean, spread := meanAndSpread(observed); spread > 0 {
			centred := slices.Clone(observed)
			floats.AddConst(-mean, centred)
			p.values = append(p.values, mat.NewVecDense(n, centred))
		}
	}
	return p
}

// surprise returns −2 log likelihood, up to a constant, with each quantity's variance at its likeliest.
func (p process) surprise(turn float64) (total float64) {
	const noise = 0.2 // variance, beside the signal's 1
	n := len(p.times)
	sin, cos := make([]float64, n), make([]float64, n)
	for i, t := range p.times {
		sin[i], cos[i] = math.Sincos(turn * t)
	}
	covariance := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i + 1; j < n; j++ {
			covariance.SetSym(i, j, p.nearness.At(i, j)*(1+cos[i]*cos[j]+sin[i]*sin[j])/2)
		}
		covariance.SetSym(i, i, 1+noise)
	}
	var factor mat.Cholesky
	var solved mat.VecDense
	positive := factor.Factorize(covariance)
	for _, values := range p.values {
		if !positive || factor.SolveVecTo(&solved, values) != nil {
			return math.Inf(1)
		}
		total += float64(n)*math.Log(mat.Dot(&solved, values)) + factor.LogDet()
	}
	return total
}
