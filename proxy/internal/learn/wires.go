package learn

import (
	"net/http"
	"slices"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/internal/upstream"
	"patchbay/proxy/profile"
)

// wireSearch follows one request through the wires that auto may try.
type wireSearch struct {
	begun   bool
	guessed bool           // Nothing had shown that the first wire serves the model.
	left    []profile.Wire // those that have not been tried
	causes  []*conv.Error  // why each earlier wire was given up
}

// next returns the wire to try after a failure, if the failure is a reason to try another.
func (s *wireSearch) next(target *upstream.Target, cause *conv.Error) (profile.Wire, bool) {
	if !s.begun {
		s.begun, s.guessed, s.left = true, target.WireIsGuess, target.OtherWires
	}
	if !s.wouldMove(target, cause) {
		return "", false
	}
	return s.left[0], true
}

// moved records that the wire which next returned is now being tried.
func (s *wireSearch) moved(cause *conv.Error) {
	s.left, s.causes = s.left[1:], append(s.causes, cause)
}

func (s *wireSearch) wouldMove(target *upstream.Target, cause *conv.Error) bool {
	if len(s.left) == 0 {
		return false
	}
	if upstream.WireIsMissing(cause) {
		return true
	}
	text := complaint(cause)
	// Relays answer 500 for a translation that they lack.
	untranslated := cause.Status == http.StatusInternalServerError && conv.Mentions(text, "not implemented", "not support")
	if !s.guessed || !cause.IsRefusal() && !cause.LacksEndpoint() && !untranslated {
		return false
	}
	// Chat is the wire that servers implement best, so it is left only if the gateway points elsewhere.
	return target.WireName != profile.Chat || untranslated ||
		conv.Mentions(text, "endpoint", "/responses", "responses api", "/messages", "messages api", "not a chat model")
}

// failureToReport returns the failure to report once the last wire has failed. A
// server's own complaint says more than its lack of the other endpoints.
func (s *wireSearch) failureToReport(target *upstream.Target, last *conv.Error) *conv.Error {
	if len(s.causes) == 0 || !last.LacksEndpoint() || s.wouldMove(target, last) {
		return last
	}
	all := append(slices.Clone(s.causes), last)
	return all[max(0, slices.IndexFunc(all, func(cause *conv.Error) bool { return !upstream.WireIsMissing(cause) }))]
}
