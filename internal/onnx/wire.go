package onnx

import "google.golang.org/protobuf/encoding/protowire"

// Operator set 13 came with version 7 of the format, in ONNX 1.8.
const irVersion, opsetVersion = 7, 13

// Field numbers from onnx.proto, by message.
const (
	modelIRVersion, modelProducer, modelDoc, modelGraph, modelOpset, modelMetadata = 1, 2, 6, 7, 8, 14
	opsetNumber                                                                    = 2
	entryKey, entryValue                                                           = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeOperator, nodeAttribute              = 1, 2, 4, 5
	attributeName, attributeInt, attributeType                      = 1, 3, 20
	tensorDims, tensorType, tensorName, tensorData                  = 1, 2, 8, 9

	valueName, valueType         = 1, 2
	typeTensor                   = 1
	typeElement, typeShape       = 1, 2
	shapeDimension               = 1
	dimensionSize, dimensionName = 1, 2
)

// Values of TensorProto.DataType, and AttributeProto.INT.
const (
	typeFloat, typeInt64, typeBool, typeDouble = 1, 7, 9, 11
	attributeIsInt                             = 2
)

// A message is a protocol buffer being written. Its methods append a field.
type message []byte

func (m message) number(field protowire.Number, value int) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) text(field protowire.Number, value string) message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// valueInfo describes a tensor whose first dimension is the free number of points.
func valueInfo(name string, element int, further ...int) message {
	shape := message{}.bytes(shapeDimension, message{}.text(dimensionName, "N"))
	for _, size := range further {
		shape = shape.bytes(shapeDimension, message{}.number(dimensionSize, size))
	}
	tensor := message{}.number(typeElement, element).bytes(typeShape, shape)
	return message{}.text(valueName, name).bytes(valueType, message{}.bytes(typeTensor, tensor))
}
