package optim

import "gonum.org/v1/gonum/floats"

const (
	// A restart takes restartSteps steps down the gradient, each of
	// restartLength times the size of x.
	restartSteps  = 3
	restartLength = 1e-8
)

// inverseHessian is an estimate H of the inverse of the Hessian.
type inverseHessian interface {
	// reset makes H the identity.
	reset()
	// direct overwrites direction with −H gradient.
	direct(direction, gradient []float64)
	// update learns from a step, and overwrites direction, along which that step
	// was taken, with −H gradient for the new H and the new gradient.
	update(direction, gradient []float64, step secant)
	// firstTrial returns the step length that the line search should try first,
	// given one that would repeat the last decrease of the loss.
	firstTrial(repeat float64) float64
}

// secant describes a step s = −α H g, over which the gradient g changed by y.
type secant struct {
	s, y []float64
	ys   float64 // y·s, which is positive
	sBs  float64 // s·H⁻¹s = −α s·g
}

// descent is the loop that the quasi-Newton methods share: search along −H g,
// then update H.
type descent struct {
	f        Objective
	restarts int     // how many are left
	decrease float64 // of the loss in the last step; zero when H is new

	current   bool // whether here and direction belong to the caller's x and objective
	here      point
	direction []float64

	// Scratch.
	next point
	s, y []float64
}

func newDescent(f Objective, n, restarts int) descent {
	return descent{
		f:         f,
		restarts:  restarts,
		here:      newPoint(n),
		direction: make([]float64, n),
		next:      newPoint(n),
		s:         make([]float64, n),
		y:         make([]float64, n),
	}
}

func (d *descent) step(x []float64, h inverseHessian) (float64, error) {
	checkLength(x, len(d.direction))
	if !d.current {
		copy(d.here.x, x)
		if !d.here.evaluate(d.f) {
			return d.here.loss, ErrNotFinite
		}
		h.direct(d.direction, d.here.gradient)
		d.current = true
	}
	if slope := floats.Dot(d.here.gradient, d.direction); slope > 0 || !finite(slope) {
		d.forget(h) // Rounding has made H indefinite, so there is no line to search.
	}
	loss := d.here.loss
	for !d.advance(h) {
		if !d.restart(h) {
			d.current = false // A restart may have moved away from x.
			return loss, ErrStalled
		}
	}
	copy(x, d.here.x)
	return d.here.loss, nil
}

// advance searches along the direction and, if that succeeds, moves and updates H.
func (d *descent) advance(h inverseHessian) bool {
	slope := floats.Dot(d.here.gradient, d.direction)
	decrease := d.decrease
	if decrease == 0 {
		decrease = floats.Norm(d.here.gradient, 2) / 2 // This makes the first step about 1 long.
	}
	// Nocedal and Wright, Numerical Optimization, equation 3.60.
	trial := h.firstTrial(min(1, 1.01*2*decrease/-slope))
	length, ok := lineSearch(d.f, &d.here, &d.next, d.direction, trial)
	if !ok && trial < 1 {
		// After a tiny decrease, the trial can be too short to show through rounding.
		length, ok = lineSearch(d.f, &d.here, &d.next, d.direction, 1)
	}
	if !ok {
		return false
	}
	floats.ScaleTo(d.s, length, d.direction)
	floats.SubTo(d.y, d.next.gradient, d.here.gradient)
	d.decrease = d.here.loss - d.next.loss
	d.here, d.next = d.next, d.here

	if ys := floats.Dot(d.y, d.s); ys > 0 && finite(1/ys) {
		h.update(d.direction, d.here.gradient, secant{s: d.s, y: d.y, ys: ys, sBs: -length * length * slope})
	} else {
		h.direct(d.direction, d.here.gradient) // An update would make H indefinite.
	}
	return true
}

// restart leaves a point where the search failed and forgets H, if that is allowed.
func (d *descent) restart(h inverseHessian) bool {
	if d.restarts <= 0 {
		return false
	}
	d.restarts--
	for range restartSteps {
		scale := restartLength * max(1, floats.Norm(d.here.x, 2)) / floats.Norm(d.here.gradient, 2)
		if !finite(scale) {
			break
		}
		floats.AddScaledTo(d.next.x, d.here.x, -scale, d.here.gradient)
		if !d.next.evaluate(d.f) {
			break
		}
		d.here, d.next = d.next, d.here
	}
	d.forget(h)
	return true
}

// forget resets H, which turns the direction down the gradient.
func (d *descent) forget(h inverseHessian) {
	d.decrease = 0
	h.reset()
	h.direct(d.direction, d.here.gradient)
}
