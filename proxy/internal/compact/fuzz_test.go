package compact

import (
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
)

func FuzzPieces(f *testing.F) {
	f.Add([]byte(`Fix it.\nThen \"test\" \ud83d\ude00 中文中文中文中文`), `{"cmd":"ls"}`, uint8(2))
	f.Add([]byte(strings.Repeat("\x80", 40)), "", uint8(0))
	f.Fuzz(func(t *testing.T, text []byte, arguments string, tokens uint8) {
		if !rawjson.Text(text).Value().Valid() {
			return
		}
		parts := []conv.Part{{Text: text}}
		history := []conv.Item{conv.UserSays(parts...), {Kind: conv.CallItem, Call: conv.Call{Arguments: []byte(arguments)}}, {Kind: conv.ResultItem, Parts: parts}}
		taskOf(history, int(tokens))
		entries := transcript(history)
		want, got := plainOf(entries), ""
		for len(entries) > 0 {
			var piece []conv.Part
			if piece, entries = takePiece(entries, int(tokens)); plainOf(piece) == "" {
				t.Fatalf("an empty piece follows %q", got)
			}
			got += plainOf(piece)
		}
		if got != want {
			t.Fatalf("the pieces make %q of %q", got, want)
		}
	})
}

// plainOf joins texts, with U+FFFD for each byte that is not UTF-8.
func plainOf(parts []conv.Part) (plain string) {
	for _, part := range parts {
		plain += string([]rune(part.Text.String()))
	}
	return plain
}
