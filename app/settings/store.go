package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"patchbay/app/internal/datafile"
)

const maxFileSize = 4 << 20

// Load reads the settings file. A missing one gives the defaults.
func (h Home) Load() (*Settings, error) {
	s, _, err := h.load()
	return s, err
}

// load does not take an emptied file for a wish to start afresh: a failed save
// looks the same, and the next change would overwrite the last good copy.
func (h Home) load() (*Settings, []byte, error) {
	s, text, err := load(h.File())
	if err == nil && text != nil && len(bytes.TrimSpace(text)) == 0 {
		if _, statErr := os.Stat(h.lastGoodFile()); statErr == nil {
			return nil, nil, fmt.Errorf("%s is empty; copy %s over it, or delete it to start afresh", h.File(), h.lastGoodFile())
		}
	}
	return s, text, err
}

// Current returns the settings in force, and never nil. While the file is
// invalid those are the last good ones, and the error says what is wrong.
func (h Home) Current() (*Settings, error) {
	s, err := h.Load()
	if err == nil {
		return s, nil
	}
	s, _, lastErr := load(h.lastGoodFile())
	if lastErr != nil {
		s = Default()
	}
	return s, err
}

// Update changes the settings: it locks the file, reads it afresh, calls edit,
// validates the result and replaces the file. On any error nothing changes.
func (h Home) Update(edit func(*Settings) error) error {
	return datafile.Locked(h.File(), func() error {
		s, old, err := h.load()
		if err != nil {
			return err
		}
		if err := edit(s); err != nil {
			return err
		}
		if err := s.Validate(); err != nil {
			return err
		}
		text, err := encode(s, old)
		if err != nil {
			return err
		}
		if len(text) > maxFileSize {
			return fmt.Errorf("the settings would exceed %d MiB", maxFileSize>>20)
		}
		if err := datafile.WriteChanged(h.File(), text); err != nil {
			return err
		}
		h.RememberGood()
		return nil
	})
}

// RememberGood keeps a copy of the settings file, if it is valid, for Current
// to fall back on. The settings themselves are safe even if that fails.
func (h Home) RememberGood() {
	if _, text, err := h.load(); err == nil && len(bytes.TrimSpace(text)) > 0 {
		_ = datafile.WriteChanged(h.lastGoodFile(), text)
	}
}

func (h Home) lastGoodFile() string { return h.Path("settings.last-good") }

func load(path string) (*Settings, []byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	if len(text) > maxFileSize {
		return nil, nil, fmt.Errorf("%s is larger than %d MiB", path, maxFileSize>>20)
	}
	s, err := decode(path, text)
	return s, text, err
}
