package solvers

import (
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/diff"
)

// findCorners makes poles of the corners that hold much of the fit's loss, and reports whether there were any. A network
// that is too small can miss anywhere, so unless this is the last look, a corner must do so again after growth has gained little.
func (f *fit) findCorners(last bool) bool {
	const (
		share      = 0.1
		littleGain = 5 * 5
	)
	candidates := f.corners()
	if candidates == nil || f.scales == nil || f.best.loss < closeMiss*closeMiss {
		return false
	}
	suspects, stuck := f.suspects, f.best.loss*littleGain > f.suspected
	f.suspects, f.suspected = nil, f.best.loss
	near, inwards, total := f.lossNear(candidates)
	known := len(f.poles)
	for j, p := range candidates {
		if near[j] <= share*total {
			continue
		}
		if f.suspects = append(f.suspects, p); last && f.rung == 0 || (stuck || last) && slices.Contains(suspects, p) {
			// A pole just outside the domain gives the corner itself a direction.
			p.at[0], p.at[1] = p.at[0]-1e-9*inwards[j][0], p.at[1]-1e-9*inwards[j][1]
			f.poles = append(f.poles, p)
		}
	}
	return len(f.poles) > known
}

// corners returns the ends and vertices of the conditions' places that are not poles yet.
func (f *fit) corners() (corners []pole) {
	p, ok := newPole(f.whole)
	if p.onLine() && f.span != (span{}) {
		return nil // short windows follow a fast start more surely
	}
	same := func(other pole) bool {
		return math.Hypot((p.at[0]-other.at[0])/p.unit[0], (p.at[1]-other.at[1])/p.unit[1]) < 1e-5
	}
	for _, s := range f.sources {
		if !ok || s.kind != Condition {
			continue
		}
		points := s.region.Corners()
		for i := range points.Len() {
			p.at = [2]float64{points.Coordinates[p.axes[0]][i], points.Coordinates[p.axes[1]][i]}
			if !slices.ContainsFunc(f.poles, same) && !slices.ContainsFunc(corners, same) {
				corners = append(corners, p)
			}
		}
	}
	return corners
}

// lossNear returns the loss close to each corner, the sum of the offsets of the points there, and the whole loss of the physics.
func (f *fit) lossNear(corners []pole) (near []float64, inwards [][2]float64, total float64) {
	const radius = 0.1
	near, inwards = make([]float64, len(corners)), make([][2]float64, len(corners))
	probes := f.testFeed(f.compile("float64"), 8192, streamCorners)
	for i, s := range probes.streams {
		if s.kind == Data || s.group != nil {
			continue
		}
		sizes := probes.measure(i, f.trial.weights)
		for j, p := range corners {
			squared, _ := p.polar(f.whole)
			for k, d := range diff.Tabulate(s.leaves, s.points, len(sizes), squared)[0] {
				if d < radius*radius {
					near[j] += sizes[k] / float64(len(sizes))
					inwards[j][0] += s.points[p.axes[0]][k] - p.at[0]
					inwards[j][1] += s.points[p.axes[1]][k] - p.at[1]
				}
			}
		}
		mean, _ := meanAndSpread(sizes)
		total += mean
	}
	return near, inwards, total
}
