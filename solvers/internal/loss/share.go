package loss

import (
	"math"

	"github.com/jetpinn/jetpinn/internal/linalg"
	"github.com/jetpinn/jetpinn/kernels"
)

// begin readies a job at x. It gives each worker a stretch of the rank's bundles of all terms, the stretches being equal in cost.
func (o *objective[T]) begin(j job, x []float64) {
	const expressions = 100 // stands for all that is not a layer
	o.job = j
	kernels.Convert(o.weights, x)
	cost := func(term int) float64 { return o.operations(term, o.terms[term].plan.Cost()+expressions) }
	total, work := 0.0, 0.0
	for term, t := range o.terms {
		perBundle, _, _ := t.bundleShape()
		total += cost(term) * float64(o.points[term].bundles)
		work += cost(term) * float64(o.points[term].allBundles)
		o.flops += o.operations(term, t.plan.Flops()) * float64(o.points[term].count) / float64(perBundle)
	}
	o.work += work
	done := 0.0
	for term := range o.terms {
		each, bundles, from := cost(term), o.points[term].bundles, 0
		for i, w := range o.workers {
			to := from
			if each > 0 {
				to = min(bundles, max(0, int(math.Round((total*float64(i+1)/float64(len(o.workers))-done)/each))))
			}
			w.stretches[term], w.term, from = linalg.Span{From: from, To: to}, 0, to
		}
		done += each * float64(bundles)
	}
}

// operations returns those of one of a term's bundles in the current job, given those of one point going forward.
func (o *objective[T]) operations(term, perPoint int) float64 {
	t := o.terms[term]
	residuals, points, _ := t.bundleShape()
	forward := float64(perPoint * points)
	switch {
	case o.job == listing && term != o.only:
		return 0
	case o.job == linearizing:
		total := 0.0
		for _, r := range t.runs {
			total += forward + float64(r.to-r.from)*(3*forward+float64(residuals)*covered(r.spans)*covered(r.spans))
		}
		return total
	case o.job == differentiating:
		return 3 * forward
	case o.job == projecting:
		return 4 * forward
	}
	return forward
}

// seek moves on to the first term of which the worker has bundles left, and reports whether there is one.
func (w *worker[T]) seek() bool {
	for w.term < len(w.stretches) && w.stretches[w.term].From == w.stretches[w.term].To {
		w.term++
	}
	return w.term < len(w.stretches)
}
