package conv

import (
	"bytes"

	"patchbay/proxy/internal/rawjson"
)

// ticksPerDollar is the unit in which xAI reports a cost.
const ticksPerDollar = 1e10

// Billed returns the US dollars that a gateway's usage object says the request
// cost, or zero if it does not say.
func Billed(usage rawjson.Value) float64 {
	if !bytes.Contains(usage, []byte(`"cost`)) {
		return 0
	}
	var bill struct {
		Cost    float64 `json:"cost"`
		Ticks   float64 `json:"cost_in_usd_ticks"`
		OwnKey  bool    `json:"is_byok"`
		Details struct {
			Upstream float64 `json:"upstream_inference_cost"`
		} `json:"cost_details"`
	}
	if rawjson.Decode(usage, &bill) != nil {
		return 0
	}
	// With the user's own vendor key, OpenRouter's cost is only its fee, and the vendor bills the rest.
	if bill.OwnKey {
		bill.Cost += bill.Details.Upstream
	}
	return max(bill.Cost, bill.Ticks/ticksPerDollar, 0)
}
