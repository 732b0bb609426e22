package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"net/http"
	"time"

	"patchbay/proxy/proxytest"
)

// fault strikes once, in the place of a step's reply. Waits are shorter than in life.
type fault struct {
	name string
	// isSlip marks what is not repaired on a gateway with the whole API.
	isSlip bool
	reply  func(c *chaosTask, step int) proxytest.Reply
}

func faults() []fault { return append(gatewayFaults(), modelFaults()...) }

func always(reply proxytest.Reply) func(*chaosTask, int) proxytest.Reply {
	return func(*chaosTask, int) proxytest.Reply { return reply }
}

func failing(status int, body string) proxytest.Reply {
	return proxytest.Reply{Error: &proxytest.Error{Status: status, Body: body}}
}

func comeBackSoon(reply proxytest.Reply) proxytest.Reply {
	reply.Header = http.Header{"Retry-After": {"1"}}
	return reply
}

func broken(how proxytest.Break) func(*chaosTask, int) proxytest.Reply {
	return func(c *chaosTask, step int) proxytest.Reply {
		reply := c.stepReply(step)
		reply.Break = how
		return reply
	}
}

func gatewayFaults() []fault {
	return []fault{
		{name: "connections refused", reply: func(c *chaosTask, _ int) proxytest.Reply {
			c.server.goDown(2 * time.Second)
			return proxytest.Reply{Error: proxytest.Outage()}
		}},
		{name: "503", reply: always(comeBackSoon(proxytest.Reply{Error: proxytest.Outage()}))},
		{name: "Gemini's 429", reply: always(failing(429, `[{"error":{"code":429,"message":"You exceeded your current quota. Please retry in 0.8s.",`+
			`"status":"RESOURCE_EXHAUSTED","details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"1s"}]}}]`))},
		{name: "OpenRouter's 402", reply: always(comeBackSoon(failing(402,
			`{"error":{"code":402,"message":"Too much is in flight.","metadata":{"reason":"in_flight_budget_exhausted"}}}`)))},
		{name: "Qwen's 429", reply: always(failing(429, `{"error":{"code":"insufficient_quota","message":"Allocated quota exceeded, please increase your quota limit."}}`))},
		{name: "empty answer", reply: func(c *chaosTask, _ int) proxytest.Reply {
			if c.upstream == nativeUpstream {
				return proxytest.Reply{Raw: "data: [DONE]\n\n"}
			}
			return proxytest.Reply{}
		}},
		{name: "stream cut", reply: broken(proxytest.Cut)},
		{name: "connection reset", reply: broken(proxytest.Reset)},
	}
}

func modelFaults() []fault {
	writing := func(markup func(command string) string) func(*chaosTask, int) proxytest.Reply {
		return func(c *chaosTask, step int) proxytest.Reply { return saying(markup(c.stepCommand(step))) }
	}
	return []fault{
		{"Qwen markup", true, writing(qwenCall)},
		{"DeepSeek markup", true, writing(deepSeekCall)},
		{"markup in reasoning", true, writing(func(command string) string { return "<think>Next. " + qwenCall(command) })},
		{"announcement", true, always(saying(announcement))},
		{"announcement in Chinese", true, always(saying("好的，接下来我来创建下一个文件。"))},
		{"only reasoning", true, always(saying("<think>The next step is clear.</think>"))},
		{"malformed call", true, func(c *chaosTask, _ int) proxytest.Reply {
			if c.upstream == chatUpstream {
				return finishing("function_call_filter: MALFORMED_FUNCTION_CALL")
			}
			return lostCall()
		}},
		{"loose arguments", true, func(c *chaosTask, step int) proxytest.Reply {
			return proxytest.Calling("exec_command", fmt.Sprintf(`{"cmd":%q,"login":false,"yield_time_ms":9000.0,"prefix_rule":"[\"echo\"]"}`, c.stepCommand(step)))
		}},
		{"starred patch", true, func(_ *chaosTask, step int) proxytest.Reply {
			return patching("*** Begin Patch ***\n" + stepHunks(step) + "*** End Patch ***")
		}},
		{"loop", false, func(c *chaosTask, _ int) proxytest.Reply {
			c.looping = true
			return shell("cat ledger.txt")
		}},
	}
}

// trouble lasts for a whole task.
type trouble struct {
	name string
	only func(upstream) bool // nil: on any gateway
	// lines is how much a command prints, at seven bytes a line.
	lines       int
	screenshots bool
	// prepare changes the settings, and returns tables for Codex's config.toml.
	prepare func(*chaosTask) string
	// answer stands between the first gateway and its model.
	answer func(*chaosTask, *proxytest.Request) proxytest.Reply
}

// With longOutput, a task is about twice as long as smallWindow holds.
const longOutput, smallWindow = 3000, 32_000

