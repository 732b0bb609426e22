package proxy

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"patchbay/proxy/catalog"
	"patchbay/proxy/gateway"
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/responses"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// planLimits holds the headers in which the ChatGPT plan last gave its limits.
type planLimits struct {
	last atomic.Pointer[http.Header]
}

// passTo returns the function that gives Codex the headers of the plan's reply, and remembers its limits.
func (p *planLimits) passTo(out *responses.Writer) func(reply http.Header) {
	return func(reply http.Header) {
		header := upstream.HeaderForCodex(reply)
		out.SetHeader(header)
		if header.Get("X-Codex-Primary-Used-Percent") != "" {
			limits := header.Clone()
			limits.Del("X-Codex-Turn-State")
			p.last.Store(&limits)
		}
	}
}

// showLast keeps Codex's /status right while a fallback answers for the plan,
// and when the stream must open before the plan has replied.
func (p *planLimits) showLast(out *responses.Writer) {
	if limits := p.last.Load(); limits != nil {
		out.SetHeader(*limits)
	}
}

// explainForPlan words the faults whose usual advice, a new key or more credit, does not fit a plan.
func explainForPlan(failure *conv.Error) (what, advice string, ok bool) {
	switch {
	case failure.Fault == record.BadKey && failure.Status != 0:
		return "refused the ChatGPT login", " Run `codex login` again.", true
	case failure.Fault == record.BadKey:
		return "has no ChatGPT login", "", true
	case failure.Fault != record.Quota:
		return "", "", false
	}
	if failure.RetryAfter > 0 {
		advice = fmt.Sprintf(" Patchbay tries it again at %s.", time.Now().Add(failure.RetryAfter).Format("15:04 on Jan 2"))
	}
	return "has reached the plan's limit", advice + " Give the model a fallback, or switch gateway in Patchbay.", true
}

// checkPlan tries the login alone, because only Codex may ask the plan's models.
func checkPlan(ctx context.Context, g *gateway.Gateway, report func(Verdict)) error {
	start := time.Now()
	login := Verdict{Name: "login", Result: Pass, Detail: "the plan takes the login of Codex"}
	if _, err := catalog.Discover(ctx, g); err != nil {
		login.Result, login.Detail = Fail, err.Error()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	login.Took = time.Since(start)
	report(login)
	report(Verdict{Name: "answers", Result: Skip, Detail: "the plan serves only Codex's own requests"})
	return nil
}
