package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxInput = 1 << 20

func terminal(cmd *cobra.Command) (fd int, ok bool) {
	file, ok := cmd.InOrStdin().(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// readUntilInterrupt returns when ctx ends, although the read goes on.
func readUntilInterrupt(ctx context.Context, read func() ([]byte, error)) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return string(text), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func readInput(cmd *cobra.Command) (string, error) {
	text, err := readUntilInterrupt(cmd.Context(), func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(transform.Nop)), maxInput+1))
	})
	if len(text) > maxInput {
		return "", errors.New("standard input is longer than 1 MiB")
	}
	return text, err
}

// prompt reads a line from the terminal without showing it.
func prompt(cmd *cobra.Command, fd int, question string) (string, error) {
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(fd, state) }() // Otherwise an interrupt would leave the echo off.
	fmt.Fprint(cmd.ErrOrStderr(), plain(question)+": ")
	defer fmt.Fprintln(cmd.ErrOrStderr())
	return readUntilInterrupt(cmd.Context(), func() ([]byte, error) { return term.ReadPassword(fd) })
}

// readSecrets returns one value for each label: from prompts on a terminal,
// otherwise from as many lines of standard input.
func readSecrets(cmd *cobra.Command, labels ...string) (values []string, err error) {
	var text string
	if fd, ok := terminal(cmd); ok {
		for _, label := range labels {
			line, err := prompt(cmd, fd, "Paste the "+label+" (not shown)")
			if err != nil {
				return nil, err
			}
			text += line + "\n"
		}
	} else if len(labels) > 0 {
		if text, err = readInput(cmd); err != nil {
			return nil, err
		}
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			values = append(values, line)
		}
	}
	if len(values) != len(labels) {
		return nil, fmt.Errorf("expected the %s on standard input, but it has %d lines", strings.Join(labels, " and then the "), len(values))
	}
	return values, nil
}
