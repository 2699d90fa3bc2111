package nn

import "github.com/jetpinn/jetpinn/kernels"

// predictAll merges a window of a member into the results at n points. Member 0 sets them.
func (p *Predictor[T]) predictAll(w *compiledWindow[T], work *workspace[T], results, points []T, n, member int) {
	lanes := kernels.Lanes[T]()
	for n > 0 {
		r := w.next[min(n, lanes)]
		count, bound := min(n, r.capacity), &work.bound[r.index]
		for axis := range p.inputs {
			gather(bound.coordinates[axis*lanes:][:count], points[axis:], p.inputs)
		}
		bound.run(count)
		for i := range p.means {
			p.merge(results[i:], p.outputs, bound.values[i*lanes:][:count], member)
		}
		results, points, n = results[count*p.outputs:], points[count*p.inputs:], n-count
	}
}

// predictCovered is predictAll for the points whose time the window covers.
// It collects them into whole tiles, so their order does not matter.
func (p *Predictor[T]) predictCovered(w *compiledWindow[T], work *workspace[T], results, points []T, n, member int) {
	for next := 0; next < n; {
		chosen := work.chosen[:0]
		for ; next < n && len(chosen) < cap(chosen); next++ {
			if w.covers(points[next*p.inputs+p.time]) {
				copy(work.points[len(chosen)*p.inputs:], points[next*p.inputs:][:p.inputs])
				chosen = append(chosen, next)
			}
		}
		p.predictAll(w, work, work.results, work.points, len(chosen), 0)
		for k, point := range chosen {
			p.merge(results[point*p.outputs:], 1, work.results[k*p.outputs:][:p.means], member)
		}
	}
}

// gather and scatter are unrolled, since for a small network they are a seventh of a tile's time.
func gather[T kernels.Float](row, from []T, stride int) {
	at := 0
	for ; len(row) >= 4; row, at = row[4:], at+4*stride {
		row[0], row[1], row[2], row[3] = from[at], from[at+stride], from[at+2*stride], from[at+3*stride]
	}
	for lane := range row {
		row[lane] = from[at+lane*stride]
	}
}

func scatter[T kernels.Float](to []T, stride int, row []T, add bool) {
	if add {
		for lane, value := range row {
			to[lane*stride] += value
		}
		return
	}
	at := 0
	for ; len(row) >= 4; row, at = row[4:], at+4*stride {
		to[at], to[at+stride], to[at+2*stride], to[at+3*stride] = row[0], row[1], row[2], row[3]
	}
	for lane, value := range row {
		to[at+lane*stride] = value
	}
}
