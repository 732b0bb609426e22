package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"patchbay/app/activity"
	"patchbay/proxy/record"
)

func TestListedRequestHasItsFiguresOrNull(t *testing.T) {
	used := &record.Usage{Input: 100, Cached: 75, Output: 50}
	for want, r := range map[string]record.Record{
		`"tokens_per_second":25,"cache_share":0.75}`:   {Usage: used, Attempts: []record.Attempt{{FirstToken: time.Second, Duration: 3 * time.Second, Usage: used}}},
		`"tokens_per_second":null,"cache_share":null}`: {},
	} {
		if got, err := json.Marshal(listRequest(r), activity.JSON()); err != nil || !strings.HasSuffix(string(got), want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
