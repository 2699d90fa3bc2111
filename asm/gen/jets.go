package main

import "fmt"

// The Taylor rule of a = f(z) for first derivatives zᵢ and one weighted Laplacian, and its adjoint,
// with bars for derivatives of the loss:
//
//	aᵢ = f′zᵢ                    z̄ᵢ = f′āᵢ + 2f″ā_lap·wᵢzᵢ      z̄_lap = f′ā_lap
//	a_lap = f′z_lap + f″Σwᵢzᵢ²   z̄ = f′ā + f″(Σāᵢzᵢ + ā_lap·z_lap) + f‴ā_lap·Σwᵢzᵢ²
//
// A logistic activation has f′ = c₀ + c₁a − a², and so f″ = g·f′ with g = c₁ − 2a. Its adjoint is the same with
// a's channels in place of z's, g in place of f″ and −2 in place of f‴. It reads neither z nor any derivative.

const maxJetAxes = 4

// jet is the registers of a rule.
type jet struct {
	*kernel
	axes                            int
	laplacian, weighs, logistic     bool
	a, z, f, constants, stride      register
	aCursor, zCursor, cursor, bytes register
}

func addJets(f *file) {
	for i, activation := range activations {
		addShapes(f, "jetForward", i, activation.name, 1, func(j *jet) {
			j.logistic = activation.logistic
			leave, keeps := j.newLabel("leave"), j.argument("JetArgs_Keep")
			j.sweep(j.bytes, []register{j.a, j.z, j.f}, func() { j.forward(activation.at(j.kernel, j.read(j.z), leave), keeps) })
			j.place(leave)
			j.storeInt(j.args.field("JetArgs_Bytes"), j.bytes)
		})
	}
	for i, family := range []string{"adjoint", "logisticAdjoint"} {
		addShapes(f, "jetAdjoint", i, family, 0, func(j *jet) {
			j.logistic = i > 0
			j.sweep(j.bytes, []register{j.a, j.z, j.f}, j.adjoint)
		})
	}
}

// addShapes adds a kernel for each set of channels, at an index of a field of asm.Kernels. The forms are in the order of asm.Form.
func addShapes(f *file, field string, index int, name string, fewestAxes int, describe func(*jet)) {
	for form, suffix := range []string{"", "Weighted", "Laplacian"} {
		for axes := max(fewestAxes, min(form, 1)); axes <= maxJetAxes; axes++ {
			f.addWidest(field, (3*index+form)*(maxJetAxes+1)+axes, fmt.Sprint(name, "Jet", axes, suffix), widestBundle, func(k *kernel) {
				describe(&jet{
					kernel: k, axes: axes, laplacian: form > 0, weighs: form == 1,
					a: k.argument("JetArgs_A"), aCursor: k.integer("channel of A"),
					z: k.argument("JetArgs_Z"), zCursor: k.integer("channel of Z"),
					f: k.argument("JetArgs_F"), cursor: k.integer("any channel"),
					constants: k.argument("JetArgs_Constants"), stride: k.argument("JetArgs_Stride"), bytes: k.argument("JetArgs_Bytes"),
				})
				k.ret()
			})
		}
	}
}

// channel steps to channel c of a and z. It is called for c = 1, 2… in turn.
func (j *jet) channel(c int) (a, z register) {
	return j.walk(j.aCursor, j.a, j.stride, c), j.walk(j.zCursor, j.z, j.stride, c)
}

// seek reads any channel of a tile.
func (j *jet) seek(first register, c int) bundle {
	for n := 1; n <= c; n++ {
		j.walk(j.cursor, first, j.stride, n)
	}
	return j.read(j.cursor)
}

func (j *jet) given(i int) bundle { return bundle{j.broadcast(j.constants.at(i * j.elementBytes))} }

func (j *jet) weighted(z bundle, c int) bundle {
	if j.weighs {
		return j.mul(z, j.given(c-1))
	}
	return z
}

func (j *jet) logisticSlope(a bundle) bundle {
	return j.fma(a, j.sub(j.given(maxJetAxes+1), a), j.given(maxJetAxes))
}

func (j *jet) logisticRatio(a bundle) bundle { return j.fma(a, j.constant(-2), j.given(maxJetAxes+1)) }

// second returns f″ for the adjoint, or g if the activation is logistic.
func (j *jet) second() bundle {
	if j.logistic {
		return j.logisticRatio(j.read(j.f))
	}
	return j.seek(j.f, 1)
}

// third returns f‴, or what stands for it.
func (j *jet) third() bundle {
	if j.logistic {
		return j.constant(-2)
	}
	return j.seek(j.f, 2)
}

// activate writes the value and, unless keeps is 0, the derivatives that the adjoint reads.
// It returns f′ and, for a Laplacian, f″ or g.
func (j *jet) activate(derivative series, keeps register) (slope, second bundle) {
	value := derivative(0)
	j.write(j.a, value)
	if j.logistic {
		if j.laplacian {
			second = j.logisticRatio(value)
		}
		return j.logisticSlope(value), second
	}
	kept := []bundle{derivative(1)}
	if j.laplacian {
		kept = append(kept, derivative(2))
		second = kept[1]
	}
	j.unlessZero(keeps, func() {
		for n, f := range append(kept, derivative(len(kept)+1)) {
			j.write(j.walk(j.cursor, j.f, j.stride, n), f)
		}
	})
	return kept[0], second
}

// forward has the activation in the same loop, whose long chains of arithmetic then hide the rule's loads and stores.
func (j *jet) forward(derivative series, keeps register) {
	slope, second := j.activate(derivative, keeps)
	var squares bundle
	for c := 1; c <= j.axes; c++ {
		a, z := j.channel(c)
		zc := j.read(z)
		if j.laplacian {
			squares = j.sumProduct(j.weighted(zc, c), zc, squares)
		}
		j.write(a, j.mul(slope, zc))
	}
	if !j.laplacian {
		return
	}
	a, z := j.channel(j.axes + 1)
	if j.logistic {
		j.write(a, j.mul(slope, j.fma(second, squares, j.read(z))))
	} else {
		j.write(a, j.fma(second, squares, j.mul(slope, j.read(z))))
	}
}

func (j *jet) adjoint() {
	slope := j.read(j.f)
	if j.logistic {
		slope = j.logisticSlope(slope)
	}
	var coupling, squares, products bundle
	if j.laplacian {
		coupling = j.mul(j.second(), j.seek(j.a, j.axes+1))
		coupling = j.add(coupling, coupling)
	}
	for c := 1; c <= j.axes; c++ {
		a, z := j.channel(c)
		bar, zc := j.read(a), j.read(z)
		products = j.sumProduct(bar, zc, products)
		bar = j.mul(slope, bar)
		if j.laplacian {
			weighted := j.weighted(zc, c)
			squares = j.sumProduct(weighted, zc, squares)
			bar = j.fma(coupling, weighted, bar)
		}
		j.write(a, bar)
	}
	value := j.mul(slope, j.read(j.a))
	if j.laplacian {
		a, z := j.channel(j.axes + 1)
		bar := j.read(a)
		products = j.fma(bar, j.read(z), products)
		value = j.fma(j.mul(bar, squares), j.third(), value)
		j.write(a, j.mul(slope, bar))
	}
	if j.axes > 0 {
		value = j.fma(products, j.second(), value)
	}
	j.write(j.a, value)
}
