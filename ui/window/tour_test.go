package window

import (
	"image/png"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"patchbay/app/usage"
	"patchbay/proxy/catalog"
	"patchbay/proxy/profile"
	"patchbay/proxy/proxytest"
	"patchbay/proxy/record"
	"patchbay/ui/window/kit"
)

// screenshotsVariable names a folder in which the tour leaves a picture of each stop.
const screenshotsVariable = "PATCHBAY_SCREENSHOTS"

// tour is a visit to every page and dialog, on sample data.
type tour struct {
	*user
	name     string
	gateways [3]string
	suffix   string // makes model ids awkward
}

// TestNothingIsClipped also takes the screenshots; see scripts/screenshots.
func TestNothingIsClipped(t *testing.T) {
	usual := [3]string{"deepseek", "openrouter", "ollama"}
	awkward := [3]string{"公司内部网关・東京リージョン（本番環境）게이트웨이", strings.Repeat("a_very-long&name ", 3) + "gateway", "x"}
	for _, c := range []struct {
		name, appearance string
		gateways         [3]string
		suffix           string
		width, height    float32
		always           bool
	}{
		{"light", "light", usual, "", startWidth, startHeight, false},
		{"dark", "dark", usual, "", startWidth, startHeight, false},
		{"small", "light", awkward, "-通义千问-" + strings.Repeat("instruct-", 9) + "gguf", smallestWidth, smallestHeight, true},
	} {
		if !c.always && os.Getenv(screenshotsVariable) == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			r := tour{newUser(t), c.name, c.gateways, c.suffix}
			r.must(r.install.Set(t.Context(), "appearance", c.appearance))
			r.startService()
			ollama, _ := profile.FindPreset("ollama")
			r.launch(catalog.LocalServer{Preset: ollama, URL: proxytest.Start(t, &proxytest.Gateway{}).URL})
			r.resize(c.width, c.height)
			if scale, err := strconv.ParseFloat(os.Getenv("FYNE_SCALE"), 32); err == nil {
				r.canvas.(interface{ SetScale(float32) }).SetScale(float32(scale))
			}
			r.firstRun()
			r.fillWithSamples()
			r.everyPage()
			r.trouble()
		})
	}
}

func (r tour) models(window int, ids ...string) (models []proxytest.Model) {
	for _, id := range ids {
		models = append(models, proxytest.Model{ID: id + r.suffix, Window: window})
	}
	return models
}

func sampleReply(*proxytest.Request) proxytest.Reply {
	input := 30_000 + rand.IntN(40_000)
	return proxytest.Reply{
		Text: strings.Repeat("word ", 12), Delay: 20 * time.Millisecond, Pace: 10 * time.Millisecond,
		Usage: &proxytest.Usage{Input: input, Cached: input - 6000, Output: 12},
	}
}

func (r tour) firstRun() {
	g := proxytest.Start(r.TB, &proxytest.Gateway{Key: testKey, Script: sampleReply, Models: r.models(0, "deepseek-v4-pro", "deepseek-v4-flash")})
	r.sees("Running on this computer")
	r.stop("setup-choose")
	r.click("DeepSeek")
	r.stop("setup-key")
	r.click("More options")
	r.fill("URL", g.URL)
	r.fill("Name", r.gateways[0])
	r.stop("setup-options")
	r.click("More options")
	r.fill("API key", "sk-wrong")
	r.click("Connect")
	r.stop("setup-wrong-key")
	r.fill("API key", testKey)
	r.click("Connect")
	r.sees("Connect Codex")
	r.stop("setup-codex")
	r.click("Preview")
	r.stop("codex-diff")
	r.click("Configure Codex")
	r.stop("setup-done")
	r.click("Done", "Activity")
	r.stop("activity-empty")
	r.click("Usage")
	r.stop("usage-empty")
}

func (r tour) fillWithSamples() {
	r.addPreset(r.gateways[1], "openrouter", &proxytest.Gateway{Script: proxytest.InOrder(proxytest.Reply{Error: proxytest.Overflow(300_000, 262_144)}, sampleReply(nil)),
		Models: r.models(0, "anthropic/claude-sonnet-4.5", "moonshotai/kimi-k2.5", "z-ai/glm-5", "minimax/minimax-m2.5", "qwen/qwen3-coder")})
	r.addGateway(r.gateways[2], &proxytest.Gateway{Script: sampleReply, Models: r.models(0, "my-finetune")})
	models := r.install.State().Catalog.Models()
	r.must(r.install.SetModel(r.Context(), models[5].Slug, map[string]string{"visibility": "hide"}))
	for day := 30; day > 0; day-- {
		recordDay(r.install.UsageFolder(), models[:4], day, []int{30, 46, 38, 6, 2, 34, 52}[day%7]+day*day%17)
	}
	for _, i := range []int{0, 2, 0, 3, 1, 0, 7, 0} {
		r.send(models[i].Slug)
	}
	r.until("the requests", func() bool { return r.live.Status.Today.Requests >= 8 })
}

