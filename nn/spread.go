package nn

import (
	"math"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// NewSpreadPredictor is NewPredictor with twice the outputs: at each point, every expression's mean over the members,
// and then every one's spread. That is the sample standard deviation, or 0 if there is one member.
func NewSpreadPredictor[T kernels.Float](m *Model, expressions ...string) (*Predictor[T], error) {
	exprs, err := m.Parse(expressions...)
	if err != nil {
		return nil, err
	}
	return CompileSpreadPredictor[T](m, exprs...)
}

// CompileSpreadPredictor is NewSpreadPredictor for expressions that have been parsed or built already.
func CompileSpreadPredictor[T kernels.Float](m *Model, exprs ...diff.Expr) (*Predictor[T], error) {
	return compilePredictor[T](m, exprs, 2*len(exprs))
}

// SpreadName returns the name that files give to an expression's spread. No field or expression can have it.
func SpreadName(expression string) string { return "spread(" + expression + ")" }

// merge takes a member's shares in some means, which lie stride apart in results, into those and into any spreads.
func (p *Predictor[T]) merge(results []T, stride int, shares []T, member int) {
	if p.outputs > p.means {
		p.widen(results, stride, shares, member)
	}
	scatter(results, stride, shares, member > 0)
}

// widen is Welford's update: a value that follows k others adds k/(k+1) of its squared distance from their mean.
// Nothing large cancels, and Hypot keeps the squares from overflowing or vanishing in the user's units.
func (p *Predictor[T]) widen(results []T, stride int, shares []T, member int) {
	spreads := results[p.means:]
	if member == 0 {
		for i := range shares {
			spreads[i*stride] = 0
		}
		return
	}
	k, n := float64(member), float64(len(p.members))
	weight := n * math.Sqrt(k/(k+1)/(n-1)) // a share is 1/n of a value
	for i, share := range shares {
		distance := float64(share) - float64(results[i*stride])/k
		spreads[i*stride] = T(math.Hypot(float64(spreads[i*stride]), weight*distance))
	}
}
