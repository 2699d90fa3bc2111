package diff

import (
	"cmp"
	"math"
	"slices"

	"github.com/jetpinn/jetpinn/kernels"
)

// laplacianMark stands in a field's derivative for the weighted Laplacian. No coordinate has this name.
const laplacianMark = "∇²"

// Channels lists the derivatives that a jet carries.
type Channels struct {
	// Partials is closed downwards and sorted by order, so the value comes first and first derivatives next.
	Partials [][]string
	// Laplacian, if not nil, adds a last channel Σ Laplacian[i]·∂²/∂x², x being the coordinate of Partials[1+i].
	Laplacian []float64
}

// Carry returns the fewest channels of the named fields that the expressions need, and the expressions in terms of
// those channels: where second derivatives appear only in one fixed combination, that sum is a single channel.
func Carry(fields []string, exprs []Expr) (Channels, []Expr) {
	ours := func(exprs ...Expr) []Expr {
		return slices.DeleteFunc(Find(KindField, exprs...), func(leaf Expr) bool { return !slices.Contains(fields, leaf.Name()) })
	}
	leaves := ours(exprs...)
	weights := laplacianWeights(leaves, exprs)
	c := Channels{Partials: [][]string{nil}}
	for _, leaf := range leaves {
		if x, pure := pureSecond(leaf); pure && weights != nil {
			c.include([]string{x})
		} else {
			c.include(leaf.Along())
		}
	}
	slices.SortFunc(c.Partials, func(a, b []string) int { return cmp.Or(len(a)-len(b), slices.Compare(a, b)) })
	if weights == nil {
		return c, exprs
	}
	for _, along := range c.Partials {
		if len(along) == 1 {
			c.Laplacian = append(c.Laplacian, weights[along[0]])
		}
	}
	return c, c.collapse(fields, exprs)
}

func (c *Channels) include(along []string) {
	if slices.ContainsFunc(c.Partials, func(have []string) bool { return slices.Equal(have, along) }) {
		return
	}
	c.Partials = append(c.Partials, along)
	for i := range along {
		c.include(slices.Delete(slices.Clone(along), i, i+1))
	}
}

func pureSecond(field Expr) (coordinate string, ok bool) {
	if along := field.Along(); len(along) == 2 && along[0] == along[1] {
		return along[0], true
	}
	return "", false
}

// laplacianWeights returns w such that the expressions depend on the pure second derivatives of
// each field only through Σ w[x]·∂²/∂x², or nil. They do if their partial derivatives are in that ratio.
func laplacianWeights(leaves, exprs []Expr) map[string]float64 {
	var axes, fields []string
	for _, leaf := range leaves {
		if x, pure := pureSecond(leaf); pure {
			axes, fields = append(axes, x), append(fields, leaf.Name())
		}
	}
	if len(axes) == 0 || Order(leaves...) > 2 || branchesOnCurvature(exprs) {
		return nil
	}
	slices.Sort(axes)
	slices.Sort(fields)
	axes, fields = slices.Compact(axes), slices.Compact(fields)
	weights := map[string]float64{}
	for _, e := range exprs {
		for _, field := range fields {
			unit, shape := Partial(e, Field(field, axes[0], axes[0])).factor()
			for _, x := range axes {
				factor, rest := Partial(e, Field(field, x, x)).factor()
				if factor == 0 && unit == 0 {
					continue
				}
				if _, known := weights[x]; !known {
					weights[x] = factor / unit
				}
				const rounding = 1e-15
				if rest != shape || unit == 0 || math.Abs(factor/unit-weights[x]) > rounding*math.Abs(weights[x]) {
					return nil
				}
			}
		}
	}
	if len(weights) == 0 {
		return nil
	}
	return weights
}

// branchesOnCurvature reports a dependence on second derivatives that partial derivatives would not show.
func branchesOnCurvature(exprs []Expr) bool {
	return slices.ContainsFunc(Find(KindOperation, exprs...), func(part Expr) bool {
		args, ok := part.is(kernels.OpSelect)
		return ok && Order(args[0]) > 1
	})
}

// collapse puts the whole Laplacian in place of the first pure second derivative, whose weight is 1, and 0 for the others.
func (c Channels) collapse(fields []string, exprs []Expr) []Expr {
	lead := c.Partials[1+slices.Index(c.Laplacian, 1)][0]
	return Rewrite(func(e Expr) (Expr, bool) {
		x, pure := pureSecond(e)
		switch {
		case !pure || !slices.Contains(fields, e.Name()):
			return e, false
		case x == lead:
			return Field(e.Name(), laplacianMark), true
		}
		return zero, true
	}, exprs...)
}

// Len returns the number of channels.
func (c Channels) Len() int { return len(c.Partials) + min(1, len(c.Laplacian)) }

// Order returns the highest order of derivative carried.
func (c Channels) Order() int {
	if c.Laplacian != nil {
		return 2
	}
	return len(c.Partials[len(c.Partials)-1])
}

// Leaves returns the leaf that stands for each channel of a field in the expressions that Carry returns.
func (c Channels) Leaves(field string) []Expr {
	var leaves []Expr
	for _, along := range c.Partials {
		leaves = append(leaves, Field(field, along...))
	}
	if c.Laplacian != nil {
		leaves = append(leaves, Field(field, laplacianMark))
	}
	return leaves
}

// Of returns each channel of e.
func (c Channels) Of(e Expr) []Expr { return c.of(e, D) }

func (c Channels) of(e Expr, differentiate func(Expr, ...string) Expr) []Expr {
	var jet []Expr
	for _, along := range c.Partials {
		jet = append(jet, differentiate(e, along...))
	}
	if c.Laplacian == nil {
		return jet
	}
	sum := zero
	for i, weight := range c.Laplacian {
		x := c.Partials[1+i][0]
		sum = add(sum, Scale(weight, differentiate(e, x, x)))
	}
	return append(jet, sum)
}
