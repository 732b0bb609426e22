package chat

import (
	"cmp"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/rawjson"
	"patchbay/proxy/record"
)

// usage has every spelling that gateways use. Some write counts as 12.0.
type usage struct {
	Prompt        float64 `json:"prompt_tokens"`
	Completion    float64 `json:"completion_tokens"`
	Total         float64 `json:"total_tokens"`
	PromptDetails struct {
		Cached     float64 `json:"cached_tokens"`
		CacheWrite float64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CompletionDetails struct {
		Reasoning float64 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
	CacheHit      float64 `json:"prompt_cache_hit_tokens"`
	Cached        float64 `json:"cached_tokens"`
	CacheRead     float64 `json:"cache_read_input_tokens"`
	CacheCreation float64 `json:"cache_creation_input_tokens"`
	Reasoning     float64 `json:"reasoning_tokens"`
}

func (d *Decoder) readUsage(value rawjson.Value) {
	if value == nil {
		return
	}
	var u usage
	if rawjson.Decode(value, &u) != nil || u.Prompt+u.Completion <= 0 {
		return
	}
	counted := record.Usage{
		Input:      int64(u.Prompt),
		Cached:     int64(cmp.Or(u.PromptDetails.Cached, u.CacheHit, u.Cached, u.CacheRead)),
		CacheWrite: int64(cmp.Or(u.PromptDetails.CacheWrite, u.CacheCreation)),
		// Some leave reasoning out of the completion count, but not out of the total.
		Output:    int64(max(u.Completion, u.Total-u.Prompt)),
		Reasoning: int64(cmp.Or(u.CompletionDetails.Reasoning, u.Reasoning)),
		Billed:    conv.Billed(value),
	}
	if cached := counted.Cached + counted.CacheWrite; cached > counted.Input {
		// A relay has passed on Anthropic's count, which leaves the cache out.
		counted.Input, counted.Output = counted.Input+cached, int64(u.Completion)
	}
	conv.MarkUnknown(&counted, value)
	d.outcome.Usage, d.usageLast = &counted, true
}
