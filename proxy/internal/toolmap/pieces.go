package toolmap

import (
	"bytes"

	"patchbay/proxy/internal/rawjson"
)

// pieces puts a call's arguments together. Most gateways send each piece once,
// but some send everything so far each time, or the whole again at the end.
type pieces struct {
	joined  []byte
	watcher rawjson.ObjectWatcher
	count   int
	dropped bool // a piece was left out
	// latest is the last piece, for as long as each has started with the one before it.
	latest        []byte
	latestWatcher rawjson.ObjectWatcher
}

// add takes the next piece. With repeats set it looks for pieces that repeat earlier ones.
func (p *pieces) add(piece []byte, repeats bool) {
	if len(piece) == 0 {
		return
	}
	if repeats && piece[0] == '{' && p.watcher.Whole(p.joined) {
		if bytes.Equal(piece, p.joined) {
			p.dropped = true
			return
		}
		if p.empty() {
			*p = pieces{dropped: true}
		}
	}
	if repeats && piece[0] == '{' && (p.count == 0 || p.latest != nil) && bytes.HasPrefix(piece, p.latest) {
		p.latest = piece
	} else {
		p.latest = nil
	}
	p.joined, p.count = append(p.joined, piece...), p.count+1
}

// empty reports whether the arguments are {}, which some gateways send ahead of the real ones.
func (p *pieces) empty() bool { return string(p.joined) == "{}" }

// undecided reports whether later pieces may show that the joined ones are the wrong reading.
func (p *pieces) undecided() bool { return p.count > 1 && p.latest != nil || p.empty() }

func (p *pieces) latestIsWhole() bool {
	return p.count > 1 && p.latest != nil && p.latestWatcher.Whole(p.latest)
}

// whole reports whether either reading is one JSON object.
func (p *pieces) whole() bool { return p.watcher.Whole(p.joined) || p.latestIsWhole() }

func (p *pieces) hadRepeats() bool { return p.dropped || len(p.text()) < len(p.joined) }

func (p *pieces) text() []byte {
	if !p.watcher.Whole(p.joined) && p.latestIsWhole() {
		return p.latest
	}
	return p.joined
}
