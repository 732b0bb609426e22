package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"patchbay/app/usage"
	"patchbay/proxy"
	"patchbay/proxy/profile"
)

// Verdict is the outcome of one step of TestGateway.
type Verdict = proxy.Verdict

// TestGateway runs what Codex will need against GATEWAY/MODEL, or against
// GATEWAY's chosen model, and reports each step. It spends about 10,000 tokens,
// keeps what it learns, and replaces a protocol that the gateway lacks.
func (e *Editor) TestGateway(ctx context.Context, target string, report func(Verdict)) error {
	slug, err := e.TestedModel(ctx, target)
	if err != nil {
		return err
	}
	// A first step that finds no endpoint is held back, because the probe can name the real cause.
	var held []Verdict
	begun := false
	err = e.runChecks(ctx, slug, func(v Verdict) {
		if held != nil || !begun && v.WireMissing {
			held = append(held, v)
		} else {
			report(v)
		}
		begun = true
	})
	if err != nil || held == nil {
		return err
	}
	return e.retestWithOtherWire(ctx, slug, held, report)
}

// retestWithOtherWire follows a test whose first step found no endpoint.
func (e *Editor) retestWithOtherWire(ctx context.Context, slug string, held []Verdict, report func(Verdict)) error {
	found, err := e.CheckWire(ctx, slug)
	if err != nil {
		return err
	}
	if found.Better != "" {
		if err := e.FixWire(found); err != nil {
			return err
		}
		report(Verdict{Name: "protocol", Result: proxy.Warn, Detail: fmt.Sprintf("%s, so the protocol is now %s", found.Cause, found.Better)})
		return e.runChecks(ctx, slug, report)
	}
	if found.Missing {
		held[0].Name, held[0].Detail, held[0].Fix = "protocol", found.Cause, "Check the URL's path."
	}
	for _, v := range held {
		report(v)
	}
	return nil
}

func (e *Editor) runChecks(ctx context.Context, slug string, report func(Verdict)) error {
	state := e.store.State()
	recorder := usage.Open(e.home.UsageFolder(), slog.New(slog.DiscardHandler))
	defer recorder.Close()
	var mu sync.Mutex
	var learned []profile.Lesson
	server := &proxy.Server{
		Ledger:  e.store.NewLedger(),
		Observe: recorder.Add,
		Learn: func(lesson profile.Lesson) {
			mu.Lock()
			defer mu.Unlock()
			learned = append(learned, lesson)
		},
	}
	server.SetConfig(e.store.ProxyConfig(state, "", nil))
	err := server.Check(ctx, slug, report)
	return errors.Join(err, e.store.SaveLessons(learned))
}

// TestedModel returns the slug that TestGateway would test.
func (e *Editor) TestedModel(ctx context.Context, target string) (string, error) {
	name, id, _ := strings.Cut(target, "/")
	s, _ := e.home.Current()
	g, err := s.Gateway(name)
	if err != nil {
		return "", err
	}
	if id = cmp.Or(id, g.Model); id != "" {
		return g.Slug(id), nil
	}
	_, err = e.DiscoverGateway(ctx, g)
	for _, m := range e.store.State().ModelsOf(g.Name) {
		if m.Visible() {
			return m.Slug, nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("%s lists no model; name the one to test as %s/MODEL", g.Name, g.Name))
}
