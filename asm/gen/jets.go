package main

import "fmt"

// The Taylor rule of a = f(z) for first derivatives zᵢ and one weighted Laplacian, and its adjoint,
// with bars for derivatives of the loss:
//
//	aᵢ = f′zᵢ                    z̄ᵢ = f′āᵢ + 2f″ā_lap·wᵢzᵢ      z̄_lap = f′ā_lap
//	a_lap = f′z_lap + f″Σwᵢzᵢ²   z̄ = f′ā + f″(Σāᵢzᵢ + ā_lap·z_lap) + f‴ā_lap·Σwᵢzᵢ²

const maxJetAxes = 4

// jet is the registers of a rule.
type jet struct {
	*kernel
	axes                      int
	laplacian                 bool
	a, z, f, weights          register
	aStride, zStride, fStride register
	aCursor, zCursor, cursor  register
}

func addJets(f *file) {
	for axes := 1; axes <= maxJetAxes; axes++ {
		addJet(f, "jetForward", axes, false, (*jet).forward)
	}
	for axes := 1; axes <= maxJetAxes; axes++ {
		addJet(f, "jetForward", axes, true, (*jet).forward)
	}
	for axes := 0; axes <= maxJetAxes; axes++ {
		addJet(f, "jetAdjoint", axes, false, (*jet).adjoint)
	}
	for axes := 1; axes <= maxJetAxes; axes++ {
		addJet(f, "jetAdjoint", axes, true, (*jet).adjoint)
	}
}

func addJet(f *file, field string, axes int, laplacian bool, rule func(*jet)) {
	index, name := axes, fmt.Sprint(field, axes)
	if laplacian {
		index, name = index+maxJetAxes+1, name+"Laplacian"
	}
	f.addWidest(field, index, name, widestBundle, func(k *kernel) {
		j := &jet{
			kernel: k, axes: axes, laplacian: laplacian,
			a: k.argument("JetArgs_A"), aStride: k.argument("JetArgs_AStride"), aCursor: k.integer("channel of A"),
			z: k.argument("JetArgs_Z"), zStride: k.argument("JetArgs_ZStride"), zCursor: k.integer("channel of Z"),
			f: k.argument("JetArgs_F"), fStride: k.argument("JetArgs_FStride"), cursor: k.integer("any channel"),
			weights: k.argument("JetArgs_Weights"),
		}
		k.sweep(k.argument("JetArgs_Bytes"), []register{j.a, j.z, j.f}, func() { rule(j) })
		k.ret()
	})
}

// channel steps to channel c of a and z. It is called for c = 1, 2… in turn.
func (j *jet) channel(c int) (a, z register) {
	return j.walk(j.aCursor, j.a, j.aStride, c), j.walk(j.zCursor, j.z, j.zStride, c)
}

// seek reads any channel of a tile.
func (j *jet) seek(first, stride register, c int) bundle {
	for n := 1; n <= c; n++ {
		j.walk(j.cursor, first, stride, n)
	}
	return j.read(j.cursor)
}

func (j *jet) weighted(z bundle, c int) bundle {
	return j.mul(z, bundle{j.broadcast(j.weights.at((c - 1) * j.elementBytes))})
}

func (j *jet) forward() {
	slope := j.read(j.f)
	var squares bundle
	for c := 1; c <= j.axes; c++ {
		a, z := j.channel(c)
		zc := j.read(z)
		if j.laplacian {
			squares = j.sumProduct(j.weighted(zc, c), zc, squares)
		}
		j.write(a, j.mul(slope, zc))
	}
	if j.laplacian {
		a, z := j.channel(j.axes + 1)
		j.write(a, j.fma(j.seek(j.f, j.fStride, 1), squares, j.mul(slope, j.read(z))))
	}
}

func (j *jet) adjoint() {
	slope := j.read(j.f)
	var coupling, squares, products bundle
	if j.laplacian {
		coupling = j.mul(j.seek(j.f, j.fStride, 1), j.seek(j.a, j.aStride, j.axes+1))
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
		value = j.fma(j.mul(bar, squares), j.seek(j.f, j.fStride, 2), value)
		j.write(a, j.mul(slope, bar))
	}
	if j.axes > 0 {
		value = j.fma(products, j.seek(j.f, j.fStride, 1), value)
	}
	j.write(j.a, value)
}
