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
	axes                       int
	laplacian, logistic        bool
	a, z, f, constants, stride register
	aCursor, zCursor, cursor   register
}

func addJets(f *file) {
	addJetKind(f, "jetForward", 1, (*jet).forward)
	addJetKind(f, "jetAdjoint", 0, (*jet).adjoint)
}

func addJetKind(f *file, field string, fewestAxes int, rule func(*jet)) {
	for logistic, family := range []string{"", "Logistic"} {
		for laplacians, channel := range []string{"", "Laplacian"} {
			for axes := max(fewestAxes, laplacians); axes <= maxJetAxes; axes++ {
				index := (2*logistic+laplacians)*(maxJetAxes+1) + axes
				f.addWidest(field, index, fmt.Sprint(field, axes, channel, family), widestBundle, func(k *kernel) {
					j := &jet{
						kernel: k, axes: axes, laplacian: laplacians > 0, logistic: logistic > 0,
						a: k.argument("JetArgs_A"), aCursor: k.integer("channel of A"),
						z: k.argument("JetArgs_Z"), zCursor: k.integer("channel of Z"),
						f: k.argument("JetArgs_F"), cursor: k.integer("any channel"),
						constants: k.argument("JetArgs_Constants"), stride: k.argument("JetArgs_Stride"),
					}
					k.sweep(k.argument("JetArgs_Bytes"), []register{j.a, j.z, j.f}, func() { rule(j) })
					k.ret()
				})
			}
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

func (j *jet) weighted(z bundle, c int) bundle { return j.mul(z, j.given(c-1)) }

func (j *jet) slope() bundle {
	f := j.read(j.f)
	if j.logistic {
		return j.fma(f, j.sub(j.given(maxJetAxes+1), f), j.given(maxJetAxes))
	}
	return f
}

// second returns f″, or g if the activation is logistic.
func (j *jet) second() bundle {
	if j.logistic {
		return j.fma(j.read(j.f), j.constant(-2), j.given(maxJetAxes+1))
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

func (j *jet) forward() {
	slope := j.slope()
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
		j.write(a, j.mul(slope, j.fma(j.second(), squares, j.read(z))))
	} else {
		j.write(a, j.fma(j.second(), squares, j.mul(slope, j.read(z))))
	}
}

func (j *jet) adjoint() {
	slope := j.slope()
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
