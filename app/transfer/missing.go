package transfer

import (
	"strings"

	"patchbay/proxy/gateway"
)

// MissingSecret is a key or secret header that the user should be asked for.
type MissingSecret struct {
	Offer  *Offer
	Header string // empty for the key
}

// MissingSecrets lists what the new ones of the offers lack, in their order.
func MissingSecrets(offers []Offer) (missing []MissingSecret) {
	for i := range offers {
		o := &offers[i]
		if !o.IsNew() {
			continue
		}
		fromLocal := o.Local.KeyVariable != "" || o.Local.KeyCommand != ""
		if o.Secrets.Key == "" && (fromLocal && !o.Allowed || !fromLocal && o.NeedsKey) {
			missing = append(missing, MissingSecret{o, ""})
		}
		for _, header := range o.NeedsHeaders {
			missing = append(missing, MissingSecret{o, header})
		}
	}
	return missing
}

// Label names the secret and the host that will get it.
func (m MissingSecret) Label() string {
	place := m.Offer.Gateway.Name + " at " + gateway.Origin(m.Offer.Gateway.URL)
	if m.Header == "" {
		return "key for " + place
	}
	return "value of " + m.Header + " for " + place
}

// Give puts the secret into its offer. An empty one changes nothing.
func (m MissingSecret) Give(value string) {
	switch value = strings.TrimSpace(value); {
	case value == "":
	case m.Header == "":
		m.Offer.Secrets.Key = value
	default:
		m.Offer.Secrets.Headers = with(m.Offer.Secrets.Headers, m.Header, value)
	}
}
