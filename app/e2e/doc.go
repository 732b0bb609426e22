// Package e2e tests the patchbay program from outside: with the real Codex, a
// real keyring on a private bus, and scripted gateways on loopback.
//
// scripts/test installs what these tests need and makes a missing dependency a
// failure. Under a plain go test, such tests are skipped.
package e2e