func troubles() []trouble {
	repaired := func(up upstream) bool { return up != nativeUpstream }
	listed := func(window string) func(*chaosTask) string {
		return func(c *chaosTask) string {
			c.run("model", "set", "acme/coder", "context_window", window)
			return ""
		}
	}
	return []trouble{
		{name: "spent quota", prepare: withSpare(200_000, true), answer: spentQuota},
		{name: "window smaller than listed", lines: longOutput, prepare: listed("128k"), answer: within(smallWindow)},
		{name: "Kimi's overflow", lines: longOutput, prepare: listed("128k"), answer: refusing(func(r *proxytest.Request) *proxytest.Error {
			return errorIf(r.Tokens() > smallWindow, refusal("Input token length too long"))
		})},
		{name: "no usage", lines: longOutput, prepare: listed("32k"), answer: withoutUsage},
		{name: "503 on the summary", lines: longOutput, prepare: func(c *chaosTask) string { return listed("48k")(c) + withSpare(16_000, true)(c) },
			answer: firstSummary(proxytest.Reply{Error: proxytest.Outage()})},
		{name: "markup as the summary", only: repaired, lines: longOutput, prepare: listed("32k"), answer: firstSummary(saying(qwenCall("cat ledger.txt")))},
		{name: "503 with a small fallback", lines: longOutput, prepare: withSpare(16_000, true), answer: oneLateOutage},
		{name: "switch to a small model", lines: longOutput, prepare: withSpare(20_000, false), answer: switchLate},
		{name: "body cap", screenshots: true, prepare: withScreenshots, answer: refusing(func(r *proxytest.Request) *proxytest.Error {
			return errorIf(len(r.Body) > 400<<10, &proxytest.Error{Status: http.StatusRequestEntityTooLarge, Message: "Request Entity Too Large"})
		})},
		{name: "silent cut", only: func(up upstream) bool { return up == chatUpstream }, lines: longOutput, answer: cutSilently, prepare: func(c *chaosTask) string {
			c.run("gateway", "edit", "acme", "--flag", "truncates_silently=true")
			return ""
		}},
		{name: "too many tools", only: repaired, prepare: func(c *chaosTask) string { return mcpConfigWith(c.t, 130) }, answer: refusing(atMostTools(128))},
		{name: "recursive schema", only: repaired, prepare: func(c *chaosTask) string { return mcpConfigWith(c.t, 2) }, answer: refusing(noRecursion)},
	}
}

func errorIf(refused bool, err *proxytest.Error) *proxytest.Error {
	if refused {
		return err
	}
	return nil
}

func refusing(rule proxytest.Rule) func(*chaosTask, *proxytest.Request) proxytest.Reply {
	return func(c *chaosTask, r *proxytest.Request) proxytest.Reply {
		if err := rule(r); err != nil {
			c.struck[c.trouble.name] = true
			return proxytest.Reply{Error: err}
		}
		return c.work(r)
	}
}

func within(window int) func(*chaosTask, *proxytest.Request) proxytest.Reply {
	return refusing(func(r *proxytest.Request) *proxytest.Error {
		return errorIf(r.Tokens() > window, proxytest.Overflow(r.Tokens(), window))
	})
}

// withSpare adds a second gateway of the same kind, with the same model behind it.
func withSpare(window int, asFallback bool) func(*chaosTask) string {
	return func(c *chaosTask) string {
		c.addUpstream("spare", c.upstream, &proxytest.Gateway{Forget: true, Script: func(r *proxytest.Request) proxytest.Reply {
			c.mu.Lock()
			defer c.mu.Unlock()
			return within(window)(c, r)
		}})
		c.run("model", "set", "spare/coder", "context_window", fmt.Sprint(window))
		if asFallback {
			c.run("model", "set", "acme/coder", "fallback", "spare/coder")
		}
		return ""
	}
}

func spentQuota(c *chaosTask, r *proxytest.Request) proxytest.Reply {
	if !r.Says(stepFile(4)) {
		return c.work(r)
	}
	c.struck[c.trouble.name] = true
	return []proxytest.Reply{
		failing(400, `{"type":"error","error":{"type":"invalid_request_error","message":"You have reached your specified API usage limits."}}`),
		failing(403, `{"error":{"code":403,"message":"Budget limit exceeded"}}`),
		failing(429, `{"error":{"code":"1310","message":"Weekly limit exhausted"}}`),
	}[len(c.pending)%3]
}

func withoutUsage(c *chaosTask, r *proxytest.Request) proxytest.Reply {
	c.struck[c.trouble.name] = true
	reply := within(smallWindow+8000)(c, r)
	reply.NoUsage = true
	return reply
}

func firstSummary(reply proxytest.Reply) func(*chaosTask, *proxytest.Request) proxytest.Reply {
	return func(c *chaosTask, r *proxytest.Request) proxytest.Reply {
		if asksForSummary(r) && !c.struck[c.trouble.name] {
			c.struck[c.trouble.name] = true
			return reply
		}
		return c.work(r)
	}
}

func oneLateOutage(c *chaosTask, r *proxytest.Request) proxytest.Reply {
	if r.Says(stepFile(7)) && !c.struck[c.trouble.name] {
		c.struck[c.trouble.name] = true
		return proxytest.Reply{Error: proxytest.Outage()}
	}
	return c.work(r)
}

func switchLate(c *chaosTask, r *proxytest.Request) proxytest.Reply {
	if r.Says(stepFile(6)) && !c.struck[c.trouble.name] {
		c.struck[c.trouble.name] = true
		if out, err := c.command(c.program, "use", "spare/coder").CombinedOutput(); err != nil {
			c.t.Errorf("patchbay use: %v: %s", err, out)
		}
	}
	return c.work(r)
}

// cutSilently drops the oldest messages, as Ollama does, and counts only the rest.
func cutSilently(c *chaosTask, r *proxytest.Request) proxytest.Reply {
	for r.Tokens() > smallWindow && len(r.Messages) > 1 {
		c.struck[c.trouble.name] = true
		r.Messages = r.Messages[1:]
	}
	return c.work(r)
}

func withScreenshots(c *chaosTask) string {
	c.run("model", "set", "acme/coder", "input_modalities", "text,image")
	for step := 1; step <= chaosSteps; step++ {
		noise := image.NewGray(image.Rect(0, 0, 256, 256))
		_, _ = rand.NewChaCha8([32]byte{byte(step)}).Read(noise.Pix) // It never fails.
		var encoded bytes.Buffer
		check(c.t, png.Encode(&encoded, noise))
		c.write(fmt.Sprintf("shot-%d.png", step), encoded.String())
	}
	return ""
}
