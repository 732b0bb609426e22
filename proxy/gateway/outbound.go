package gateway

import (
	"errors"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-ieproxy"
)

// proxyChoiceLifetime bounds how long a changed proxy script goes unnoticed.
const proxyChoiceLifetime = 10 * time.Minute

// chooseProxy returns the outbound proxy for a request, or nil for none.
type chooseProxy = func(*http.Request) (*url.URL, error)

// CheckProxy validates an outbound proxy setting: system, direct or a URL.
func CheckProxy(setting string) error {
	_, err := proxyFunc(setting, new(systemProxy))
	return err
}

func proxyFunc(setting string, system *systemProxy) (chooseProxy, error) {
	switch strings.ToLower(strings.TrimSpace(setting)) {
	case "", "system":
		return system.choose, nil
	case "direct":
		return http.ProxyURL(nil), nil
	}
	u, err := url.Parse(strings.TrimSpace(setting))
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return nil, errors.New("the proxy must be system, direct or a URL such as http://127.0.0.1:7890")
	}
	if u.User != nil {
		return nil, errors.New("the proxy URL holds a password, which would be saved in a file; put it in HTTPS_PROXY and choose system")
	}
	return http.ProxyURL(u), nil
}

// ieproxyLock guards the library's one copy of the settings.
var ieproxyLock sync.Mutex

func readSystemProxy() (ieproxy.ProxyConf, chooseProxy) {
	ieproxyLock.Lock()
	defer ieproxyLock.Unlock()
	return ieproxy.ReloadConf(), ieproxy.GetProxyFunc()
}

// systemProxy follows the system's proxy settings for one server. It rereads them for each request,
// because people quit their proxy while Patchbay runs. It remembers what they led to, because
// automatic discovery searches the network and can take seconds.
type systemProxy struct {
	read func() (ieproxy.ProxyConf, chooseProxy)

	lock     sync.Mutex
	settings ieproxy.ProxyConf
	chosen   *url.URL
	expires  time.Time
}

func (s *systemProxy) choose(r *http.Request) (*url.URL, error) {
	if isLoopback(r.URL.Hostname()) {
		return nil, nil
	}
	settings, discover := s.read()
	s.lock.Lock()
	defer s.lock.Unlock()
	if time.Now().Before(s.expires) && reflect.DeepEqual(settings, s.settings) {
		return s.chosen, nil
	}
	chosen, err := discover(r)
	if err == nil {
		s.settings, s.chosen, s.expires = settings, chosen, time.Now().Add(proxyChoiceLifetime)
	}
	return chosen, err
}

// forget has the next request discover the proxy again, as it must on another network.
func (s *systemProxy) forget() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.expires = time.Time{}
}
