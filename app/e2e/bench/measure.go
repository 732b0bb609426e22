//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// startUpTime lets a process finish starting.
const startUpTime = 2 * time.Second

// result is the cost of one request.
type result struct{ cpu, latency time.Duration }

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}, Timeout: 5 * time.Minute}

// measure interleaves the contenders, so that a busy moment hits them alike. The first round warms up.
func measure(w workload, contenders []*contender, rounds int) ([]result, error) {
	cpus, latencies := make([][]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	for round := range rounds + 1 {
		for i, c := range contenders {
			got, err := runRound(w, c, round)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			if round > 0 {
				cpus[i], latencies[i] = append(cpus[i], got.cpu), append(latencies[i], got.latency)
			}
		}
	}
	results := make([]result, len(contenders))
	for i := range results {
		results[i] = result{median(cpus[i]), median(latencies[i])}
	}
	return results, nil
}

func median(values []time.Duration) time.Duration {
	slices.Sort(values)
	return values[len(values)/2]
}

func runRound(w workload, c *contender, round int) (result, error) {
	bodies := make([][]byte, w.requests)
	for i := range bodies {
		bodies[i] = w.body(c.model, round*w.requests+i)
	}
	latencies := make([]time.Duration, w.requests)
	var group errgroup.Group
	group.SetLimit(max(w.clients, 1))
	before, err := c.cpu()
	if err != nil {
		return result{}, err
	}
	for i := range latencies {
		group.Go(func() (err error) {
			latencies[i], err = post(c, bodies[i])
			time.Sleep(w.pause)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return result{}, err
	}
	time.Sleep(20 * time.Millisecond) // Logging and collection that follow an answer count too.
	after, err := c.cpu()
	return result{(after - before) / time.Duration(w.requests), median(latencies)}, err
}

func post(c *contender, body []byte) (time.Duration, error) {
	request, err := http.NewRequest(http.MethodPost, c.url+"/responses", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"}}
	start := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	took := time.Since(start)
	// A proxy that fails is fast for the wrong reason.
	completed := bytes.Contains(answer, []byte(`"status":"completed"`)) && !bytes.Contains(answer, []byte(`"type":"response.failed"`))
	if err == nil && (response.StatusCode != http.StatusOK || c.translates && !completed) {
		err = fmt.Errorf("HTTP %d, ending in %s", response.StatusCode, answer[max(len(answer)-500, 0):])
	}
	return took, err
}

// report prints a Markdown table. The relay is the first contender and Patchbay the second.
type report struct {
	contenders []*contender
	idle       []float64
}

func newReport(wire string, contenders []*contender) *report {
	r := &report{contenders: contenders}
	columns := []string{wire + ": CPU ms a request", "relay", "Patchbay", "× relay", "added ms"}
	for i, c := range contenders {
		r.idle = append(r.idle, c.megabytes("VmRSS"))
		if i > 1 {
			columns = append(columns, c.name, "× Patchbay", "added ms")
		}
	}
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
	return r
}

func (r *report) row(name string, results []result) {
	millis := func(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
	fmt.Printf("| %s | %.2f |", name, millis(results[0].cpu))
	for i, got := range results[1:] {
		ratio := float64(got.cpu) / float64(results[min(i, 1)].cpu)
		fmt.Printf(" %.2f | %.1f | %.1f |", millis(got.cpu), ratio, millis(got.latency-results[0].latency))
	}
	fmt.Println()
}

func (r *report) memory() {
	time.Sleep(70 * time.Second) // Patchbay gives memory back after a minute with no request.
	fmt.Print("| RSS in MB: idle / peak / 70 s later |")
	for i, c := range r.contenders {
		fmt.Printf(" %.0f / %.0f / %.0f |%s", r.idle[i], c.megabytes("VmHWM"), c.megabytes("VmRSS"), strings.Repeat(" |", 2*min(i, 1)))
	}
	fmt.Println()
}
