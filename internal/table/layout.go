package table

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// layout is how a text file is arranged, as judged from its first records.
type layout struct {
	delimiter byte
	names     [][]byte // nil if there is no header
	header    int      // the line of the names
	commented bool     // the names come from a comment, which may be mere prose
	width     int      // cells that every row must have
	firstRow  int      // index of the first record of data
}

// row is a record split at one delimiter, with the kind of each cell.
type row struct {
	index   int
	cells   [][]byte
	kinds   []cellKind
	numbers int
	texts   int
}

func newRow(index int, cells [][]byte) row {
	r := row{index: index, cells: cells, kinds: make([]cellKind, len(cells))}
	for j, cell := range cells {
		_, r.kinds[j] = parseCell(cell)
		switch r.kinds[j] {
		case numberCell:
			r.numbers++
		case textCell:
			r.texts++
		case missingCell:
		}
	}
	return r
}

// trial is the head of a file split at one delimiter.
type trial struct {
	delimiter byte
	rows      []row // without comments and blank rows
	body      []row // those with numbers, of the width that holds most numbers
	width     int
}

func newTrial(head []record, delimiter byte) trial {
	t := trial{delimiter: delimiter}
	byWidth, numbers := map[int][]row{}, map[int]int{}
	for i, rec := range head {
		if _, isComment := rec.comment(); isComment {
			continue
		}
		r := newRow(i, split(nil, rec.text, delimiter))
		if filled(r.cells) == 0 {
			continue
		}
		t.rows = append(t.rows, r)
		if n := len(r.cells); r.numbers > 0 {
			byWidth[n], numbers[n] = append(byWidth[n], r), numbers[n]+r.numbers
			if n == t.width || numbers[n] > numbers[t.width] {
				t.body, t.width = byWidth[n], n
			}
		}
	}
	return t
}

// glued reports whether most rows have a cell, such as "5;2", that is numbers joined by another delimiter.
func (t trial) glued() bool {
	count := 0
	for _, r := range t.body {
		for j, cell := range r.cells {
			if r.kinds[j] == textCell && newRow(0, bytes.FieldsFunc(cell, isDelimiter)).texts == 0 {
				count++
				break
			}
		}
	}
	return 2*count > len(t.body)
}

// bestTrial picks the first delimiter that splits most lines with numbers into several clean cells.
func bestTrial(head []record) trial {
	var trials []trial
	var most, mostSplit int
	for _, delimiter := range []byte(delimiters) {
		t := newTrial(head, delimiter)
		trials, most = append(trials, t), max(most, len(t.body))
		if t.width > 1 {
			mostSplit = max(mostSplit, len(t.body))
		}
	}
	single := trials[0]
	trials = slices.DeleteFunc(trials, func(t trial) bool { return t.width < 2 || 2*len(t.body) < most || 2*len(t.body) <= mostSplit })
	if len(trials) == 0 {
		return single
	}
	best := trials[max(0, slices.IndexFunc(trials, func(t trial) bool { return !t.glued() }))]
	// Under one name, 1,5 is one number.
	if best.delimiter == ',' && single.width == 1 && len(single.body) == len(single.rows)-1 &&
		single.rows[0].numbers == 0 && single.rows[0].plainNames() == 1 {
		return single
	}
	return best
}

// numericColumns marks the columns in which numbers outnumber text.
func (t trial) numericColumns() []bool {
	numeric := make([]bool, t.width)
	for j := range numeric {
		var count [textCell + 1]int
		for _, r := range t.body {
			count[r.kinds[j]]++
		}
		numeric[j] = count[numberCell] > 0 && count[numberCell] >= count[textCell]
	}
	return numeric
}

// strayTexts counts the row's text cells in numeric columns.
func (r row) strayTexts(numeric []bool) int {
	count := 0
	for j, kind := range r.kinds {
		if kind == textCell && j < len(numeric) && numeric[j] {
			count++
		}
	}
	return count
}

// plainNames counts the cells that read as identifiers, which units and titles mostly do not.
func (r row) plainNames() int {
	count := 0
	for _, cell := range r.cells {
		if identifier.MatchString(withoutUnit(string(cell))) {
			count++
		}
	}
	return count
}

// isUnits reports whether the row, found under the header, has no number but the unit 1.
func (r row) isUnits(numeric []bool) bool {
	for j, kind := range r.kinds {
		if kind == numberCell && string(r.cells[j]) != "1" {
			return false
		}
	}
	stray := r.strayTexts(numeric)
	return stray > r.numbers || r.numbers+r.texts == 0 // a row of dashes is all missing values
}

// detectLayout reports false if no record holds a number.
func detectLayout(head []record) (layout, bool) {
	t := bestTrial(head)
	if len(t.body) == 0 {
		return layout{}, false
	}
	numeric := t.numericColumns()
	first := t.body[max(0, slices.IndexFunc(t.body, func(r row) bool { return r.strayTexts(numeric) == 0 }))]
	above := t.rows[:slices.IndexFunc(t.rows, func(r row) bool { return r.index == first.index })]
	l := layout{delimiter: t.delimiter, width: t.width, firstRow: first.index}

	header, found := t.headerAmong(above, head)
	if found {
		above = slices.DeleteFunc(slices.Clone(above), func(r row) bool { return r.index <= header.index || r.isUnits(numeric) })
	} else {
		// Whatever starts with a number is data, even if it is faulty. The rest is titles.
		above = slices.DeleteFunc(slices.Clone(above), func(r row) bool {
			return r.numbers == 0 && r.texts > 0 || r.kinds[0] == textCell && len(r.cells) != t.width
		})
		header, found = t.headerInComments(head[:first.index])
		l.commented = found
	}
	if len(above) > 0 {
		l.firstRow = above[0].index
	}
	if found {
		l.names, l.header, l.width = header.cells, head[header.index].line, filled(header.cells)
	}
	return l, true
}

