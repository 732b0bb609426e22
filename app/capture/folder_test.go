package capture

import (
	"os"
	"strings"
	"testing"
)

func TestCaptureFolderIsBounded(t *testing.T) {
	path := t.TempDir()
	for id := range uint64(10) { // each as a new run of the proxy
		if err := (&Folder{path: path, limit: 350}).Save(id, "../request", make([]byte, 100)); err != nil {
			t.Fatal(err)
		}
	}
	files, _ := os.ReadDir(path)
	if len(files) != 3 || !strings.HasSuffix(files[2].Name(), "-9-request.txt") {
		t.Errorf("left: %v", files)
	}
}
