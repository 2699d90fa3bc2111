package problem

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A node is a TOML value that knows its position and, if it is a table, the order of its keys.
type node struct {
	kind     unstable.Kind // Table, Array, or that of a scalar
	text     string        // of a scalar
	names    []string      // of a table's children
	children []*node
	at       position
}

func (n *node) get(name string) *node {
	if i := slices.Index(n.names, name); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) put(name string, child *node) {
	if i := slices.Index(n.names, name); i >= 0 {
		n.children[i] = child
		return
	}
	n.names, n.children = append(n.names, name), append(n.children, child)
}

// ensure returns the child of that name, which it makes if need be.
func (n *node) ensure(name string, kind unstable.Kind, at position) *node {
	if n.get(name) == nil {
		n.put(name, &node{kind: kind, at: at})
	}
	return n.get(name)
}

// without returns a table less the children for which drop is true.
func (n *node) without(drop func(name string) bool) *node {
	rest := &node{kind: n.kind, at: n.at}
	for i, name := range n.names {
		if !drop(name) {
			rest.put(name, n.children[i])
		}
	}
	return rest
}

// number returns the value of an integer or a float.
func (n *node) number() (float64, bool) {
	if n.kind == unstable.Integer {
		whole, err := strconv.ParseInt(n.text, 0, 64)
		return float64(whole), err == nil
	}
	value, err := strconv.ParseFloat(n.text, 64)
	if err != nil { // Go does not read a signed nan.
		value = math.NaN()
	}
	return value, n.kind == unstable.Float
}

// record notes the position of the node and of everything in it.
func (n *node) record(k key, positions map[key]position) {
	positions[k] = n.at
	for i, child := range n.children {
		if n.kind == unstable.Table {
			child.record(k.child(n.names[i]), positions)
		} else {
			child.record(k.item(i), positions)
		}
	}
}

// Limits on a problem file, far above real use.
const (
	maxFileSize = 4 << 20
	maxKeys     = 10_000
	maxValues   = 250_000
	maxNesting  = 16
)

// A treeReader builds nodes from a valid document.
type treeReader struct {
	text   []byte
	offset int      // of the last thing read
	at     position // of the same
	keys   int
	values int
	err    error
}

// readTree parses a TOML document that starts at the position.
func readTree(text []byte, start position) (*node, error) {
	r, root := &treeReader{text: text, at: start}, &node{kind: unstable.Table, at: start}
	var parser unstable.Parser
	parser.Reset(text)
	for table := root; r.err == nil && parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			r.assign(table, expression, 0)
		} else {
			table = r.heading(root, expression)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	// The parser knows syntax and positions; the decoder also knows about repeated keys and ranges of numbers.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, explainTOML(err, text, start)
	}
	return root, nil
}

func explainTOML(err error, text []byte, at position) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	mistake, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return at.errorf("%s", cause)
	}
	at.line, _ = mistake.Position()
	lines := strings.Split(string(text), "\n")
	line := strings.TrimSpace(lines[min(at.line, len(lines))-1])
	switch unquoted := !strings.ContainsAny(line, `"'`); {
	case strings.ContainsAny(line, "“”‘’\u00a0"):
		cause += `; write straight quotes (") and plain spaces`
	case strings.Contains(line, "\r"):
		cause += "; save the file with LF or CRLF line ends"
		line, _, _ = strings.Cut(line, "\r")
	case strings.Contains(line, `\`):
		cause += `; put text that has backslashes in single quotes`
	case strings.Contains(cause, "already") || strings.HasPrefix(line, "["):
	case unquoted && strings.Contains(line, "="), !strings.HasPrefix(line, `"`) && strings.Count(line, "=") > 2:
		cause += `; expressions, and keys such as "x = 0", go in quotes`
	}
	return at.errorf("%s\n    %.120s", cause, line)
}

// advance moves to where a parsed node starts. Arrays have no start of their own.
func (r *treeReader) advance(n *unstable.Node) position {
	for ; r.offset < int(n.Raw.Offset); r.offset++ {
		if r.text[r.offset] == '\n' && !r.at.override {
			r.at.line++
		}
	}
	return r.at
}

// descend follows a dotted key to the table that holds its last part.
func (r *treeReader) descend(table *node, expression *unstable.Node) (*node, string) {
	name := ""
	for parts, depth := expression.Key(), 0; parts.Next() && r.allow(depth); depth++ {
		if depth > 0 {
			table = table.ensure(name, unstable.Table, r.at)
		}
		if table.kind == unstable.Array && len(table.children) > 0 {
			table = table.children[len(table.children)-1]
		}
		name = string(parts.Node().Data)
		r.advance(parts.Node())
		r.keys++
	}
	return table, name
}

func (r *treeReader) allow(depth int) bool {
	if r.err == nil && (depth > maxNesting || r.keys > maxKeys || r.values > maxValues) {
		r.err = r.at.errorf("a problem file may have %d keys and %d values, nested %d deep; keep large tables in data files", maxKeys, maxValues, maxNesting)
	}
	return r.err == nil
}

func (r *treeReader) heading(root *node, expression *unstable.Node) *node {
	parent, name := r.descend(root, expression)
	if expression.Kind == unstable.Table {
		return parent.ensure(name, unstable.Table, r.at)
	}
	array, table := parent.ensure(name, unstable.Array, r.at), &node{kind: unstable.Table, at: r.at}
	array.children = append(array.children, table)
	return table
}

func (r *treeReader) assign(table *node, expression *unstable.Node, depth int) {
	table, name := r.descend(table, expression)
	table.put(name, r.value(expression.Value(), depth))
}

func (r *treeReader) value(parsed *unstable.Node, depth int) *node {
	n := &node{kind: parsed.Kind, text: string(parsed.Data), at: r.advance(parsed)}
	if r.values++; n.kind == unstable.InlineTable {
		n.kind = unstable.Table
	}
	for children := parsed.Children(); children.Next() && r.allow(depth); {
		if n.kind == unstable.Table {
			r.assign(n, children.Node(), depth+1)
		} else {
			n.children = append(n.children, r.value(children.Node(), depth+1))
		}
	}
	return n
}
