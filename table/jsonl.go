package table

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

func looksLikeJSON(line []byte) bool {
	line = trim(line)
	return bytes.HasPrefix(line, []byte("{")) || bytes.HasPrefix(line, []byte("[{")) || string(line) == "["
}

// settleJSON makes a column of each key in the sample.
func (r *Reader) settleJSON(content []record) ([]string, error) {
	if first := trim(content[0].text); first[0] == '[' || len(first) == 1 {
		return nil, fmt.Errorf("%s is one JSON document, not JSON Lines; write one object on each line, as jq -c '.[]' does", r.name)
	}
	var names []string
	keys := map[string]int{}
	for i, rec := range content {
		err := eachMember(rec.text, func(key, _ []byte) {
			if _, seen := keys[string(key)]; !seen {
				keys[string(key)] = len(names)
				names = append(names, string(key))
			}
		})
		if err != nil && i == 0 {
			return nil, fmt.Errorf("%s, line %d: %w", r.name, rec.line, err)
		}
	}
	if len(names) == 0 {
		return nil, r.noRows()
	}
	r.layout = layout{separator: jsonLines, width: len(names), keys: keys, named: true}
	r.options.Decimal = '.'
	return names, nil
}

// jsonCells leaves the cell of an absent key empty.
func (l *layout) jsonCells(dst [][]byte, line []byte) ([][]byte, error) {
	dst = append(dst, make([][]byte, l.width)...)
	return dst, eachMember(line, func(key, value []byte) {
		if k, ok := l.keys[string(key)]; ok {
			dst[k] = value
		}
	})
}

var errNotObject = errors.New("the line is not a whole JSON object")

// eachMember walks one object. encoding/json would refuse the NaN and Infinity that
// Python writes, and would lose the order of the keys.
func eachMember(line []byte, visit func(key, value []byte)) error {
	line = bytes.TrimSuffix(trim(line), []byte(","))
	if len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' {
		return errNotObject
	}
	for rest := trim(line[1 : len(line)-1]); len(rest) > 0; {
		key, afterKey, ok := cutJSON(rest, ':')
		if !ok || len(key) == 0 || key[0] != '"' {
			return errNotObject
		}
		value, afterValue, ok := cutJSON(afterKey, ',')
		if !ok || len(value) == 0 {
			return errNotObject
		}
		visit(jsonText(key), jsonText(value))
		rest = afterValue
	}
	return nil
}

// cutJSON cuts text at the first stop that is outside every string and bracket.
func cutJSON(text []byte, stop byte) (before, after []byte, ok bool) {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth < 0 {
				return nil, nil, false
			}
		case c == stop && depth == 0:
			return trim(text[:i]), trim(text[i+1:]), true
		}
	}
	return trim(text), nil, depth == 0 && !inString
}

// jsonText decodes a string, and leaves any other value as it is.
func jsonText(value []byte) []byte {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return value
	}
	if bytes.IndexByte(value, '\\') >= 0 {
		var text string
		if json.Unmarshal(value, &text) == nil {
			return []byte(text)
		}
	}
	return trim(value[1 : len(value)-1])
}
