package settings

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// entry is one key or table header in a settings file.
type entry struct {
	gateway string // the name of the [[gateway]] it stands in, or the folder of the [[project]]
	path    []string
	offset  int
	above   []string // the comment lines before it
	beside  string   // the comment on its own line
}

func (e *entry) id() string {
	return strings.ToLower(e.gateway + "\x00" + strings.Join(e.path, "\x00"))
}

// layout says where things stand in a file, which the TOML decoder forgets. It
// lets errors name a line and lets comments survive a change.
type layout struct {
	text    []byte
	entries []*entry
	closing []string // comments after the last entry
}

func outline(text []byte) layout {
	l := layout{text: text}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset(text)
	var table []string
	var gatewayStart int
	var gateway string
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.Comment {
			l.closing = append(l.closing, strings.TrimSpace(string(node.Data)))
			continue
		}
		e := newEntry(node, table)
		e.above, l.closing = l.closing, nil
		if node.Kind != unstable.KeyValue {
			table = e.path
		}
		if node.Kind == unstable.ArrayTable {
			gatewayStart, gateway = len(l.entries), ""
		}
		l.entries = append(l.entries, e)
		namesItsTable := slices.Equal(e.path, []string{"gateway", "name"}) || slices.Equal(e.path, []string{"project", "folder"})
		if namesItsTable && node.Kind == unstable.KeyValue {
			gateway = strings.TrimSpace(string(node.Value().Data))
			for _, earlier := range l.entries[gatewayStart:] {
				earlier.gateway = gateway
			}
		} else if e.path[0] == "gateway" || e.path[0] == "project" {
			e.gateway = gateway
		}
	}
	return l
}

func newEntry(node *unstable.Node, table []string) *entry {
	e := &entry{}
	if node.Kind == unstable.KeyValue {
		e.path = slices.Clone(table)
	}
	for key := node.Key(); key.Next(); {
		e.path = append(e.path, string(key.Node().Data))
		e.offset = int(key.Node().Raw.Offset)
	}
	if next := node.Next(); next != nil && next.Kind == unstable.Comment {
		e.beside = strings.TrimSpace(string(next.Data))
	}
	return e
}

// lineOf returns the line of path, or of the nearest thing that holds it, or 0.
// An empty gateway matches any.
func (l layout) lineOf(gateway string, path []string) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		for _, e := range slices.Backward(l.entries) {
			if (gateway == "" || e.gateway == gateway) && slices.EqualFunc(e.path, path, strings.EqualFold) {
				return 1 + bytes.Count(l.text[:e.offset], []byte("\n"))
			}
		}
	}
	return 0
}

// annotate copies the comments into freshly encoded text, where every entry
// has one line. Those whose entry is gone move to the end.
func (l layout) annotate(fresh []byte) []byte {
	commented := map[string]*entry{}
	for _, e := range l.entries {
		if e.above != nil || e.beside != "" {
			commented[e.id()] = e
		}
	}
	var out []byte
	done := 0
	for _, e := range outline(fresh).entries {
		old := commented[e.id()]
		if old == nil {
			continue
		}
		start := bytes.LastIndexByte(fresh[:e.offset], '\n') + 1
		end := e.offset + bytes.IndexByte(fresh[e.offset:], '\n')
		out = appendLines(append(out, fresh[done:start]...), old.above...)
		out = append(out, fresh[start:end]...)
		if old.beside != "" {
			out = append(out, " "+old.beside...)
		}
		done = end
		old.above, old.beside = nil, ""
	}
	out = append(out, fresh[done:]...)
	for _, e := range l.entries {
		out = appendLines(appendLines(out, e.above...), e.beside)
	}
	return appendLines(out, l.closing...)
}

func appendLines(out []byte, lines ...string) []byte {
	for _, line := range lines {
		if line != "" {
			out = append(out, line+"\n"...)
		}
	}
	return out
}
