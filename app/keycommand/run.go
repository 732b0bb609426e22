package keycommand

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"patchbay/app/process"
	"patchbay/proxy/gateway"
)

const longestCause = 400

// Command is a program that prints a key.
type Command struct {
	Line string
	// Folder is what the function Folder returned when the command was set. It may be empty.
	Folder string
}

// run returns what the command prints. Its errors hold neither that nor an earlier key, nor any argument.
func (c Command) run(limit time.Duration, earlierKey string) (string, error) {
	words, err := Split(c.Line)
	if err != nil {
		return "", err
	}
	name, path := filepath.Base(words[0]), find(words[0], c.Folder)
	if path == "" {
		return "", fmt.Errorf("the key command's program, %s, was not found or cannot be run; install it, or give its full path", name)
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	output, err := process.Capture(ctx, path, words[1:], append(os.Environ(), "PATH="+joinPath(searchPath(c.Folder))))
	cause := describe(output, earlierKey)
	switch {
	case errors.Is(err, process.ErrTooMuchOutput):
		return "", fmt.Errorf("the key command %s printed far more than a key", name)
	case ctx.Err() != nil:
		return "", fmt.Errorf("the key command %s did not finish within %s%s", name, limit, cause)
	case err != nil && slices.ContainsFunc(words, needsShell):
		return "", fmt.Errorf("the key command %s failed (%w)%s; it runs without a shell, so put pipes and variables in a script", name, err, cause)
	case err != nil:
		return "", fmt.Errorf("the key command %s failed (%w)%s", name, err, cause)
	case strings.TrimSpace(output.Stdout) == "":
		return "", fmt.Errorf("the key command %s printed no key%s", name, cause)
	}
	return output.Stdout, nil
}

func needsShell(word string) bool {
	return slices.Contains([]string{"|", "||", "&&", ";", ">", "2>&1"}, word) || strings.HasPrefix(word, "$")
}

// describe returns the end of what a program said on standard error, where the advice usually is.
func describe(output process.Output, earlierKey string) string {
	said := gateway.Hide(output.Stderr, append(strings.Fields(output.Stdout), earlierKey)...)
	text := []rune(strings.Join(strings.Fields(strings.ToValidUTF8(said, "")), " "))
	switch {
	case len(text) == 0:
		return ""
	case len(text) > longestCause:
		return ": …" + string(text[len(text)-longestCause:])
	}
	return ": " + string(text)
}
