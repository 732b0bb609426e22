// Package diagnostics writes the report that users paste into a bug report.
package diagnostics

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"patchbay/app/codexsync"
	"patchbay/app/health"
	"patchbay/app/product"
	"patchbay/app/settings"
	"patchbay/app/store"
	"patchbay/app/vault"
	"patchbay/proxy/record"
)

const diagnosedRequests = 25

// Report describes an installation and its latest requests. It never reads the
// keychain, and leaves out prompts, the token, and the values of headers, body
// fields and URL queries. It also leaves out what gateways said about requests,
// since a refusal may quote the prompt.
func Report(installation settings.Home, state *store.State, live health.Live) string {
	var r report
	r.line("%s %s, %s/%s, %s", product.Name, product.Version, runtime.GOOS, runtime.GOARCH, runtime.Version())
	r.line("Proxy: condition=%s running=%t version=%s address=%s streams=%d active=%s", live.Status.Condition, live.Status.Running, live.Status.Version, live.Status.Address, live.Status.Streams, live.Status.Active)
	if codex, err := codexsync.Config(installation); err == nil {
		status, err := codex.Status()
		r.line("Codex: configured=%t stale=%t pinned=%q error=%v", status.Configured, status.Stale, status.Pinned, err)
	}
	for _, problem := range live.Status.Problems {
		if problem.Gateway != "" {
			problem.Text = problem.Gateway
		}
		r.line("Problem (%s): %s", problem.Kind, problem.Text)
	}
	r.line("\nSettings")
	for _, key := range settings.Keys() {
		r.line("  %s = %s", key.Name, withoutQuery(key.Get(state.Settings)))
	}
	for _, g := range state.Settings.Gateways {
		r.gateway(state, g)
	}
	r.line("\nLatest requests (`patchbay activity show ID` has the gateways' own words, which may quote a prompt)")
	for _, request := range live.Requests[max(0, len(live.Requests)-diagnosedRequests):] {
		r.request(request)
	}
	if home, err := os.UserHomeDir(); err == nil && len(home) > 1 {
		return strings.ReplaceAll(r.String(), home, "~")
	}
	return r.String()
}

type report struct{ strings.Builder }

func (r *report) line(format string, args ...any) { fmt.Fprintf(r, format+"\n", args...) }

func withoutQuery(text string) string {
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host + u.Path
	}
	return text
}

func (r *report) gateway(state *store.State, g *settings.Gateway) {
	r.line("\nGateway %s", g.Name)
	r.line("  url=%s preset=%s protocol=%s proxy=%s key=%s", withoutQuery(g.URL), cmp.Or(g.Preset, "none"), cmp.Or(g.Protocol, "default"), cmp.Or(g.Proxy, "system"), vault.ForGateway(g).KeySource())
	r.line("  headers=%v secret_headers=%v body=%v flags=%v", slices.Sorted(maps.Keys(g.Headers)), g.SecretHeaders, slices.Sorted(maps.Keys(g.Body)), g.Flags)
	r.line("  model=%s models=%d discovery=%s", g.Model, len(state.ModelsOf(g.Name)), cmp.Or(state.Discoveries[g.Name].Error, "ok"))
	for _, id := range slices.Sorted(maps.Keys(g.Models)) {
		edits := maps.Clone(g.Models[id])
		if prompt, ok := edits["base_instructions"]; ok {
			edits["base_instructions"] = fmt.Sprintf("(%d bytes)", len(prompt))
		}
		r.line("  edited %s: %v", id, edits)
	}
	for _, lesson := range state.Lessons {
		if lesson.Gateway == g.Name {
			r.line("  learned for %s: %s=%s", cmp.Or(lesson.Model, "all models"), lesson.Flag, lesson.Value)
		}
	}
}

func (r *report) request(q record.Record) {
	r.line("  %d %s %s %s -> %s/%s (%s) %s %s in %s", q.ID, q.Start.UTC().Format(time.RFC3339), q.Kind, q.Requested, q.Gateway, q.Model, q.Wire, q.State, q.Fault, q.Duration.Round(time.Millisecond))
	for _, a := range q.Attempts {
		r.line("    %s/%s (%s) %s %s status=%d request_id=%q in %s", a.Gateway, a.Model, a.Wire, a.State, a.Fault, a.Status, a.RequestID, a.Duration.Round(time.Millisecond))
	}
	notes := map[record.NoteKind]int{}
	for _, note := range q.Notes {
		notes[note.Kind]++
	}
	if len(notes) > 0 {
		r.line("    notes: %v", notes)
	}
}
