package scenario

import (
	"strings"
	"testing"
	"time"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

const schemaFormat = `"text":{"format":{"type":"json_schema","name":"v","schema":{"type":"object","properties":{"outcome":{"type":"string"}}}}}`

// refuseWhile refuses each request that holds offence.
func refuseWhile(offence, message string) proxytest.Script {
	return func(in *proxytest.Request) proxytest.Reply {
		if strings.Contains(string(in.Body), offence) {
			return refusing(400, message)
		}
		return proxytest.Reply{Text: "ok"}
	}
}

func TestRefusalsTeachOnce(t *testing.T) {
	const thought = `{"type":"reasoning","summary":[{"type":"summary_text","text":"Hm."}]}`
	tool := `{"type":"function","name":"shell","parameters":{"type":"object","properties":{"u":{"type":"string","format":"uri","pattern":"."},"v":{}}}}`
	req := thread(tool, thought, call("call_0123456789", "{}"), imageResult("call_0123456789"), call("b", "{}"), result("b", "B")).
		with(`"temperature":0.5,"max_output_tokens":9000,"parallel_tool_calls":true,"reasoning":{"effort":"low"},` + schemaFormat)
	for lesson, test := range map[string][2]string{
		"omit=temperature":                {`"temperature"`, "Unsupported parameter: 'temperature' is not supported with this model."},
		"omit=stream_options":             {`"stream_options"`, `Unknown name "stream_options": Cannot find field.`},
		"omit=reasoning_effort":           {`"reasoning_effort"`, "Unrecognized request argument supplied: reasoning_effort"},
		"token_cap=max_completion_tokens": {`"max_tokens"`, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."},
		"max_output=8192":                 {`:9000`, "max_tokens: 9000 > 8192, which is the maximum allowed for m-20250101"},
		"max_output=4096":                 {`:9000`, "Error code 400 (2013): the range of max_tokens is [1, 4096]"},
		"efforts=medium,high":             {`"low"`, "Unsupported value: 'reasoning_effort' does not support 'low'. Supported values are: 'medium' and 'high'."},
		"replay=none":                     {`"reasoning_content"`, "'messages.1' : property 'reasoning_content' is unsupported"},
		"replay_required=true":            {`"content":"","tool_calls"`, "The reasoning_content in the thinking mode must be passed back to the API."},
		"no_images=true":                  {`"image_url"`, "unknown variant `image_url`, expected `text`"},
		"call_ids=alnum9":                 {`"id":"b"`, "Tool call id was b but must be a-z, A-Z, 0-9, with a length of 9."},
		"drop_keywords=format":            {`"uri"`, "Invalid schema for function 'shell': keyword 'format' is not supported"},
		"drop_keywords=pattern":           {`"pattern"`, "The JSON schema for tool shell has the unsupported keyword pattern"},
		"explicit_types=true":             {`"v":{}`, "tools.function.parameters is not a valid moonshot flavored json schema"},
		"structured_output=json_object":   {`"json_schema"`, "This response_format type is unavailable now"},
		"bridge_tool_to_user=true":        {`]"},{"role":"user"`, "Unexpected role 'user' after role 'tool'"},

		"signature_filler=skip_thought_signature_validator": {`"{}"}}]`, "Function call is missing a thought_signature in functionCall parts."},
	} {
		t.Run(lesson, func(t *testing.T) {
			r := chatWire.rig(t, refuseWhile(test[0], test[1]))
			journal := r.watch()
			r.complete(req)
			r.complete(req)
			wantEqual(t, "learned", journal.learned(), lesson)
			wantEqual(t, "requests", len(r.gateway.Requests()), 3)
			wantEqual(t, "tools", toolNames(r.gateway.Last()), "shell")
			wantEqual(t, "results", len(r.gateway.Last().Results()), 2)
		})
	}
}

func TestOtherErrorsTeachNothing(t *testing.T) {
	for _, reply := range []proxytest.Reply{
		refusing(400, "Something is wrong."), refusing(400, "tools is not supported by this model"),
		refusing(400, "Invalid schema for response_format 'v': 'required' is not permitted"),
		refusing(401, "response_format is unsupported"), refusing(429, "temperature is unsupported"), refusing(500, "json_schema is unavailable"),
	} {
		r := chatWire.playing(t, reply, proxytest.Reply{Text: "ok"})
		journal := r.watch()
		wantIn(t, "error", r.ask(thread(function("shell")).with(`"temperature":1,`+schemaFormat)).Error.Message, strings.TrimRight(reply.Error.Message, "."))
		wantEqual(t, "learned", journal.learned(), "")
	}
}

func TestLessonThatDidNotHelpIsNotKept(t *testing.T) {
	r := chatWire.playing(t, refusing(400, "temperature and top_p are unsupported"))
	journal := r.watch()
	wantEqual(t, "status", r.ask(asking("hi").with(`"temperature":1,"top_p":1`)).Status, "failed")
	wantEqual(t, "requests", len(r.gateway.Requests()), 3)
	wantEqual(t, "learned", journal.learned(), "")
}

func TestLessonsExpireAndCanBeForgotten(t *testing.T) {
	r := chatWire.playing(t, proxytest.Reply{Text: "ok"})
	for life, want := range map[time.Duration]string{time.Hour: "", -time.Second: "1"} {
		r.config.Lessons = []profile.Lesson{{Gateway: "acme", URL: r.gateway.URL, Model: "coder", Flag: "omit", Value: "temperature", Expires: time.Now().Add(life)}}
		r.server.SetConfig(r.config)
		r.complete(asking("hi").with(`"temperature":1`))
		wantEqual(t, "temperature", r.gateway.Last().Field("temperature"), want)
	}
}

func TestSchemaFallbackKeepsTheSchema(t *testing.T) {
	onTranslatedWires(t, func(t *testing.T, up upstream) {
		field := `"json_schema"`
		if up.wire == profile.Gemini {
			field = `"responseJsonSchema"`
		}
		r := up.rig(t, refuseWhile(field, "json_schema is not supported"))
		r.complete(asking("hi").with(schemaFormat))
		wantIn(t, "system", r.gateway.Last().System, `"outcome"`, "JSON")
	})
}

func TestNoStructuredOutputIsAnIncompatibility(t *testing.T) {
	r := chatWire.rig(t, refuseWhile("response_format", "response_format is not supported"))
	for range 2 {
		got := r.ask(asking("hi").with(schemaFormat))
		wantIn(t, "error", got.Error.Code+got.Error.Message, "invalid_prompt", "incompatible with structured output")
	}
	wantEqual(t, "requests", len(r.gateway.Requests()), 2)
	r.complete(asking("hi"))
}

func TestRefusedSignatureCostsOneRetry(t *testing.T) {
	for _, up := range []upstream{anthropicWire, fullWire} {
		r := up.rig(t, func(in *proxytest.Request) proxytest.Reply {
			if strings.Contains(string(in.Body), in.Sign("Stale.")) {
				return refusing(400, "Invalid `signature` in `thinking` block")
			}
			if len(in.Results()) == 0 {
				return proxytest.Reply{Reasoning: "Stale.", Calls: []proxytest.Call{{Name: "shell", Arguments: "{}"}}}
			}
			return proxytest.Reply{Text: "ok"}
		})
		journal, req := r.watch(), thread(function("shell")).with(`"reasoning":{"effort":"low"}`)
		req.extend(r.complete(req), `"done"`)
		r.complete(req)
		r.complete(req)
		wantEqual(t, up.name+" requests", len(r.gateway.Requests()), 4)
		wantEqual(t, "learned", journal.learned(), "")
	}
}

func autoRig(t *testing.T, onNative proxytest.Script) (*rig, *journal) {
	r := responsesFirst(t, func(in *proxytest.Request) proxytest.Reply {
		if in.Wire == profile.Responses {
			return onNative(in)
		}
		return proxytest.Reply{Text: "chat"}
	})
	return r, r.watch()
}

func TestAutoFallsBackOnceAndRemembers(t *testing.T) {
	for _, reply := range []proxytest.Reply{refusing(404, "no"), refusing(405, "no"), refusing(501, "no"), {Raw: "<html>Welcome</html>"}} {
		r, journal := autoRig(t, proxytest.InOrder(reply))
		r.complete(asking("hi"))
		wantEqual(t, "text", r.complete(asking("hi")).textOf("message"), "chat")
		wantEqual(t, "requests", len(r.gateway.Requests()), 3)
		wantEqual(t, "learned", journal.learned(), "wire=chat")
	}
}

func TestAutoFallsBackWhenTurnTwoIsRejected(t *testing.T) {
	r, journal := autoRig(t, proxytest.InOrder(proxytest.Calling("shell", "{}"), refusing(400, "12 validation errors")))
	req := thread(function("shell"))
	req.extend(r.complete(req), `"done"`)
	wantEqual(t, "text", r.complete(req).textOf("message"), "chat")
	wantEqual(t, "learned", journal.learned(), "wire=chat")
}

func TestAutoLearnsNothingFromKeysAndOutages(t *testing.T) {
	for _, status := range []int{401, 403, 429, 500, 503} {
		r, journal := autoRig(t, proxytest.InOrder(refusing(status, "no"), proxytest.Reply{Text: "native"}))
		wantEqual(t, "status", r.ask(asking("hi")).Status, "failed")
		wantEqual(t, "text", r.complete(asking("hi")).textOf("message"), "native")
		wantEqual(t, "learned", journal.learned(), "")
	}
}

func TestOneBadImageTeachesNothingAndEndsNoThread(t *testing.T) {
	for _, message := range []string{
		"The image cannot be decoded", "image/bmp is not supported", "You uploaded an unsupported image.",
		"messages.1.content.0: images must not exceed 5 MB", "Could not process image",
	} {
		r := chatWire.rig(t, refuseWhile(`"image_url"`, message))
		journal := r.watch()
		r.complete(thread(function("shell"), call("a", "{}"), imageResult("a"), call("b", "{}"), imageResult("b")))
		wantEqual(t, message, journal.learned(), "")
		wantIn(t, "notes", journal.notes(), strings.TrimRight(message, "."), "left out")
	}
}

func TestImageLimitIsReadFromItsPlace(t *testing.T) {
	r := chatWire.playing(t, refusing(400, "llama-1.1 takes at most 2 images"), proxytest.Reply{Text: "ok"})
	journal := r.watch()
	r.complete(thread(function("shell"), call("a", "{}"), imageResult("a"), call("b", "{}"), imageResult("b"), call("c", "{}"), imageResult("c")))
	wantEqual(t, "learned", journal.learned(), "max_images=2")
	wantEqual(t, "images", len(r.gateway.Last().Images()), 2)
}

func TestRefusedJSONObjectSaysNothingOfSchemas(t *testing.T) {
	r := chatWire.rig(t, refuseWhile(`"json_object"`, "json_object is not supported"))
	wantIn(t, "error", r.ask(asking("In JSON.").with(`"text":{"format":{"type":"json_object"}}`)).Error.Message, "json_object is not supported")
	r.complete(asking("hi").with(schemaFormat))
}

func TestRefusedHostedToolCostsNoImage(t *testing.T) {
	for _, up := range []upstream{halfWire, fullWire} {
		r := up.rig(t, refuseWhile(`"image_generation"`, "Tool 'image_generation' is not supported"))
		journal := r.watch()
		r.complete(thread(function("shell")+`,{"type":"image_generation"}`, call("a", "{}"), imageResult("a")))
		wantEqual(t, "learned", journal.learned(), "no_hosted_tools=image_generation")
		wantEqual(t, "images", len(r.gateway.Last().Images()), 1)
	}
}

func TestAutoLearnsNothingFromAStreamThatGoesBad(t *testing.T) {
	r, journal := autoRig(t, proxytest.InOrder(proxytest.Reply{Text: "Half", Break: proxytest.Garbage}))
	r.stream = false
	r.ask(asking("hi"))
	wantEqual(t, "learned", journal.learned(), "")
}

func TestMissingModelSaysNothingOfTheCompactEndpoint(t *testing.T) {
	r := fullWire.playing(t, refusing(404, "no such model"))
	journal := r.watch()
	r.stream = false
	if _, err := r.post(t.Context(), "/responses/compact", asking("hi")); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "learned", journal.learned(), "")
}

func TestOnlyTheChangeThatHelpedIsKept(t *testing.T) {
	r := chatWire.rig(t, refuseWhile(`"top_p"`, "At this temperature, top_p is not supported"))
	journal := r.watch()
	r.complete(asking("hi").with(`"temperature":1,"top_p":1`))
	wantEqual(t, "learned", journal.learned(), "omit=top_p")
}

func TestRefusedPrefillIsAskedToContinue(t *testing.T) {
	r := chatWire.rig(t, refuseWhile(`"Half an answer"}]`, "This model does not support assistant message prefill."))
	r.complete(thread("", assistantSays("Half an answer")))
	wantEqual(t, "requests", len(r.gateway.Requests()), 2)
	if !r.gateway.Last().Says("Half an answer") || !r.gateway.Last().Says("Continue.") {
		t.Errorf("sent %s", r.gateway.Last().Body)
	}
}
