package proxy

import (
	"fmt"
	"math"
	"strings"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/record"
)

// explain words a gateway's failure for the person at Codex: who, what, and the way out.
func explain(t *upstream.Target, failure *conv.Error) *conv.Error {
	if failure.Fault == record.BadRequest {
		return failure
	}
	name, what, advice := t.Gateway.Name, "failed", ""
	switch failure.Fault {
	case record.BadKey:
		what, advice = "has a key problem", fmt.Sprintf(" Set the key in Patchbay's window, or with `patchbay gateway edit %s --key-stdin`.", name)
		if t.Gateway.Refresh != nil {
			advice = " If its key command needs you to sign in, do that and try again."
		}
	case record.Certificate:
		what, advice = "has a certificate problem", fmt.Sprintf(" Give its certificates in Patchbay's window, or with `patchbay gateway edit %s --ca-cert FILE` or `--client-cert FILE`.", name)
	case record.Quota:
		what, advice = "is out of quota or credit", " Top it up, or switch gateway in Patchbay."
	case record.Overflow:
		what = "found the conversation too long for the context window"
	case record.RateLimit:
		what = "is rate limited or overloaded"
	case record.Refused:
		what = "refused the request"
	}
	if failure.Fault == record.Refused && upstream.WireIsMissing(failure) {
		advice = fmt.Sprintf(" It may not speak the %s protocol at this URL; `patchbay doctor --fix` finds out.", t.WireName)
	}
	if failure.RetryAfter > 0 && failure.Passing() {
		// Codex reads its wait from these words.
		advice += fmt.Sprintf(" Please try again in %.0fs.", math.Ceil(failure.RetryAfter.Seconds()))
	}
	if planWhat, planAdvice, ok := explainForPlan(failure); ok && t.Model.OnPlan() {
		what, advice = planWhat, planAdvice
	}
	explained := *failure
	explained.Message = fmt.Sprintf("Gateway %q (%s) %s: %s.%s", name, conv.Clip(t.Model.ID, conv.LongestName), what, strings.TrimRight(failure.WithStatus(), ". "), advice)
	return &explained
}
