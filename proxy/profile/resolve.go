package profile

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
)

//go:embed families.toml
var familiesTOML string

// rule sets flags for the models that it matches.
type rule struct {
	Models *regexp.Regexp `toml:"models"` // tested against BareID; nil matches every model
	Wire   Wire           `toml:"wire"`   // empty matches every wire
	Flags  Flags          `toml:"flags"`
}

func (r rule) matches(wire Wire, bareID string) bool {
	return (r.Wire == "" || r.Wire == wire) && (r.Models == nil || r.Models.MatchString(bareID))
}

var families = sync.OnceValue(func() []rule {
	var file struct{ Family []rule }
	mustDecode(familiesTOML, &file)
	return file.Family
})

// mustDecode reads embedded data, whose faults are the build's and not the user's.
func mustDecode(text string, into any) {
	meta, err := toml.Decode(text, into)
	if err != nil {
		panic(err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		panic("profile: unknown key " + unknown[0].String())
	}
}

var defaults = sync.OnceValue(func() Profile {
	var p Profile
	for _, field := range fields() {
		if field.Kind == Choice {
			p.member(field).SetString(field.Choices[0])
		}
	}
	return p
})

// Resolve layers the defaults, the model's family, the preset (nil for a custom
// gateway) and the user's flags, in that order. It skips user flags that fail
// Flags.Check.
func Resolve(preset *Preset, wire Wire, modelID string, user ...Flags) Profile {
	p := defaults()
	bareID := BareID(modelID)
	p.follow(families(), wire, bareID)
	if preset != nil {
		p.apply(preset.Flags)
		p.follow(preset.Rules, wire, bareID)
	}
	for _, flags := range user {
		p.apply(flags)
	}
	return p
}

func (p *Profile) follow(rules []rule, wire Wire, bareID string) {
	for _, r := range rules {
		if r.matches(wire, bareID) {
			p.apply(r.Flags)
		}
	}
}

func (p *Profile) apply(flags Flags) {
	for flag, value := range flags {
		_ = p.Set(flag, value)
	}
}

var (
	hostPrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[a-z]+\.)?(?:anthropic|openai|meta|mistral|qwen|moonshotai|minimax|zai|google)\.`)
	})
	releaseSuffix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`-(?:20\d\d-?\d\d-?\d\d|v1-0|free|latest|cloud|gguf)\b`)
	})
)

// BareID reduces the ways in which gateways spell one model to a single form:
// lower case, no vendor prefix, date or tag such as ":free", and "-" for every
// separator. "us.anthropic.claude-opus-4-5-20251101-v1:0" and
// "Anthropic/Claude-Opus-4.5" both give "claude-opus-4-5".
func BareID(modelID string) string {
	name := strings.ToLower(modelID[strings.LastIndexAny(modelID, `/\`)+1:])
	id := []byte(name[len(hostPrefix().FindString(name)):])
	isDigit := func(i int) bool { return i >= 0 && i < len(id) && '0' <= id[i] && id[i] <= '9' }
	for i, c := range id {
		// Fireworks writes 2.6 as 2p6.
		if strings.IndexByte("._:@ ", c) >= 0 || c == 'p' && isDigit(i-1) && isDigit(i+1) {
			id[i] = '-'
		}
	}
	return string(releaseSuffix().ReplaceAll(id, nil))
}
