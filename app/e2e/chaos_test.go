package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"patchbay/proxy/proxytest"
)

var chaosTasks = flag.Int("chaos", 0, "run this many seeded tasks in TestChaos, and not only one for each wire")

const chaosSteps = 10

// TestChaos has the real Codex do seeded tasks while gateways and models fail.
// To run one seed again: go test ./app/e2e -run 'TestChaos/seeds/^17$' -chaos 100
func TestChaos(t *testing.T) {
	t.Parallel()
	var ran, passed, faults atomic.Int64
	t.Run("seeds", func(t *testing.T) {
		for seed := range max(*chaosTasks, len(upstreams)) {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				ran.Add(1)
				faults.Add(int64(runChaosTask(t, seed)))
				if !t.Failed() {
					passed.Add(1)
				}
			})
		}
	})
	t.Logf("%d of %d tasks ended with the right files and no step run twice, through %d faults", passed.Load(), ran.Load(), faults.Load())
}

// chaosTask is one task, and the model that works on it.
type chaosTask struct {
	*home
	upstream upstream
	// trouble is what is wrong with the gateway or model for the whole task.
	trouble trouble
	server  *restartableServer

	mu sync.Mutex
	// pending has the passing fault of each step, until it has struck.
	pending map[int]fault
	struck  map[string]bool
	// looping is set until the model is told that it repeats itself.
	looping bool
}

// runChaosTask returns how many different faults struck.
func runChaosTask(t *testing.T, seed int) int {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	task := &chaosTask{home: newHome(t), upstream: upstreams[seed%len(upstreams)], pending: map[int]fault{}, struck: map[string]bool{}}
	task.trouble = draw(random, troubles(), func(tr trouble) bool { return tr.only == nil || tr.only(task.upstream) })
	for _, step := range random.Perm(chaosSteps)[:4] {
		task.pending[step+1] = draw(random, faults(), func(f fault) bool { return !f.isSlip || task.upstream != nativeUpstream })
	}
	t.Cleanup(func() { t.Logf("%s, %s: %v", task.upstream.name, task.trouble.name, task.struckFaults()) })

	done := task.start().attempt(unconfined, "Do the ten steps")

	wantEqual(t, "failure", done.failure, "")
	wantEqual(t, "answer", done.answer(), "All ten steps are done.")
	ledger := "steps\n"
	for step := 1; step <= chaosSteps; step++ {
		ledger += fmt.Sprintln(step)
		wantEqual(t, "file", task.read(stepFile(step)), fmt.Sprintln("made in step", step))
	}
	wantEqual(t, "ledger", task.read("ledger.txt"), ledger)
	wantEqual(t, "faults that never struck", len(task.pending), 0)
	return len(task.struckFaults())
}

func draw[T any](random *rand.Rand, choices []T, fits func(T) bool) T {
	for {
		if choice := choices[random.IntN(len(choices))]; fits(choice) {
			return choice
		}
	}
}

func (c *chaosTask) start() *codex {
	c.write("ledger.txt", "steps\n")
	g := &proxytest.Gateway{Key: gatewayKey, Script: c.primary, Forget: true}
	c.server = c.addRestartable("acme", c.upstream, g)
	tables := ""
	if c.trouble.prepare != nil {
		tables = c.trouble.prepare(c)
	}
	c.serve()
	return c.configureCodex(currentCodex, tables)
}

// primary is the first gateway's script.
func (c *chaosTask) primary(r *proxytest.Request) proxytest.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.trouble.answer == nil {
		return c.work(r)
	}
	return c.trouble.answer(c, r)
}

var stepDone = regexp.MustCompile(`A (?:\S*/)?step-(\d+)\.txt`)

// work is the model. It knows only what the request shows it, so it repeats any step that is lost from the history.
func (c *chaosTask) work(r *proxytest.Request) proxytest.Reply {
	seen, summary := map[string]bool{}, "So far:"
	for _, message := range r.Messages {
		for _, match := range stepDone.FindAllStringSubmatch(message.Text, -1) {
			seen[match[1]], summary = true, summary+" "+match[0]
		}
	}
	if asksForSummary(r) {
		c.struck["compaction"] = true
		return saying(summary)
	}
	step := 1
	for seen[strconv.Itoa(step)] {
		step++
	}
	if step > chaosSteps {
		return saying("All ten steps are done.")
	}
	if f, isPending := c.pending[step]; isPending {
		delete(c.pending, step)
		c.struck[f.name] = true
		return f.reply(c, step)
	}
	c.looping = c.looping && !strings.Contains(r.LastMessage().Text, "same call")
	if c.looping {
		return shell("cat ledger.txt")
	}
	return c.stepReply(step)
}

func asksForSummary(r *proxytest.Request) bool { return r.Compact || r.Says("CONTEXT CHECKPOINT") }

func (c *chaosTask) stepReply(step int) proxytest.Reply {
	reply := shell(c.stepCommand(step))
	if step%3 == 0 {
		reply = patching("*** Begin Patch\n" + stepHunks(step) + "*** End Patch")
	}
	if c.trouble.screenshots {
		reply.Calls = append(reply.Calls, proxytest.Calling("view_image", fmt.Sprintf(`{"path":"shot-%d.png"}`, step)).Calls...)
	}
	return thinking(fmt.Sprint("Step ", step, " is next."), reply)
}

func stepFile(step int) string { return fmt.Sprintf("step-%d.txt", step) }

// stepCommand reports its file as a patch does. The report is not in the command's own text.
func (c *chaosTask) stepCommand(step int) string {
	return fmt.Sprintf("echo %d >> ledger.txt; echo made in step %[1]d > %s; printf 'A %%s\\n' %[2]s; seq 100000 %d", step, stepFile(step), 100000+c.trouble.lines)
}

func stepHunks(step int) string {
	return fmt.Sprintf("*** Update File: ledger.txt\n@@\n+%d\n*** Add File: %s\n+made in step %[1]d\n", step, stepFile(step))
}

func (c *chaosTask) struckFaults() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name := range c.struck {
		names = append(names, name)
	}
	return names
}
