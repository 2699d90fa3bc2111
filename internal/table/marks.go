package table

import "bytes"

// markUse records how a column uses the point, or the comma, in its numbers.
type markUse struct {
	decimal  bool   // some number can only have it as its decimal mark
	doubtful string // the first number, such as 1,234, in which it might group thousands
	line     int
}

type marks struct{ point, comma markUse }

func (m *marks) note(number []byte, line int) {
	use := &m.point
	at := bytes.IndexByte(number, '.')
	if at < 0 {
		if use, at = &m.comma, bytes.IndexByte(number, ','); at < 0 {
			return
		}
	}
	if use.decimal && use.line > 0 || len(number)-at != 4 && use.decimal {
		return
	}
	whole := bytes.TrimLeft(number[:at], "+-−")
	switch {
	case len(number)-at != 4, len(whole) == 0, len(whole) > 3, whole[0] == '0', bytes.ContainsAny(number, "eEdD"):
		use.decimal = true
	case use.line == 0:
		use.doubtful, use.line = string(number), line
	}
}

// checkMarks faults each column with a number that could be read a thousand times too small.
func (f *File) checkMarks(columns []marks, delimiter byte) {
	var points, commas, doubtfulCommas bool
	for _, m := range columns {
		points, commas = points || m.point.decimal, commas || m.comma.decimal
		doubtfulCommas = doubtfulCommas || m.comma.line > 0
	}
	// Semicolons are what spreadsheets write where the comma is the decimal mark.
	commas = commas || delimiter == ';' && !points && doubtfulCommas
	for j, m := range columns {
		var use markUse
		switch {
		case m.comma.line > 0 && (!commas || m.point.decimal || points && !m.comma.decimal):
			use = m.comma
		case m.point.line > 0 && (m.comma.decimal || commas && !m.point.decimal):
			use = m.point
		default:
			continue
		}
		f.arrays[j].fault = f.errorf(use.line,
			"column %q: %s is ambiguous, as its mark may be a decimal one or group thousands; save the file with decimal points and no thousands separators",
			f.arrays[j].name, use.doubtful)
	}
}
