package sqlitefile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestRowsAreThoseThatSQLiteWrote(t *testing.T) {
	var want []map[string]string
	for i := range 60 {
		if i != 7 {
			want = append(want, map[string]string{"name": fmt.Sprint("行", i), "body": strings.Repeat("ab", i*12), "number": fmt.Sprint((i - 2) * i * i * i * i * i * i)})
		}
	}
	want = append(want, map[string]string{"name": "last", "body": "", "number": "", "late": "here"})
	got, err := Rows("testdata/rows.db", "things")
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v; rows differ:\n%s", err, diff)
	}
	if _, err := Rows("testdata/rows.db", "absent"); err == nil || !strings.Contains(err.Error(), "no table named absent") {
		t.Errorf("a missing table gave %v", err)
	}
}

func TestDamageEndsInAnErrorOrRows(t *testing.T) {
	whole, err := os.ReadFile("testdata/rows.db")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := readTable(bytes.NewReader(whole[:len(whole)/2]), "things"); err == nil {
		t.Error("half a file was read without an error")
	}
	random, refused := rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		damaged := bytes.Clone(whole)
		for range 100 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		if _, err := readTable(bytes.NewReader(damaged), "things"); err != nil {
			refused++
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
