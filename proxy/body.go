package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"patchbay/proxy/internal/conv"
	"patchbay/proxy/record"
)

// maxRequest is the largest request in bytes, after decompression.
const maxRequest = 128 << 20

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, *conv.Error) {
	tooLarge := &conv.Error{Fault: record.BadRequest, Status: http.StatusRequestEntityTooLarge, Message: "The request is larger than Patchbay's limit of 128 MiB."}
	if r.ContentLength > maxRequest {
		return nil, tooLarge
	}
	source, err := decompress(http.MaxBytesReader(w, r.Body, maxRequest), r.Header.Get("Content-Encoding"))
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, &conv.Error{Fault: record.BadRequest, Status: http.StatusUnsupportedMediaType, Message: "The request's Content-Encoding must be gzip, zstd or none."}
	}
	body := bytes.NewBuffer(make([]byte, 0, int(r.ContentLength)+bytes.MinRead+1))
	if err == nil {
		_, err = body.ReadFrom(http.MaxBytesReader(w, source, maxRequest))
		_ = source.Close()
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	} else if err != nil {
		return nil, conv.Errorf(record.BadRequest, "The request's body cannot be read: %v.", err)
	}
	return body.Bytes(), nil
}

func decompress(body io.Reader, encoding string) (io.ReadCloser, error) {
	switch strings.ToLower(strings.TrimSpace(encoding)) {
	case "", "identity":
		return io.NopCloser(body), nil
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "zstd":
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxRequest))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, errors.ErrUnsupported
}
