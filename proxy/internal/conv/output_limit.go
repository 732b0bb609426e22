package conv

import "cmp"

// An output limit counts against the window and the rate limit, so the model's whole cap is not asked for.
const (
	usualOutputLimit   = 32000
	largestOutputLimit = 64000
)

// OutputLimit returns the output limit to send, or zero to leave it to the gateway.
func (p *Prompt) OutputLimit() int {
	if p.MaxOutput == 0 && p.Profile.MaxOutput > 0 {
		// A gateway that has named its limit may assume more than that when a request has none.
		return p.OutputCap
	}
	return p.MaxOutput
}

// RequiredOutputLimit returns the output limit for a gateway that needs one even if the client set none.
func (p *Prompt) RequiredOutputLimit() int {
	return cmp.Or(p.MaxOutput, min(p.OutputCap, largestOutputLimit), usualOutputLimit)
}
