package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/zalando/go-keyring"

	"patchbay/proxy/proxytest"
)

const plantedKey = "sk-planted-0123456789"

// shell runs commands in this process, in scratch folders and with a keychain in memory.
type shell struct {
	t   *testing.T
	url string // of a gateway that wants plantedKey
}

func newShell(t *testing.T) shell {
	keyring.MockInit()
	for _, variable := range []string{"PATCHBAY_HOME", "CODEX_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	g := &proxytest.Gateway{Key: plantedKey, Models: []proxytest.Model{{ID: "large", Window: 200_000}, {ID: "text-embedding-3"}}}
	return shell{t, proxytest.Start(t, g).URL}
}

// try splits line at spaces, and puts the gateway's address in place of URL.
func (s shell) try(stdin, line string) (string, error) {
	var stdout, stderr strings.Builder
	root := rootCommand(&env{})
	root.SetArgs(strings.Fields(strings.ReplaceAll(line, "URL", s.url)))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&stdout)
	root.SetErr(&stderr)
	err := root.ExecuteContext(s.t.Context())
	if err != nil {
		stderr.WriteString(err.Error())
	}
	if strings.Contains(stdout.String()+stderr.String(), "planted") {
		s.t.Errorf("%s printed a secret: %s%s", line, &stdout, &stderr)
	}
	return stdout.String(), err
}

func (s shell) want(stdin, line, want string) string {
	s.t.Helper()
	out, err := s.try(stdin, line)
	if err != nil || !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
		s.t.Fatalf("%s: want %q, got %v:\n%s", line, want, err, out)
	}
	return out
}

func (s shell) addWork() {
	s.want(plantedKey, "gateway add work --url URL --key-stdin", "The active model is work/large.")
}

func TestNewcomersPath(t *testing.T) {
	s := newShell(t)
	s.addWork()
	for _, step := range [][2]string{
		{"gateway list", "* work " + s.url + " auto (chat) keychain 2 large"},
		{"model list", "* work/large 200,000"},
		{"model list embed", "hidden"},
		{"model set work/large context-window 128k", "context_window = 128000"},
		{"model show", "context_window 128000 user"},
		{"model reset patchbay", "every field"},
		{"model show work/large", "context_window 200000 gateway"},
		{"model add work/preview", "Added"},
		{"use work/preview", "The active model is work/preview."},
		{"set vision_model work/large", "vision_model = work/large"},
		{"set", "vision_model work/large"},
		{"gateway edit work --name office", "Changed office."},
		{"set vision-model", "office/large"},
		{"gateway refresh", "office has 3 models."},
		{"status", "Proxy not running Model office/preview Codex does not use Patchbay"},
		{"diagnostics", "key=keychain"},
		{"__complete use o", "office office/large"},
		{"gateway remove office", "Removed office."},
		{"gateway list --json", "[]"},
	} {
		s.want("", step[0], step[1])
	}
}

func TestListingsPrintJSON(t *testing.T) {
	s := newShell(t)
	s.addWork()
	for _, line := range []string{"gateway list", "gateway presets", "gateway learned", "model list", "model show", "model fields", "set", "status", "activity", "usage", "version"} {
		if out := s.want("", line+" --json", ""); !jsontext.Value(out).IsValid() {
			t.Errorf("%s: %s", line, out)
		}
	}
}

func TestGatewayOptions(t *testing.T) {
	s := newShell(t)
	utf16 := "\xff\xfe" + strings.Join(strings.Split(plantedKey+"\r\nplanted-too\r\n", ""), "\x00") + "\x00"
	s.want(utf16, `gateway add work --url URL --key-stdin --secret-header x-pass --header X-A:1 --header X-B=2 --body p={"a":1} --flag omit=user`, "2 models")
	s.want("", "gateway edit work --unset x-b --header x-a=3 --proxy direct --protocol Chat", "Changed")
	var got []listedGateway
	if err := json.Unmarshal([]byte(s.want("", "gateway list --json", "")), &got); err != nil {
		t.Fatal(err)
	}
	want := []listedGateway{{
		Name: "work", Active: true, URL: s.url, Protocol: "chat", Wire: "chat", WireReason: "it is set for this gateway",
		Key: "keychain", Model: "large", Models: 2, Proxy: "direct",
		Headers: map[string]string{"x-a": "3"}, SecretHeaders: []string{"X-Pass"}, Body: map[string]string{"p": `{"a":1}`}, Flags: map[string]string{"omit": "user"},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	s := newShell(t)
	s.addWork()
	before := s.want("", "gateway list --json", "")
	for line, want := range map[string]string{
		"gateway add new --url URL --key " + plantedKey:                  "never an argument",
		"gateway add new --url URL --key-stdin=" + plantedKey:            "never an argument",
		"gateway add new --url URL --key-stdin " + plantedKey:            "too many arguments",
		"gateway add new --url URL --key-env " + plantedKey:              "not the key itself",
		"gateway add new --url URL --header Authorization=" + plantedKey: "secret header",
		"gateway add new --url URL --secret-header X-Key=" + plantedKey:  "name only",
		"set search.key " + plantedKey:                                   "never an argument",
		"gateway add new --url URL --key-stdin":                          "expected the key on standard input",
		"gateway add new --url URL --protocol grpc":                      "not one of auto, chat",
		"gateway add new":                        "--url or --preset",
		"gateway add WORK --url URL":             "already a gateway",
		"gateway edit work":                      "nothing to change",
		"gateway edit work --unset X-None":       "has no header",
		"gateway move work 2":                    "from 1 to 1",
		"gateway lst":                            "patchbay gateway list",
		"model set work/large contxt_window 1M":  "context_window",
		"model set work/large context_window -5": "put -- before it",
		"model set work/larg context_window 1M":  "did you mean work/large",
		"set listen 0.0.0.0:9000":                "loopback",
		"set colour blue":                        "the settings are listen",
		"window":                                 "no window",
	} {
		if out, err := s.try("", line); err == nil || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("%s: want %q, got %v and %q", line, want, err, out)
		}
	}
	s.want("", "gateway list --json", strings.Join(strings.Fields(before), " "))
}

func TestGatewayTextCannotDriveTheTerminal(t *testing.T) {
	if got := plain("a\x1b[2J\r\nb\u009b\n"); got != "a [2J  b" {
		t.Errorf("got %q", got)
	}
}

func TestEveryCommandIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/cli.md")
	if err != nil {
		t.Fatal(err)
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if path := strings.TrimPrefix(cmd.CommandPath(), "patchbay "); !cmd.HasSubCommands() && !cmd.Hidden && !strings.Contains(string(manual), "`"+path) {
			t.Errorf("docs/cli.md lacks `%s`", path)
		}
		for _, child := range cmd.Commands() {
			visit(child)
		}
	}
	visit(rootCommand(&env{}))
}
