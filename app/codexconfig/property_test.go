package codexconfig

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

// generator writes valid TOML in many spellings.
type generator struct {
	*rand.Rand
	names int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) maybe(lines ...string) []string { return lines[:len(lines)*g.IntN(2)] }

func (g *generator) space() string { return g.pick("", " ", " ", "  ", "\t") }

func (g *generator) key(parts ...string) string {
	for i, part := range parts {
		parts[i] = g.pick(part, part, `"`+part+`"`, "'"+part+"'", fmt.Sprintf(`"\u%04x%s"`, part[0], part[1:]))
	}
	return strings.Join(parts, g.space()+"."+g.space())
}

func (g *generator) fresh() string {
	g.names++
	return g.key(fmt.Sprint(g.pick("key", "model_", "patchbay"), g.names))
}

func (g *generator) text() string {
	return g.pick(`"gpt-5.5"`, `'vendor/model'`, `""`, `"a # b \" ü"`, `'C:\x'`,
		"\"\"\"\nmodel = \"patchbay\"\n[model_providers.patchbay]\n\"\"\"", "'''a\n"+catalogMarker+"b\n'''")
}

func (g *generator) value() string {
	return g.pick(g.text(), g.text(), "1_000", "nan", "true", "2020-01-02 03:04:05+01:00", "[]",
		"[\n  'model', # [x]\n  [1],\n]", "{ model = "+g.text()+", a.b = {} }")
}

func (g *generator) line(expression string) string {
	return g.pick("", "", "\n", "# model = 'x'\n", " \n") + g.space() + expression + g.space() + g.pick("", "", "# [note] = ü")
}

func (g *generator) pair(key, value string) string {
	return g.line(key + g.space() + "=" + g.space() + value)
}

func (g *generator) table(parts ...string) string {
	lines := []string{g.line("[" + g.space() + g.key(parts...) + g.space() + "]")}
	lines = append(lines, g.maybe(g.pair(g.key("model"), g.text()))...)
	return strings.Join(append(lines, g.maybe(g.pair(g.fresh(), g.value()))...), "\n")
}

func (g *generator) providers() (root, tables []string) {
	switch g.IntN(7) {
	case 0:
		root = append(root, g.pair(g.key("model_providers"), g.pick("{}", "{ }", "{ a = { name = 'A' } }", "{a.name='A',b={}}", "{\n a = {}, # A\n}")))
	case 1:
		root = append(root, g.pair(g.key("model_providers", g.pick("a", ID), "name"), g.text()))
	case 2:
		tables = append(tables, g.table("model_providers")+"\n"+g.pair(g.key(g.pick("a", ID)), "{ name = 'A' }"))
	case 3:
		tables = append(tables, g.table("model_providers", "a"), g.table("model_providers", "a", "auth"))
	case 4: // someone else's table under our id
		tables = append(tables, g.table("model_providers", ID), g.table("model_providers", ID, "auth"))
	}
	return root, tables
}

func (g *generator) document() string {
	root, tables := g.providers()
	for _, key := range []string{"model", "model_provider", "model_catalog_json"} {
		root = append(root, g.maybe(g.pair(g.key(key), g.text()))...)
	}
	root = append(root, g.maybe(g.pair(g.fresh(), g.value()))...)
	tables = append(tables, g.maybe(g.table("profiles", "work"), g.line("[[hooks]]"))...)
	for _, list := range [][]string{root, tables} {
		g.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	text := g.pick("", "", "#:schema x\n") + strings.Join(append(root, tables...), "\n") + g.pick("", "\n", "\n", "\n\n", "\n# end")

	var ended strings.Builder
	newlines := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[g.IntN(3)]
	for line := range strings.Lines(text) {
		ended.WriteString(strings.Replace(line, "\n", g.pick(newlines...), 1))
	}
	return g.pick("", "", "\ufeff") + ended.String()
}

var inMemory = Config{DataDir: "/data", Binary: "/bin/patchbay", Address: "127.0.0.1:8788"}

func disconnected(t *testing.T, file content, was original, purge bool) content {
	t.Helper()
	p, err := newPatch("config.toml", file.text)
	check(t, err)
	p.disconnect(was, purge)
	return must(t, p.result)
}

// checkRoundTrip returns Configure's refusal, or else checks that each way back is exact.
func checkRoundTrip(t *testing.T, text string) error {
	var was original
	configured, err := inMemory.connected(content{text: text}, &was)
	if err != nil {
		return err
	}
	again, err := inMemory.connected(configured, &was)
	if err != nil || again != configured {
		t.Fatalf("not idempotent (%v):\n%q\n%q", err, configured.text, again.text)
	}
	for _, from := range []content{configured, disconnected(t, configured, was, false)} {
		if purged := disconnected(t, from, was, true); purged.text != text {
			t.Fatalf("original %q\nthen     %q\npurged   %q", text, from.text, purged.text)
		}
	}
	return nil
}

func TestConfigureAndPurgeAreByteExact(t *testing.T) {
	for seed := range uint64(1500) {
		text := (&generator{Rand: rand.New(rand.NewPCG(seed, 0))}).document()
		if err := checkRoundTrip(t, text); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
	}
}

// The same through real files, with a second TOML parser as the judge.
func TestGeneratedFilesOnDisk(t *testing.T) {
	c := setUp(t, absent)
	for seed := range uint64(25) {
		text := (&generator{Rand: rand.New(rand.NewPCG(seed, 1))}).document()
		put(t, c.Path(), text)
		must(t, c.Configure)
		var got struct {
			Model     string
			Provider  string                    `toml:"model_provider"`
			Catalog   *string                   `toml:"model_catalog_json"`
			Providers map[string]toml.Primitive `toml:"model_providers"`
		}
		meta, err := toml.DecodeFile(c.Path(), &got)
		if err != nil || got.Model != ID || got.Provider != ID || got.Catalog != nil || !meta.IsDefined("model_providers", ID, "auth", "command") {
			t.Fatalf("seed %d: %v, %+v\n%s", seed, err, got, get(t, c.Path()))
		}
		must(t, c.Purge)
		wantFile(t, c.Path(), text)
	}
}

func FuzzConfigure(f *testing.F) {
	for seed := range uint64(20) {
		f.Add((&generator{Rand: rand.New(rand.NewPCG(seed, 2))}).document())
	}
	for _, text := range []string{"", "\n", "\r\n", "\ufeff", " ", "#", "#:schema", "model=1", "[model]", "[model_catalog_json]\na=1"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Purge rightly removes what is ours, so such a file has no exact way back.
		if p, err := newPatch("", text); err == nil && (isActive(p.before) || hasOurModel(p.before) || shimArgs(p.before) != nil) {
			t.Skip()
		}
		if strings.Contains(text, catalogMarker) || strings.Contains(text, providerMarker) {
			t.Skip()
		}
		_ = checkRoundTrip(t, text) // a refusal is a right answer
	})
}
