package activity

import (
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/record"
)

func FuzzReadHistory(f *testing.F) {
	sample, err := os.ReadFile("testdata/v1/requests.v1.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text []byte) {
		latest := map[uint64]record.Record{}
		readLatest(append(text[:len(text):len(text)], "\n{\"id\":9,\"state\":\"completed\"}"...), latest)
		if latest[9].State != record.Completed || len(latest) > Kept {
			t.Fatalf("the line after the damage was read as %+v, among %d", latest[9], len(latest))
		}
		for _, r := range latest {
			if _, err := json.Marshal(r, JSON()); err != nil || r.State == record.Running {
				t.Fatalf("%+v cannot be shown: %v", r, err)
			}
		}
		var board Board
		board.Restore(slices.SortedFunc(maps.Values(latest), byStart))
		if board.LastID() < 9 {
			t.Fatalf("ids would go on from %d", board.LastID())
		}
	})
}
