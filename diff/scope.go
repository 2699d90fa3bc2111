package diff

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// Axis declares a coordinate.
type Axis struct {
	Name string `json:"name"`
	// Min and Max are its range. Where they differ, differentiating across a jump is refused.
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	// Space is set for the coordinates that lap and dn span.
	Space bool `json:"space"`
}

// Scope holds the names that expressions may use. It is not safe for concurrent use,
// and its names must not change after the first parse.
type Scope struct {
	Axes      []Axis
	Fields    []string
	Variables []string
	// Definitions are named expressions, which may use each other in any order.
	Definitions map[string]string
	// Cumulative makes MaxWork a limit on all that is parsed, and not on each text.
	Cumulative bool

	spellings map[string]string // the declared names, also by their plain forms
	work      int
	resolved  map[string]Expr
	pending   []string // definitions being parsed, outermost first
	used      map[string]bool
	depth     int
}

var normalNames = []string{"nx", "ny", "nz"}

// Reserved reports whether name is built in. Functions are known by the bracket
// that follows them, but their names are kept too, except for d, integral and mean.
func Reserved(name string) bool {
	return name == "pi" || name == "π" || slices.Contains(normalNames, name) ||
		!slices.Contains(unreserved, name) && slices.Contains(callable, name)
}

// Parse reads an expression that has a value at each point, and so no integral. Its error is a *SyntaxError.
func (s *Scope) Parse(text string) (e Expr, err error) {
	err = s.parse(text, func(p *parser) {
		if e = p.whole(); HasIntegral(e) {
			p.fail(token{}, "this uses integral() or mean(), which only an equation or a condition may")
		}
	})
	return e, err
}

// Check returns what is wrong with an expression, which may hold integrals.
func (s *Scope) Check(text string) error { return s.parse(text, func(p *parser) { p.whole() }) }

// ParseRelation reads "left = right". Sides with [HasIntegral] must go through [Integrate] before any other use.
func (s *Scope) ParseRelation(text string) (left, right Expr, err error) {
	left, _, right, err = s.parseSides(text, "=")
	return left, right, err
}

// ParseComparison reads two expressions joined by one of = < <= > >=.
func (s *Scope) ParseComparison(text string) (left Expr, symbol string, right Expr, err error) {
	return s.parseSides(text, "=", "<", "<=", ">", ">=")
}

func (s *Scope) parseSides(text string, symbols ...string) (left Expr, symbol string, right Expr, err error) {
	err = s.parse(text, func(p *parser) {
		left = p.whole()
		if p.next.kind == tokenEnd {
			p.fail(p.next, "two sides joined by %s are needed, as in u = 0", strings.Join(symbols, " or "))
		}
		if !p.accept(symbols...) {
			p.unexpected()
		}
		symbol = p.previous.text
		right = p.whole()
	})
	return left, symbol, right, err
}

// Used reports whether any text parsed so far has mentioned the name.
func (s *Scope) Used(name string) bool { return s.used[name] }

func (s *Scope) parse(text string, read func(*parser)) (err error) {
	if s.used == nil {
		s.used, s.resolved = map[string]bool{}, map[string]Expr{}
	}
	if !s.Cumulative {
		s.work = 0
	}
	defer func() {
		s.pending, s.depth = nil, 0
		switch cause := recover().(type) {
		case nil:
		case *SyntaxError:
			err = cause
		default:
			panic(cause)
		}
	}()
	s.run(text, "", read)
	return nil
}

func (s *Scope) run(text, definition string, read func(*parser)) {
	p := &parser{scope: s, text: text, definition: definition}
	if len(text) > MaxLength {
		p.fail(token{}, "longer than %d characters", MaxLength)
	}
	p.advance()
	read(p)
	p.finish()
}

func (s *Scope) space() []string {
	var names []string
	for _, axis := range s.Axes {
		if axis.Space {
			names = append(names, axis.Name)
		}
	}
	return names
}

