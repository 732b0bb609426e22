package e2e

import (
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// appServer is `codex app-server`, the process behind Codex's terminal and desktop
// interfaces. Unlike `codex exec`, it keeps threads open between turns.
type appServer struct {
	*codex
	in    io.Writer
	out   *jsontext.Decoder
	calls int
}

type appMessage struct {
	ID     int            `json:"id"`
	Result jsontext.Value `json:"result"`
	Error  jsontext.Value `json:"error"`
	Method string         `json:"method"`
	Params struct {
		Thread string   `json:"threadId"`
		Delta  string   `json:"delta"`
		Item   turnItem `json:"item"`
		Turn   struct {
			Error turnItem `json:"error"`
		} `json:"turn"`
	} `json:"params"`
}

func (c *codex) startAppServer() *appServer {
	c.t.Helper()
	cmd := c.command(c.binary, "app-server")
	in, err := cmd.StdinPipe()
	check(c.t, err)
	out, err := cmd.StdoutPipe()
	check(c.t, err)
	watchdog := time.AfterFunc(2*patience, startProcess(c.t, cmd).kill)
	c.t.Cleanup(func() { watchdog.Stop() })
	s := &appServer{codex: c, in: in, out: jsontext.NewDecoder(out)}
	s.call("initialize", `{"clientInfo":{"name":"patchbay-test","version":"1"},"capabilities":{"experimentalApi":true}}`, new(struct{}))
	return s
}

func (s *appServer) next() (message appMessage) {
	s.t.Helper()
	check(s.t, json.UnmarshalDecode(s.out, &message))
	return message
}

// nextOf skips to the next notification of one kind.
func (s *appServer) nextOf(method string) appMessage {
	s.t.Helper()
	for {
		if message := s.next(); message.Method == method {
			return message
		}
	}
}

func (s *appServer) call(method, params string, result any) {
	s.t.Helper()
	s.calls++
	_, err := fmt.Fprintf(s.in, `{"id":%d,"method":%q,"params":%s}`+"\n", s.calls, method, params)
	check(s.t, err)
	for {
		if message := s.next(); message.ID == s.calls && message.Method == "" {
			if message.Error != nil {
				s.t.Fatalf("%s: %s", method, message.Error)
			}
			check(s.t, json.Unmarshal(message.Result, result))
			return
		}
	}
}

// picker returns the slugs that /model offers.
func (s *appServer) picker() (slugs []string) {
	s.t.Helper()
	var list struct {
		Data []struct {
			Model string `json:"model"`
		} `json:"data"`
	}
	s.call("model/list", `{}`, &list)
	for _, model := range list.Data {
		slugs = append(slugs, model.Model)
	}
	return slugs
}

// thread is an open conversation.
type thread struct {
	*appServer
	id string
}

func (s *appServer) openThread() thread {
	s.t.Helper()
	var started struct {
		Thread struct {
			ID string `json:"id"`
		} `json:"thread"`
	}
	s.call("thread/start", `{"approvalPolicy":"never","sandbox":"danger-full-access"}`, &started)
	return thread{s, started.Thread.ID}
}

// say runs a turn, with images if any, and returns the answer or why there is none.
func (th thread) say(text string, images ...string) (answer, failure string) {
	th.t.Helper()
	input := fmt.Sprintf(`{"type":"text","text":%q}`, text)
	for _, path := range images {
		input += fmt.Sprintf(`,{"type":"localImage","path":%q}`, path)
	}
	th.call("turn/start", fmt.Sprintf(`{"threadId":%q,"input":[%s]}`, th.id, input), new(struct{}))
	for {
		switch message := th.next(); {
		case message.Params.Thread != th.id: // a sub-agent's
		case message.Method == "item/completed" && message.Params.Item.Type == "agentMessage":
			answer = message.Params.Item.Text
		case message.Method == "turn/completed":
			return answer, message.Params.Turn.Error.Message
		}
	}
}

// expect runs a turn that must end in the given answer.
func (th thread) expect(want, text string, images ...string) {
	th.t.Helper()
	if answer, failure := th.say(text, images...); answer != want || failure != "" {
		th.t.Fatalf("to %.40q the answer was %q and the failure %q, want %q", text, answer, failure, want)
	}
}
