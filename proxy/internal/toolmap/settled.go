package toolmap

import (
	"bytes"
	"strings"

	"patchbay/proxy/internal/rawjson"
)

// argumentStream says how much of a call's arguments can be sent while they
// arrive: all that comes before the first value that fitting could change.
type argumentStream struct {
	read, nameStart, nameEnd   int
	inString, escaped, stopped bool
}

func (s *argumentStream) settled(arguments []byte, f *fitter) int {
	for ; s.read < len(arguments) && !s.stopped; s.read++ {
		switch c := arguments[s.read]; {
		case s.escaped:
			s.escaped = false
		case s.inString:
			s.inString, s.escaped, s.nameEnd = c != '"', c == '\\', s.read
		case c == '"':
			s.inString, s.nameStart = true, s.read+1
		case c == ':':
			s.stopped = s.nameEnd < s.nameStart || f.mayChange(rawjson.Text(arguments[s.nameStart:s.nameEnd]).String())
		}
	}
	return s.read
}

// patchStream says how much of a patch can be sent while it arrives: all that
// comes before the first marker that mending could change.
type patchStream struct {
	lineStart, searched int
	stopped             bool
}

func (s *patchStream) settled(patch []byte) int {
	if s.lineStart == 0 && !bytes.HasPrefix(patch, []byte(patchStart+"\n")) {
		n := 0
		for n < min(len(patch), len(patchStart)) && patch[n] == patchStart[n] {
			n++
		}
		return n
	}
	for !s.stopped {
		length := bytes.IndexByte(patch[s.searched:], '\n')
		if length < 0 {
			s.searched = len(patch)
			break
		}
		line := string(patch[s.lineStart : s.searched+length])
		edge, _ := edgeOf(strings.TrimPrefix(line, "+"))
		s.stopped = s.lineStart > 0 && edge != "" || mendFileMarker(line, false) != line
		if !s.stopped {
			s.lineStart = s.searched + length + 1
			s.searched = s.lineStart
		}
	}
	if line := bytes.TrimPrefix(patch[s.lineStart:], []byte("+")); s.stopped || len(line) == 0 || line[0] == '*' {
		return s.lineStart
	}
	return len(patch)
}
