package app

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"sync/atomic"
	"testing"

	"patchbay/app/editor"
	"patchbay/app/health"
	"patchbay/app/process"
	"patchbay/app/settings"
)

func TestStatusSaysWhetherCodexCanWork(t *testing.T) {
	a := newApp(t)
	want := func(condition health.Condition, kinds ...health.ProblemKind) {
		t.Helper()
		eventually(t, fmt.Sprint(condition, kinds), func() bool {
			status := a.Client.Live(t.Context()).Status
			return status.Condition == condition && slices.EqualFunc(status.Problems, kinds, func(p health.Problem, kind health.ProblemKind) bool {
				return p.Kind == kind && p.Remedy.Action != ""
			})
		})
	}
	want(health.Blocked, health.NoGatewayProblem)
	add(t, a, "work", listing("m"))
	must(a.Editor.AddGateway(t.Context(), settings.Gateway{Name: "off", URL: freeAddress(t)}, editor.Secrets{}))
	want(health.Stopped)
	start(t, a)
	want(health.CodexNotConfigured)
	codex := must(a.Codex())
	must(codex.Configure())
	want(health.Ready)
	must(a.Editor.Use(t.Context(), "off"))
	want(health.Blocked, health.OutageProblem)
	must(a.Editor.RemoveGateway(t.Context(), "off"))
	want(health.Blocked, health.NoActiveGatewayProblem)
	must(a.Editor.Use(t.Context(), "work"))
	check(t, os.WriteFile(codex.Path(), append([]byte("profile = 'old'\n"), must(os.ReadFile(codex.Path()))...), 0o600))
	want(health.Blocked, health.CodexProblem)
}

// cuttableRelay forwards connections to an address until the test cuts them.
func cuttableRelay(t *testing.T, target string) (address string, cut func()) {
	relay := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(must(url.Parse("http://" + target))) }, ErrorLog: log.New(io.Discard, "", 0),
	})
	t.Cleanup(relay.Close)
	return relay.Listener.Addr().String(), relay.CloseClientConnections
}

func TestFollowReconnectsThoughNoFileChanges(t *testing.T) {
	a := newApp(t)
	add(t, a, "work", saying("fine"))
	added := a.Store.State().Discoveries["work"].At
	s, _ := start(t, a)
	eventually(t, "the last write of the start", func() bool { return s.Current().Discoveries["work"].At.After(added) })
	relay, cut := cuttableRelay(t, s.Status().Address)
	check(t, os.WriteFile(process.InfoFile(a.Home), fmt.Appendf(nil, `{"version":1,"data":{"pid":1,"address":%q}}`, relay), 0o600))
	var connections atomic.Int32
	connected := false
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- a.Client.Follow(ctx, func(live health.Live) {
			if live.Status.Running && !connected {
				connections.Add(1)
			}
			connected = live.Status.Running
		})
	}()
	eventually(t, "the connection", func() bool { return connections.Load() == 1 })
	cut()
	eventually(t, "a new connection", func() bool { return connections.Load() == 2 })
	cancel()
	check(t, <-ended)
}
