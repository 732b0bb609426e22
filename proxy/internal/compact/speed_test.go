package compact

import (
	"strings"
	"testing"

	"patchbay/proxy/internal/conv"
)

func BenchmarkPiecesOfTenMegabytes(b *testing.B) {
	long := conv.Say(strings.Repeat("a line of a log\n", 10<<20/16))
	for b.Loop() {
		for entries := []conv.Part{long}; len(entries) > 0; {
			_, entries = takePiece(entries, 16000)
		}
	}
}
