package scenario

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
)

func userSends(part string) request {
	return thread("", `{"role":"user","content":[`+part+`]}`)
}

func TestMediaIsSpelledAsEachWireDefinesIt(t *testing.T) {
	const image, file = `{"type":"input_image","image_url":%q}`, `{"type":"input_file","filename":"a",%q:%q}`
	for _, test := range []struct {
		up         upstream
		part, want string
	}{
		{anthropicWire, fmt.Sprintf(image, "data:image/png;base64,/9j/4AAQ"), `"media_type":"image/jpeg"`},
		{anthropicWire, fmt.Sprintf(image, "data:application/octet-stream;base64,iVBORw0KGgo="), `"media_type":"image/png"`},
		{anthropicWire, fmt.Sprintf(image, "data:image/svg+xml;base64,PHN2Zz4="), "left out"},
		{anthropicWire, fmt.Sprintf(file, "file_data", "data:text/plain;base64,aGk="), `{"type":"text","media_type":"text/plain","data":"hi"}`},
		{anthropicWire, fmt.Sprintf(file, "file_data", "JVBERg=="), `"media_type":"application/pdf","data":"JVBERg=="`},
		{chatWire, fmt.Sprintf(file, "file_url", "https://example.com/a.pdf"), `{"type":"text","text":"[A file is left out`},
		{chatWire, `{"type":"input_audio","input_audio":{"data":"AAAA","format":"wav"}}`, `"input_audio":{"data":"AAAA","format":"wav"}`},
		{halfWire, fmt.Sprintf(image, pixel), `"detail":"auto"`},
	} {
		wantIn(t, test.part, sentFor(t, test.up, userSends(test.part)), test.want)
	}
}

func TestResponsesInputHasItsRequiredFields(t *testing.T) {
	sent := sentFor(t, halfWire, thread(function("shell"), assistantSays("Hi."), says("user", "More.")))
	wantIn(t, "request", sent, `"strict":false`, `"id":"msg_`, `"status":"completed"`, `"annotations":[]`)
}

func TestEveryResponseObjectHasItsRequiredFields(t *testing.T) {
	var objects []jsontext.Value
	for _, reply := range []proxytest.Reply{{Text: "ok"}, {Error: proxytest.Outage()}} {
		for _, e := range rawEvents(t, chatWire.playing(t, reply), `{"model":"patchbay","input":"hi","stream":true}`) {
			if e["response"] != nil {
				objects = append(objects, e["response"])
			}
		}
	}
	wantEqual(t, "objects", len(objects), 4)
	for _, object := range objects {
		var members map[string]jsontext.Value
		if err := json.Unmarshal(object, &members); err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{
			"id", "object", "created_at", "error", "incomplete_details", "instructions", "metadata", "model",
			"output", "parallel_tool_calls", "temperature", "tool_choice", "tools", "top_p",
		} {
			if members[name] == nil {
				t.Errorf("%s is not in %s", name, object)
			}
		}
	}
}

func TestLateSignatureFollowsItsCallToANewID(t *testing.T) {
	signed := func(in *proxytest.Request) string {
		return fmt.Sprintf(`"extra_content":{"google":{"thought_signature":%q}}`, in.Sign("SIGNED"))
	}
	r := chatWire.with(profile.Flags{"call_ids": "alnum9"}).rig(t, func(in *proxytest.Request) proxytest.Reply {
		return chunks("tool_calls", callDelta("shell", "{}"), `{"tool_calls":[{"index":0,`+signed(in)+`}]}`)
	})
	req := thread(function("shell"))
	req.extend(r.complete(req), `"done"`)
	r.complete(req)
	wantIn(t, "request", string(r.gateway.Last().Body), `"arguments":"{}"},`+signed(r.gateway.Last()))
}

func TestImageLimitLeavesAResultItsOtherImages(t *testing.T) {
	r := fullWire.with(profile.Flags{"full_responses": "true", "max_images": "1"}).playing(t, proxytest.Reply{Text: "ok"})
	image := fmt.Sprintf(`{"type":"input_image","image_url":%q}`, pixel)
	r.complete(thread(function("shell"), call("a", "{}"), `{"type":"function_call_output","call_id":"a","output":[`+image+","+image+`]}`))
	wantEqual(t, "images", len(r.gateway.Last().Images()), 1)
}

func TestAnthropicSchemaKeepsOnlyWhatItsCompilerTakes(t *testing.T) {
	const schema = `{"type":"object","properties":{"a":{"oneOf":[{"format":"uuid"},{"format":"path","minLength":1}]}}}`
	sent := sentFor(t, anthropicWire, asking("hi").with(`"text":{"format":{"type":"json_schema","name":"v","schema":`+schema+`}}`))
	wantIn(t, "schema", sent, `{"anyOf":[{"format":"uuid"},{"description":" (minLength: 1) (format: \"path\")"}]}},"additionalProperties":false`)
}
