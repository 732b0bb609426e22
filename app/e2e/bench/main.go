//go:build linux

// Command bench measures whole proxy processes on loopback, side by side with a
// relay that translates nothing. scripts/bench runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"

	"patchbay/proxy/profile"
)

type options struct {
	binary, gatewayAddress, only, wires, capture string
	rounds, scale                                int
	startRivals                                  string
	network, http1                               bool
	rivals                                       []*contender
}

func main() {
	var o options
	relayTo := flag.String("relay-to", "", "run as the relay in front of this `URL` (bench does this itself)")
	flag.StringVar(&o.binary, "patchbay", "", "the patchbay `binary`")
	flag.StringVar(&o.gatewayAddress, "gateway", "127.0.0.1:0", "the scripted gateway's `address`; fix it to point a rival there")
	flag.StringVar(&o.only, "only", "", "run the workloads that match this `pattern`")
	flag.StringVar(&o.wires, "wires", "chat", "any of chat, anthropic, responses and openai, with commas")
	flag.StringVar(&o.capture, "capture", "", "also replay the requests in this `folder`, which Patchbay's capture setting filled")
	flag.IntVar(&o.rounds, "rounds", 7, "rounds; each figure is their median")
	flag.IntVar(&o.scale, "scale", 1, "multiply the size of every workload")
	flag.BoolVar(&o.network, "network", false, "in place of the workloads, time the real Codex over a slow link, direct and through Patchbay")
	flag.BoolVar(&o.http1, "http1", false, "with -network, a gateway that has no HTTP/2")
	flag.StringVar(&o.startRivals, "start-rivals", "", "with -network, a `program` that starts the rivals, given the gateway's URL and its CA file")
	flag.Func("rival", "another proxy, as `NAME,URL,PID,MODEL[,TOKEN]`; it runs on the chat wire", func(spec string) error {
		rival, err := parseRival(spec)
		o.rivals = append(o.rivals, rival)
		return err
	})
	flag.Parse()
	var err error
	switch {
	case *relayTo != "":
		err = serveRelay(*relayTo)
	case o.network:
		err = runNetwork(o)
	default:
		err = run(o)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	only, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	all, err := workloads(o.scale)
	if err != nil {
		return err
	}
	if o.capture != "" {
		replay, err := captured(o.capture)
		if err != nil {
			return err
		}
		all = append(all, replay)
	}
	gateway, err := startGateway(o.gatewayAddress)
	if err != nil {
		return err
	}
	var chosen []workload
	for _, w := range all {
		if only.MatchString(w.name) {
			chosen = append(chosen, w)
		}
	}
	for wire := range strings.SplitSeq(o.wires, ",") {
		if err := runWire(o, gateway, wire, chosen); err != nil {
			return err
		}
	}
	return nil
}

// runWire gives each wire fresh processes, so that their memory figures are its own.
func runWire(o options, gateway *replayer, name string, chosen []workload) (err error) {
	wire, flags := profile.Wire(name), []string{}
	if name == "openai" {
		wire, flags = profile.Responses, []string{"--preset", "openai"}
	}
	relay, err := startRelay(gateway.url + paths[wire])
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, relay.stop()) }()
	patchbay, err := startPatchbay(o.binary, append(flags, "--url", gateway.url, "--protocol", string(wire)))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, patchbay.stop()) }()
	contenders := []*contender{relay, patchbay}
	if wire == profile.Chat {
		contenders = append(contenders, o.rivals...)
	}
	report := newReport(name, contenders)
	for _, w := range chosen {
		gateway.prepare(wire, name == "openai", w)
		results, err := measure(w, contenders, o.rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		report.row(w.name, results)
	}
	report.memory()
	return nil
}
