package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"
)

const longestOutput = 64 << 10

// ErrTooMuchOutput is returned by Capture for a program that prints more than 64 KiB.
var ErrTooMuchOutput = errors.New("it printed too much")

// Output is what a program printed.
type Output struct{ Stdout, Stderr string }

// Capture runs a program in the home folder, with no terminal, window or input, and returns
// what it printed. When ctx ends, so do the program and, on Unix, its children.
func Capture(ctx context.Context, path string, args, env []string) (Output, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout, stderr := &boundedBuffer{onFull: cancel}, &boundedBuffer{onFull: func() {}}
	child := exec.CommandContext(ctx, path, args...)
	child.Dir, _ = os.UserHomeDir() // Without one, the program runs where Patchbay does.
	child.Env, child.Stdout, child.Stderr = env, stdout, stderr
	// An agent that the program starts may hold its output open for hours.
	child.WaitDelay = time.Second
	withoutTerminal(child)
	err := child.Run()
	switch {
	case stdout.full:
		err = ErrTooMuchOutput
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil
	}
	return Output{stdout.text.String(), stderr.text.String()}, err
}

type boundedBuffer struct {
	text   strings.Builder
	full   bool
	onFull func()
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	b.full = b.full || b.text.Len()+len(data) > longestOutput
	if b.full {
		b.onFull()
		return len(data), nil
	}
	return b.text.Write(data)
}