// headerAmong picks the names from the rows above the data, which may also hold titles and units.
func (t trial) headerAmong(above []row, head []record) (best row, found bool) {
	used := 0
	for _, r := range t.body {
		used = max(used, filled(r.cells))
	}
	var bestScore []int
	lastEqual := 0 // the index of the last row that scored as well as the best
	for _, r := range above {
		if t.lacksRowName(r, head) {
			r = newRow(r.index, slices.Insert(slices.Clone(r.cells), 0, nil))
		}
		if t.delimiter == ' ' && len(r.cells) != t.width {
			r = t.splitNames(r.index, head[r.index].text)
		}
		fits := len(r.cells) >= used && filled(r.cells) <= t.width
		// A header of the wrong width is still the header, so that the rows are reported against it.
		if r.texts <= r.numbers || !fits && (t.delimiter == ' ' || r.texts < 2 || r.numbers > 0) || r.texts == 1 && used > 2 {
			continue
		}
		if r.numbers > 0 && (r.kinds[0] == numberCell || found || r.plainNames() < r.texts) {
			continue
		}
		score := []int{0, -r.numbers, r.plainNames()}
		if fits {
			score[0] = 1
		}
		// Of equals, the first is the names and the rest are units, unless a gap or its wording makes the first a title.
		order := slices.Compare(score, bestScore)
		if order > 0 || order == 0 && (r.index > lastEqual+1 || sentence.Match(head[best.index].text) && r.namesCoordinate()) {
			best, bestScore, found = r, score, true
		}
		if order >= 0 {
			lastEqual = r.index
		}
	}
	return best, found && (best.numbers == 0 || t.textOnlyIn(best))
}

var sentence = regexp.MustCompile(`^\s*\p{Lu}\p{Ll}+(,? \p{Ll}{2,})+\s*$`)

func (r row) namesCoordinate() bool {
	return slices.ContainsFunc(r.cells, func(cell []byte) bool {
		return slices.Contains([]string{"x", "y", "z", "t"}, strings.ToLower(withoutUnit(string(cell))))
	})
}

// lacksRowName reports whether the row is a header as R writes it: quoted, with no name over the quoted names of the rows.
func (t trial) lacksRowName(r row, head []record) bool {
	quotes := func(r row) int { return bytes.Count(head[r.index].text, []byte{'"'}) / 2 }
	first := t.body[0]
	return len(r.cells) == t.width-1 && r.texts == len(r.cells) && quotes(r) == len(r.cells) &&
		bytes.HasPrefix(head[first.index].text, []byte{'"'}) && quotes(first) < t.width && filled(first.cells) == t.width
}

// textOnlyIn reports whether all of a row's text stands over columns of numbers, as names do.
func (t trial) textOnlyIn(r row) bool { return r.strayTexts(t.numericColumns()) == r.texts }

// headerInComments picks the names from the last comments, as numpy.savetxt and COMSOL write them.
func (t trial) headerInComments(above []record) (best row, found bool) {
	tries := 3 // names, units and a rule
	for i := len(above) - 1; i >= 0 && tries > 0; i-- {
		text, _ := above[i].comment()
		if len(text) == 0 {
			continue
		}
		tries--
		r := t.splitNames(i, text)
		if len(r.cells) != t.width || r.numbers > 0 || r.texts == 0 || bytes.HasSuffix(r.cells[0], []byte(":")) {
			continue
		}
		// The line above wins only if this one looks like its units.
		if !found || i == best.index-1 && r.plainNames() > best.plainNames() {
			best, found = r, true
		}
	}
	return best, found
}

var (
	wideGap      = regexp.MustCompile(`\s{2,}|\t`)
	nameWithUnit = regexp.MustCompile(`\S+(\s+(\([^()]*\)|\[[^\[\]]*\]))?`)
)

// splitNames splits a header that need not use the data's delimiter, into as many names as there are columns if it can.
func (t trial) splitNames(index int, text []byte) row {
	text = bytes.TrimSpace(text)
	var ways [][][]byte
	for _, delimiter := range []byte(delimiters) {
		ways = append(ways, split(nil, text, delimiter))
	}
	ways = append(ways, nameWithUnit.FindAll(text, maxColumns), split(nil, wideGap.ReplaceAll(text, []byte{'\t'}), '\t'))
	for _, cells := range ways {
		if len(cells) == t.width {
			return newRow(index, cells)
		}
	}
	return newRow(index, split(nil, text, t.delimiter))
}

// columnName tidies a header cell. A leading apostrophe is how spreadsheets, and WriteCSV, mark text.
func columnName(cell []byte) string {
	name, marked := strings.CutPrefix(strings.ToValidUTF8(string(cell), "\ufffd"), "'")
	if inner, ok := strings.CutSuffix(name, "'"); marked && ok && identifier.MatchString(inner) {
		return inner
	}
	return name
}
