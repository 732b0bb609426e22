package words

import (
	"slices"
	"testing"
	"time"

	"patchbay/app/activity"
)

func TestOnlyThreadsThatGoElsewhereAreListed(t *testing.T) {
	now := time.Now()
	var got []string
	for _, other := range OtherModels([]activity.Thread{
		{At: now, Requested: "patchbay", Model: "local/small"},
		{At: now, Requested: "local/small", Model: "local/small"},
		{At: now, Requested: "patchbay", Model: "old/active"},
		{At: now, Requested: "patchbay", Model: "old/spare", FallbackFor: "old/active"},
		{At: now.Add(-2 * time.Hour), Requested: "long/ago", Model: "long/ago"},
		{At: now, Requested: "hosted/big", Model: "hosted/big", Project: "/code/shop"},
		{At: now, Requested: "hosted/big", Model: "hosted/big", Project: "/code/shop"},
		{At: now, Requested: "patchbay", Model: "a/spare", FallbackFor: "local/small"},
	}, "local/small", now) {
		got = append(got, other.Model+": "+other.Detail())
	}
	if want := []string{"a/spare: 1 thread, fallback for local/small", "hosted/big: 2 threads in shop, pinned in Codex"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
