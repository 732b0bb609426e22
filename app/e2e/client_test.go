package e2e

import (
	"io"
	"net/http"
	"strings"
)

// client talks to a home's proxy as Codex would, for tests that need no Codex.
type client struct{ url, token string }

func (h *home) client() client {
	return client{"http://" + h.address, strings.TrimSpace(h.run("token"))}
}

// call returns the whole answer with its headers, or the error, as text.
func (c client) call(method, path, body string) string {
	request, err := http.NewRequest(method, c.url+path, strings.NewReader(body))
	if err != nil {
		return err.Error()
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Close = true // the proxy may restart before the next call
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	var text strings.Builder
	_ = response.Header.Write(&text)
	_, _ = io.Copy(&text, response.Body) // a cut answer shows in the text
	return text.String()
}

func (c client) ask(model string) string {
	return c.call(http.MethodPost, "/v1/responses", `{"model":"`+model+`","input":"Hello","stream":true}`)
}

// refused runs patchbay, which must fail and name the cause on stderr.
func (h *home) refused(stdin, cause string, args ...string) {
	h.t.Helper()
	if out := h.try(stdin, args...); !out.failed || !strings.Contains(out.stderr, cause) {
		h.t.Errorf("patchbay %s: want a failure with %q, got %+v", strings.Join(args, " "), cause, out)
	}
}
