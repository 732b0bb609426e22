package origins

import (
	"maps"
	"os"
	"testing"
)

func open(t *testing.T, path string) *Folder {
	folder := Open(path, func(err error) {
		if err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(folder.Close)
	return folder
}

func TestVersion1OpensAndATornLineIsSkipped(t *testing.T) {
	path := t.TempDir()
	if err := os.CopyFS(path, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	open(t, path).Save(1<<63, "ba9876543210")
	got := maps.Collect(open(t, path).All())
	if want := (map[uint64]string{255: "0123456789ab", 1 << 63: "ba9876543210"}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAFullFileIsReadBeforeTheNewOne(t *testing.T) {
	const count = 36_000
	folder := open(t, t.TempDir())
	for digest := range uint64(count) {
		folder.Save(digest, "0123456789ab")
	}
	var next uint64
	for digest := range folder.All() {
		if digest != next {
			t.Fatalf("got digest %d, want %d", digest, next)
		}
		next++
	}
	if next != count {
		t.Errorf("read %d origins, want %d", next, count)
	}
}
