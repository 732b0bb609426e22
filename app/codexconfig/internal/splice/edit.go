package splice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Set gives key a value, spelled as raw. A new key joins its table however
// that is written; its parts must need no quotes.
func (d *Document) Set(key Key, raw string) {
	items := d.items()
	if pair, found := pairAt(items, key); found {
		d.replace(pair.value, pair.end, raw)
		return
	}
	parent := key[:len(key)-1]
	pairIn := func(table Key) string { return key[len(table):].String() + " = " + raw }

	if holder, found := last(items, func(it item) bool { return it.braces && parent.within(it.key) }); found {
		d.insertInline(items, holder, pairIn(holder.key))
		return
	}
	sibling, found := last(items, func(it item) bool { return !it.inline && it.key.within(parent) && parent.within(it.table) })
	switch {
	case found:
		d.insertLineAfter(sibling.end, pairIn(sibling.table))
	case len(parent) > 0:
		d.AppendLine(d.newline() + "[" + parent.String() + "]" + d.newline() + pairIn(parent))
	case strings.HasPrefix(d.text, "#:schema"): // Editors look for it on the first line.
		d.insertLineAfter(0, pairIn(nil))
	default:
		d.replace(0, 0, pairIn(nil)+d.newline())
	}
}

func (d *Document) insertInline(items []item, holder item, pair string) {
	if previous, found := last(items, func(it item) bool { return it.inline && slices.Equal(it.table, holder.key) }); found {
		d.replace(previous.end, previous.end, ", "+pair)
		return
	}
	d.replace(holder.value+1, holder.value+1, pair)
}

// Remove deletes key and all below it. Comments stay.
func (d *Document) Remove(key Key) {
	items := d.items()
	// Backwards, so that the offsets of what remains stay true.
	for i, it := range slices.Backward(items) {
		switch {
		case !it.key.within(key):
		case !it.inline:
			d.removeExpression(it)
		case !it.table.within(key): // Otherwise it goes with its braces.
			d.removeInline(items[:i], it)
		}
	}
}

func (d *Document) removeExpression(it item) {
	start, end := d.lineStart(it.start), d.lineEnd(it.end)
	if comment := strings.IndexByte(d.text[it.end:end], '#'); comment >= 0 {
		d.replace(it.start, it.end+comment, "")
		return
	}
	if above := d.beforeNewline(start); it.header && start > 0 && d.lineStart(above) == above {
		start = above // This is the blank line that sets a table apart.
	}
	d.removeLines(start, end)
}

func (d *Document) removeInline(earlier []item, it item) {
	if previous, found := last(earlier, func(other item) bool { return other.inline && slices.Equal(other.table, it.table) }); found {
		d.replace(previous.end, it.end, "")
		return
	}
	end := it.end
	if rest, comma := strings.CutPrefix(strings.TrimLeft(d.text[end:], " \t\r\n"), ","); comma {
		end = len(d.text) - len(rest)
	}
	d.replace(it.start, end, "")
}

// CommentOut turns key and all below it into comments that begin with marker.
// Comments marked earlier lose their mark, so that Uncomment revives the newest.
func (d *Document) CommentOut(key Key, marker string) error {
	if it, found := last(d.items(), func(it item) bool { return it.inline && it.key.within(key) && !it.table.within(key) }); found {
		return fmt.Errorf("line %d: %s is in the way; rename or remove it", strings.Count(d.text[:it.start], "\n")+1, key)
	}
	d.replaceMarker(marker, "# ")
	for _, it := range slices.Backward(d.items()) {
		if !it.inline && it.key.within(key) {
			start := d.lineStart(it.start)
			d.replace(start, it.end, marker+strings.ReplaceAll(d.text[start:it.end], "\n", "\n"+marker))
		}
	}
	return nil
}

// Uncomment undoes CommentOut.
func (d *Document) Uncomment(marker string) { d.replaceMarker(marker, "") }

func (d *Document) replaceMarker(marker, with string) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(d.text))
	var marked []int
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.Comment && strings.HasPrefix(string(node.Data), marker) {
			marked = append(marked, int(node.Raw.Offset))
		}
	}
	for _, at := range slices.Backward(marked) {
		d.replace(at, at+len(marker), with)
	}
}
