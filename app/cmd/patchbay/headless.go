//go:build !cgo

package main

import "patchbay/app/cli"

func desktop() cli.Desktop { return cli.Desktop{} }
