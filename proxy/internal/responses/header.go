package responses

import (
	"maps"
	"net/http"
)

// SetHeader adds headers to the response, unless its stream has opened already.
func (w *Writer) SetHeader(header http.Header) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.client != nil && (!w.opened || !w.streams()) {
		maps.Copy(w.client.Header(), header)
	}
}
