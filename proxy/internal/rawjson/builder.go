package rawjson

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Builder appends JSON. Unlike an encoder it does not scan raw values again.
// Names are literals that need no escaping; an empty name means an array
// element or a top-level value.
type Builder struct {
	buf     []byte
	closers []byte
	// shares is set for a body, whose long values stay where they are. Its pieces come before buf.
	shares bool
	pieces [][]byte
}

const (
	// leastShared is the length from which pointing to a value costs less than copying it.
	leastShared = 256
	pieceSize   = 16 << 10
)

// NewBody returns a builder that does not copy long values. They must not change
// while its result, which only Pieces gives, is in use.
func NewBody() *Builder { return &Builder{shares: true} }

// Pieces returns what has been built, to be sent one after another.
func (b *Builder) Pieces() [][]byte { return append(b.pieces, b.buf) }

// Bytes returns what has been built.
func (b *Builder) Bytes() Value { return b.buf }

// Grow makes room for n more bytes.
func (b *Builder) Grow(n int) { b.buf = slices.Grow(b.buf, n) }

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() { b.buf, b.closers = b.buf[:0], b.closers[:0] }

// Plain appends text that stands between JSON values, such as event framing.
func (b *Builder) Plain(text string) *Builder {
	b.buf = append(b.buf, text...)
	return b
}

func (b *Builder) begin(name string) {
	if len(b.closers) > 0 {
		if last := b.buf[len(b.buf)-1]; last != '{' && last != '[' {
			b.buf = append(b.buf, ',')
		}
	}
	if name != "" {
		b.buf = append(append(append(b.buf, '"'), name...), '"', ':')
	}
}

func (b *Builder) open(name string, opener, closer byte) *Builder {
	b.begin(name)
	b.buf, b.closers = append(b.buf, opener), append(b.closers, closer)
	return b
}

// Object opens an object.
func (b *Builder) Object(name string) *Builder { return b.open(name, '{', '}') }

// Typed opens an object whose first member is its type.
func (b *Builder) Typed(name, kind string) *Builder { return b.Object(name).String("type", kind) }

// Array opens an array.
func (b *Builder) Array(name string) *Builder { return b.open(name, '[', ']') }

// End closes the innermost object or array.
func (b *Builder) End() *Builder {
	last := len(b.closers) - 1
	b.buf, b.closers = append(b.buf, b.closers[last]), b.closers[:last]
	return b
}

// Raw adds a value as it is. An empty one is null.
func (b *Builder) Raw(name string, value Value) *Builder {
	b.begin(name)
	b.appendValue(value)
	return b
}

func (b *Builder) appendValue(value Value) {
	if len(value) == 0 {
		value = Value("null")
	}
	b.appendRaw(value)
}

func (b *Builder) appendRaw(raw []byte) {
	if b.shares && len(raw) >= leastShared {
		last := len(raw) - 1 // it is copied, as begin looks at it
		b.pieces, b.buf, raw = append(b.pieces, b.buf, raw[:last]), b.buf[len(b.buf):], raw[last:]
	}
	if b.shares && cap(b.buf)-len(b.buf) < 2*leastShared {
		// A new piece, since growing this one would copy it.
		b.pieces, b.buf = append(b.pieces, b.buf), make([]byte, 0, pieceSize)
	}
	b.buf = append(b.buf, raw...)
}

// Values adds an array of values.
func (b *Builder) Values(name string, values []Value) *Builder {
	b.Array(name)
	for _, value := range values {
		b.Raw("", value)
	}
	return b.End()
}

// Members adds every member of an object to the open one.
func (b *Builder) Members(object Object) *Builder {
	for _, member := range object {
		b.String("", member.Name).Plain(":").appendValue(member.Value)
	}
	return b
}

// Text adds one string made of pieces.
func (b *Builder) Text(name string, pieces ...Text) *Builder {
	b.begin(name)
	b.buf = append(b.buf, '"')
	for _, piece := range pieces {
		b.appendRaw(piece)
	}
	b.buf = append(b.buf, '"')
	return b
}

// String adds plain text as a string.
func (b *Builder) String(name, plain string) *Builder {
	b.begin(name)
	b.buf, _ = jsontext.AppendQuote(b.buf, plain) // see Quote
	return b
}

// Word adds a literal that needs no escaping as a string.
func (b *Builder) Word(name, word string) *Builder {
	b.begin(name)
	b.buf = append(append(append(b.buf, '"'), word...), '"')
	return b
}

// Quoted adds JSON as a string that holds it.
func (b *Builder) Quoted(name string, value Value) *Builder {
	b.begin(name)
	b.buf, _ = jsontext.AppendQuote(b.buf, value) // see Quote
	return b
}

// Int adds a number.
func (b *Builder) Int(name string, n int64) *Builder {
	b.begin(name)
	b.buf = strconv.AppendInt(b.buf, n, 10)
	return b
}

// Optional adds a value unless it is empty.
func (b *Builder) Optional(name string, value Value) *Builder {
	if len(value) == 0 {
		return b
	}
	return b.Raw(name, value)
}

// OptionalString adds a string unless it is empty.
func (b *Builder) OptionalString(name, plain string) *Builder {
	if plain == "" {
		return b
	}
	return b.String(name, plain)
}
