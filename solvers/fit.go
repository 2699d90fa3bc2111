package solvers

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/solvers/internal/loss"
	"github.com/jetpinn/jetpinn/solvers/problem"
)

// fit is networks on their way to solving the problem, over all of its time or a window of it.
type fit struct {
	*run
	system *problem.System // with the window's range of time
	span   span

	sources   []*source
	relations []*relation // of all sources, in order
	scales    map[string]fieldScale
	cycle     *cycle // nil unless a network asks for one
	uses      []DataUse
	// stretch is a factor on each coordinate as the networks see it, which gives their first layer shorter waves.
	stretch []float64
	poles   []pole

	trial *trial
	// best is the trial's weights with the least validation loss, and latest the last validation loss.
	best struct {
		loss                           float64
		weights, meanSquares, training []float64
	}
	latest float64

	// What the automatic recipe carries from one stage to the next.
	rung     int       // of the ladder of widths
	plenty   []float64 // a factor on each source's number of points
	damping  float64
	measured bool   // the scales come from a solution
	measures int    // how often they have been taken from one
	unshaped *shape // the networks from before they were remade to those measures
	settled  bool   // nothing is left to change but the width
	attempts attempts
	// suspects are the corners that held much of the loss when it was last looked at, and was suspected.
	suspects  []pole
	suspected float64
	// beforeGrowth is the loss that the last widening set out to lower, and inVain is set if it hardly did.
	beforeGrowth float64
	inVain       bool
	physics      float64 // a factor on the weights of equations and conditions
	multiplier   float64 // a further one on those of conditions, from Lagrangian descent
	tightened    float64 // the physics' loss over the data's, when its factor last rose
}

// newFit prepares the sources. A window, if not nil, restricts them to its stretch of time.
func (r *run) newFit(w *window) (*fit, error) {
	f := &fit{run: r, system: r.whole, physics: 1, multiplier: 1, tightened: math.Inf(1)}
	var err error
	if f.sources, f.uses, err = gatherSources(r.whole); err != nil {
		return nil, err
	}
	for i, s := range f.sources {
		if i == len(r.spots) {
			r.spots = append(r.spots, s.findSpots())
		}
		s.spots = r.spots[i]
	}
	if w != nil {
		if err := f.restrict(w); err != nil {
			return nil, err
		}
	}
	if f.system.Train.Scaling != "none" {
		f.poles = append(smallHoles(f.whole), spotPoles(f.whole, f.sources)...)
		if f.start != nil {
			f.poles = append(f.poles, f.startPoles()...)
		}
	}
	for _, s := range f.sources {
		if f.relations = append(f.relations, s.relations...); s.kind == Equation && r.doubts != nil {
			s.spots = columns(nil).join(r.doubts).join(s.spots[:min(len(s.spots), len(r.doubts))])
		}
	}
	if slices.ContainsFunc(f.system.Networks, func(n problem.NamedNetwork) bool { return n.Cycle }) {
		f.cycle = findCycle(f.system, f.sources, false)
	}
	f.restart()
	return f, nil
}

// restart gives the fit its first scales and networks.
func (f *fit) restart() {
	if f.system.Train.Scaling != "none" {
		f.scales = f.scaleProblem()
	}
	f.weigh()
	f.measures, f.unshaped, f.attempts.trial, f.beforeGrowth, f.inVain = 0, nil, nil, 0, false
	f.stretch = slices.Repeat([]float64{1}, len(f.system.Coordinates))
	f.rung, f.damping, f.settled, f.measured, f.plenty = 0, 0, false, f.scales == nil, slices.Repeat([]float64{1}, len(f.sources))
	if f.start != nil {
		f.adopt()
		return
	}
	f.trial = f.newTrial(networkSettings(f.system, f.firstWidth()), firstSlope)
}

// compile returns the loss of the current trial, with unit weights.
func (f *fit) compile(precision string) loss.Objective {
	var terms []loss.Term
	for _, s := range f.sources {
		term := loss.Term{Name: string(s.kind) + ": " + s.place, Leaves: s.leaves}
		if s.group != nil {
			term.Leaves, term.Group = append(slices.Clone(s.leaves), loss.TapWeight, loss.IsCentre), s.group.size()
		}
		for _, r := range s.relations {
			residual := diff.Scale(1/r.scale, diff.Substitute(f.trial.placed, r.residual)[0])
			if s.softens() {
				residual = diff.Mul(softening(f.whole, f.poles, diff.Order(r.residual)), residual)
			}
			term.Residuals = append(term.Residuals, residual)
		}
		terms = append(terms, term)
	}
	if precision == "float32" {
		return loss.New[float32](&f.trial.Graph, coordinateLeaves(f.system), terms, f.pool, f.ranks)
	}
	return loss.New[float64](&f.trial.Graph, coordinateLeaves(f.system), terms, f.pool, f.ranks)
}

func (f *fit) weights() []float64 {
	weights := make([]float64, len(f.relations))
	for i, r := range f.relations {
		weights[i] = r.weight
	}
	return weights
}
