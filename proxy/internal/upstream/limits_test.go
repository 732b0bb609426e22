package upstream

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"patchbay/proxy/internal/responses"
	"patchbay/proxy/profile"
)

func chatEvent(delta string) string { return `data: {"choices":[{"delta":` + delta + "}]}\n\n" }

// endless repeats text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestEndlessAnswersAreStopped(t *testing.T) {
	megabyte := strings.Repeat("x", 1<<20)
	for text, limit := range map[string]string{
		chatEvent(`{"content":"` + megabyte + `"}`):                                 "32 MiB",
		chatEvent(`{"reasoning_details":[{"data":"` + megabyte + `"}]}`):            "32 MiB",
		chatEvent(`{"tool_calls":[{"function":{"name":"n__f","arguments":"{}"}}]}`): "10,000 items",
		"data: " + megabyte: "64 MiB",
	} {
		got := benches()[0].play(&endless{text: text})
		if ending := got[strings.LastIndex(got, `"error"`):]; !strings.Contains(ending, limit) {
			t.Errorf("%.60s: %.500s", text, ending)
		}
	}
}

func TestWholeReplyHasTheSameLimit(t *testing.T) {
	got := benches()[0].play(strings.NewReader(`{"choices":[{"message":{"content":"` + strings.Repeat("x", maxAnswer) + `"}}]}`))
	if !strings.Contains(got, "32 MiB") {
		t.Errorf("%.500s", got)
	}
}

func TestCaptureOfAnEndlessReplyIsBounded(t *testing.T) {
	var captured captureBuffer
	if n, err := io.CopyN(&captured, &endless{text: strings.Repeat("x", 1<<10)}, 2*maxAnswer); n != 2*maxAnswer || err != nil || len(captured) != maxAnswer {
		t.Errorf("kept %d of %d bytes, %v", len(captured), n, err)
	}
}

// cancelledBody ends as an HTTP/2 body does, without the cause.
type cancelledBody struct{ context.Context }

func (b cancelledBody) Read([]byte) (int, error) {
	<-b.Done()
	return 0, b.Err()
}

func TestFinishedAnswerOutlivesAStreamThatStaysOpen(t *testing.T) {
	request, _ := responses.Read([]byte(sampleRequest))
	o, _ := benches()[0].encode(request)
	ctx, cancel := context.WithCancelCause(t.Context())
	finished := strings.NewReader(`data: {"choices":[{"delta":{"content":"ok"},"finish_reason":"stop"}]}` + "\n\n")
	if err := new(Attempt).stream(o, io.MultiReader(finished, cancelledBody{ctx}), responses.NewWriter(nil, request), newWatchdog(time.Millisecond, cancel), func() {}); err != nil {
		t.Error(err)
	}
}

// Each case runs at two sizes; the time for one entry should be about the same at both.
func BenchmarkWideRequest(b *testing.B) {
	const tool = `"input":"hi","tools":[{"name":"f","parameters":`
	for name, members := range map[string]func(n int) string{
		"calls": func(n int) string {
			return `"input":[` + numbered(`{"type":"function_call","call_id":"c%d","name":"f"}`, n, ",") + `]`
		},
		"images": func(n int) string { return `"input":[{"content":[` + numbered(`{"image_url":"u%d"}`, n, ",") + `]}]` },
		"allowed tools": func(n int) string {
			list := numbered(`{"name":"t%d"}`, n, ",")
			return `"input":"hi","tools":[` + list + `],"tool_choice":{"type":"allowed_tools","tools":[` + list + `]}`
		},
		"union": func(n int) string {
			return tool + `{"allOf":[` + numbered(`{"$ref":"#/$defs/d%d"}`, n, ",") + `],"$defs":{` +
				numbered(`"d%d":{"properties":{"op":{"const":%d},"p%d":{}},"required":["p%d"]}`, n, ",") + `}}}]`
		},
	} {
		atTwoSizes(b, name, members, func(members string) {
			request, _ := responses.Read([]byte(`{"model":"m",` + members + `}`))
			target := benches()[0].target()
			target.Profile.CallIDs = "alnum9"
			if _, failure := Encode(target, plainJob(target, request)); failure != nil {
				b.Fatal(failure)
			}
		})
	}
}

func BenchmarkWideAnswer(b *testing.B) {
	for name, body := range map[string]func(n int) string{
		"space": func(n int) string { return strings.Repeat(chatEvent(`{"content":"                "}`), n) },
		"braces": func(n int) string {
			piece := func(text string) string {
				return chatEvent(`{"tool_calls":[{"index":0,"function":{"name":"n__f","arguments":"` + text + `"}}]}`)
			}
			return piece(`{\"a\":\"`) + strings.Repeat(piece("func main() { }"), n)
		},
		"lines": func(n int) string {
			return `data: {"a":[{}` + "\n" + strings.Repeat("data: ,{\"b\":1}\n", n) + "data: ]}\n\n"
		},
	} {
		atTwoSizes(b, name, body, func(body string) { bench{wire: profile.Chat}.play(strings.NewReader(body)) })
	}
}

func atTwoSizes(b *testing.B, name string, build func(int) string, run func(string)) {
	for _, n := range []int{500, 5000} {
		input := build(n)
		b.Run(fmt.Sprint(name, "-", n), func(b *testing.B) {
			for b.Loop() {
				run(input)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/entry")
		})
	}
}

// numbered repeats a format that takes one number, with a separator between.
func numbered(format string, count int, separator string) string {
	all := make([]string, count)
	for i := range all {
		all[i] = strings.ReplaceAll(format, "%d", fmt.Sprint(i))
	}
	return strings.Join(all, separator)
}

func TestRetryAfterInEachForm(t *testing.T) {
	date := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for _, header := range []http.Header{{"Retry-After": {"3600"}}, {"Retry-After-Ms": {"3600000"}}, {"Retry-After": {date}}} {
		if got := retryAfter(header); got.Round(10*time.Minute) != time.Hour {
			t.Errorf("%v: got %s", header, got)
		}
	}
}

func TestRefusalFramedAsAnEvent(t *testing.T) {
	for _, frame := range []string{"", "data: ", "event: error\r\ndata: "} {
		if got := readRefusal(&http.Response{StatusCode: http.StatusBadRequest}, strings.NewReader(frame+`{"message":"No."}`+"\n\n")); got.Message != "No." {
			t.Errorf("%q: got %q", frame, got.Message)
		}
	}
}
