package problem

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"unicode"
)

// readMended is readTree for a file that may have been through a word processor. Only a line
// that TOML refuses is mended, so a valid file is read exactly as it stands.
func readMended(text []byte, start position) (*node, []byte, error) {
	for budget := maxFileSize; ; { // each try reads the whole text
		root, err := readTree(text, start)
		mistake, failed := errors.AsType[*Error](err)
		if budget -= len(text); !failed || budget < len(text) {
			return root, text, err
		}
		lines := bytes.Split(text, []byte("\n"))
		line := &lines[min(mistake.Line, len(lines))-1]
		mended := mend(string(*line))
		if mended == string(*line) {
			return nil, text, err
		}
		*line = []byte(mended)
		text = bytes.Join(lines, []byte("\n"))
	}
}

// foreignKey finds a key such as ν at the start of a line, which TOML wants in quotes.
var foreignKey = regexp.MustCompile(`^(\s*)(\w*[^\x00-\x7f\PL][\pL\pN_]*)(\s*=)`)

// mend straightens a line's quotes, makes its spaces plain, and quotes a Greek key.
func mend(line string) string {
	return foreignKey.ReplaceAllString(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("“”„", r):
			return '"'
		case strings.ContainsRune("‘’", r):
			return '\''
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, line), `$1"$2"$3`)
}
