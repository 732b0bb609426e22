package whereabouts

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func BenchmarkLocateTheLongestPath(b *testing.B) {
	folder := b.TempDir() + strings.Repeat("/a", 15000)
	for b.Loop() {
		Locate(folder)
	}
}

func BenchmarkMemoryOf10000Folders(b *testing.B) {
	home := b.TempDir()
	summaries := filepath.Join(home, "memories", "rollout_summaries")
	if err := os.MkdirAll(summaries, 0o700); err != nil {
		b.Fatal(err)
	}
	for i := range 10_000 {
		if err := os.WriteFile(filepath.Join(summaries, fmt.Sprint(i)), fmt.Appendf(nil, "cwd: %s/%d\n", home, i), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		(&CodexMemory{CodexHome: home}).Sources()
	}
}
