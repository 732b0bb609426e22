// The scripted model behind scripts/demo. It prints its URL, and a free address
// for the proxy, then serves until it is killed.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"patchbay/proxy/proxytest"
)

const patch = `*** Begin Patch
*** Update File: greeting.txt
@@
-Hello, wrold!
+Hello, world!
*** End Patch
`

func main() {
	gateway, spare := listen(), listen()
	spare.Close()
	fmt.Printf("http://%s/v1 %s\n", gateway.Addr(), spare.Addr())

	const pace = 30 * time.Millisecond
	log.Fatal(http.Serve(gateway, &proxytest.Gateway{
		Key:    os.Getenv("DEMO_GATEWAY_KEY"), // There is none unless a check asks for one.
		Models: []proxytest.Model{{ID: "demo", Window: 128_000}},
		Script: proxytest.InOrder(
			proxytest.Reply{Pace: pace, Text: "I will read the file first.", Calls: []proxytest.Call{{Name: "exec_command", Arguments: `{"cmd":"cat greeting.txt","login":false}`}}},
			proxytest.Reply{Pace: pace, Reasoning: "Two letters are swapped.", Calls: []proxytest.Call{{Name: "apply_patch", Input: patch}}},
			proxytest.Reply{Pace: pace, Text: `Fixed: "wrold" is now "world".`},
		),
	}))
}

func listen() net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	return listener
}
