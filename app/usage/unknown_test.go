package usage

import (
	"testing"

	"patchbay/proxy/record"
)

func TestUnreportedCacheIsUnknownNotZero(t *testing.T) {
	var total Totals
	count := func(u *record.Usage) {
		total.add(totalsOf(formatLine(record.Record{}, []record.Attempt{{State: record.Completed, Usage: u}})))
	}
	count(&record.Usage{Input: 100, Output: 5, CacheUnknown: true, ReasoningUnknown: true})
	count(nil)
	if row := export(Row{Totals: total}); total.CacheText() != Unknown || row.Cached != nil || row.Reasoning != nil || *row.Input != 100 {
		t.Errorf("got %s and %+v", total.CacheText(), row)
	}
	count(&record.Usage{Input: 100, Cached: 50})
	if got := total.CacheText(); got != "25%" {
		t.Errorf("got %s", got)
	}
}
