package profile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Blank is a part of a preset's URL that each account fills in, such as its region.
type Blank struct {
	Name    string `toml:"name" json:"name"` // ExampleURL has it in capitals
	Example string `toml:"example" json:"example"`
	Default string `toml:"default" json:"default,omitzero"`
}

// BlankError is a blank that is empty or cannot stand in a URL.
type BlankError struct {
	Blank   Blank
	Missing bool
}

// Error does not repeat the value, which may be a key pasted into the wrong field.
func (e *BlankError) Error() string {
	if e.Missing {
		return fmt.Sprintf("give your %s, such as %s", e.Blank.Name, e.Blank.Example)
	}
	return fmt.Sprintf("a %s has only letters, digits and dashes, as in %s", e.Blank.Name, e.Blank.Example)
}

// blankPattern has no dot or slash, so that no value can lead to another host.
const blankPattern = `[a-z0-9][a-z0-9-]{0,62}`

// FillURL returns the URL of an account, given the values of the preset's blanks by name. Its error is a *BlankError.
func (p *Preset) FillURL(values map[string]string) (string, error) {
	template, valid := p.ExampleURL, regexp.MustCompile(`^`+blankPattern+`$`)
	var replacements []string
	for _, blank := range p.Blanks {
		value := cmp.Or(strings.ToLower(strings.TrimSpace(values[blank.Name])), blank.Default)
		if !valid.MatchString(value) {
			return "", &BlankError{blank, value == ""}
		}
		if blank.Name == "region" {
			template = cmp.Or(p.RegionURLs[value], template)
		}
		replacements = append(replacements, strings.ToUpper(blank.Name), value)
	}
	return strings.NewReplacer(replacements...).Replace(template), nil
}

// ReadURL returns the values that FillURL made a URL from, or nil if it has another form.
func (p *Preset) ReadURL(address string) map[string]string {
	if len(p.Blanks) == 0 {
		return nil
	}
	for _, template := range slices.AppendSeq([]string{p.ExampleURL}, maps.Values(p.RegionURLs)) {
		glob, pattern := template, regexp.QuoteMeta(template)
		for _, blank := range p.Blanks {
			glob = strings.ReplaceAll(glob, strings.ToUpper(blank.Name), "*")
			pattern = strings.ReplaceAll(pattern, strings.ToUpper(blank.Name), `(?P<`+blank.Name+`>`+blankPattern+`)`)
		}
		// Every gateway's URL is tried on every preset, and the pattern is costly to compile.
		if similar, _ := path.Match(glob, address); !similar {
			continue
		}
		form := regexp.MustCompile(`^` + pattern + `$`)
		if found := form.FindStringSubmatch(address); found != nil {
			values := map[string]string{}
			for _, blank := range p.Blanks {
				values[blank.Name] = found[form.SubexpIndex(blank.Name)]
			}
			return values
		}
	}
	return nil
}
