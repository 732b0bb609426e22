package usage

import (
	"bytes"
	"testing"

	"patchbay/proxy/record"
)

func FuzzReadLine(f *testing.F) {
	f.Add([]byte("1772366400\tb\tsmall\tturn\tcompleted\t50000\t\t\t200\t0\t10000000\t/shop\t1\t\t1\t500000\t200\t4000000\t.\r\n"), false)
	f.Add([]byte("1772366400\ta\tbig\tturn\tfailed\t\t\t\t\t\t\t.\n"), true)
	f.Add([]byte("1772366400\ta\tbig\tturn\tcompleted\t-5\t0\t0\t1\t0\t-9\t.\n"), true)
	f.Fuzz(func(t *testing.T, text []byte, isOld bool) {
		version := formatVersion
		if isOld {
			version = 1
		}
		var l line
		if !l.parse(text, version) {
			return
		}
		l.group("2026-03-01")
		got, ok := l.totals()
		// A negative figure would give a budget back what was spent.
		if ok && (got.Requests != 1 || min(got.Tokens.Input, got.Tokens.Cached, got.Tokens.Output, got.nanodollars) < 0) {
			t.Fatalf("the line counts as %+v", got)
		}
		if torn := bytes.TrimRight(text, "\r\n"); l.parse(torn[:len(torn)-1], version) {
			t.Fatal("a torn line was taken for a whole one")
		}
	})
}

func FuzzWriteLine(f *testing.F) {
	f.Add("vendor/model", "/work/a\tb\n.", int64(50000), int64(-1))
	f.Fuzz(func(t *testing.T, model, folder string, input, output int64) {
		attempt := record.Attempt{Gateway: "g", Model: model, State: record.Completed, Usage: &record.Usage{Input: input, Output: output}}
		text := formatLines(record.Record{Project: folder, Attempts: []record.Attempt{attempt}})[0]
		var l line
		if bytes.Count(text, []byte("\n")) != 1 || !l.parse(text, formatVersion) {
			t.Fatalf("%q is not one whole line", text)
		}
		if got, ok := l.totals(); !ok || got.Tokens.Input != max(input, 0) || got.Tokens.Output != max(output, 0) {
			t.Fatalf("%q counts as %+v", text, got)
		}
	})
}
