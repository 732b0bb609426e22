//go:build linux

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"patchbay/proxy/proxytest"
)

type workload struct {
	name         string
	input, tools []string // as JSON
	// newest gives the items that a running thread has gained since its last request.
	// If it is nil, every request is of a thread that no contender has seen.
	newest            func(request int) []string
	sent              [][]byte // whole requests, in place of all the above
	plain             bool     // not streamed
	reply             proxytest.Reply
	pace              time.Duration // between the reply's events
	pause             time.Duration // after each request; what the process does meanwhile counts too
	requests, clients int           // in a round
}

// body returns a request; no two numbers give the same one.
func (w workload) body(model string, request int) []byte {
	if w.sent != nil {
		return asNewThread(w.sent[request%len(w.sent)], model, request/len(w.sent))
	}
	thread, input := request, w.input
	if w.newest != nil {
		thread, input = request%max(w.clients, 1), slices.Concat(input, w.newest(request))
	}
	// Codex gives the first item an id of its own in each thread.
	id := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, w.name, thread)))[:32]
	return fmt.Appendf(nil, `{"model":%q,"stream":%t,"input":[{"id":"msg_%s",%s],"tools":[%s],"tool_choice":"auto","parallel_tool_calls":true,`+
		`"reasoning":{"summary":"auto"},"store":false,"include":["reasoning.encrypted_content"],"prompt_cache_key":"%[3]s"}`,
		model, !w.plain, id, strings.Join(input, ",")[1:], strings.Join(append(tools("tool", 16), w.tools...), ","))
}

func workloads(scale int) ([]workload, error) {
	code, err := goSource()
	if err != nil {
		return nil, err
	}
	const kb, mb = 1 << 10, 1 << 20
	thread := func(size int) []string { return history(code, size*scale, 15000) }
	words := func(chunks int) string { return strings.Repeat("the word", chunks*scale) }
	first, short := thread(40*kb), proxytest.Reply{Text: words(50)}
	calling := func(name, field, text string) proxytest.Reply {
		return proxytest.Calling(name, `{"`+field+`":`+quote(text)+`}`)
	}
	cjk := &corpus{text: strings.Repeat("配置文件\t\"路径\" C:\\用户\\データ 😀 한국어\r\n", 1000)}
	read := func(request int) []string { return step(fmt.Sprint("newest_", request), quote(code.next(8*kb))) }
	withScreenshots := append(thread(40*kb), screenshots(8*scale)...)
	compact := func(request int) []string { return append(read(request), `{"type":"compaction_trigger"}`) }
	return []workload{
		{name: "1 MB in 660 items, one every 4 s", input: history(code, mb*scale, 6700), newest: read, reply: short, pause: 4 * time.Second, requests: 3},
		{name: "first turn, 60 KB, 50 chunks", input: first, reply: short, requests: 50},
		{name: "thread of 1 MB", input: thread(mb), newest: read, reply: short, requests: 20},
		{name: "thread of 4 MB", input: thread(4 * mb), newest: read, reply: short, requests: 8},
		{name: "8 MB of screenshots", input: withScreenshots, newest: read, reply: short, requests: 5},
		{name: "5,000 chunks at once", input: first, reply: proxytest.Reply{Text: words(5000)}, requests: 5},
		{name: "300 chunks, 1 ms apart", input: first, reply: proxytest.Reply{Text: words(300)}, pace: time.Millisecond, requests: 2},
		{name: "32 clients, 300 KB each", input: thread(280 * kb), newest: read, reply: short, requests: 128, clients: 32},
		{name: "5,000 reasoning chunks", input: first, reply: proxytest.Reply{Reasoning: words(5000), Text: "Done."}, requests: 5},
		{name: "5,000 tool-call chunks", input: first, reply: calling("tool_0", "query", words(5000)), requests: 5},
		{name: "wide: 500 MCP tools", input: first, tools: namespace(500 * scale), reply: short, requests: 20},
		{name: "wide: 1 MB of CJK and escapes", input: history(cjk, mb*scale, 15000), newest: read, reply: short, requests: 20},
		{name: "wide: 1 MB patch in 8-byte pieces", input: first, tools: []string{patchTool}, reply: calling("apply_patch", "input", "*** Begin Patch\n"+code.next(mb*scale)), requests: 1},
		{name: "wide: 1 MB thread, not streamed", input: thread(mb), newest: read, plain: true, reply: short, requests: 20},
		{name: "wide: 1 MB thread, compaction", input: thread(mb), newest: compact, reply: short, requests: 20},
	}, nil
}

