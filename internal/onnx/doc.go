// Package onnx writes a model as an ONNX file, in the user's units.
//
// The work has three layers. model.go and network.go say what is computed, as expressions that package diff
// differentiates. lower.go and functions.go turn an expression into operators. graph.go and wire.go hold
// those and write them.
//
// A value at the points is a tensor of shape [N], and a network's node one of shape [N, width].
// Only operators that onnxruntime's CPU provider has in the chosen precision are used.
package onnx
