package upstream

import (
	"testing"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

func TestNegativeCountsAreEstimated(t *testing.T) {
	request := &conv.Request{Items: []conv.Item{conv.UserSays(conv.Say("Go on."))}}
	got := withEstimates(&record.Usage{Input: -1, Output: -1}, request, 40)
	if got.Input != int64(request.Tokens()) || got.Output != 10 || !got.Estimated {
		t.Errorf("got %+v", got)
	}
}
