package sqlitefile

import (
	"bytes"
	"os"
	"testing"
)

// FuzzReadTable overwrites a part of a sound file, since random bytes would seldom get past the header.
func FuzzReadTable(f *testing.F) {
	whole, err := os.ReadFile("testdata/rows.db")
	if err != nil {
		f.Fatal(err)
	}
	for page := range uint16(4) {
		f.Add(page, uint16(0), []byte{interiorPage, 0, 0, 0xff, 0xff})
	}
	f.Add(uint16(0), uint16(16), []byte{0, 1})
	sound, _ := open(bytes.NewReader(whole))
	f.Fuzz(func(t *testing.T, page, offset uint16, damage []byte) {
		file := bytes.Clone(whole)
		copy(file[(int(page)*sound.pageSize+int(offset)%sound.pageSize)%len(file):], damage)
		rows, err := readTable(bytes.NewReader(file), "things")
		if bytes.Equal(file, whole) && (err != nil || len(rows) != 60) {
			t.Fatalf("the sound file gave %d rows and %v", len(rows), err)
		}
		size := 0
		for _, row := range rows {
			size += len(row["body"])
		}
		if err == nil && size > 2*len(file) {
			t.Fatalf("%d bytes of text came from a file of %d", size, len(file))
		}
	})
}
