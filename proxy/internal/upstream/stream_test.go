package upstream

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

const sampleRequest = `{"model":"patchbay","stream":true,"input":[{"role":"user","content":"Go."},
	{"type":"reasoning","summary":[{"type":"summary_text","text":"Hm."}],"encrypted_content":"patchbay1:0:details::[{}]"},
	{"type":"function_call","call_id":"a","name":"f","namespace":"n","arguments":"{}"},
	{"type":"function_call_output","call_id":"a","output":[{"type":"input_image","image_url":"data:image/png;base64,AA=="}]}],
	"tools":[{"type":"custom","name":"patch"},{"type":"namespace","name":"n","tools":[{"type":"function","name":"f","parameters":{"anyOf":[{}]}}]}],
	"text":{"format":{"type":"json_schema","schema":{"type":"object"}}},"reasoning":{"effort":"low"}}`

// bench is a kind of gateway, for tests that need no network.
type bench struct {
	wire profile.Wire
	full bool
}

func benches() []bench {
	return []bench{{profile.Chat, false}, {profile.Anthropic, false}, {profile.Responses, false}, {profile.Responses, true}, {profile.Gemini, false}}
}

func (b bench) String() string { return fmt.Sprint(b.wire, "-", b.full) }

func (b bench) target() *Target {
	g := &gateway.Gateway{Name: "g", Wire: b.wire, Flags: profile.Flags{"full_responses": fmt.Sprint(b.full)}}
	source := catalog.Source{Gateway: g, Edits: map[string]catalog.Edits{"coder": {"input_modalities": "text,image"}}}
	return NewTarget(catalog.Build(catalog.Input{Sources: []catalog.Source{source}}).Find("g/coder"), g, nil)
}

// plainJob lets a model have back only its own state, as the proxy does.
func plainJob(t *Target, request *conv.Request) Job {
	return Job{
		Request: request,
		Replays: func(item conv.Item) bool { return item.State.Origin == t.Origin },
		Note:    func(record.NoteKind, string, ...any) {},
	}
}

func (b bench) encode(request *conv.Request) (*Message, *conv.Error) {
	target := b.target()
	return Encode(target, plainJob(target, request))
}

