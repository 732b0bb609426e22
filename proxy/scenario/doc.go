// Package scenario tests the proxy as a black box: over HTTP, in front of strict
// scripted gateways, with each scenario run on every wire.
package scenario