// recordDay makes up requests for a day in the past.
func recordDay(folder string, models []*catalog.Model, daysAgo, requests int) {
	random := rand.New(rand.NewPCG(1, uint64(daysAgo)))
	recorder := usage.Open(folder, slog.New(slog.DiscardHandler))
	defer recorder.Close()
	for range requests {
		m, input := models[random.IntN(1+random.IntN(len(models)))], 20_000+random.Int64N(60_000)
		recorder.Add(record.Record{
			Start: time.Now().AddDate(0, 0, -daysAgo), Gateway: m.Gateway, Model: m.ID, Kind: record.Turn, State: record.Completed,
			Usage: &record.Usage{Input: input, Cached: input * (60 + random.Int64N(35)) / 100, Output: 500 + random.Int64N(5000)},
		}, m.Prices)
	}
}

func (r tour) everyPage() {
	r.click("Home")
	r.stop("home")
	r.click("Change…")
	r.stop("model-picker")
	r.click("Cancel", "Gateways")
	r.stop("gateways")
	r.click("Test", "Run test")
	r.stop("gateway-test")
	r.click("Close", "More for "+r.gateways[1])
	r.stop("gateway-menu")
	r.clickText("Remove…")
	r.stop("gateway-remove")
	r.click("Cancel", "Edit")
	r.stop("gateway-editor")
	r.click("Advanced")
	r.fill("Extra body fields", "")
	r.stop("gateway-advanced")
	r.click("Cancel", "Add gateway")
	r.stop("gateway-add")
	r.click("Models")
	r.stop("models")
	r.fill("Search", "finetune")
	r.press(fyne.KeyReturn)
	r.fill("Output cap", "plenty")
	r.press(fyne.KeyReturn)
	r.stop("model-editor")
	r.press(fyne.KeyEscape)
	r.click("Advanced")
	r.fill("Tool output limit", "12k tokens")
	r.press(fyne.KeyReturn)
	r.stop("model-advanced")
	r.click("Activity")
	r.stop("activity")
	r.click("Problems")
	r.clickText("Too long")
	r.stop("request")
	r.click("Close", "Usage", "30 days")
	r.stop("usage")
	r.click("Settings")
	r.stop("settings")
	r.choose("Web search", "Tavily")
	r.fill("Address", r.stored().Listen)
	r.stop("settings-search")
	r.click("About")
	r.stop("about")
}

func (r tour) trouble() {
	r.addGateway("strict", &proxytest.Gateway{
		Dialect: proxytest.Dialect{Rules: []proxytest.Rule{proxytest.NoFields("stream_options")}},
		Script:  proxytest.InOrder(proxytest.Reply{Text: "ok"}, proxytest.Reply{Error: proxytest.BadKey()}),
	})
	r.must(r.install.Use(r.Context(), "strict"))
	r.until("the proxy to follow", func() bool { return r.live.Status.Active == "strict/coder" })
	r.send("patchbay")
	r.send("patchbay")
	r.check(os.Chmod(r.install.Home.TokenFile(), 0o644))
	r.click("Home")
	r.sees("Needs attention")
	r.stop("home-trouble")
	r.click("Edit gateway")
	r.sees("Learned")
	r.stop("gateway-learned")
}

// stop checks that nothing leaves the window and no button is squeezed.
func (r tour) stop(name string) {
	r.Helper()
	r.idle()
	r.toasts.Set(nil)
	kit.Settle(r.canvas)
	walk(r.front(), fyne.Position{}, func(o kit.Object, at fyne.Position) {
		text, isText := o.(*kit.Text)
		if !isText && nameOf(o) == "" {
			return
		}
		label := nameOf(o)
		if isText {
			label = text.String()
		}
		squeezed := o.Size().Width < min(o.MinSize().Width, 40)
		if at.X < 0 || at.X+o.Size().Width > r.canvas.Size().Width+1 || squeezed {
			r.Errorf("%s: %q is clipped: %v at %v", name, label, o.Size(), at)
		}
	})
	if folder := os.Getenv(screenshotsVariable); folder != "" {
		file, err := os.Create(filepath.Join(folder, name+"-"+r.name+".png"))
		r.check(err)
		r.check(png.Encode(file, r.canvas.Capture()))
		r.check(file.Close())
	}
}