// Integrated returns the coordinates that integral() and mean() span: those of space or, if there are none, t.
func (s *Scope) Integrated() []string {
	if space := s.space(); len(space) > 0 || s.axis("t") < 0 {
		return space
	}
	return []string{"t"}
}

func (s *Scope) axis(name string) int {
	return slices.IndexFunc(s.Axes, func(axis Axis) bool { return axis.Name == name })
}

func (s *Scope) declared() []string {
	names := slices.Concat(s.Fields, s.Variables, slices.Sorted(maps.Keys(s.Definitions)))
	for _, axis := range s.Axes {
		names = append(names, axis.Name)
	}
	return names
}

// name resolves a declared name, or failing that a derivative such as u_xt.
func (p *parser) name(t token) Expr {
	if e, ok := p.lookup(t, t.text); ok {
		return e
	}
	s := p.scope
	if cut := strings.LastIndex(t.text, "_"); cut > 0 && cut+1 < len(t.text) {
		base, letters := t.text[:cut], t.text[cut+1:]
		if e, ok := p.lookup(t, base); ok {
			along := strings.Split(letters, "")
			for i, letter := range along {
				along[i] = s.spelling(letter)
			}
			switch stray := slices.IndexFunc(along, func(letter string) bool { return s.axis(letter) < 0 }); {
			case stray < 0 && e.Has(KindField|KindCoordinate):
				return p.differentiate(t, e, along...)
			case s.axis(letters) >= 0 && len(along) > 1:
				p.fail(t, "a coordinate of several letters needs d(%s, %s)", base, letters)
			case stray >= 0 && e.Has(KindField):
				p.fail(t, "unknown name %q: %s is not a coordinate", t.text, along[stray])
			}
		}
	}
	p.failIfForeign(t)
	if slices.Contains(callable, t.text) && t.text != "d" {
		p.fail(t, "%[1]s is a function: write %[1]s(...)", t.text)
	}
	known := append(s.declared(), "pi")
	for _, axis := range s.Axes {
		for _, field := range s.Fields {
			known = append(known, Field(field, axis.Name).String(), Field(field, axis.Name, axis.Name).String())
		}
	}
	p.fail(t, "unknown name %q%s", t.text, s.nameAdvice(t.text, known))
	return Expr{}
}

func (p *parser) lookup(at token, name string) (Expr, bool) {
	s := p.scope
	name = s.spelling(name)
	s.used[name] = true
	if _, ok := s.Definitions[name]; ok {
		return p.expand(at, name), true
	}
	switch {
	case s.axis(name) >= 0:
		return Coordinate(name), true
	case slices.Contains(s.Fields, name):
		return Field(name), true
	case slices.Contains(s.Variables, name):
		return Variable(name), true
	case name == "pi" || name == "π":
		return Const(math.Pi), true
	}
	return s.normal(name)
}

// normal reads nx, ny and nz: by name where space has those names, and otherwise by position.
func (s *Scope) normal(name string) (Expr, bool) {
	position, space := slices.Index(normalNames, name), s.space()
	switch {
	case position >= 0 && slices.Contains(space, name[1:]):
		return Normal(name[1:]), true
	case position >= 0 && position < len(space) && !slices.Contains(normalNames, "n"+space[position]):
		return Normal(space[position]), true
	}
	return Expr{}, false
}

func (p *parser) expand(at token, name string) Expr {
	s := p.scope
	if e, ok := s.resolved[name]; ok {
		return e
	}
	if start := slices.Index(s.pending, name); start >= 0 {
		p.fail(at, "%s is defined in a cycle: %s → %s", name, strings.Join(s.pending[start:], " → "), name)
	}
	s.pending = append(s.pending, name)
	var e Expr
	s.run(s.Definitions[name], name, func(inner *parser) { e = inner.sum() })
	s.pending, s.resolved[name] = s.pending[:len(s.pending)-1], e
	return e
}
