package catalog

import (
	"fmt"
	"net/http"
	"testing"

	"patchbay/proxy/profile"
)

func wiresOf(choice WireChoice) string { return fmt.Sprint(choice.Wire, " ", choice.Others) }

func TestAutoChoosesTheWireThatLosesLeast(t *testing.T) {
	owned := func(owner string) routes {
		return routes{"/v1/models": `{"data":[{"id":"claude-distilled","owned_by":"` + owner + `"}]}`}
	}
	relay := func(id, members string) routes {
		return routes{"/v1/models": `{"data":[{"id":"` + id + `",` + members + `}]}`}
	}
	for _, test := range []struct {
		routes       routes
		want, reason string
		guessed      bool
	}{
		{listOf("us.anthropic.claude-opus-5"), "anthropic [chat responses]", claudesOwnAPI, true},
		{listOf("gpt-6-sol"), "responses [chat anthropic]", modelsOwnAPI, true},
		{listOf("gpt-oss-120b"), "chat [anthropic responses]", widestSupport, true},
		{listOf("deepseek-v4-pro"), "chat [anthropic responses]", widestSupport, true},
		{relay("m1", `"type":"model"`), "anthropic [chat responses]", listedMessages, true},
		{relay("claude-opus-5", `"supported_endpoint_types":["openai","anthropic"]`), "anthropic [chat responses]", claudesOwnAPI, false},
		{relay("claude-opus-5", `"supported_endpoint_types":["openai"]`), "chat [anthropic responses]", bestOfListed, false},
		{relay("m1", `"supported_endpoint_types":["openai-response"]`), "responses [chat anthropic]", bestOfListed, false},
		{relay("gpt-6-sol", `"supported_endpoints":["/chat/completions"]`), "chat [responses anthropic]", bestOfListed, false},
		{owned("library"), "chat [responses anthropic]", bestOfServer, false},
		{owned("llamacpp"), "chat [responses anthropic]", bestOfServer, false},
		{owned("organization_owner"), "chat [responses]", bestOfServer, false},
		{owned("vllm"), "chat [responses]", bestOfServer, false},
		{owned("sglang"), "chat [responses]", bestOfServer, false},
		{routes{"/v1/models": `{"data":[{"id":"hf.co/a/b:q4","owned_by":"a"}]}`, "/api/ps": `{"models":[]}`}, "chat [responses anthropic]", bestOfServer, false},
	} {
		got := discovered(t, "", test.routes).Active().ChooseWire(nil)
		if wiresOf(got) != test.want || got.Reason != test.reason || got.Guessed != test.guessed {
			t.Errorf("%s: got %+v, want %s because %s", test.routes["/v1/models"], got, test.want, test.reason)
		}
	}
}

func TestAChosenProtocolIsKept(t *testing.T) {
	lessons := []profile.Lesson{{Flag: profile.WireFlag, Value: "responses"}}
	for want, m := range map[string]*Model{
		"chat []":                    byHand(t, "", "claude-opus-5", Edits{"protocol": "chat"}),
		"anthropic []":               byHand(t, "opencode-zen", "claude-opus-5", nil),
		"responses [anthropic chat]": byHand(t, "", "claude-opus-5", nil),
	} {
		if got := wiresOf(m.ChooseWire(lessons)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAListThatNeedsAnthropicsHeadersIsFound(t *testing.T) {
	c := discovered(t, "", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != testKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		listOf("m1").ServeHTTP(w, r)
	}))
	if got := c.Active().ChooseWire(nil); got.Wire != profile.Anthropic {
		t.Errorf("got %+v", got)
	}
}

func TestProbeWires(t *testing.T) {
	for want, handlers := range map[string]map[string]http.Handler{
		"{[anthropic] [chat responses]}": {"/v1/messages": answering(400, `{"error":{"message":"model: Field required"}}`)},
		"{[chat] [anthropic responses]}": {"/v1/chat/completions": answering(404, `{"error":"model '' not found"}`), "/": answering(200, "<!doctype html>")},
		"{[] []}":                        {"/": answering(401, "")},
	} {
		mux := http.NewServeMux()
		for path, handler := range handlers {
			mux.Handle(path, handler)
		}
		if got := fmt.Sprint(ProbeWires(t.Context(), serve(t, "", mux))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