// corpus hands out stretches of text, round and round.
type corpus struct {
	text string
	at   int
}

// goSource is real code that no test was tuned to.
func goSource() (*corpus, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src/net/http/*.go"))
	var text strings.Builder
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		text.Write(source)
	}
	return &corpus{text: text.String()}, nil
}

func (c *corpus) next(size int) string {
	var out strings.Builder
	for out.Len() < size {
		n := min(size-out.Len(), len(c.text)-c.at)
		out.WriteString(c.text[c.at : c.at+n])
		c.at = (c.at + n) % len(c.text)
	}
	return strings.ToValidUTF8(out.String(), "")
}

func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return string(quoted)
}

func message(role, partType, text string) string {
	return fmt.Sprintf(`{"type":"message","role":%q,"content":[{"type":%q,"text":%s}]}`, role, partType, quote(text))
}

func step(id, output string) []string {
	return []string{
		message("assistant", "output_text", "I will read the next part of the file."),
		fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":"tool_0","arguments":%s}`, id, quote(`{"query":"sed -n 1,200p server.go"}`)),
		fmt.Sprintf(`{"type":"function_call_output","call_id":%q,"output":%s}`, id, output),
	}
}

// history is a prompt and a task, then calls whose results hold from 1,000 to longestResult bytes of text.
func history(text *corpus, size, longestResult int) []string {
	items := []string{message("developer", "input_text", text.next(36<<10)), message("user", "input_text", "Find the fault in the server.")}
	random := rand.New(rand.NewPCG(1, 2))
	for size -= 40 << 10; size > 0; {
		more := step(fmt.Sprint("call_", len(items)), quote(text.next(1000+random.IntN(longestResult-1000))))
		items, size = append(items, more...), size-len(strings.Join(more, ","))
	}
	return items
}

// screenshots are real PNG files, since a proxy may look inside. A band of noise makes each 1 MB as base64.
func screenshots(count int) (items []string) {
	screen, random := image.NewNRGBA(image.Rect(0, 0, 1440, 900)), rand.NewChaCha8([32]byte{})
	for i := range count {
		_, _ = random.Read(screen.Pix[:3<<18])
		var file bytes.Buffer
		_ = png.Encode(&file, screen) // A write to a buffer cannot fail.
		url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes())
		items = append(items, step(fmt.Sprint("image_", i), `[{"type":"input_image","image_url":"`+url+`"}]`)...)
	}
	return items
}

const patchTool = `{"type":"custom","name":"apply_patch","description":"Edit files.","format":{"type":"grammar","syntax":"lark","definition":"start: /.+/"}}`

func tools(prefix string, count int) (declared []string) {
	about := strings.Repeat("Looks things up in the project. ", 8)
	for i := range count {
		declared = append(declared, fmt.Sprintf(`{"type":"function","name":"%s_%d","description":%q,"strict":false,"parameters":{"type":"object","properties":{`+
			`"query":{"type":"string","description":%[3]q},"limit":{"type":"number","description":%[3]q},"paths":{"type":"array","items":{"type":"string"},"description":%[3]q}},`+
			`"required":["query"],"additionalProperties":false}}`, prefix, i, about))
	}
	return declared
}

func namespace(count int) []string {
	return []string{`{"type":"namespace","name":"mcp__server","description":"A server.","tools":[` + strings.Join(tools("operation", count), ",") + `]}`}
}
