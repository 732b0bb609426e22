package scenario

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"patchbay/proxy/proxytest"
)

func (r *rig) sdk() *openai.Client {
	client := openai.NewClient(option.WithBaseURL(r.url), option.WithAPIKey(token), option.WithHTTPClient(r.http), option.WithMaxRetries(0))
	return &client
}

// sdkAsk uses the official client in the rig's way, streaming or not.
func (r *rig) sdkAsk() (*responses.Response, error) {
	params := responses.ResponseNewParams{
		Model: "patchbay",
		Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("What is here?")},
		Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{Name: "shell", Parameters: map[string]any{"type": "object"}}}},
	}
	if !r.stream {
		return r.sdk().Responses.New(r.t.Context(), params)
	}
	stream := r.sdk().Responses.NewStreaming(r.t.Context(), params)
	defer stream.Close()
	var final responses.Response
	var deltas string
	for stream.Next() {
		switch e := stream.Current().AsAny().(type) {
		case nil:
			r.t.Errorf("the client does not know the event %s", stream.Current().Type)
		case responses.ResponseTextDeltaEvent:
			deltas += e.Delta
		case responses.ResponseCompletedEvent:
			final = e.Response
		}
	}
	wantEqual(r.t, "text deltas", deltas, final.OutputText())
	return &final, stream.Err()
}

func TestOfficialClientReadsAnswers(t *testing.T) {
	everyWay(t, func(t *testing.T, start starter) {
		got, err := start(proxytest.Reply{
			Reasoning: "List it.", Text: awkwardText, Calls: []proxytest.Call{{Name: "shell", Arguments: `{"cmd":"ls"}`}},
			Usage: &proxytest.Usage{Input: 30, Cached: 20, Output: 10},
		}).sdkAsk()
		if err == nil {
			// On the Gemini wire a call's signature has an item of its own.
			got.Output = slices.DeleteFunc(got.Output, func(item responses.ResponseOutputItemUnion) bool {
				return strings.Contains(item.EncryptedContent, ":extra:")
			})
		}
		if err != nil || len(got.Output) != 3 {
			t.Fatalf("got %+v, %v", got, err)
		}

		wantEqual(t, "status", got.Status, responses.ResponseStatusCompleted)
		wantIn(t, "reasoning", got.Output[0].AsReasoning().RawJSON(), "List it.")
		wantEqual(t, "text", got.OutputText(), awkwardText)
		call := got.Output[2].AsFunctionCall()
		wantEqual(t, "call", call.Name+call.Arguments, `shell{"cmd":"ls"}`)
		wantEqual(t, "cached and total tokens", [2]int64{got.Usage.InputTokensDetails.CachedTokens, got.Usage.TotalTokens}, [2]int64{20, 40})
	})
}

func TestOfficialClientReadsErrorsAndModels(t *testing.T) {
	onEveryWire(t, func(t *testing.T, start starter) {
		r := start(proxytest.Reply{Error: &proxytest.Error{Message: "Not today."}})
		r.stream = false

		_, err := r.sdkAsk()
		refusal, ok := errors.AsType[*openai.Error](err)
		if !ok {
			t.Fatalf("got %v, want an API error", err)
		}
		wantEqual(t, "status", refusal.StatusCode, http.StatusBadRequest)
		wantIn(t, "message", refusal.Message, "acme", "Not today")

		models, err := r.sdk().Models.List(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var ids string
		for _, model := range models.Data {
			ids += model.ID + " "
		}
		wantEqual(t, "models", ids, "patchbay acme/coder ")
	})
}
