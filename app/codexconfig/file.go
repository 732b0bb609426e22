package codexconfig

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"
)

const (
	maxFileSize   = 4 << 20
	writeAttempts = 40
	retryPause    = 10 * time.Millisecond
)

// content is what a file holds; the zero value is a file that does not exist.
type content struct {
	text   string
	exists bool
}

var errEditedMeanwhile = errors.New("another program keeps changing it")

// Tests replace these, to crash or to edit at an exact moment.
var (
	afterWrite       = func() {}
	letWritersFinish = func() { time.Sleep(retryPause) }
)

func readFile(path string) (content, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return content{}, nil
	}
	if err != nil {
		return content{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		err = fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	return content{text: string(data), exists: true}, err
}

// rewrite replaces a file by what edit makes of it. Codex takes no lock, so if
// the file changes meanwhile, edit runs again on the new text.
func rewrite(path string, edit func(content) (content, error)) (changed bool, err error) {
	target := followLinks(path)
	sweepDrafts(target)
	for range writeAttempts {
		var before, after content
		if before, err = readFile(target); err != nil {
			return false, err
		}
		if after, err = edit(before); err != nil || after == before {
			return false, err
		}
		if err = replace(target, before, after); err == nil {
			afterWrite()
			return true, nil
		}
		// The draft is gone if a Patchbay with another data folder has swept it.
		if !errors.Is(err, errEditedMeanwhile) && !errors.Is(err, fs.ErrNotExist) && !isBusy(err) {
			break
		}
		time.Sleep(retryPause)
	}
	return false, fmt.Errorf("cannot write %s: %w", path, err)
}

// followLinks returns the file that path stands for, even if it is yet to be made.
func followLinks(path string) string {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return path
}

func replace(path string, before, after content) error {
	if !after.exists {
		if err := expect(path, before); err != nil {
			return err
		}
		return os.Remove(path)
	}
	draft, err := writeDraft(path, after.text)
	defer os.Remove(draft)
	if err != nil {
		return err
	}
	if err := expect(path, before); err != nil {
		return err
	}
	if exchange(draft, path) != nil { // The file is new, or the system cannot swap files.
		return atomic.ReplaceFile(draft, path)
	}
	return keepLateEdit(draft, path, before.text)
}

// keepLateEdit keeps an edit that reached the displaced file after the last check.
func keepLateEdit(displaced, path, expected string) error {
	if old, err := readFile(displaced); err != nil || !strings.HasPrefix(old.text, expected) {
		return errors.Join(cmp.Or(err, errEditedMeanwhile), exchange(displaced, path))
	}
	// A program that appends may still have that file open.
	letWritersFinish()
	old, err := readFile(displaced)
	appended, intact := strings.CutPrefix(old.text, expected)
	if err != nil || !intact || appended == "" {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(appended)
	return errors.Join(err, file.Close())
}

func expect(path string, want content) error {
	got, err := readFile(path)
	if err == nil && got != want {
		return errEditedMeanwhile
	}
	return err
}

func writeFile(path, text string) error {
	_, err := rewrite(path, func(content) (content, error) { return content{text: text, exists: true}, nil })
	return err
}
