package scenario

import (
	"strings"
	"testing"

	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

const okSchema = `"text":{"format":{"type":"json_schema","name":"reply","schema":{"type":"object","properties":{"ok":{"type":"boolean"}}}}}`

func geminiRig(t *testing.T, model string, replies ...proxytest.Reply) *rig {
	g := &proxytest.Gateway{Script: proxytest.InOrder(replies...)}
	return newRig(t, g, configure(model, geminiWire.start(t, "acme", g)))
}

func TestGeminiSignaturesReturnOnThePartsThatHadThem(t *testing.T) {
	look := proxytest.Call{Name: "shell", Arguments: `{"cmd":"ls"}`}
	r := geminiRig(t, "gemini-3.7-flash", proxytest.Reply{Reasoning: "Look.", Calls: []proxytest.Call{look, look}}, proxytest.Reply{Reasoning: "Seen.", Text: "Done."})
	req := thread(function("shell"))
	req.extend(r.complete(req), imageOutput)
	req.extend(r.complete(req), "")
	req.Input = append(req.Input, message("user", "Thanks"))
	r.complete(req)

	sent := r.gateway.Last()
	wantEqual(t, "roles", roles(sent), "user assistant tool tool assistant user")
	wantEqual(t, "the calls' signatures", [2]string{sent.Calls()[0].Signature, sent.Calls()[1].Signature}, [2]string{sent.Sign("Look."), ""})
	wantEqual(t, "the text's signature", sent.Messages[4].Signature, sent.Sign("Seen."))
	wantEqual(t, "images inside a result", len(sent.Messages[2].Images), 1)
}

func TestThreadKeepsItsSignaturesFromGooglesChatEndpoint(t *testing.T) {
	g := &proxytest.Gateway{Dialect: proxytest.Dialect{Reasoning: proxytest.ThoughtSignature}, Script: proxytest.InOrder(
		proxytest.Reply{Reasoning: "Look.", Calls: []proxytest.Call{{Name: "shell", Arguments: "{}"}}}, proxytest.Reply{Text: "ok"})}
	address := proxytest.Start(t, g).URL
	r := newRig(t, &proxytest.Gateway{}, configure("gemini-3.7-flash", &gateway.Gateway{Name: "acme", URL: address, Wire: profile.Chat}))
	req := thread(function("shell"))
	req.extend(r.complete(req), `"done"`)
	signature := g.Last().Sign("Look.")

	// The scripted gateway signs each wire apart, so it refuses this one and Patchbay recovers.
	r.server.SetConfig(configure("gemini-3.7-flash", &gateway.Gateway{Name: "acme", URL: address, Wire: profile.Gemini}))
	r.complete(req)
	wantIn(t, "request", string(g.Requests()[1].Body), `"thoughtSignature":"`+signature+`"`)
}

func TestGeminiSchemasAndNames(t *testing.T) {
	const tool = `{"type":"function","name":"1password","parameters":{"type":"object","$defs":{"id":{"type":"string"}},` +
		`"properties":{"item":{"$ref":"#/$defs/id","description":"Which one"},"const":{"const":"read"}}}}`
	r := geminiRig(t, "gemini-3.7-flash", proxytest.Calling("_1password", `{"item":"a"}`), proxytest.Calling("default_api:_1password", ""))
	req := thread(tool).with(okSchema)
	for _, want := range []string{`1password({"item":"a"})`, `1password({})`} {
		got := r.complete(req)
		wantEqual(t, "call", callList(got), want)
		req.extend(got, `"done"`)
	}
	wantIn(t, "parameters", string(r.gateway.Last().Tools[0].Parameters), "Which one", `"const":{"enum":["read"]}`)
	wantIn(t, "answer's schema", string(r.gateway.Last().Schema), `"ok"`)
}

func TestOlderGeminiIsAskedForASchemaInWordsBesideTools(t *testing.T) {
	r := geminiRig(t, "gemini-2.5-pro", proxytest.Reply{Text: `{"ok":true}`})
	r.complete(thread(function("shell")).with(okSchema))
	wantIn(t, "system prompt", r.gateway.Last().System, `"ok"`)
	r.complete(thread("").with(okSchema))
	wantEqual(t, "format without tools", r.gateway.Last().Format, "json_schema")
}

func TestGeminiEndings(t *testing.T) {
	const half = `{"candidates":[{"content":{"parts":[{"text":"Half"}]}}],"usageMetadata":{"trafficType":"ON_DEMAND"}}`
	finish := func(reason string) string { return `{"candidates":[{"finishReason":"` + reason + `"}]}` }
	for _, test := range []struct {
		reply proxytest.Reply
		want  string
	}{
		{proxytest.Reply{Finish: proxytest.Filtered}, "incomplete content_filter"},
		{sse(half, finish("RECITATION")), "incomplete content_filter"},
		{sse(half, finish("OTHER")), "failed"},
		{sse(half, finish("A_NEW_REASON")), "failed"},
		{proxytest.Calling("shell", `{"cmd":`), "failed"},
		{proxytest.Reply{Raw: "[" + half + "," + finish("STOP") + "]"}, "completed"},
	} {
		got := geminiWire.playing(t, test.reply).ask(thread(function("shell")))
		wantEqual(t, test.reply.Raw, strings.TrimSpace(got.Status+" "+got.Incomplete.Reason), test.want)
	}
}

func TestGeminiThoughtsCountAsOutput(t *testing.T) {
	usage := `{"candidates":[{"content":{"parts":[{"text":"Hi"}]},"finishReason":"STOP"}],` +
		`"usageMetadata":{"promptTokenCount":900,"cachedContentTokenCount":500,"candidatesTokenCount":20,"thoughtsTokenCount":50}}`
	got := geminiWire.playing(t, sse(usage)).complete(asking("hi")).Usage
	wantEqual(t, "input, cached and output tokens", [3]int{got.Input, got.InputDetails.Cached, got.Output}, [3]int{900, 500, 70})
}

func TestAttachmentThatGeminiCannotReadCostsOnlyItself(t *testing.T) {
	r := geminiRig(t, "gemini-3.7-flash", proxytest.Reply{Text: "ok"})
	r.complete(thread("", `{"role":"user","content":[{"type":"input_file","filename":"a.zip","file_data":"data:application/zip;base64,UEs="},`+
		`{"type":"input_image","image_url":"https://example.com/a.png?size=2"}]}`))
	wantIn(t, "message", r.gateway.Last().LastMessage().Text, "left out")
	wantEqual(t, "images", len(r.gateway.Last().Images()), 1)
}
