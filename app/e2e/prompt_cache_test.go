package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"patchbay/proxy/proxytest"
)

const longTaskSteps = 100

// longTask is a model that slips, looks at images and meets outages on its way through a hundred steps.
type longTask struct {
	mu      sync.Mutex
	step    int
	slipped bool
	// textCalls is set for the gateways whose models' markup Patchbay reads.
	textCalls bool
}

func (l *longTask) reply(r *proxytest.Request) proxytest.Reply {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isSummaryRequest(r) {
		return saying("A summary.")
	}
	if slip, found := l.slip(); found && !l.slipped {
		l.slipped = true
		return slip
	}
	l.step, l.slipped = l.step+1, false
	command := fmt.Sprintf("cat filler.txt; echo %d >> steps.txt", l.step)
	switch {
	case l.step > longTaskSteps:
		return saying("Finished.")
	case l.step%20 == 5:
		return thinking("Look first.", proxytest.Calling("view_image", `{"path":"wide.png"}`))
	case l.step%20 == 9 && l.textCalls:
		return saying("<tool_call>\n<function=exec_command>\n<parameter=cmd>\n" + command + "\n</parameter>\n</function>\n</tool_call>")
	case l.step%20 == 13 && l.textCalls:
		return proxytest.Calling("exec_command", fmt.Sprintf(`{"cmd":%q,"login":"false","yield_time_ms":9000.0}`, command))
	}
	return thinking(fmt.Sprint("Step ", l.step, " is next."), shell(command))
}

func (l *longTask) slip() (proxytest.Reply, bool) {
	switch {
	case l.step == 30:
		// The proxy is killed while this request is in flight, and Codex sends it again.
		return proxytest.Reply{Break: proxytest.Stall}, true
	case l.step%25 == 3:
		return proxytest.Reply{Error: proxytest.Outage()}, true
	case l.step%20 == 7 && l.textCalls:
		return thinking("Hm.", saying("Found it. Let me run the next step now:")), true
	case l.step%20 == 17 && l.textCalls:
		return proxytest.Reply{Reasoning: "I should go on."}, true
	}
	return proxytest.Reply{}, false
}

func isSummaryRequest(r *proxytest.Request) bool {
	return strings.Contains(r.LastMessage().Text, "CHECKPOINT")
}

// A cache mark moves to the end of each request, and is no part of what is cached.
var cacheMark = regexp.MustCompile(`,"cache_control":\{"type":"ephemeral"\}`)

// promptBytes returns, as they were sent, the members of a request that a gateway caches, with the history still open at its end.
func promptBytes(r *proxytest.Request) string {
	var prompt []byte
	for _, member := range []string{"model", "tools", "system", "systemInstruction", "instructions", "messages", "contents", "input"} {
		prompt = append(prompt, r.Fields[member]...)
	}
	return strings.TrimRight(cacheMark.ReplaceAllString(string(prompt), ""), "]}")
}

func TestEachPromptOfALongTaskStartsWithTheOneBefore(t *testing.T) {
	onEveryWire(t, func(t *testing.T, up upstream) {
		h, task := newHome(t), &longTask{textCalls: up != nativeUpstream}
		h.write("filler.txt", strings.Repeat("some more words ", 100))
		h.write("wide.png", string(proxytest.NoisyPNG(2048, 2, 1)))
		g := h.addUpstream("acme", up, &proxytest.Gateway{Models: []proxytest.Model{{ID: "coder", Window: 50_000}}, Script: task.reply})
		proxy := h.serve()
		c := h.configureCodex(currentCodex)
		running := startProcess(t, c.command(c.binary, "exec", "--skip-git-repo-check", unconfined, "Do the task"))
		eventually(t, "the step at which the proxy restarts", func() bool {
			task.mu.Lock()
			defer task.mu.Unlock()
			return task.step == 30 && task.slipped
		})
		proxy.kill()
		h.serve()
		eventually(t, "Codex to finish", func() bool { return !running.running() })
		wantEqual(t, "commands run", strings.Count(h.read("steps.txt"), "\n"), longTaskSteps-5)

		requests, compactions, repeated := g.Requests(), 0, 0
		for i, request := range requests[1:] {
			if isSummaryRequest(request) {
				compactions++
			}
			if isSummaryRequest(request) || isSummaryRequest(requests[i]) {
				continue
			}
			before, now := promptBytes(requests[i]), promptBytes(request)
			if !strings.HasPrefix(now, before) {
				at := 0
				for at < min(len(before), len(now)) && before[at] == now[at] {
					at++
				}
				t.Fatalf("request %d differs from the one before at byte %d:\n%.300s\n%.300s", i+1, at, before[max(at-100, 0):], now[max(at-100, 0):])
			}
			repeated += len(before)
		}
		wantEqual(t, "the task was compacted", compactions > 0, true)
		t.Logf("%d requests and %d compactions; all %d bytes that could repeat did", len(requests), compactions, repeated)
	})
}
