// Package splice edits TOML as text. Each edit touches only the bytes of the
// key it names, and Remove takes back exactly what Set inserted, so comments,
// spelling, line ends and a byte order mark all survive.
package splice

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const byteOrderMark = "\ufeff"

// Key is the path of a value or table from the root.
type Key []string

// With returns the key of something inside k.
func (k Key) With(parts ...string) Key { return slices.Concat(k, parts) }

func (k Key) String() string { return strings.Join(k, ".") }

func (k Key) within(table Key) bool {
	return len(k) >= len(table) && slices.Equal(k[:len(table)], table)
}

// Document is TOML text under edit. Edits do not check their outcome: parse
// the result with Decode before storing it.
type Document struct {
	bom  string
	text string
}

// New starts an edit of text.
func New(text string) *Document {
	if rest, found := strings.CutPrefix(text, byteOrderMark); found {
		return &Document{bom: byteOrderMark, text: rest}
	}
	return &Document{text: text}
}

func (d *Document) String() string { return d.bom + d.text }

// Decode parses the document. A syntax error names its line.
func (d *Document) Decode() (Table, error) {
	if strings.ContainsRune(d.text, 0) {
		return nil, ErrNotUTF8
	}
	values := map[string]any{}
	err := toml.Unmarshal([]byte(d.text), &values)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	return values, err
}

// ErrNotUTF8 reports the NUL bytes of a file saved as UTF-16.
var ErrNotUTF8 = errors.New("line 1: the text is not UTF-8 (UTF-16?); save it as UTF-8")

// An item is a table header or a key with its value.
type item struct {
	key    Key
	table  Key // the header or inline table that holds it; a header holds itself
	header bool
	inline bool // it stands between braces
	braces bool // its value is an inline table

	start, value, end int // offsets; a header has no value
}

// items lists the document in order, an inline table before its contents.
func (d *Document) items() []item {
	var parser unstable.Parser
	parser.Reset([]byte(d.text))
	var items []item
	var table Key
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			items = d.appendPair(items, node, table, false)
			continue
		}
		key, start, end := readKey(node)
		table = key
		start = len(strings.TrimRight(strings.TrimRight(d.text[:start], " \t"), "["))
		end = len(d.text) - len(strings.TrimLeft(strings.TrimLeft(d.text[end:], " \t"), "]"))
		items = append(items, item{key: key, table: key, header: true, start: start, end: end})
	}
	return items
}

func (d *Document) appendPair(items []item, node *unstable.Node, table Key, inline bool) []item {
	key, start, keyEnd := readKey(node)
	pair := item{
		key:    table.With(key...),
		table:  table,
		inline: inline,
		braces: node.Value().Kind == unstable.InlineTable,
		start:  start,
		value:  len(d.text) - len(strings.TrimLeft(d.text[keyEnd:], " \t=")),
		end:    int(node.Raw.Offset + node.Raw.Length),
	}
	items = append(items, pair)
	// No edit reaches deeper, and the keys of a deep nest would cost quadratic memory.
	const deepestEdit = 4
	if pair.braces && len(pair.key) < deepestEdit {
		for children := node.Value().Children(); children.Next(); {
			items = d.appendPair(items, children.Node(), pair.key, true)
		}
	}
	return items
}

func readKey(node *unstable.Node) (key Key, start, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if key == nil {
			start = int(part.Raw.Offset)
		}
		key = append(key, string(part.Data))
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return key, start, end
}

func last(items []item, match func(item) bool) (item, bool) {
	for _, it := range slices.Backward(items) {
		if match(it) {
			return it, true
		}
	}
	return item{}, false
}

func pairAt(items []item, key Key) (item, bool) {
	return last(items, func(it item) bool { return !it.header && slices.Equal(it.key, key) })
}

// Raw returns the value at key as it is spelled, or "" if there is none.
func (d *Document) Raw(key Key) string {
	pair, _ := pairAt(d.items(), key)
	return d.text[pair.value:pair.end]
}
