package e2e

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

type usageTotals struct {
	Requests   int `json:"requests"`
	Failed     int `json:"failed_requests"`
	Unmetered  int `json:"unmetered_requests"`
	Estimated  int `json:"estimated_requests"`
	Input      int `json:"input_tokens"`
	Cached     int `json:"cached_tokens"`
	CacheWrite int `json:"cache_write_tokens"`
	Output     int `json:"output_tokens"`
	Reasoning  int `json:"reasoning_tokens"`
}

// mixedReply is the nth of a run of texts, calls, capped answers, refusals and answers with no count.
func mixedReply(n int, wire profile.Wire) proxytest.Reply {
	used := &proxytest.Usage{Input: 5000 + 37*n, Cached: 3 * n, Output: 100 + n%91, Reasoning: n % 50}
	if wire == profile.Anthropic {
		used.CacheWrite, used.Reasoning = n, 0
	}
	switch {
	case n%20 == 0:
		return proxytest.Reply{Error: proxytest.Overflow(9, 8)}
	case n%20 == 1 && wire == profile.Chat:
		return proxytest.Reply{Text: "uncounted", NoUsage: true}
	case n%20 == 2:
		return proxytest.Reply{Text: "capped", Finish: proxytest.Length, Usage: used}
	case n%5 == 3:
		return proxytest.Reply{Calls: []proxytest.Call{{Name: "look", Arguments: "{}"}}, Usage: used}
	}
	return proxytest.Reply{Reasoning: "hm", Text: "done", Usage: used}
}

// These are Patchbay's estimates for a request that the gateway answers with no count.
const estimatedInput, estimatedOutput = 20, 2

func (u *usageTotals) add(reply proxytest.Reply) {
	u.Requests++
	switch {
	case reply.Error != nil:
		u.Failed++
	case reply.NoUsage:
		u.Estimated, u.Input, u.Output = u.Estimated+1, u.Input+estimatedInput, u.Output+estimatedOutput
	default:
		used := reply.Usage
		u.Input, u.Cached, u.CacheWrite = u.Input+used.Input, u.Cached+used.Cached, u.CacheWrite+used.CacheWrite
		u.Output, u.Reasoning = u.Output+used.Output, u.Reasoning+used.Reasoning
	}
}

func TestTotalsEqualWhatTheGatewaysReported(t *testing.T) {
	t.Parallel()
	const requests, clients = 1000, 8
	h, wires := newHome(t), proxytest.Wires()
	var mu sync.Mutex
	var want usageTotals
	for _, wire := range wires {
		h.addGateway(string(wire), wire, &proxytest.Gateway{Forget: true, Script: func(r *proxytest.Request) proxytest.Reply {
			n, _ := strconv.Atoi(strings.TrimSpace(r.LastMessage().Text))
			reply := mixedReply(n, wire)
			mu.Lock()
			defer mu.Unlock()
			want.add(reply)
			return reply
		}})
		h.run("model", "set", string(wire)+"/coder", "prices", "3/15/0.3/3.75")
	}
	proxy, c := h.serve(), h.client()
	var all sync.WaitGroup
	for first := range clients {
		all.Go(func() {
			for n := first; n < requests; n += clients {
				c.call("POST", "/v1/responses", fmt.Sprintf(
					`{"model":"%s/coder","input":"%d","stream":%t,"tools":[{"type":"function","name":"look","parameters":{"type":"object"}}]}`, wires[n%3], n, n%7 > 1))
			}
		})
	}
	all.Wait()
	proxy.stop(t)

	var got struct {
		Total struct {
			usageTotals
			Cost float64 `json:"cost_usd"`
		} `json:"total"`
	}
	check(t, json.Unmarshal([]byte(h.run("usage", "--json")), &got))
	wantEqual(t, "requests at the gateways", want.Requests, requests)
	wantEqual(t, "totals", got.Total.usageTotals, want)
	cost := (3*float64(want.Input-want.Cached-want.CacheWrite) + 15*float64(want.Output) + 0.3*float64(want.Cached) + 3.75*float64(want.CacheWrite)) / 1e6
	if math.Abs(got.Total.Cost-cost) > 1e-6 {
		t.Errorf("cost %v, want %v", got.Total.Cost, cost)
	}
	wantEqual(t, "lines of CSV", strings.Count(h.run("usage", "--csv"), "\n"), 1+len(wires))
}
