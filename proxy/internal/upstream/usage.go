package upstream

import (
	"net/http"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// account records the attempt's tokens and their price. Counts that the gateway left
// out are estimated, because Codex compacts by them and budgets are charged by them.
func (a *Attempt) account(m *Message, cancelled bool) {
	// A gateway bills a request that it has begun to work on, even if nobody waits for the end.
	worked := a.Failure == nil || a.outputBytes > 0 || cancelled && a.Record.Status == http.StatusOK
	if worked {
		a.Outcome.Usage = withEstimates(a.Outcome.Usage, m.Prompt.Request, a.outputBytes)
	}
	a.Record.Usage = a.Outcome.Usage
	if a.Record.Usage == nil {
		return
	}
	if cost, known := m.Target.Model.Prices.Cost(*a.Record.Usage); known {
		a.Record.Cost = &cost
	}
}

func withEstimates(reported *record.Usage, request *conv.Request, outputBytes int) *record.Usage {
	usage := record.Usage{CacheUnknown: true, ReasoningUnknown: true}
	if reported != nil {
		usage = *reported
	}
	// A negative count is no count, and would give a budget back what was spent.
	usage.Input, usage.Output = max(usage.Input, 0), max(usage.Output, 0)
	if usage.Input == 0 {
		usage.Input, usage.Estimated = int64(request.Tokens()), true
	}
	if usage.Output == 0 && outputBytes >= conv.BytesPerToken {
		usage.Output, usage.Estimated = int64(outputBytes/conv.BytesPerToken), true
	}
	return &usage
}
