package scenario

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
)

var (
	chatWire      = upstream{name: "chat", wire: profile.Chat}
	anthropicWire = upstream{name: "anthropic", wire: profile.Anthropic}
	geminiWire    = upstream{name: "gemini", wire: profile.Gemini}
	halfWire      = upstream{name: "half-native", wire: profile.Responses, half: true}
	fullWire      = upstream{name: "native", wire: profile.Responses, flags: profile.Flags{"full_responses": "true"}}
)

func (up upstream) with(flags profile.Flags) upstream {
	up.flags = flags
	return up
}

func (up upstream) rig(t *testing.T, script proxytest.Script) *rig {
	g := &proxytest.Gateway{Script: script}
	return newRig(t, g, configure(proxytest.DefaultModel, up.start(t, "acme", g)))
}

func (up upstream) playing(t *testing.T, replies ...proxytest.Reply) *rig {
	return up.rig(t, proxytest.InOrder(replies...))
}

// onTranslatedWires runs a test on the wires that get plain functions and messages.
func onTranslatedWires(t *testing.T, test func(*testing.T, upstream)) {
	for _, up := range []upstream{chatWire, anthropicWire, halfWire, geminiWire} {
		t.Run(up.name, func(t *testing.T) { test(t, up) })
	}
}

// edit rebuilds the catalog with edits for the active model, and more gateways.
func (r *rig) edit(edits catalog.Edits, others ...*gateway.Gateway) {
	config := *r.config
	config.Gateways = map[string]*gateway.Gateway{"acme": r.config.Gateways["acme"]}
	input := catalog.Input{Active: "acme/coder", Sources: []catalog.Source{{Gateway: config.Gateways["acme"], Edits: map[string]catalog.Edits{"coder": edits}}}}
	for _, g := range others {
		config.Gateways[g.Name] = g
		input.Sources = append(input.Sources, catalog.Source{Gateway: g, Edits: map[string]catalog.Edits{"coder": {"input_modalities": "text,image"}}})
	}
	config.Catalog = catalog.Build(input)
	r.config = &config
	r.server.SetConfig(r.config)
}

// journal collects what the proxy reports.
type journal struct {
	sync.Mutex
	finished []record.Record
	lessons  []profile.Lesson
}

func (r *rig) watch() *journal {
	j := &journal{}
	r.server.Observe = func(rec record.Record) {
		j.Lock()
		defer j.Unlock()
		if rec.State != record.Running {
			j.finished = append(j.finished, rec)
		}
	}
	r.server.Learn = func(lesson profile.Lesson) {
		j.Lock()
		defer j.Unlock()
		j.lessons = append(j.lessons, lesson)
	}
	return j
}

func (j *journal) last() record.Record {
	j.Lock()
	defer j.Unlock()
	return j.finished[len(j.finished)-1]
}

func (j *journal) notes() string { return fmt.Sprint(j.last().Notes) }

func (j *journal) learned() string {
	j.Lock()
	defer j.Unlock()
	var all []string
	for _, lesson := range j.lessons {
		all = append(all, lesson.Flag+"="+lesson.Value)
	}
	return strings.Join(all, " ")
}

// thread is a request whose history is a task and then the items.
func thread(tools string, items ...string) request {
	req := asking("Do the task.")
	for _, item := range items {
		req.Input = append(req.Input, jsontext.Value(item))
	}
	if tools != "" {
		req.Tools = jsontext.Value("[" + tools + "]")
	}
	return req
}

func (req request) with(members string) request {
	req.More = jsontext.Value("{" + members + "}")
	return req
}

func function(name string) string {
	return fmt.Sprintf(`{"type":"function","name":%q,"parameters":{"type":"object","properties":{"cmd":{"type":"string"}}}}`, name)
}

func namespace(name string, members ...string) string {
	return fmt.Sprintf(`{"type":"namespace","name":%q,"description":"About %s.","tools":[%s]}`, name, name, strings.Join(members, ","))
}

const patchTool = `{"type":"custom","name":"apply_patch","description":"Edits.","format":{"type":"grammar","syntax":"lark","definition":"start: patch"}}`

func call(id, arguments string) string {
	return fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"shell","arguments":%q}`, id, arguments)
}

func result(id, text string) string {
	return fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":%q}`, id, text)
}

func imageResult(id string) string {
	return fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":[{"type":"input_image","image_url":%q}]}`, id, pixel)
}

func says(role, text string) string { return string(message(role, text)) }

func assistantSays(text string) string {
	return fmt.Sprintf(`{"type":"message","role":"assistant","content":[{"type":"output_text","text":%q}]}`, text)
}

// sse is a reply of raw events.
func sse(events ...string) proxytest.Reply {
	return proxytest.Reply{Raw: "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
}

// chunks is a Chat reply of raw deltas.
func chunks(finish string, deltas ...string) proxytest.Reply {
	var events []string
	for _, delta := range deltas {
		events = append(events, `{"choices":[{"delta":`+delta+`}]}`)
	}
	return sse(append(events, fmt.Sprintf(`{"choices":[{"delta":{},"finish_reason":%q}]}`, finish), "[DONE]")...)
}

func refusing(status int, message string) proxytest.Reply {
	return proxytest.Reply{Error: &proxytest.Error{Status: status, Message: message}}
}

func roles(r *proxytest.Request) string {
	var all []string
	for _, message := range r.Messages {
		all = append(all, message.Role)
	}
	return strings.Join(all, " ")
}

func toolNames(r *proxytest.Request) string {
	var all []string
	for _, tool := range r.Tools {
		all = append(all, tool.Name)
	}
	return strings.Join(all, " ")
}

// callList spells an answer's calls as namespace/name(arguments).
func callList(got answer) string {
	var all []string
	for _, call := range got.calls() {
		all = append(all, strings.TrimPrefix(call.Namespace+"/", "/")+call.Name+"("+call.text()+")")
	}
	return strings.Join(all, " ")
}

func wantNotIn(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%s: %q is in %.2000q", what, part, got)
		}
	}
}

// sentFor returns the body that a gateway gets for a request, whether or not it takes it.
func sentFor(t *testing.T, up upstream, req request) string {
	bodies := make(chan []byte, 1)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer listener.Close()
	newRig(t, &proxytest.Gateway{}, configure("coder", &gateway.Gateway{Name: "acme", URL: listener.URL, Wire: up.wire})).ask(req)
	return string(<-bodies)
}

// rawEvents returns the members of each event in the answer to body. Headers come in pairs.
func rawEvents(t *testing.T, r *rig, body string, headers ...string) (events []map[string]jsontext.Value) {
	call, recorder := httptest.NewRequest(http.MethodPost, r.url+"/responses", strings.NewReader(body)), httptest.NewRecorder()
	for pair := range slices.Chunk(append(headers, "Authorization", "Bearer "+token), 2) {
		call.Header.Set(pair[0], pair[1])
	}
	r.server.ServeHTTP(recorder, call)
	for line := range strings.Lines(recorder.Body.String()) {
		var members map[string]jsontext.Value
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			if err := json.Unmarshal([]byte(data), &members); err != nil {
				t.Fatal(err)
			}
			events = append(events, members)
		}
	}
	return events
}
