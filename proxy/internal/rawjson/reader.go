package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Reader walks a document once. Every Text and Value that it returns is a slice
// of the document. After its first error it returns empty values and ends every loop.
type Reader struct {
	dec *jsontext.Decoder
	err error

	data []byte
	// start is the decoder's offset of the first byte of data.
	start int
}

// Read has read consume data, which must be exactly one value.
func Read(data []byte, read func(*Reader)) error {
	return Decode(data, &walk{&Reader{data: data}, read})
}

// walk lends json.Unmarshal's decoder to a Reader.
type walk struct {
	reader *Reader
	read   func(*Reader)
}

func (w *walk) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	w.reader.dec = dec
	w.read(w.reader)
	return w.reader.err
}

// Fail stops the reader, unless an earlier error has.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// FailType skips the next value, and stops the reader with an error that says where it is.
func (r *Reader) FailType() {
	r.Value()
	r.Fail(fmt.Errorf("%.100s has the wrong type", r.dec.StackPointer()))
}

// Kind returns the first byte of the next value, or 0 if there is none.
func (r *Reader) Kind() byte {
	if r.err != nil {
		return 0
	}
	return byte(r.dec.PeekKind())
}

// Depth is the number of open objects and arrays.
func (r *Reader) Depth() int { return r.dec.StackDepth() }

// Value reads the next value. Null is an empty one.
func (r *Reader) Value() Value {
	if r.err != nil {
		return nil
	}
	value, err := r.dec.ReadValue()
	r.err = err
	if err != nil || value[0] == 'n' {
		return nil
	}
	end := r.offset()
	return r.data[end-len(value) : end : end]
}

// Text reads a value of any kind, so that a field of an unexpected type never fails the whole document.
func (r *Reader) Text() Text { return r.Value().Text() }

// Span returns, as it was written, the value that read consumes.
func (r *Reader) Span(read func(*Reader)) Value {
	start := r.offset()
	read(r)
	if r.err != nil {
		return nil
	}
	return bytes.TrimLeft(slices.Clip(r.data[start:r.offset()]), ",: \t\r\n")
}

// Members yields each name of the next object. The loop must read the member's value.
func (r *Reader) Members() iter.Seq[Text] {
	return func(yield func(Text) bool) {
		if r.Kind() != '{' {
			r.Value()
			r.Fail(errors.New("expected a JSON object"))
		}
		for r.token(); r.err == nil && r.Kind() != '}'; {
			name := r.Text()
			if bytes.IndexByte(name, '\\') >= 0 {
				name = name.AppendPlain(nil)
			}
			if r.err != nil || !yield(name) {
				return
			}
		}
		r.token()
	}
}

// Elements yields each index of the array that comes next. The loop must read the element.
func (r *Reader) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		r.token()
		for i := 0; r.err == nil && r.Kind() != ']'; i++ {
			if !yield(i) {
				return
			}
		}
		r.token()
	}
}

func (r *Reader) token() {
	if r.err == nil {
		_, r.err = r.dec.ReadToken()
	}
}

// offset returns how much of data has been read.
func (r *Reader) offset() int { return int(r.dec.InputOffset()) - r.start }
