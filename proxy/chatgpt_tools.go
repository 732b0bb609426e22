package proxy

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strings"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/route"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// isPlanTool reports whether a route is one of the ChatGPT plan's endpoints that Codex's tools call.
func isPlanTool(route string) bool {
	return route == "POST /v1/alpha/search" || route == "POST /v1/images/generations" || route == "POST /v1/images/edits"
}

// servePlanTool passes a search or an image request to the plan. A search carries
// the thread's messages, so it goes only where the thread itself may go.
func (s *Server) servePlanTool(w http.ResponseWriter, r *http.Request, config *Config) {
	var turn struct {
		Model  string `json:"model"`
		Thread string `json:"thread_id"`
	}
	_ = rawjson.Decode([]byte(r.Header.Get("X-Codex-Turn-Metadata")), &turn) // Without it the request is refused below.
	x := s.newExchange(config, record.Turn)
	x.request = &conv.Request{Model: cmp.Or(turn.Model, catalog.ActiveSlug), CacheKey: turn.Thread}
	x.header, x.caller, x.out = r.Header, route.Identify(r.Header, x.request), responses.NewWriter(nil, x.request)
	body, failure := readBody(w, r)
	var reply *http.Response
	if failure == nil {
		reply, failure = callPlanTool(r.Context(), x, strings.TrimPrefix(r.URL.Path, "/v1"), body)
	}
	if failure != nil {
		refuse(w, cmp.Or(failure.Status, http.StatusBadRequest), failure.Message)
		return
	}
	defer reply.Body.Close()
	w.Header().Set("Content-Type", reply.Header.Get("Content-Type"))
	if _, err := io.Copy(w, reply.Body); err != nil {
		panic(http.ErrAbortHandler) // Half an answer must not look whole.
	}
}

func callPlanTool(ctx context.Context, x *exchange, path string, body []byte) (*http.Response, *conv.Error) {
	planner := newPlanner(x)
	if failure := planner.replan(ctx, x.request); failure != nil {
		return nil, failure
	}
	i := slices.IndexFunc(planner.plan.Models, (*catalog.Model).OnPlan)
	if i < 0 {
		return nil, conv.Errorf(record.BadRequest, "This tool runs on a ChatGPT plan, and the thread's model, %s, is not on one.", planner.plan.Primary.Slug)
	}
	model := planner.plan.Models[i]
	if !x.caller.IsCodex {
		return nil, upstream.CodexOnly(model.Gateway)
	}
	// A search names the thread's model, by the slug that only Patchbay knows.
	if members := rawjson.Value(body).Object(); members.Get("model").Text().String() == x.request.Model {
		members.Set("model", rawjson.Encode(model.ID))
		body = members.Value()
	}
	return x.door.relay(ctx, model, path, body)
}
