// Package geom holds domains, the places in them, and samplers for those places. It knows numbers only.
//
// A point has one value for every axis of its [Domain], whether space, time or an input. Shapes cut the
// space axes alone. A [Region] is a union of pieces, and each piece is a patch (a box, a segment, an arc or
// a sphere, times ranges of the remaining axes) with tests that cut parts of it away. Curves are trimmed
// once, so that their lengths and ends are exact; surfaces and volumes are sampled by rejection. A region may
// instead be a [List] of points.
//
// A point is on the boundary if a small step against the normal lands in the domain and a small step along
// it does not. That one rule leaves no sliver where two outlines coincide. Every tolerance is a fraction of
// its axis's range, so that nothing depends on units.
//
// Domains and regions never change once made, and are safe for concurrent use. A [Sampler] is not.
package geom
