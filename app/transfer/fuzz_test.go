package transfer

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"

	"patchbay/app/keycommand"
)

// fuzzKey stands wherever a seed has a key.
const fuzzKey = "sk-0123456789abcdefghij"

const fuzzConfig = `model_provider = "a"
model = "m"
[model_providers.a]
base_url = "https://a.example/v1"
experimental_bearer_token = "` + fuzzKey + `"
query_params = { api-version = "1" }
[model_providers.b]
base_url = "https://b.example"
auth = { command = "vault", args = ["read", "it's here"] }
[profiles.p]
model_provider = "b"
model = "n"
`

func FuzzRead(f *testing.F) {
	exported, err := os.ReadFile("testdata/export-v1.toml")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(exported))
	f.Add(fuzzConfig)
	f.Add(`{"codex":{"current":"a","providers":{"a":{"name":"A","settingsConfig":{"auth":{"OPENAI_API_KEY":"` + fuzzKey + `"},"config":"model = 'm'"}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		offers, _ := Read(text, "file")
		if len(offers) > maxOffers {
			t.Fatalf("%d offers", len(offers))
		}
		checkNothingIsBound(t, offers)
	})
}

func FuzzReadLink(f *testing.F) {
	f.Add("name=A&endpoint=https://a.example/v1,https://b.example&model=m", "")
	f.Add("name=A&configFormat=toml", fuzzConfig)
	f.Add("name=A", `{"auth":{"OPENAI_API_KEY":"k"},"config":"openai_base_url = 'https://a.example'"}`)
	f.Fuzz(func(t *testing.T, query, config string) {
		link := "ccswitch://v1/import?resource=provider&app=codex&apiKey=" + fuzzKey + "&config=" + base64.StdEncoding.EncodeToString([]byte(config))
		offers, err := Read(link+"&"+query, "")
		if err != nil && strings.Contains(err.Error(), fuzzKey) {
			t.Fatalf("an error quotes the key: %v", err)
		}
		if err == nil && (len(offers) != 1 || offers[0].Gateway.URL == "" || offers[0].Gateway.Name == "" || offers[0].Secrets.Key != fuzzKey) {
			t.Fatalf("the link gave %+v", offers)
		}
		checkNothingIsBound(t, offers)
	})
}

// checkNothingIsBound holds that no text can give itself a variable, a command or a keychain item of this computer.
func checkNothingIsBound(t *testing.T, offers []Offer) {
	t.Helper()
	for _, o := range offers {
		if o.Allowed || o.Gateway.HasKey() || o.Gateway.Keychain != "" {
			t.Fatalf("an offer is bound: %+v", o)
		}
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("read", "it's \"here\"")
	f.Add("op://Ann’s/“key”", "a\u00a0b")
	f.Add("", `C:\keys\$a`)
	f.Fuzz(func(t *testing.T, first, second string) {
		words := []string{"vault", strings.ToValidUTF8(first, "?"), strings.ToValidUTF8(second, "?")}
		line := commandLine(slices.Clone(words))
		for i, word := range words {
			words[i] = keycommand.ExpandHome(word)
		}
		if got, err := keycommand.Split(line); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%q was written as %q and read as %q, %v", words, line, got, err)
		}
	})
}
