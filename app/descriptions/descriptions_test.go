package descriptions

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestVersion1Opens(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	if text, found := Folder(folder).Load("0123abcd"); !found || text != "A red square.\n红色" {
		t.Errorf("got %q", text)
	}
	if _, found := Folder(folder).Load("ffff"); found {
		t.Error("found a description that was never saved")
	}
}

func TestFolderIsPrivateAndBounded(t *testing.T) {
	folder := t.TempDir()
	for i := range mostKept + 1 {
		path, age := filepath.Join(folder, fmt.Sprint(i, ".json")), time.Duration(i+1)*time.Minute
		if i == 0 {
			age = keptFor + time.Hour
		}
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, time.Time{}, time.Now().Add(-age)) != nil {
			t.Fatal("cannot fill the folder")
		}
	}
	Folder(folder).Save("new", "A blue circle.")
	if entries, _ := os.ReadDir(folder); len(entries) != mostKept || entries[0].Name() != "1.json" {
		t.Errorf("kept %d files, the first of them %s", len(entries), entries[0].Name())
	}
	if info, err := os.Stat(filepath.Join(folder, "new.json")); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, %v", info, err)
	}
}
