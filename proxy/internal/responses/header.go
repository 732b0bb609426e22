package responses

import (
	"maps"
	"net/http"
)

// SetHeader adds headers to the response, unless some of it has been sent already.
func (w *Writer) SetHeader(header http.Header) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.client != nil {
		maps.Copy(w.client.Header(), header)
	}
}