// record returns the bytes of a scripted reply.
func (b bench) record(reply proxytest.Reply) []byte {
	request, _ := responses.Read([]byte(`{"model":"m","stream":true,"input":"Go."}`))
	o, _ := b.encode(request)
	recorder := httptest.NewRecorder()
	call := httptest.NewRequest(http.MethodPost, "/v1"+o.Target.Wire.Path(o.Prompt), bytes.NewReader(slices.Concat(o.Body...)))
	call.Header = http.Header{"Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	(&proxytest.Gateway{Script: proxytest.InOrder(reply), Dialect: proxytest.Dialect{HalfNative: !b.full}}).ServeHTTP(recorder, call)
	return recorder.Body.Bytes()
}

// play returns what a client gets when the gateway sends body.
func (b bench) play(body io.Reader) string {
	request, _ := responses.Read([]byte(sampleRequest))
	client := httptest.NewRecorder()
	out := responses.NewWriter(client, request)
	o, _ := b.encode(request)
	watch := newWatchdog(time.Hour, func(error) {})
	defer watch.stop()
	var got Attempt
	if err := got.stream(o, body, out, watch, func() {}); err != nil {
		out.Fail(conv.Errorf("outage", "%v", err))
	} else {
		out.Finish(got.Outcome)
	}
	return client.Body.String()
}

func sampleReply() proxytest.Reply {
	return proxytest.Reply{Reasoning: "Plan é.", Text: "Done 😀 \"now\".", ChunkSize: 12, Calls: []proxytest.Call{
		{Name: "patch", Arguments: `{"input":"one\ntwo"}`}, {Name: "n__f", Arguments: `{"a":1}`},
	}}
}

func TestStreamSplitAtAnyByteGivesTheSameAnswer(t *testing.T) {
	random := regexp.MustCompile(`_[a-z0-9]{26}"|"(created|completed)_at":\d+`)
	for _, b := range benches() {
		recorded := b.record(sampleReply())
		answer := func(body io.Reader) string { return random.ReplaceAllString(b.play(body), "") }
		want := answer(bytes.NewReader(recorded))
		if !strings.Contains(want, "event: response.completed") {
			t.Fatalf("%v: %s", b, want)
		}
		// A read ends after every byte, and the framing is as sloppy as relays make it.
		for name, body := range map[string][]byte{
			"as sent": recorded, "CRLF": bytes.ReplaceAll(recorded, []byte("\n"), []byte("\r\n")),
			"no space":   bytes.ReplaceAll(recorded, []byte("data: "), []byte("data:")),
			"no gaps":    bytes.ReplaceAll(recorded, []byte("\n\n"), []byte("\n")),
			"many lines": bytes.ReplaceAll(recorded, []byte(`},"`), []byte("}\ndata: ,\"")),
			"no end":     bytes.TrimSpace(recorded), "BOM and comment": append([]byte("\ufeff: hello\n\n"), recorded...),
		} {
			if got := answer(iotest.OneByteReader(bytes.NewReader(body))); got != want {
				t.Errorf("%v, %s:\n%s\nwant\n%s", b, name, got, want)
			}
		}
	}
}

func TestStreamCutEarlyNeverCompletes(t *testing.T) {
	for _, b := range benches() {
		recorded := b.record(sampleReply())
		finish := regexp.MustCompile(`"(finish|stop)_reason":"|"finishReason":"|"type":"response.completed"`).FindIndex(recorded)[1]
		for cut := 0; cut < finish; cut += 1 + finish/1000 {
			if got := b.play(bytes.NewReader(recorded[:cut])); strings.Contains(got, "event: response.completed") || !strings.Contains(got, "event: response.failed") {
				t.Fatalf("%v, cut at %d:\n%s", b, cut, got)
			}
		}
	}
}

func FuzzStream(f *testing.F) {
	for i, b := range benches() {
		whole := sampleReply()
		whole.Whole = true
		f.Add(uint8(i), b.record(sampleReply()))
		f.Add(uint8(i), b.record(whole))
	}
	f.Fuzz(func(t *testing.T, kind uint8, body []byte) {
		endings := 0
		for frame := range strings.SplitSeq(strings.TrimSuffix(benches()[int(kind)%len(benches())].play(bytes.NewReader(body)), "\n\n"), "\n\n") {
			name, data, _ := strings.Cut(strings.TrimPrefix(frame, "event: "), "\ndata: ")
			if !rawjson.Value(data).IsObject() || strings.ContainsAny(data, "\r\n") {
				t.Fatalf("bad event %q", frame)
			}
			if name == "response.completed" || name == "response.incomplete" || name == "response.failed" {
				endings++
			}
		}
		if endings != 1 {
			t.Fatalf("%d terminal events", endings)
		}
	})
}

func FuzzRequest(f *testing.F) {
	f.Add([]byte(sampleRequest))
	f.Add([]byte(`{"model":"m","input":[{"type":"tool_search_output","tools":[{"name":"x"}]},{"type":"new","a":[1,{"b":"c"}]}],"tool_choice":{"type":"function","name":"x"}}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		request, failure := responses.Read(body)
		if failure != nil {
			return
		}
		for _, b := range benches() {
			if o, failure := b.encode(request); failure == nil && !rawjson.Value(slices.Concat(o.Body...)).IsObject() {
				t.Fatalf("%v: %s", b, o.Body)
			}
		}
	})
}

func BenchmarkRequestOf1MB(b *testing.B) {
	output := rawjson.Quote(strings.Repeat("\tif err := run(\"a\\b\"); err != nil {\n\t\treturn err // not expected\n\t}\n", 100))
	body := []byte(`{"model":"m","input":[{"role":"user","content":"Go."}`)
	for i := 0; len(body) < 1<<20; i++ {
		body = fmt.Appendf(body, `,{"type":"function_call","call_id":"c%d","name":"f","arguments":"{\"cmd\":\"ls\"}"},{"type":"function_call_output","call_id":"c%[1]d","output":"%s"}`, i, []byte(output))
	}
	body = append(body, "]}"...)
	for _, kind := range benches() {
		b.Run(kind.String(), func(b *testing.B) {
			b.SetBytes(int64(len(body)))
			b.ReportAllocs()
			for b.Loop() {
				request, _ := responses.Read(body)
				if _, failure := kind.encode(request); failure != nil {
					b.Fatal(failure)
				}
			}
		})
	}
}

func BenchmarkChunk(b *testing.B) {
	const chunks = 5000
	words := strings.Repeat("the word", chunks)
	for _, kind := range benches() {
		for name, reply := range map[string]proxytest.Reply{"text": {Text: words}, "call": proxytest.Calling("n__f", `{"a":"`+words+`"}`)} {
			recorded := kind.record(reply)
			b.Run(kind.String()+"-"+name, func(b *testing.B) {
				for b.Loop() {
					kind.play(bytes.NewReader(recorded))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*chunks), "ns/chunk")
			})
		}
	}
}
