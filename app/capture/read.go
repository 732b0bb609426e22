package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/record"
)

// UpstreamRequest is the part that holds what a gateway was sent.
const UpstreamRequest = "upstream-request"

// Body is one captured body.
type Body struct {
	Part string `json:"part"` // request, upstream-request or upstream-reply
	Path string `json:"path"`
}

// Of lists the bodies that were captured for a request, in the order in which they were sent.
func Of(folder string, r record.Record) (bodies []Body) {
	entries, _ := os.ReadDir(folder) // There is no folder until something is captured.
	// Version 0.1.0 gave ids again after each start, so the time must fit too.
	earliest := r.Start.UTC().Format(timeLayout)
	for _, entry := range entries {
		saved, rest, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".txt"), "-")
		if part, ok := strings.CutPrefix(rest, strconv.FormatUint(r.ID, 10)+"-"); ok && saved >= earliest {
			bodies = append(bodies, Body{Part: part, Path: filepath.Join(folder, entry.Name())})
		}
	}
	return bodies
}

// Text returns the body laid out for reading: JSON is indented, and a stream of
// events stays as it came.
func (b Body) Text() (string, error) {
	raw, err := os.ReadFile(b.Path)
	if err != nil {
		return "", fmt.Errorf("cannot read the capture: %w", err)
	}
	if indented, err := jsontext.AppendFormat(nil, raw, jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true)); err == nil {
		raw = indented
	}
	return strings.ToValidUTF8(string(raw), "\uFFFD"), nil
}
