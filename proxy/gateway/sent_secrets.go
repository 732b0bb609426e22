package gateway

import (
	"slices"
	"sync"
)

// rememberedSecrets is enough for every request that may still be running when keys are renewed.
const rememberedSecrets = 16

// sentSecrets holds, by origin and oldest first, the latest secrets of gateways whose keys expire.
// An error may echo a key after it has been replaced.
var sentSecrets struct {
	sync.Mutex
	byOrigin map[string][]string
}

func rememberSentSecrets(origin string, secrets Secrets) {
	sentSecrets.Lock()
	defer sentSecrets.Unlock()
	if sentSecrets.byOrigin == nil {
		sentSecrets.byOrigin = map[string][]string{}
	}
	latest := secrets.values()
	older := slices.DeleteFunc(sentSecrets.byOrigin[origin], func(value string) bool { return slices.Contains(latest, value) })
	sentSecrets.byOrigin[origin] = append(older[max(0, len(older)-rememberedSecrets):], latest...)
}

func secretsSentTo(origin string) []string {
	sentSecrets.Lock()
	defer sentSecrets.Unlock()
	return slices.Clone(sentSecrets.byOrigin[origin])
}
