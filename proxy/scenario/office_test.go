package scenario

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy"
	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/project"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/search"
)

// office is a proxy with the gateways home, which is active, work and spare, and a search service.
type office struct {
	*rig
	journal  *journal
	gateways map[string]*proxytest.Gateway
	search   *proxytest.Search
	active   string
	edits    map[string]catalog.Edits // by slug
}

func confinedTo(folder, model string, allow ...string) *project.Rule {
	own, _, _ := strings.Cut(model, "/")
	return &project.Rule{Place: project.Place{Folder: folder}, Model: model, Gateways: append(allow, own)}
}

// newOffice confines /work to the gateway work. Each gateway answers with its name, unless script has another reply.
func newOffice(t *testing.T, up upstream, script func(name string, r *proxytest.Request) *proxytest.Reply) *office {
	o := &office{gateways: map[string]*proxytest.Gateway{}, search: proxytest.StartSearch(t, &proxytest.Search{}), active: "home/coder", edits: map[string]catalog.Edits{}}
	config := &proxy.Config{
		Token: token, Gateways: map[string]*gateway.Gateway{}, WaitLimit: -1,
		Search: &search.Client{Provider: "searxng", URL: o.search.URL}, Projects: project.Rules{confinedTo("/work", "work/coder")},
	}
	for _, name := range []string{"home", "work", "spare"} {
		o.gateways[name] = &proxytest.Gateway{Script: func(r *proxytest.Request) proxytest.Reply {
			if script != nil {
				if reply := script(name, r); reply != nil {
					return *reply
				}
			}
			return proxytest.Reply{Text: name, Usage: &proxytest.Usage{Input: 900, Output: 100}}
		}}
		config.Gateways[name], o.edits[name+"/coder"] = up.start(t, name, o.gateways[name]), catalog.Edits{}
	}
	o.rig = newRig(t, o.gateways["home"], o.withCatalog(config))
	o.journal = o.watch()
	return o
}

func (o *office) withCatalog(config *proxy.Config) *proxy.Config {
	input := catalog.Input{Active: o.active}
	for _, name := range slices.Sorted(maps.Keys(config.Gateways)) {
		source := catalog.Source{Gateway: config.Gateways[name], Edits: map[string]catalog.Edits{}}
		for slug, edits := range o.edits {
			if id, isOwn := strings.CutPrefix(slug, name+"/"); isOwn {
				source.Edits[id] = edits
			}
		}
		input.Sources = append(input.Sources, source)
	}
	config.Catalog = catalog.Build(input)
	return config
}

// change hands the proxy new settings.
func (o *office) change(edit func(*proxy.Config)) {
	config := *o.config
	edit(&config)
	o.config = o.withCatalog(&config)
	o.server.SetConfig(o.config)
}

// asCodex is a request with the headers that Codex gives it.
type asCodex struct {
	request
	thread, parent, agent string
	streams               bool
	metadata              string // members of the turn's metadata
}

func environment(folder string) jsontext.Value {
	return message("user", "<environment_context>\n  <cwd>"+html.EscapeString(folder)+"</cwd>\n</environment_context>")
}

// turnIn is a turn of a thread that works in a folder, or with "" of one that names none.
func turnIn(thread, folder string, texts ...string) asCodex {
	req := asCodex{thread: thread, request: request{CacheKey: thread}}
	if folder != "" {
		req.Input = append(req.Input, environment(folder))
	}
	for _, text := range texts {
		req.Input = append(req.Input, message("user", text))
	}
	return req
}

func (c asCodex) naming(slug string) asCodex {
	c.Model = slug
	return c
}

func (c asCodex) childOf(parent, agent string) asCodex {
	c.parent, c.agent = parent, agent
	return c
}

func (c asCodex) marked(metadata string) asCodex {
	c.metadata = metadata
	return c
}

func (c asCodex) plus(items ...string) asCodex {
	for _, item := range items {
		c.Input = append(slices.Clip(c.Input), jsontext.Value(item))
	}
	return c
}

func titleIn(folder, prompt string) asCodex {
	return turnIn("a title", folder, "Name this.\n\nUser prompt:\n"+prompt).marked(`"thread_source":"thread_title"`)
}

func recapOf(question, answer string) asCodex {
	return turnIn("a recap", "", "Catch up.\n\nConversation:\nUser: "+question+"\n\nAssistant: "+answer).marked(`"thread_source":"system"`)
}

func memoryOf(thread, folder, transcript string) asCodex {
	req := turnIn("whichever thread started it", "", fmt.Sprintf("Analyze.\n\n- rollout_path: /c/rollout-%s.jsonl\n- rollout_primary_cwd_hint: %s\n\n%s", thread, folder, transcript))
	req.request = req.with(`"text":{"format":{"type":"json_schema","name":"m","schema":{"type":"object","properties":{"rollout_summary":{"type":"string"},"rollout_slug":{"type":"string"}}}}}`)
	return req.naming("gpt-6-luna").marked(`"request_kind":"memory"`)
}

// threadID has the form of Codex's ids, by which a request for a memory names its thread.
func threadID(n int) string { return fmt.Sprintf("00000000-0000-7000-8000-%012d", n) }

type addingHeader http.Header

func (h addingHeader) RoundTrip(r *http.Request) (*http.Response, error) {
	maps.Copy(r.Header, h)
	return http.DefaultTransport.RoundTrip(r)
}

func (o *office) send(req asCodex) answer {
	o.t.Helper()
	codex := o.client
	codex.stream = req.streams // The status lines that only Codex understands would trip the check of the events.
	codex.http = &http.Client{Transport: addingHeader{
		"X-Codex-Turn-Metadata": {"{" + req.metadata + "}"}, "Thread-Id": {req.thread}, "X-Codex-Parent-Thread-Id": {req.parent}, "X-Openai-Subagent": {req.agent},
	}}
	got, err := codex.post(o.t.Context(), "/responses", req.request)
	if err != nil {
		o.t.Error(err)
	}
	return got
}

// wantServed checks which gateway answers.
func (o *office) wantServed(what string, req asCodex, gateway string) {
	o.t.Helper()
	got := o.send(req)
	wantEqual(o.t, what, got.textOf("message")+got.Error.Message, gateway)
}

// wantRefused checks that no gateway hears of a request, and that Codex shows the reason without trying again.
func (o *office) wantRefused(what string, req asCodex, words ...string) {
	o.t.Helper()
	before := o.sent()
	req.streams = true
	got := o.send(req)
	wantIn(o.t, what, got.Error.Code+got.Error.Message, append(words, "invalid_prompt")...)
	wantEqual(o.t, what+": requests sent", o.sent(), before)
}

func (o *office) sent() (requests int) {
	for _, g := range o.gateways {
		requests += len(g.Requests())
	}
	return requests
}

// received joins every byte that a gateway has had.
func (o *office) received(gateway string) string {
	var all strings.Builder
	for _, r := range o.gateways[gateway].Requests() {
		fmt.Fprint(&all, r.Path, r.Header, string(r.Body))
	}
	return all.String()
}
