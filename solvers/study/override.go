package study

import "strings"

// cutSetting cuts KEY=VALUE at the first = outside quotes.
func cutSetting(setting string) (key, value string) {
	key = split(setting, '=')[0]
	_, value, _ = strings.Cut(strings.TrimSpace(setting)[len(key):], "=")
	return key, strings.TrimSpace(value)
}

// split cuts at each separator outside brackets, braces and quotes, and trims the parts.
func split(text string, separator rune) (parts []string) {
	depth, start, quote, escaped := 0, 0, rune(0), false
	for i, c := range text {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			if escaped = quote == '"' && c == '\\'; c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

func keyOf(setting string) string {
	key, _ := cutSetting(setting)
	return key
}
