package proxy

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// secondTurn is what the request that carried the tool's result showed.
type secondTurn struct {
	sent  *upstream.Message
	usage *record.Usage
}

// cacheableInstructions returns about 5,000 tokens, because some models cache no prompt under 4,096.
func cacheableInstructions() rawjson.Text {
	text := []byte("You are being tested. The numbered lines only make this prompt long enough to be cached.")
	for i := range 680 {
		text = fmt.Appendf(text, " Line %d needs no answer.", i)
	}
	return text
}

// toolRequest is the same for both turns but for its items, so that the second can hit the cache.
func (c *checker) toolRequest(items []conv.Item) conv.Request {
	request := conv.Request{Items: items, Tools: checkTools(), Effort: "medium", CacheKey: "patchbay-check"}
	request.Fields = rawjson.Value(`{"prompt_cache_key":"patchbay-check","reasoning":{"effort":"medium","summary":"auto"}}`).Object()
	if c.hasRoomToCache() {
		request.Instructions = cacheableInstructions()
	}
	return request
}

func (c *checker) hasRoomToCache() bool { return c.model.ContextWindow >= smallestWindow }

func (c *checker) secondTurn(ctx context.Context) Verdict {
	if c.history == nil {
		return Verdict{Result: Skip, Detail: "there was no tool call to answer"}
	}
	items := c.history
	for _, item := range c.history {
		if item.Kind == conv.CallItem {
			items = append(items, conv.Item{Kind: conv.ResultItem, Call: item.Call, Parts: []conv.Part{conv.Say("heron")}})
		}
	}
	if _, failure := c.ask(ctx, c.toolRequest(items)); failure != nil {
		return c.failed(failure, "Use this vendor's preset, or change the model's replay flag.")
	}
	c.second = &secondTurn{sent: c.lastSent, usage: c.last.Usage}
	return c.verdict(Pass, "the tool's result was taken", "")
}

func isReasoning(item conv.Item) bool { return item.Kind == conv.ReasoningItem }

func (c *checker) reasoning(context.Context) Verdict {
	switch {
	case c.second == nil:
		return Verdict{Result: Skip, Detail: "there was no second turn"}
	case !slices.ContainsFunc(c.history, isReasoning):
		return Verdict{Result: Skip, Detail: "the model showed no reasoning"}
	case carriesReasoning(c.second.sent):
		return Verdict{Result: Pass, Detail: "the model's reasoning went back to it"}
	}
	return Verdict{
		Result: Warn, Detail: "the gateway takes no reasoning back, so the model thinks afresh at each step",
		Fix: "Try another protocol, if the gateway has one.",
	}
}

// carriesReasoning looks in the bytes that were sent, because a wire may leave out what the prompt holds.
func carriesReasoning(sent *upstream.Message) bool {
	body := bytes.Join(sent.Body, nil)
	isInBody := func(piece []byte) bool { return len(piece) > 0 && bytes.Contains(body, piece) }
	return slices.ContainsFunc(sent.Prompt.Turns, func(turn conv.Turn) bool {
		return slices.ContainsFunc(turn.Items, func(item conv.Item) bool {
			hasText := len(item.Parts) > 0 && isInBody(item.Parts[0].Text)
			return isReasoning(item) && (hasText || isInBody(item.State.Data) || isInBody(item.State.JSON()))
		})
	})
}

func (c *checker) cache(context.Context) Verdict {
	if c.second == nil {
		return Verdict{Result: Skip, Detail: "there was no second turn"}
	}
	switch usage := c.second.usage; {
	case usage != nil && usage.Cached > 0:
		return Verdict{Result: Pass, Detail: fmt.Sprintf("%d of the second turn's %d tokens came from the cache", usage.Cached, usage.Input)}
	case usage == nil || usage.CacheUnknown || usage.Estimated:
		return Verdict{Result: Skip, Detail: "the gateway does not say what it caches"}
	case !c.hasRoomToCache():
		return Verdict{Result: Skip, Detail: "the window is too small for a prompt that would be cached"}
	}
	return Verdict{
		Result: Warn, Detail: "the second turn did not hit the cache",
		Fix: "Test again, as some caches fill slowly. If it stays so, try another protocol, or set the model's cache_marks to on.",
	}
}
