package whereabouts

import (
	"strings"
	"testing"
)

func BenchmarkLocateTheLongestPath(b *testing.B) {
	folder := b.TempDir() + strings.Repeat("/a", 15000)
	for b.Loop() {
		Locate(folder)
	}
}
