package gateway

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	probeTimeout       = 20 * time.Second
	longestProbeAnswer = 16 << 10
	// probeModel does not exist and the probe has no prompt, so a gateway has nothing to bill.
	probeModel = "patchbay-compression-probe"
)

// probeAnswer is what an endpoint said to a probe, without the ids and times that differ between answers.
type probeAnswer struct {
	status int // 0 if it did not answer
	words  string
}

// probe finds out, beside the user's request, which encoding an endpoint reads. It sends requests that
// must be refused. The endpoint reads an encoding if it refuses one in it for the same reason as
// the plain one, and for another reason than bytes that are not JSON.
func (p *pool) probe(served *http.Request, state *compression) {
	// The padding keeps an encoder from storing so short a body as it is.
	body := [][]byte{[]byte(`{"model":"` + probeModel + `"` + strings.Repeat(" ", 512) + `}`)}
	plain := p.askProbe(served, body[0], "")
	if slices.Contains([]int{0, http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable}, plain.status) {
		state.finishProbe("", unclearLifetime)
		return
	}
	for _, encoding := range []string{"gzip", "zstd"} {
		compressed := compress(encoding, body)
		if p.askProbe(served, compressed, encoding) != plain {
			continue
		}
		// An answer that names the model shows by itself that the body was read.
		if !strings.Contains(plain.words, probeModel) && p.askProbe(served, compressed[1:], "") == plain {
			break
		}
		state.finishProbe(encoding, encodingLifetime)
		return
	}
	state.finishProbe("", refusalLifetime)
}

func (p *pool) askProbe(served *http.Request, body []byte, encoding string) probeAnswer {
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	// The client is used directly so that a failed probe teaches the pool nothing else.
	response, err := p.client.Do(withBody(served.WithContext(ctx), body, encoding))
	if err != nil {
		return probeAnswer{}
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(io.LimitReader(response.Body, longestProbeAnswer)) // A part of the answer serves as well.
	words := strings.FieldsFunc(string(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
	return probeAnswer{response.StatusCode, strings.Join(words, " ")}
}
