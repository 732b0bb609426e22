// Package product names the program.
package product

// The program's name and version. FyneApp.toml lies outside every package and
// cannot be embedded, so a test checks that it agrees with these.
const (
	Name    = "Patchbay"
	Version = "0.2.0"
)
