package rawjson

// ObjectWatcher follows text that grows, and reads each byte at most twice
// however often it is asked whether the text is one whole JSON object.
type ObjectWatcher struct {
	read, depth       int
	inString, escaped bool
	whole, broken     bool
}

// Whole takes the text so far.
func (w *ObjectWatcher) Whole(text []byte) bool {
	for ; w.read < len(text) && !w.broken; w.read++ {
		switch c := text[w.read]; {
		case w.escaped:
			w.escaped = false
		case w.inString:
			w.inString, w.escaped = c != '"', c == '\\'
		case c == ' ', c == '\t', c == '\r', c == '\n':
		case w.whole:
			w.whole, w.broken = false, true
		case c == '"':
			w.inString = true
		case c == '{':
			w.depth++
		case c == '}':
			w.depth--
			if w.depth <= 0 {
				w.whole = Value(text[:w.read+1]).IsObject()
				w.broken = !w.whole
			}
		}
	}
	return w.whole
}
