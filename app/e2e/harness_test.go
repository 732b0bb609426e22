package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. It is long because it only matters on failure.
const patience = 2 * time.Minute

// scratch holds the built programs and each test's home.
var scratch string

func TestMain(m *testing.M) {
	if os.Getenv(mcpServerVariable) != "" {
		serveMCP(os.Stdin, os.Stdout)
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "patchbay-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var (
	buildHeadless = sync.OnceValues(func() (string, error) { return build("headless", "CGO_ENABLED=0") })
	buildDesktop  = sync.OnceValues(func() (string, error) { return build("desktop", "CGO_ENABLED=1", "-tags=ci") })
)

func build(folder, cgo string, flags ...string) (string, error) {
	program := filepath.Join(scratch, folder, "patchbay")
	cmd := exec.Command("go", append(append([]string{"build", "-o", program}, flags...), "patchbay/app/cmd/patchbay")...)
	cmd.Env = append(os.Environ(), cgo)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building patchbay: %w\n%s", err, out)
	}
	return program, nil
}

// missing skips the test, or fails it under scripts/test.
func missing(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("PATCHBAY_TEST_STRICT") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing; scripts/test installs it", what)
}

// need returns the path of a program that the test depends on.
func need(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		missing(t, program)
	}
	return path
}

func linuxOnly(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("runs on Linux only")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until ready returns true.
func eventually(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !ready(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

var handedOut sync.Map

// freeAddress returns a loopback address that nothing listens on. The port is
// below the ephemeral range, so no scripted gateway or client takes it meanwhile.
func freeAddress(t *testing.T) string {
	t.Helper()
	for port := 20000 + os.Getpid()%100*100; port < 32000; port++ {
		address := fmt.Sprint("127.0.0.1:", port)
		if _, taken := handedOut.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			check(t, listener.Close())
			return address
		}
	}
	t.Fatal("no free port")
	return ""
}

func listening(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// process is a program that runs in the background until the test ends.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	output lockedBuffer // stdout and stderr
}

func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{cmd: cmd, exited: make(chan struct{})}
	cmd.Stderr = &p.output
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	cmd.WaitDelay = time.Second
	check(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.kill()
		if t.Failed() {
			t.Logf("%s printed:\n%s", filepath.Base(cmd.Path), p.output.String())
		}
	})
	return p
}

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// stop asks the process to quit, and waits until it has.
func (p *process) stop(t *testing.T) {
	t.Helper()
	check(t, p.cmd.Process.Signal(syscall.SIGTERM))
	eventually(t, "the process to quit", func() bool { return !p.running() })
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// outcome is what a finished command left.
type outcome struct {
	stdout, stderr string
	failed         bool
}

// finish runs cmd to its end, within patience.
func finish(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	check(t, cmd.Start())
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	_ = cmd.Wait() // the outcome is in cmd.ProcessState
	if ctx.Err() != nil {
		t.Fatalf("%s did not finish:\n%s%s", cmd, &stdout, &stderr)
	}
	return outcome{stdout.String(), stderr.String(), !cmd.ProcessState.Success()}
}
