package rawjson

import (
	"errors"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// longString is the length from which hashing a string costs less than checking it.
	longString = 256
	// mostMarks bounds what is kept of one document.
	mostMarks = 4096
)

var seed = maphash.MakeSeed()

// Memo spares jsontext the long strings that it has checked before. Each request
// of a thread starts with the bytes of the one before it, and checking them would
// be half of the proxy's work. It keeps offsets and hashes, never text, and what
// a Reader returns is the same with or without it. The zero value is ready.
type Memo struct {
	recent [64]atomic.Pointer[[]mark]
	count  atomic.Uint32
}

// mark is a long string, with the hash of the document up to its closing quote.
type mark struct {
	span
	sum uint64
}

// Read is the package's Read, with the help of earlier documents.
func (m *Memo) Read(data []byte, read func(*Reader)) error {
	marks := m.recall(data)
	r := Reader{data: data, hidden: marks, long: new([]span)}
	err := Decode(without(data, marks), &walk{&r, read})
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		syntax.ByteOffset = int64(r.place(int(syntax.ByteOffset)))
	}
	if fresh := *r.long; err == nil && len(fresh) > 0 && len(marks) < mostMarks {
		fresh = fresh[:min(len(fresh), mostMarks-len(marks))]
		marks = slices.Grow(slices.Clip(marks), len(fresh))
		for _, next := range fresh {
			marks = append(marks, markAfter(marks, next, data))
		}
		m.recent[m.count.Add(1)%uint32(len(m.recent))].Store(&marks)
	}
	return err
}

// recall returns the marks of the longest start that data shares with a recent document.
func (m *Memo) recall(data []byte) (known []mark) {
	var tried mark // threads have strings in the same places, and one hash serves them all
	for i := range m.recent {
		earlier := m.recent[i].Load()
		if earlier == nil {
			continue
		}
		marks, n := *earlier, len(known)
		if n >= len(marks) || n > 0 && marks[n-1] != known[n-1] {
			continue
		}
		for _, next := range marks[n:] {
			if next.end >= len(data) || data[next.end] != '"' {
				break
			}
			if tried.span != next.span {
				tried = markAfter(known, next.span, data)
			}
			if tried != next {
				break
			}
			known = marks[:len(known)+1]
		}
	}
	// The rest must be copied, which pays only if it is the smaller part.
	if hiddenSize(known) < len(data)/2 {
		return nil
	}
	return known
}

func markAfter(before []mark, next span, data []byte) mark {
	var last mark
	if len(before) > 0 {
		last = before[len(before)-1]
	}
	// As a string it is hashed in one go; maphash.Bytes takes 128 bytes at a time.
	stretch := data[last.end : next.end+1]
	sum := maphash.Comparable(seed, unsafe.String(&stretch[0], len(stretch)))
	return mark{next, maphash.Comparable(seed, [2]uint64{last.sum, sum})}
}

func hiddenSize(marks []mark) (size int) {
	for _, m := range marks {
		size += m.end - m.start
	}
	return size
}

// without returns data with the marked strings empty.
func without(data []byte, marks []mark) []byte {
	if len(marks) == 0 {
		return data
	}
	rest, at := make([]byte, 0, len(data)-hiddenSize(marks)), 0
	for _, m := range marks {
		rest, at = append(rest, data[at:m.start]...), m.end
	}
	return append(rest, data[at:]...)
}
