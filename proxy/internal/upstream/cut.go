package upstream

import (
	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// Some servers, such as Ollama, cut a prompt that is too long and then answer as
// if all were well. These checks turn that into the overflow that it is.

// checkWouldNotBeCut refuses a prompt that is sure to be longer than the window.
func checkWouldNotBeCut(t *Target, p *conv.Prompt) *conv.Error {
	// A server tells its window only once a request has loaded the model.
	if t.Model.WindowUnconfirmed() {
		return nil
	}
	if window, known := t.Window(); known && t.Profile.TruncatesSilently && p.LeastTokens() > window {
		return cutTo(window)
	}
	return nil
}

// checkWasNotCut finds a cut afterwards, by the server's own count of the prompt.
func checkWasNotCut(m *Message, usage *record.Usage) *conv.Error {
	if !m.Target.Profile.TruncatesSilently || usage == nil || usage.Input == 0 {
		return nil
	}
	counted, least := int(usage.Input), m.Prompt.LeastTokens()
	switch {
	case counted >= least:
		return nil
	case counted >= 2048 && counted%1024 == 0:
		return cutTo(counted)
	case counted < least*2/3 && least-counted > 1024:
		// The server has dropped whole messages or half of its window, so the count is not the window.
		failure := conv.Errorf(record.Overflow, "the server cut the prompt from about %d tokens to %d; %s", m.Prompt.Request.Tokens(), counted, raiseTheWindow)
		failure.Silent = true
		return failure
	}
	return nil
}

const raiseTheWindow = "raise its context length (for Ollama, OLLAMA_CONTEXT_LENGTH=65536)"

func cutTo(window int) *conv.Error {
	failure := conv.Errorf(record.Overflow, "the server cuts prompts to %d tokens; %s", window, raiseTheWindow)
	failure.Silent, failure.Window = true, window
	return failure
}
