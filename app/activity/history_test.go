package activity

import (
	"os"
	"strings"
	"testing"
	"time"

	"patchbay/proxy/record"
)

func TestHistoryIsBoundedAndSurvivesATornLine(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/v1")); err != nil {
		t.Fatal(err)
	}
	history := OpenHistory(folder)
	defer history.Close()
	save := func(r record.Record) {
		r.Start = time.Unix(2e9+int64(r.ID), 0)
		if err := history.Save(r); err != nil {
			t.Fatal(err)
		}
	}
	save(record.Record{ID: 9, State: record.Completed})
	got := ReadHistory(folder)
	if len(got) != 3 || got[0].State != record.Completed || got[0].Attempts[0].RequestID != "req_1" || got[1].State != record.Cancelled || got[2].ID != 9 {
		t.Fatalf("got %+v", got)
	}

	const last = 5000
	for id := uint64(10); id <= last; id++ {
		save(record.Record{ID: id, State: record.Failed, Error: strings.Repeat("x", 1000)})
	}
	var board Board
	board.Restore(ReadHistory(folder))
	if all, _ := board.Since(0); len(all) != Kept || all[0].ID != last-Kept+1 || board.LastID() != last {
		t.Errorf("%d requests from %d to %d", len(all), all[0].ID, board.LastID())
	}
	// The oldest files are deleted in the background.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		files, _ := os.ReadDir(folder)
		if len(files) <= 2 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%d files are left", len(files))
		}
	}
}
