// Package codexserver runs the user's own Codex as `codex app-server` and asks
// it for what only Codex may touch: its login and its threads.
package codexserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// callLimit is generous because Codex indexes every old thread at its first start.
	callLimit = 3 * time.Minute
	// exitLimit is how long Codex gets to finish its writes before it is killed.
	exitLimit = 5 * time.Second
)

// ErrUnsupported means that this release of Codex lacks a method.
var ErrUnsupported = errors.New("this release of Codex lacks the method")

// refusal is Codex's answer that a call failed. The server can still be used.
type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return fmt.Sprintf("Codex says: %.300s", r.Message) }

// Server is a running Codex. It takes one call at a time.
type Server struct {
	// Version is Codex's release, such as 0.177.4.
	Version string

	home   string // Codex's own folder
	cmd    *exec.Cmd
	stop   context.CancelFunc
	input  io.Writer
	output *jsontext.Decoder
	calls  int
}

// Start runs Codex with settings, such as `model="x"`, that override its
// config.toml. Codex ends with ctx, or at Close.
func (p Program) Start(ctx context.Context, settings ...string) (*Server, error) {
	// Plugins and apps would make Codex download things that no call here needs.
	args := []string{"-c", "features.plugins=false", "-c", "features.apps=false"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	ctx, stop := context.WithCancel(ctx)
	s := &Server{cmd: p.command(ctx, append(args, "app-server")), stop: stop}
	if s.cmd.Err != nil {
		stop()
		return nil, ErrNotFound
	}
	var complaints firstBytes
	s.cmd.Stderr = &complaints
	if err := s.launch(ctx); err != nil {
		stop()
		return nil, fmt.Errorf("cannot run Codex: %w", err)
	}
	if err := s.initialize(); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot start `codex app-server`: %w%s", err, complaints.firstError())
	}
	return s, nil
}

func (s *Server) launch(ctx context.Context) error {
	input, err := s.cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := s.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// Codex ends cleanly when its input does, and that also reaches it through npm's launcher.
	s.cmd.Cancel, s.cmd.WaitDelay = input.Close, exitLimit
	s.input, s.output = input, jsontext.NewDecoder(output, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	context.AfterFunc(ctx, func() { _ = output.Close() }) // This ends a call that is waiting.
	return s.cmd.Start()
}

func (s *Server) initialize() error {
	var answer struct {
		UserAgent string `json:"userAgent"` // CLIENT/CODEX-VERSION (SYSTEM) ...
		Home      string `json:"codexHome"`
	}
	// Codex reports where a workspace is served only to clients of its experimental API.
	params := jsontext.Value(`{"clientInfo":{"name":"patchbay","version":"1"},"capabilities":{"experimentalApi":true}}`)
	err := s.call("initialize", params, &answer)
	s.home = answer.Home
	_, version, _ := strings.Cut(answer.UserAgent, "/")
	s.Version, _, _ = strings.Cut(version, " ")
	return err
}

// Close ends Codex and waits for it.
func (s *Server) Close() {
	s.stop()
	_ = s.cmd.Wait() // Every answer has been read, so its exit status adds nothing.
}

type request struct {
	ID     int    `json:"id"`
	Method string `json:"method"`
	Params any    `json:"params"`
}

type message struct {
	ID     any            `json:"id"`
	Method string         `json:"method"`
	Result jsontext.Value `json:"result"`
	Error  *refusal       `json:"error"`
}

// call sends a request and waits for its answer. Errors never quote the answer, which may hold a token.
func (s *Server) call(method string, params, result any) error {
	defer time.AfterFunc(callLimit, s.stop).Stop()
	s.calls++
	line, err := json.Marshal(request{s.calls, method, params})
	if err != nil {
		return err
	}
	_, _ = s.input.Write(append(line, '\n')) // If Codex has ended, the read below says so.
	for {
		var answer message
		if json.UnmarshalDecode(s.output, &answer) != nil {
			return fmt.Errorf("no answer came from Codex to %s", method)
		}
		if answer.Method == "" && answer.ID == any(float64(s.calls)) {
			return answer.read(method, result)
		}
	}
}

func (m *message) read(method string, result any) error {
	const methodNotFound = -32601
	switch {
	case m.Error != nil && (m.Error.Code == methodNotFound || strings.Contains(m.Error.Message, "unknown variant `"+method)):
		return fmt.Errorf("%w %s", ErrUnsupported, method)
	case m.Error != nil:
		return m.Error
	case json.Unmarshal(m.Result, result, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil:
		return fmt.Errorf("the answer of Codex to %s has a form that Patchbay does not know", method)
	}
	return nil
}

// firstBytes keeps the start of Codex's error output.
type firstBytes []byte

func (b *firstBytes) Write(p []byte) (int, error) {
	const limit = 8 << 10
	*b = append(*b, p[:min(len(p), limit-len(*b))]...)
	return len(p), nil
}

// firstError gives one line only, since the next ones may quote config.toml with its keys.
func (b *firstBytes) firstError() string {
	for line := range strings.Lines(string(*b)) {
		if strings.HasPrefix(strings.ToLower(line), "error") {
			return fmt.Sprintf(" (%.300s)", strings.TrimSpace(line))
		}
	}
	return ""
}
