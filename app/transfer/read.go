package transfer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"patchbay/app/codexconfig"
	"patchbay/app/transfer/internal/sqlitefile"
)

const (
	maxTextSize = 4 << 20
	maxOffers   = 500
)

// Own returns this user's providers in cc-switch and in Codex. A source that
// cannot be read is an error, and does not hide the offers of the other.
func Own(codex codexconfig.Config) ([]Offer, error) {
	// cc-switch comes first, since it has the key and the name of the provider that it wrote into Codex's file.
	fromSwitch, switchErr := ownSwitch()
	fromCodex, codexErr := ownCodex(codex)
	offers := append(fromSwitch, fromCodex...)
	for i, o := range offers {
		if o.Secrets.Key == switchPlaceholder || strings.HasPrefix(o.Gateway.URL, "http://127.0.0.1:15721/") {
			offers[i].Unusable = "it is cc-switch's own proxy"
		}
	}
	return offers, errors.Join(switchErr, codexErr)
}

func ownCodex(codex codexconfig.Config) ([]Offer, error) {
	var config codexConfig
	if err := readTOML(codex.Path(), &config); err != nil {
		return nil, err
	}
	if config.Provider == codexconfig.ID {
		config.Provider, config.Model = codex.EarlierChoice()
	}
	files, _ := os.ReadDir(codex.CodexHome) // A missing folder has no profiles.
	var unreadable error
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".config.toml") {
			continue
		}
		var extra codexConfig
		unreadable = errors.Join(unreadable, readTOML(filepath.Join(codex.CodexHome, file.Name()), &extra))
		config.Profiles = with(config.Profiles, file.Name(), extra.codexChoice)
		for id, provider := range extra.Providers {
			if _, known := config.Providers[id]; !known {
				config.Providers = with(config.Providers, id, provider)
			}
		}
	}
	return config.offers("Codex"), unreadable
}

func ownSwitch() ([]Offer, error) {
	folder := switchFolder()
	for _, name := range []string{"cc-switch.db", "config.json"} {
		if offers, err := ReadFile(filepath.Join(folder, name)); !errors.Is(err, fs.ErrNotExist) {
			return offers, err
		}
	}
	return nil, nil
}

// switchFolder returns where cc-switch keeps its store, which its settings can move.
func switchFolder() string {
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	for _, base := range []string{config, filepath.Join(home, ".local", "share")} {
		var paths struct {
			Moved string `json:"app_config_dir_override"`
		}
		text, _ := readText(filepath.Join(base, "com.ccswitch.desktop", "app_paths.json"))
		if json.Unmarshal([]byte(text), &paths) != nil || paths.Moved == "" {
			continue
		}
		if inHome, ok := strings.CutPrefix(paths.Moved, "~"); ok {
			return filepath.Join(home, inHome)
		}
		return paths.Moved
	}
	return filepath.Join(home, ".cc-switch")
}

// ReadLinkOrFile takes a ccswitch:// link, or the path of a file.
func ReadLinkOrFile(source string) ([]Offer, error) {
	if IsLink(source) {
		return Read(source, "")
	}
	return ReadFile(source)
}

// ReadFile reads cc-switch's database, or a file that holds what Read takes.
func ReadFile(path string) (offers []Offer, err error) {
	text, err := readText(path)
	switch {
	case strings.HasPrefix(text, sqlitefile.Magic):
		offers, err = readSwitchDatabase(path)
	case err == nil:
		offers, err = Read(text, filepath.Base(path))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot import %s: %w", path, err)
	}
	return offers, nil
}

// Read takes what Export wrote, a config.toml of Codex, cc-switch's config.json or a ccswitch:// link.
func Read(text, source string) (offers []Offer, err error) {
	switch {
	case IsLink(text):
		offer, err := readLink(text)
		if err != nil {
			return nil, err
		}
		return []Offer{offer}, nil
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		offers, err = readSwitchJSON(text)
	default:
		offers, err = readAnyTOML(text, source)
	}
	if len(offers) > maxOffers {
		return nil, errTooMany()
	}
	return offers, err
}

func errTooMany() error { return fmt.Errorf("it holds more than %d gateways", maxOffers) }

func readAnyTOML(text, source string) ([]Offer, error) {
	var config codexConfig
	meta, err := decodeTOML(text, &config)
	switch {
	case meta.IsDefined(versionKey):
		return readExport(text, source)
	case err != nil:
		return nil, err
	case len(config.Providers) > maxOffers:
		return nil, errTooMany()
	case meta.IsDefined("gateway"):
		return nil, errors.New("it has gateways but no " + versionKey + " line; make the file with `patchbay export`")
	}
	return config.offers(source), nil
}

// readText returns the start of a file even if the whole is too large.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return "", failure.Err // Callers name the path.
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextSize+1))
	if len(text) > maxTextSize {
		err = fmt.Errorf("it is larger than %d MiB", maxTextSize>>20)
	}
	return string(text), err
}

// readTOML takes a missing file for an empty one.
func readTOML(path string, into any) error {
	text, err := readText(path)
	if err == nil {
		_, err = decodeTOML(text, into)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot import %s: %w", path, err)
	}
	return nil
}

// decodeTOML drops the parser's own message, which may quote a key.
func decodeTOML(text string, into any) (toml.MetaData, error) {
	meta, err := toml.Decode(text, into)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return meta, fmt.Errorf("line %d is not valid TOML, or has a value of the wrong kind", syntax.Position.Line)
	} else if err != nil {
		return meta, errors.New(strings.TrimPrefix(err.Error(), "toml: "))
	}
	return meta, nil
}
