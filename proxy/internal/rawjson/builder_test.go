package rawjson

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBodyInPiecesIsTheSameJSON(t *testing.T) {
	build := func(b *Builder) *Builder {
		random := rand.New(rand.NewPCG(1, 2))
		b.Array("")
		for range 500 {
			text := Text(bytes.Repeat([]byte("["), random.IntN(3)*random.IntN(2*leastShared)))
			b.Raw("", text.Value()).Array("").Raw("", text.Value()).Text("", text, nil, text).End()
		}
		return b.End()
	}
	whole := build(new(Builder)).Bytes()
	if !whole.Valid() || !bytes.Equal(slices.Concat(build(NewBody()).Pieces()...), whole) {
		t.Error("the pieces differ from the whole, or that is not JSON")
	}
}

func TestBodyDoesNotCopyLongText(t *testing.T) {
	text := Text(bytes.Repeat([]byte("x"), leastShared))
	pieces := NewBody().Text("", text).Pieces()
	if !slices.ContainsFunc(pieces, func(piece []byte) bool { return len(piece) > 0 && &piece[0] == &text[0] }) {
		t.Error("no piece is the text itself")
	}
}
