//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// contender is a process that answers POST /responses.
type contender struct {
	name, url, model, token string
	home                    string // of Patchbay, and of the Codex that uses it
	pid                     int
	translates              bool
	stop                    func() error
}

func parseRival(spec string) (*contender, error) {
	fields := append(strings.Split(spec, ","), "")
	if len(fields) < 5 {
		return nil, errors.New("want NAME,URL,PID,MODEL[,TOKEN]")
	}
	pid, err := strconv.Atoi(fields[2])
	return &contender{name: fields[0], url: fields[1], pid: pid, model: fields[3], token: fields[4], translates: true}, err
}

// cpu reads the process's own CPU clock, which covers all its threads to the nanosecond.
func (c *contender) cpu() (time.Duration, error) {
	var spent unix.Timespec
	err := unix.ClockGettime(int32(^c.pid<<3|2), &spent)
	return time.Duration(spent.Nano()), err
}

// megabytes reads a line of the process's status, such as VmRSS.
func (c *contender) megabytes(field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	_, _ = fmt.Sscan(rest, &kilobytes)
	return kilobytes / 1024
}

// serveRelay is the floor: it buffers each request, as a translator must, and changes nothing.
func serveRelay(target string) error {
	to, err := url.Parse(target)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	return http.Serve(listener, &httputil.ReverseProxy{
		Transport: &http.Transport{MaxIdleConnsPerHost: 64},
		Rewrite: func(r *httputil.ProxyRequest) {
			body := make([]byte, r.In.ContentLength)
			_, _ = io.ReadFull(r.In.Body, body)
			r.Out.URL, r.Out.Body = to, io.NopCloser(bytes.NewReader(body))
		},
	})
}

func startRelay(target string) (*contender, error) {
	command := exec.Command("/proc/self/exe", "-relay-to", target)
	command.SysProcAttr = diesWithParent()
	output, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	address, err := bufio.NewReader(output).ReadString('\n')
	return &contender{name: "relay", url: "http://" + strings.TrimSpace(address) + "/v1", model: "coder", pid: command.Process.Pid, stop: command.Process.Kill}, err
}

// startPatchbay sets a scratch Patchbay up with its own commands, and leaves every default on.
func startPatchbay(binary string, gatewayFlags []string) (*contender, error) {
	home, err := os.MkdirTemp("", "patchbay-bench")
	if err != nil {
		return nil, err
	}
	patchbay := func(args ...string) *exec.Cmd {
		command := exec.Command(binary, args...)
		command.Env = append(os.Environ(), "PATCHBAY_HOME="+home, "CODEX_HOME="+home, "BENCH_KEY=scripted-key")
		return command
	}
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	var token []byte
	for _, args := range [][]string{
		{"set", "listen", address},
		append([]string{"gateway", "add", "bench", "--key-env", "BENCH_KEY"}, gatewayFlags...),
		{"model", "set", "bench/coder", "input_modalities", "text,image"},
		{"token"},
	} {
		if token, err = patchbay(args...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("patchbay %s: %w: %s", args[0], err, token)
		}
	}
	serve := patchbay("serve")
	serve.SysProcAttr = diesWithParent()
	if err := serve.Start(); err != nil {
		return nil, err
	}
	time.Sleep(startUpTime)
	stop := func() error {
		err := serve.Process.Signal(os.Interrupt)
		return errors.Join(err, serve.Wait(), os.RemoveAll(home))
	}
	return &contender{"Patchbay", "http://" + address + "/v1", "bench/coder", strings.TrimSpace(string(token)), home, serve.Process.Pid, true, stop}, nil
}

func diesWithParent() *unix.SysProcAttr { return &unix.SysProcAttr{Pdeathsig: unix.SIGKILL} }

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
