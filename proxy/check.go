package proxy

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// The results of a check.
const (
	Pass = "pass"
	Warn = "warn" // Codex will work, but not as well as it could.
	Fail = "fail"
	Skip = "skip"
)

// Verdict is the result of one step of Check.
type Verdict struct {
	Name   string        `json:"name"`
	Result string        `json:"result"`
	Took   time.Duration `json:"took_ns"`
	Detail string        `json:"detail,omitzero"`
	Fix    string        `json:"fix,omitzero"`
	// WireMissing is set if the step failed because the server has no such endpoint.
	WireMissing bool `json:"-"`
}

// Check tries a model on what Codex will need, by the path that Codex's requests
// take, and reports each step as it ends. It spends about 10,000 tokens. The error is
// for a slug that leads nowhere or a cancelled context, not for a failed step.
func (s *Server) Check(ctx context.Context, slug string, report func(Verdict)) error {
	c := &checker{server: s, config: s.config.Load()}
	model, _, err := c.config.Catalog.Resolve(slug)
	if err != nil {
		return err
	}
	if model.OnPlan() {
		return checkPlan(ctx, s.config.Load().Gateways[model.Gateway], report)
	}
	c.model = model
	for _, step := range []struct {
		name string
		run  func(context.Context) Verdict
	}{
		{"key", c.key}, {"stream", c.stream}, {"tool call", c.toolCall},
		{"second turn", c.secondTurn}, {"reasoning", c.reasoning}, {"cache", c.cache},
		{"image", c.image}, {"JSON schema", c.schema},
	} {
		verdict := Verdict{Result: Skip, Detail: "an earlier step failed"}
		if !c.unreachable {
			verdict = step.run(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		verdict.Name = step.name
		report(verdict)
	}
	return nil
}

type checker struct {
	server      *Server
	config      *Config
	model       *catalog.Model
	unreachable bool
	first       record.Record
	greeting    *conv.Error
	history     []conv.Item // up to the model's call
	last        record.Record
	lastSent    *upstream.Message
	second      *secondTurn // nil unless that turn succeeded
}

func (c *checker) ask(ctx context.Context, request conv.Request) ([]conv.Item, *conv.Error) {
	request.Model = c.model.Slug
	x := c.server.newExchange(c.config, record.Check)
	answer, failure := x.ask(ctx, &request)
	c.last, c.lastSent = x.journal.Record, x.lastSent
	return answer, failure
}

func (c *checker) verdict(result, detail, fix string) Verdict {
	return Verdict{Result: result, Took: c.last.Duration, Detail: detail, Fix: fix}
}

// failed advises on a failure; fix is for when the gateway objects to the request itself.
func (c *checker) failed(failure *conv.Error, fix string) Verdict {
	switch failure.Fault {
	case record.BadKey:
		fix = "Paste the key again, and check that it is for this URL: plan keys and metered keys often differ."
	case record.Certificate:
		fix = "Check the URL, and the gateway's CA certificate and client certificate."
	case record.Quota:
		fix = "Add credit to the account."
		if len(c.last.Attempts) == 0 {
			fix = "" // A budget stopped it, and the message says how to raise that.
		}
	case record.RateLimit:
		fix = "Wait a little and test again."
	case record.Outage:
		fix = "Check the URL, the protocol and the outbound proxy, and that the server is running."
	}
	verdict := c.verdict(Fail, failure.Message, fix)
	verdict.WireMissing = upstream.WireIsMissing(failure)
	return verdict
}

func userAsks(text string, more ...conv.Part) []conv.Item {
	return []conv.Item{conv.UserSays(append([]conv.Part{conv.Say(text)}, more...)...)}
}

func (c *checker) key(ctx context.Context) Verdict {
	_, c.greeting = c.ask(ctx, conv.Request{Items: userAsks("Reply with the one word: ready")})
	c.first = c.last
	// Any other answer, even a refusal, comes after the key has been taken.
	if failure := c.greeting; failure != nil && c.last.FirstToken == 0 && !failure.IsRefusal() && !lacksModel(failure) {
		c.unreachable = true
		return c.failed(failure, "Check the URL and the model's name.")
	}
	return c.verdict(Pass, "the gateway takes requests", "")
}

func lacksModel(failure *conv.Error) bool {
	return failure.LacksEndpoint() && !upstream.WireIsMissing(failure)
}

func (c *checker) stream(context.Context) Verdict {
	if c.unreachable = c.greeting != nil; c.unreachable {
		return c.failed(c.greeting, "Check the model's name and the protocol.")
	}
	return c.verdict(Pass, "first token after "+c.first.FirstToken.Round(time.Millisecond).String()+" over the "+c.first.Wire+" protocol", "")
}

func checkTools() []conv.Tool {
	const declared = `{"type":"function","name":"read_file","description":"Read a file.","parameters":{"type":"object","properties":{"path":{"type":"string"}},"required":["path"]}}`
	tool := rawjson.Value(declared).Object()
	return []conv.Tool{{Type: "function", Name: "read_file", Description: tool.Get("description").Text(), Parameters: tool.Get("parameters"), Raw: rawjson.Value(declared)}}
}

func (c *checker) toolCall(ctx context.Context) Verdict {
	const fix = "Choose a model that can call tools. A local server may need that turned on (llama-server --jinja, vLLM --enable-auto-tool-choice)."
	question := userAsks("Call read_file on notes.txt, then tell me the word in it.")
	answer, failure := c.ask(ctx, c.toolRequest(question))
	if failure != nil {
		return c.failed(failure, fix)
	}
	if !slices.ContainsFunc(answer, func(item conv.Item) bool { return item.Kind == conv.CallItem && item.Call.Arguments.IsObject() }) {
		return c.verdict(Fail, "the model made no valid call of the tool", fix)
	}
	c.history = slices.Concat(question, answer)
	return c.verdict(Pass, "the model called the tool", "")
}

func (c *checker) image(ctx context.Context) Verdict {
	const fix = "Set the model's input_modalities to text, and a vision_model to describe images for it."
	if !c.model.SeesImages() {
		return Verdict{Result: Skip, Detail: "the model takes only text", Fix: "Set vision_model to have images described for it."}
	}
	var square bytes.Buffer
	_ = png.Encode(&square, image.NewPaletted(image.Rect(0, 0, 64, 64), color.Palette{color.RGBA{R: 255, A: 255}})) // Writing to a buffer cannot fail.
	part := conv.Part{Kind: conv.ImagePart, Text: base64.StdEncoding.AppendEncode([]byte("data:image/png;base64,"), square.Bytes())}
	answer, failure := c.ask(ctx, conv.Request{Items: userAsks("Name this image's colour in one word.", part)})
	switch {
	case failure != nil:
		return c.failed(failure, fix)
	case !strings.Contains(strings.ToLower(conv.Said(answer).String()), "red"):
		return c.verdict(Pass, "the image was taken, but the model did not name its colour", fix)
	}
	return c.verdict(Pass, "the model saw the image", "")
}

func (c *checker) schema(ctx context.Context) Verdict {
	const fix = "Approvals and --output-schema need JSON: set auto_review_model to another model."
	const format = `{"type":"json_schema","name":"check","strict":true,"schema":{"type":"object","properties":{"ok":{"type":"boolean"}},"required":["ok"],"additionalProperties":false}}`
	request := conv.Request{Items: userAsks("Answer in JSON, with ok set to true."), Fields: rawjson.Value(`{"text":{"format":` + format + `}}`).Object()}
	_ = rawjson.Decode([]byte(format), &request.Format) // The text is a constant that is known to decode.
	answer, failure := c.ask(ctx, request)
	if failure != nil {
		return c.failed(failure, fix)
	}
	if text := strings.TrimPrefix(strings.Trim(conv.Said(answer).String(), "` \n"), "json"); !rawjson.Value(text).IsObject() {
		return c.verdict(Fail, "the answer was not a JSON object", fix)
	}
	return c.verdict(Pass, "the model answered in JSON", "")
}
