package scenario

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"patchbay/proxy"
	"patchbay/proxy/gateway"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

var soakRequests = flag.Int("soak", 600, "requests in TestSoak")

const (
	soakClients = 200
	// Long enough that a healthy stream never meets it on a loaded machine.
	soakStallLimit = 5 * time.Second
)

// soakCase is a way for one request to go. The prompt names it and a nonce; the
// gateway puts the nonce in its answer, which shows up crossed answers.
type soakCase struct {
	name    string
	weight  int
	reply   proxytest.Reply
	status  string // "" means that it must not succeed
	hangsUp bool
	slow    bool
}

func soakCases() []soakCase {
	call := []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"ls"}`}, {Name: "apply_patch", Input: patch}}
	return []soakCase{
		{name: "text", weight: 400, status: "completed"},
		{name: "tools", weight: 300, status: "completed", reply: proxytest.Reply{Reasoning: "Let me look.", Calls: call}},
		{name: "whole", weight: 30, status: "completed", reply: proxytest.Reply{Whole: true}},
		{name: "slow-reader", weight: 30, status: "completed", slow: true},
		{name: "length", weight: 30, status: "incomplete", reply: proxytest.Reply{Finish: proxytest.Length}},
		{name: "cut", weight: 30, reply: proxytest.Reply{Break: proxytest.Cut}},
		{name: "reset", weight: 30, reply: proxytest.Reply{Break: proxytest.Reset}},
		{name: "garbage", weight: 30, reply: proxytest.Reply{Break: proxytest.Garbage}},
		{name: "stall", weight: 3, reply: proxytest.Reply{Break: proxytest.Stall}},
		{name: "endless", weight: 2, reply: proxytest.Reply{Break: proxytest.Endless}},
		{name: "hang-up", weight: 30, hangsUp: true, reply: proxytest.Reply{Break: proxytest.Endless}},
		{name: "error-in-stream", weight: 20, reply: proxytest.Reply{StreamError: proxytest.Outage()}},
		{name: "outage", weight: 20, reply: proxytest.Reply{Error: proxytest.Outage()}},
		{name: "quota", weight: 20, reply: proxytest.Reply{Error: proxytest.Quota()}},
		{name: "overflow", weight: 25, reply: proxytest.Reply{Error: proxytest.Overflow(2, 1)}},
	}
}

type soak struct {
	t                 *testing.T
	deck              []soakCase // each case, as often as its weight
	tools             []byte
	gateways          []*gateway.Gateway
	server            proxy.Server
	client            client
	sent, ended, bad  atomic.Int64
	settingsPublished int
}

// TestSoak runs briefly with the other tests, and at length under scripts/test --soak.
func TestSoak(t *testing.T) {
	goroutines, descriptors := goleak.IgnoreCurrent(), openDescriptors()
	t.Run("load", func(t *testing.T) {
		s, began := newSoak(t), time.Now()
		var heaps []uint64
		for round := range 10 {
			s.round(round, *soakRequests/10)
			heaps = append(heaps, liveHeap()>>10)
		}
		t.Logf("%d requests in %s, %d changes of settings; live heap in KiB after each tenth: %v", s.sent.Load(), time.Since(began), s.settingsPublished, heaps)
		if growth := int64(heaps[9]) - int64(heaps[4]); growth > 8<<10 {
			t.Errorf("the heap grew by %d KiB in the second half", growth)
		}
		s.client.http.CloseIdleConnections()
		waitFor(t, "every request that began to be recorded as over", func() bool { return s.ended.Load() == s.sent.Load() })
	})
	goleak.VerifyNone(t, goroutines)
	waitFor(t, "descriptors to close", func() bool { return openDescriptors() <= descriptors })
}

func newSoak(t *testing.T) *soak {
	s, replies := &soak{t: t, tools: codexTools(t)}, map[string]proxytest.Reply{}
	for _, c := range soakCases() {
		replies[c.name] = c.reply
		for range c.weight {
			s.deck = append(s.deck, c)
		}
	}
	script := func(r *proxytest.Request) proxytest.Reply {
		words := strings.SplitN(r.LastMessage().Text, " ", 3)
		reply := replies[words[0]]
		reply.Text = soakAnswer(words[1])
		return reply
	}
	for _, up := range upstreams() {
		s.gateways = append(s.gateways, up.start(t, up.name, &proxytest.Gateway{Script: script, Forget: true}))
	}
	s.server.Observe = func(r record.Record) {
		if r.State != record.Running {
			s.ended.Add(1)
		}
	}
	s.changeSettings()
	listener := httptest.NewServer(&s.server)
	t.Cleanup(listener.Close)
	s.client = client{url: listener.URL + "/v1", http: &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: soakClients}}}
	return s
}

func soakAnswer(nonce string) string { return "The answer to " + nonce + " and no other." }

// changeSettings makes the next gateway active.
func (s *soak) changeSettings() {
	s.settingsPublished++
	var gateways []*gateway.Gateway
	for i := range s.gateways {
		fresh := *s.gateways[(i+s.settingsPublished)%len(s.gateways)]
		gateways = append(gateways, &fresh)
	}
	config := configure(proxytest.DefaultModel, gateways...)
	config.StallLimit, config.Heartbeat = soakStallLimit, 100*time.Millisecond
	s.server.SetConfig(config)
}

func (s *soak) round(round, requests int) {
	var clients sync.WaitGroup
	var next atomic.Int64
	for range soakClients {
		clients.Go(func() {
			for n := next.Add(1); n <= int64(requests) && s.bad.Load() < 20; n = next.Add(1) {
				if err := s.request(rand.New(rand.NewPCG(uint64(round), uint64(n))), fmt.Sprint(round, "-", n)); err != nil {
					s.bad.Add(1)
					s.t.Error(err)
				}
			}
		})
	}
	for next.Load() < int64(requests) && s.bad.Load() < 20 {
		s.changeSettings()
		time.Sleep(50 * time.Millisecond)
	}
	clients.Wait()
}

func (s *soak) request(random *rand.Rand, nonce string) error {
	c, client := s.deck[random.IntN(len(s.deck))], s.client
	ctx, hangUp := context.WithCancel(s.t.Context())
	defer hangUp()
	client.stream = c.hangsUp || random.IntN(4) > 0
	client.onEvent = func(e event) {
		if c.hangsUp && e.Delta != "" {
			hangUp()
		}
		if c.slow {
			time.Sleep(5 * time.Millisecond)
		}
	}
	req := asking(c.name + " " + nonce + " " + strings.Repeat("padding ", 1<<random.IntN(12)))
	req.Tools, req.CacheKey = s.tools, nonce
	s.sent.Add(1)
	got, err := client.post(ctx, "/responses", req)
	text := got.textOf("message")
	switch {
	case c.hangsUp && ctx.Err() != nil:
		return nil
	case err != nil:
		return fmt.Errorf("%s %s: %w", c.name, nonce, err)
	case c.status == "" && (got.Error.Message == "" || !strings.HasPrefix(soakAnswer(nonce), text)),
		c.status != "" && (got.Status != c.status || text != soakAnswer(nonce) || len(got.calls()) != len(c.reply.Calls)):
		return fmt.Errorf("%s %s: got status %q, text %q and error %q", c.name, nonce, got.Status, text, got.Error.Message)
	}
	return nil
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // the second one empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// openDescriptors is 0 on systems that do not list them.
func openDescriptors() int {
	entries, _ := os.ReadDir("/proc/self/fd")
	return len(entries)
}

func waitFor(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ready(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}
