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
	// Drift adds first derivatives that are not in Partials to that channel, as in u_xx - u_t. Activations treat it just the same.
	Drift []Drift
}

// Drift is Weight·∂/∂Coordinate.
type Drift struct {
	Coordinate string
	Weight     float64
}

// Carry returns the fewest channels of the named fields that the expressions need, and the expressions in terms of
// those channels: where second derivatives appear only in one fixed combination, that sum is a single channel.
// It also takes in any first derivative that appears nowhere else.
func Carry(fields []string, exprs []Expr) (Channels, []Expr) {
	leaves := slices.DeleteFunc(Find(KindField, exprs...), func(leaf Expr) bool { return !slices.Contains(fields, leaf.Name()) })
	lead, weights := laplacianWeights(leaves, fields, exprs)
	c := Channels{Partials: [][]string{nil}}
	var firsts []string
	for _, leaf := range leaves {
		if x, pure := pureSecond(leaf); pure && weights != nil {
			c.include([]string{x})
		} else if along := leaf.Along(); len(along) == 1 && weights != nil {
			firsts = append(firsts, along[0])
		} else {
			c.include(along)
		}
	}
	slices.Sort(firsts)
	for _, x := range slices.Compact(firsts) {
		if weight, fixed := fixedRatio(exprs, fields, []string{x}, lead); fixed && !c.has([]string{x}) {
			c.Drift = append(c.Drift, Drift{x, weight})
		} else {
			c.include([]string{x})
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

func (c Channels) has(along []string) bool {
	return slices.ContainsFunc(c.Partials, func(have []string) bool { return slices.Equal(have, along) })
}

func (c *Channels) include(along []string) {
	if c.has(along) {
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
// each field only through Σ w[x]·∂²/∂x², or nil. lead is the derivative that the weights are relative to.
func laplacianWeights(leaves []Expr, fields []string, exprs []Expr) (lead []string, weights map[string]float64) {
	var axes []string
	for _, leaf := range leaves {
		if x, pure := pureSecond(leaf); pure {
			axes = append(axes, x)
		}
	}
	if len(axes) == 0 || Order(leaves...) > 2 {
		return nil, nil
	}
	slices.Sort(axes)
	lead, weights = []string{axes[0], axes[0]}, map[string]float64{}
	for _, x := range slices.Compact(axes) {
		weight, fixed := fixedRatio(exprs, fields, []string{x, x}, lead)
		if !fixed {
			return nil, nil
		}
		weights[x] = weight
	}
	return lead, weights
}

// fixedRatio finds the w for which the expressions depend on two derivatives of each field only through lead + w·along.
// They do if their partial derivatives are in that ratio, and no branch hides a dependence.
func fixedRatio(exprs []Expr, fields, along, lead []string) (weight float64, fixed bool) {
	const rounding = 1e-15
	branching := branchLeaves(exprs)
	for _, field := range fields {
		leaf := Field(field, along...)
		if slices.Contains(branching, leaf) {
			return 0, false
		}
		for _, e := range exprs {
			unit, shape := Partial(e, Field(field, lead...)).factor()
			factor, rest := Partial(e, leaf).factor()
			if factor == 0 && unit == 0 {
				continue
			}
			if !fixed {
				weight, fixed = factor/unit, true
			}
			if rest != shape || unit == 0 || math.Abs(factor/unit-weight) > rounding*math.Abs(weight) {
				return 0, false
			}
		}
	}
	return weight, fixed
}

// branchLeaves returns the fields and derivatives that decide a branch.
func branchLeaves(exprs []Expr) []Expr {
	var conditions []Expr
	walk(exprs, func(part Expr) {
		if args, ok := part.is(kernels.OpSelect); ok {
			conditions = append(conditions, args[0])
		}
	})
	return Find(KindField, conditions...)
}

// collapse puts the whole last channel in place of the first pure second derivative, whose weight is 1, and 0 for its other terms.
func (c Channels) collapse(fields []string, exprs []Expr) []Expr {
	lead := c.Partials[1+slices.Index(c.Laplacian, 1)][0]
	return Rewrite(func(e Expr) (Expr, bool) {
		x, pure := pureSecond(e)
		drifts := slices.ContainsFunc(c.Drift, func(d Drift) bool { return slices.Equal(e.Along(), []string{d.Coordinate}) })
		switch {
		case !pure && !drifts || !slices.Contains(fields, e.Name()):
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
	for _, d := range c.Drift {
		sum = add(sum, Scale(d.Weight, differentiate(e, d.Coordinate)))
	}
	return append(jet, sum)
}
