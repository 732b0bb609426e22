package proxy

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

const (
	turnHeader     = "X-Codex-Turn-Metadata"
	guardianPrefix = "guardian:"
)

func (x *exchange) kind() record.Kind {
	var turn struct {
		RequestKind  string `json:"request_kind"`
		ThreadSource string `json:"thread_source"`
	}
	_ = rawjson.Decode([]byte(x.header.Get(turnHeader)), &turn) // other clients send none
	switch agent := x.header.Get("X-Openai-Subagent"); {
	case agent == "guardian", strings.HasPrefix(x.request.CacheKey, guardianPrefix):
		return record.Guardian
	case x.request.Compact, turn.RequestKind == "compaction":
		return record.Compaction
	case turn.ThreadSource == "thread_title":
		return record.Title
	case agent == "review":
		return record.Review
	case agent != "":
		return record.SubAgent
	}
	return record.Turn
}

// thread identifies the request's thread, or is empty.
func (x *exchange) thread() string {
	return clip(cmp.Or(x.header.Get("Thread-Id"), x.request.CacheKey, x.header.Get("Session-Id")), longestNote)
}

func (x *exchange) route(ctx context.Context) (conv.Outcome, *conv.Error) {
	slug := x.request.Model
	if slug == catalog.ReviewSlug {
		if slug = cmp.Or(x.config.AutoReviewModel, x.parentModel()); slug == "" {
			return conv.Outcome{}, conv.Errorf(record.BadRequest, "Patchbay does not know which model should review this action, as it has not seen the thread that asks. Choose one with `patchbay set auto_review_model GATEWAY/MODEL`.")
		}
		x.note(record.Route, "%s went to %s", catalog.ReviewSlug, slug)
	}
	model, background, err := x.resolve(ctx, slug)
	if err != nil {
		return conv.Outcome{}, unroutable(err)
	}
	if background {
		x.note(record.Route, "Codex's background model %s went to the active model, %s", slug, model.Slug)
		if x.record.Kind == record.Turn || x.record.Kind == record.SubAgent {
			x.record.Kind = record.Background
		}
	}
	outcome, failure := x.failOver(ctx, model)
	if failure != nil && failure.Fault == record.Overflow {
		return x.compactAfterSwitch(model, failure)
	}
	return outcome, failure
}

// resolve finds a slug's model, and waits for the active gateway to list one if it has not yet.
func (x *exchange) resolve(ctx context.Context, slug string) (model *catalog.Model, background bool, err error) {
	model, background, err = x.config.Catalog.Resolve(slug)
	if !errors.Is(err, catalog.ErrNoModel) || x.server.FindModel == nil {
		return model, background, err
	}
	if err := x.server.FindModel(ctx); err != nil {
		return nil, false, err
	}
	x.config = x.server.config.Load()
	return x.config.Catalog.Resolve(slug)
}

func unroutable(err error) *conv.Error {
	return &conv.Error{Fault: record.BadRequest, Status: http.StatusBadRequest, Message: "Patchbay: " + clip(err.Error(), longestMessage)}
}

// parentModel returns the model of the thread that a Guardian request is about.
func (x *exchange) parentModel() string {
	for _, parent := range []string{x.header.Get("X-Codex-Parent-Thread-Id"), strings.TrimPrefix(x.request.CacheKey, guardianPrefix)} {
		if home, known := x.server.memory.threads.Get(parent); known {
			return home.serving
		}
	}
	return ""
}

// introduce notes the model of a thread's first request, since Codex may have a
// call reviewed before the answer that makes it has ended.
func (x *exchange) introduce(asked, serving *catalog.Model) {
	for _, key := range x.threadKeys() {
		x.server.memory.threads.ContainsOrAdd(key, threadHome{asked: asked.Slug, serving: serving.Slug})
	}
}

// settle notes which model serves the thread.
func (x *exchange) settle(asked, serving *catalog.Model) {
	home := x.homeWith(asked)
	home.moved = home.moved || serving.Slug != asked.Slug
	home.serving, home.rescued = serving.Slug, home.rescued && x.record.Kind == record.Compaction
	for _, key := range x.threadKeys() {
		x.server.memory.threads.Add(key, home)
	}
}

// threadKeys returns the names under which this request speaks for its thread.
func (x *exchange) threadKeys() (keys []string) {
	if thread := x.thread(); thread != "" && x.record.Kind != record.Title {
		keys = append(keys, thread)
	}
	// A sub-agent may share its parent's cache key, but not its model.
	if key := x.request.CacheKey; key != "" && x.record.Kind == record.Turn {
		keys = append(keys, clip(key, longestNote))
	}
	return keys
}

// homeWith returns what is known of the thread, now that it asks for a model.
func (x *exchange) homeWith(asked *catalog.Model) threadHome {
	home, known := x.server.memory.threads.Get(x.thread())
	window, _ := asked.Window()
	home.moved = home.moved || known && home.asked != asked.Slug
	home.asked, home.at, home.window = asked.Slug, x.record.Start, max(home.window, window)
	return home
}

func (x *exchange) isCodex() bool { return x.header.Get(turnHeader) != "" }
