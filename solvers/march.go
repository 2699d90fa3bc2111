package solvers

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// Over a long or stiff evolution, one network finds some other solution of the equations before the initial
// values have reached it. So time is cut into windows, each short enough to be solved easily from where the last ended.

// cutTime returns windows that small networks have solved roughly.
func (r *run) cutTime() (fits []*fit, err error) {
	if r.start != nil {
		return r.startWindows()
	}
	time := r.whole.Coordinates[timeAxis(r.whole)]
	var before *fit
	length := time.Max - time.Min
	if n := r.whole.Train.Windows; n > 0 {
		length /= float64(n)
	}
	for from := time.Min; from < time.Max; from = before.span.to {
		if before, length, err = r.advance(before, span{from, r.nextSwitch(from)}, length); err != nil {
			return nil, err
		}
		fits = append(fits, before)
	}
	return fits, nil
}

// march cuts time into windows, and then refines each in turn.
func (r *run) march() ([]*fit, ending, error) {
	fits, err := r.cutTime()
	if err != nil {
		return nil, "", err
	}
	for {
		all := converged
		for i, f := range fits {
			if i > 0 {
				if err := f.startFrom(fits[i-1]); err != nil {
					return nil, "", err
				}
			}
			end, err := f.refine(goal{until: r.clock.now() + (r.clock.budget-r.clock.now())/float64(len(fits)-i), tolerance: r.tolerance()})
			if err != nil || end == interrupted {
				return fits, end, err
			}
			if end != converged {
				all = end
			}
		}
		if all != outOfTime && all != outOfEffort || r.clock.now() > 0.7*r.clock.budget {
			return fits, all, nil
		}
	}
}

// nextSwitch returns the first later time at which an if() switches, or else the end of time. No window spans one.
func (r *run) nextSwitch(after float64) float64 {
	time := r.whole.Coordinates[timeAxis(r.whole)]
	next := time.Max
	look := func(e diff.Expr) (diff.Expr, bool) {
		if op, args := e.Operation(); (op == kernels.OpLess || op == kernels.OpLessEqual) && slices.Contains(args, diff.Coordinate(time.Name)) {
			for _, arg := range args {
				if at, ok := arg.Constant(); ok && after < at {
					next = min(next, at)
				}
			}
		}
		return e, false
	}
	for _, term := range slices.Concat(r.whole.Equations, r.whole.Conditions) {
		for _, relation := range term.Relations {
			diff.Rewrite(look, relation.Left, relation.Right)
		}
	}
	return next
}

// advance solves the next window roughly. It starts with the length given, and returns the one to try next.
func (r *run) advance(before *fit, left span, length float64) (best *fit, next float64, err error) {
	const (
		rough = 3e-3
		quick = 30 // iterations
	)
	// In space a short window need not be easier, as at a shock. An ODE's always is, and costs little.
	time, shrink, tries := r.whole.Coordinates[timeAxis(r.whole)], 2.0, 5
	shortest := (time.Max - time.Min) / 100
	if len(r.whole.Coordinates) == 1 {
		shrink, tries, shortest = 3, 20, 0
	}
	least := math.Inf(1)
	for try := 0; ; try++ {
		// When time is short, the windows to come cannot be paid for.
		hurried, first := r.clock.now() > r.clock.budget/2 || r.interrupted, r.iterations
		w := &window{span{left.from, left.from + length}, before}
		if w.to+length/4 > left.to || w.to == w.from || hurried && r.whole.Train.Windows == 0 {
			w.to = left.to
		}
		if r.clock.now() > r.clock.budget*3/4 || r.interrupted {
			w.to = time.Max
		}
		f, err := r.newFit(w)
		if err != nil {
			return nil, 0, err
		}
		until := r.clock.now() + r.clock.budget/float64(max(8, 2*r.whole.Train.Windows))
		end, err := f.refine(goal{until: until, tolerance: rough, rough: true})
		length = w.to - w.from
		switch {
		case r.whole.Train.Windows > 0:
			return f, (time.Max - time.Min) / float64(r.whole.Train.Windows), err
		case err != nil, end == converged && (try > 0 || r.iterations-first > 2*quick):
			return f, length, err
		case end == converged && r.iterations-first > quick:
			return f, 1.5 * length, nil
		case end == converged:
			return f, shrink * length, nil
		}
		if cost := math.Sqrt(f.best.loss) / math.Pow(length, 1.5); cost < least {
			best, least, next = f, cost, length
		}
		if hurried || try >= tries || length < shortest {
			return best, next, nil
		}
		length /= shrink
	}
}
