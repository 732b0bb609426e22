// Patchbay lets Codex work with any model gateway.
package main

import (
	"os"

	"patchbay/app/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:], desktop())) }
