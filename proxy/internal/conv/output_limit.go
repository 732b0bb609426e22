package conv

import "cmp"

// An output limit counts against the window and the rate limit, so the model's whole cap is not asked for.
const (
	usualOutputLimit   = 32000
	largestOutputLimit = 64000
)

// RequiredOutputLimit returns the output limit for a gateway that needs one even if the client set none.
func (p *Prompt) RequiredOutputLimit() int {
	return cmp.Or(p.MaxOutput, min(p.OutputCap, largestOutputLimit), usualOutputLimit)
}
