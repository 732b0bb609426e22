package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"patchbay/app/internal/datafile"
	"patchbay/proxy/profile"
)

const heading = "# Patchbay's settings. A running Patchbay follows edits to this file.\n" +
	"# Keys are not kept here: see `patchbay gateway edit --help`.\n"

func decode(path string, text []byte) (*Settings, error) {
	s := Default()
	var top map[string]toml.Primitive
	meta, err := toml.Decode(string(text), &top)
	// The version comes first, since a newer file may break any other rule.
	if version, ok := top["version"]; ok && meta.PrimitiveDecode(version, &s.Version) == nil && s.Version > Version {
		return nil, fmt.Errorf("%s %w", path, datafile.ErrNewer)
	}
	// People write a port as a number, and a switch as "on".
	file := struct {
		*Settings
		Listen          any `toml:"listen"`
		ShowCodexModels any `toml:"show_codex_models"`
	}{s, s.Listen, false}
	if err == nil {
		meta, err = toml.Decode(string(text), &file)
	}
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return nil, atLine(path, syntax.Position.Line, errors.New(syntax.Message))
	} else if err != nil {
		return nil, fmt.Errorf("%s, %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, atLine(path, outline(text).lineOf("", unknown[0]), unknownSetting(unknown[0]))
	}
	s.Listen = fmt.Sprint(file.Listen)
	if s.ShowCodexModels, err = profile.ParseBool(fmt.Sprint(file.ShowCodexModels)); err != nil {
		return nil, atLine(path, outline(text).lineOf("", []string{"show_codex_models"}), err)
	}
	if err := s.Validate(); err != nil {
		field, _ := errors.AsType[*FieldError](err)
		return nil, atLine(path, outline(text).lineOf(field.Gateway+field.Project, field.path()), err)
	}
	s.Version = Version
	return s, nil
}

func unknownSetting(key toml.Key) error {
	if looksSecret(key[len(key)-1]) {
		return fmt.Errorf("%s is not a setting, and keys are never kept in this file; remove the line and use --key-stdin or key_env", key)
	}
	return fmt.Errorf("%s is not a setting", key)
}

func atLine(path string, line int, err error) error {
	if line == 0 {
		return fmt.Errorf("%s: %w", path, err)
	}
	return fmt.Errorf("%s, line %d: %w", path, line, err)
}

// encode writes s with the comments that the old text had.
func encode(s *Settings, old []byte) ([]byte, error) {
	var text bytes.Buffer
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	if err := encoder.Encode(s); err != nil {
		return nil, err
	}
	if len(old) == 0 {
		return append([]byte(heading), text.Bytes()...), nil
	}
	return outline(old).annotate(text.Bytes()), nil
}
