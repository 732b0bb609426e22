package markup

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/internal/rawjson"
)

// call is a call as the model wrote it. A value that the markup gives no type
// is a string, and is fitted to the tool's schema like any other argument.
type call struct {
	name      string
	arguments rawjson.Value
}

// block is what could be read of a text that starts with an opener.
type block struct {
	calls []call
	// rest is what follows the last whole call and its frame.
	rest []byte
	// begun is set if rest starts like a call.
	begun bool
}

// whole reports whether the text was calls and nothing else.
func (b block) whole() bool { return len(b.calls) > 0 && len(b.rest) == 0 }

// parse reads text in the dialect that gets furthest.
func parse(text []byte) block {
	best := block{rest: text}
	for _, g := range grammars() {
		if !slices.ContainsFunc(g.openers, func(opener string) bool { return bytes.HasPrefix(text, []byte(opener)) }) {
			continue
		}
		read := g.parse(text)
		if len(read.calls) > len(best.calls) || len(read.calls) == len(best.calls) && read.begun {
			best = read
		}
	}
	return best
}

func (g *grammar) parse(text []byte) block {
	var b block
	for {
		b.rest = text[len(g.frames.Find(text)):]
		var calls []call
		if calls, text, b.begun = g.readCalls(b.rest); len(calls) == 0 {
			return b
		}
		b.calls = append(b.calls, calls...)
	}
}

// readCalls reads one call, or one JSON list of them.
func (g *grammar) readCalls(text []byte) (calls []call, rest []byte, begun bool) {
	if g.call == nil {
		value, rest := cutJSON(text)
		return jsonCalls(value), rest, len(text) > 0 && (text[0] == '{' || text[0] == '[')
	}
	head, text := cut(g.call, text)
	if head == nil {
		return nil, nil, false
	}
	next := bytes.TrimSpace(text)
	begun = len(next) == 0 || bytes.IndexByte([]byte("<{[]"), next[0]) >= 0
	read := g.readArguments
	if g.argument == nil {
		read = cutJSON
	}
	arguments, text := read(text)
	if g.callEnd != nil {
		var end [][]byte
		if end, text = cut(g.callEnd, text); end == nil {
			return nil, nil, begun
		}
	}
	if arguments.Kind() != '{' {
		return nil, nil, begun
	}
	return []call{{string(head[1]), arguments}}, text, true
}

func (g *grammar) readArguments(text []byte) (arguments rawjson.Value, rest []byte) {
	var object rawjson.Object
	seen := map[string]bool{}
	for {
		head, after := cut(g.argument, text)
		if head == nil {
			return object.Value(), text
		}
		name, end := string(bytes.TrimSpace(head[1])), g.argumentEnd.FindIndex(after)
		// An argument that comes twice, or that holds another, has more than one reading.
		if end == nil || seen[name] || g.nested.Match(after[:end[0]]) {
			return nil, nil
		}
		isJSON := len(head) > 2 && len(head[2]) > 0
		object = append(object, rawjson.Member{Name: name, Value: g.value(after[:end[0]], isJSON)})
		text, seen[name] = after[end[1]:], true
	}
}

func (g *grammar) value(text []byte, isJSON bool) rawjson.Value {
	if isJSON && rawjson.Value(text).Valid() {
		return bytes.TrimSpace(text)
	}
	if g.padded {
		text = bytes.TrimSuffix(bytes.TrimPrefix(text, []byte("\n")), []byte("\n"))
	}
	return rawjson.Quote(text).Value()
}

// cut returns the groups of a match at the start of text, or nil, and what follows it.
func cut(pattern *regexp.Regexp, text []byte) (groups [][]byte, rest []byte) {
	if groups = pattern.FindSubmatch(text); groups == nil {
		return nil, text
	}
	return groups, text[len(groups[0]):]
}

func cutJSON(text []byte) (value rawjson.Value, rest []byte) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	read, err := decoder.ReadValue()
	if err != nil {
		return nil, nil
	}
	return rawjson.Value(read), text[decoder.InputOffset():]
}

// jsonCalls reads {"name", "arguments"}, or a list of such objects.
func jsonCalls(value rawjson.Value) (calls []call) {
	values := []rawjson.Value{value}
	if value.Kind() == '[' {
		values = value.Array()
	}
	for _, value := range values {
		object := value.Object()
		name, arguments := object.Get("name"), object.Get("arguments")
		if arguments == nil {
			arguments = object.Get("parameters")
		}
		if arguments.Kind() == '"' {
			arguments = arguments.Unquote()
		}
		if name.Kind() != '"' || !arguments.IsObject() {
			return nil
		}
		calls = append(calls, call{name.Text().String(), arguments})
	}
	return calls
}
