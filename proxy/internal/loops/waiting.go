package loops

import (
	"regexp"
	"slices"
	"sync"

	"patchbay/proxy/internal/conv"
)

// longestStatus is the most that is read of a call or a result, in bytes. What is polled answers briefly.
const longestStatus = 2048

// waits reports whether a step lets time pass, or asks after something that is still under way.
func waits(call *conv.Call, result *conv.Item) bool {
	p := waitPatterns()
	if p.tool.MatchString(call.Name) || len(call.Arguments) <= longestStatus && p.command.Match(call.Arguments) {
		return true
	}
	return slices.ContainsFunc(result.Parts, func(part conv.Part) bool {
		return len(part.Text) <= longestStatus && p.status.Match(part.Text)
	})
}

var waitPatterns = sync.OnceValue(func() (p struct{ tool, command, status *regexp.Regexp }) {
	p.tool = regexp.MustCompile(`(?i)(?:^|[_.-])(?:a?wait|sleep|poll|watch)`)
	p.command = regexp.MustCompile(`(?i)(?:[\s"(;&|.-]|\\n)(?:sleep[ (]|wait[ "\\]|watch[ "]|timeout /t|settimeout\()`)
	p.status = regexp.MustCompile(`(?i)(?:\b|\\[nt])(?:process running with session|in[_ -]progress|still running|not (?:yet )?ready|pending|queued|containercreating|` +
		`(?:status|state|phase)[\\":= ]+(?:running|waiting|starting|building|deploying))(?:[^\w./-]|\.*$|\.+\\)|进行中|等待中|排队中`)
	return p
})
