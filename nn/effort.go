package nn

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/jetpinn/jetpinn/diff"
	"github.com/jetpinn/jetpinn/kernels"
)

// Limits on what a prediction may ask of a model.
const (
	maxEffort = 1_000_000
	// spareBytes is the memory that a predictor may take beyond a multiple of its weights.
	spareBytes = 128 << 20
)

var errEffort = errors.New("this is too large to compile: ask for fewer or lower derivatives, or of fewer members and windows")

// newEffort returns the budget of one Expand. Its unit is about one operation that is built or compiled.
func newEffort() *budget { return &budget{maxEffort, errEffort} }

func parts(exprs []diff.Expr) int64 {
	return int64(len(exprs) + diff.Operations(exprs...))
}

// differentiate charges for a derivative of the expressions.
func (b *budget) differentiate(exprs []diff.Expr, along []string) error {
	const growth = 4 // about the most, in one step
	exprs = slices.Clone(exprs)
	for step, coordinate := range along {
		if err := b.spend(growth * parts(exprs)); err != nil || step == len(along)-1 {
			return err
		}
		for i, e := range exprs {
			if err := b.spend(parts(exprs[i : i+1])); err != nil { // D shares nothing between calls
				return err
			}
			exprs[i] = diff.D(e, coordinate)
		}
	}
	return nil
}

// compile charges for expressions that read so many network outputs. A plan goes through them again for each.
func (b *budget) compile(exprs []diff.Expr, leaves int) error {
	return b.spend(parts(exprs) * int64(1+leaves/16))
}

// carry charges for taking through a network the derivatives that the leaves need of it.
func (b *budget) carry(network *Network, leaves []diff.Expr) error {
	outputs, channels := network.Outputs(), map[string]bool{}
	var include func(along []string) error
	include = func(along []string) error {
		key := strings.Join(along, ",")
		if channels[key] {
			return nil
		}
		channels[key] = true
		// Each layer has code of its own for each channel, which about triples in length with each order.
		layers := int64(len(network.Layers)) * int64(math.Pow(3, float64(len(along))))
		err := cmp.Or(b.spend(parts(network.Inputs)+layers), b.differentiate(network.Inputs, along))
		for i := 0; i < len(along) && err == nil; i++ {
			err = include(slices.Delete(slices.Clone(along), i, i+1))
		}
		return err
	}
	for _, leaf := range leaves {
		if slices.Contains(outputs, leaf.Name()) {
			if err := include(leaf.Along()); err != nil {
				return err
			}
		}
	}
	units := int64(0)
	for _, shape := range network.Shapes() {
		units += int64(shape.Width)
	}
	if units*int64(len(channels))*kernels.RowBytes > 4*spareBytes {
		return errMemory
	}
	return nil
}

var errMemory = errors.New("this needs too much memory: ask for fewer or lower derivatives, or of a smaller model")

// newMemory returns the budget, in bytes, for a predictor's packed weights and one call's arenas.
func (m *Model) newMemory() *budget {
	return &budget{spareBytes + 4*m.weightBytes(), errMemory}
}
