package window

import (
	"sync"
	"testing"
	_ "unsafe" // for go:linkname

	"github.com/zalando/go-keyring"
)

// go-keyring's own mock has no lock, and the window reads keys in the background.
//
//go:linkname keyringProvider github.com/zalando/go-keyring.provider
var keyringProvider keyring.Keyring

var testKeychain = &memoryKeychain{items: map[string]string{}}

func TestMain(m *testing.M) {
	keyringProvider = testKeychain
	m.Run()
}

type memoryKeychain struct {
	keyring.Keyring // for DeleteAll, which is never called
	mu              sync.Mutex
	items           map[string]string
	failure         error
}

func (k *memoryKeychain) failWith(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.failure = err
}

func (k *memoryKeychain) Set(_, id, secret string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.failure == nil {
		k.items[id] = secret
	}
	return k.failure
}

func (k *memoryKeychain) Get(_, id string) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	secret, ok := k.items[id]
	if !ok && k.failure == nil {
		return "", keyring.ErrNotFound
	}
	return secret, k.failure
}

func (k *memoryKeychain) Delete(_, id string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.items, id)
	return k.failure
}
