//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"patchbay/proxy/proxytest"
)

// captured is a workload of what a real Codex sent, in its order.
func captured(folder string) (workload, error) {
	w := workload{reply: proxytest.Reply{Text: strings.Repeat("the word", 50)}}
	files, _ := filepath.Glob(filepath.Join(folder, "*[0-9]-request.txt"))
	if len(files) == 0 {
		return w, fmt.Errorf("%s holds no captured request", folder)
	}
	size := 0
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			return w, err
		}
		w.sent, size = append(w.sent, body), size+len(body)
	}
	w.requests = len(files)
	w.name = fmt.Sprintf("captured: %d requests of %d KB on average", len(files), size/len(files)>>10)
	return w, nil
}

var modelMember = regexp.MustCompile(`^\{"model":"[^"]*"`)

// asNewThread changes the first message's id, so that no round has been seen in an earlier one.
func asNewThread(body []byte, model string, round int) []byte {
	body = modelMember.ReplaceAllLiteral(body, fmt.Appendf(nil, `{"model":%q`, model))
	return bytes.Replace(body, []byte(`"id":"msg_`), fmt.Appendf(nil, `"id":"msg_%d`, round), 1)
}
