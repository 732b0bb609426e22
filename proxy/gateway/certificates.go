package gateway

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
)

// Certificates are the contents of a gateway's own TLS files. Each may be empty.
type Certificates struct {
	Authority string // trusted beside the system's authorities; PEM or DER
	Client    string // PEM
	ClientKey string // PEM; empty if it is in Client
}

// Check reports why the certificates cannot be used. Its errors never quote them.
func (c Certificates) Check() error {
	_, err := c.config(new(atomic.Bool))
	return err
}

// config returns the TLS settings. It sets asked once a server has asked for a client certificate.
func (c Certificates) config(asked *atomic.Bool) (*tls.Config, error) {
	roots, rootsErr := c.roots()
	client, clientErr := c.client()
	return &tls.Config{
		RootCAs:            roots,
		ClientSessionCache: tls.NewLRUClientSessionCache(2), // One is for the gateway, and one for an outbound proxy.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			asked.Store(true)
			return &client, nil
		},
	}, errors.Join(rootsErr, clientErr)
}

func (c Certificates) roots() (*x509.CertPool, error) {
	if c.Authority == "" {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, fmt.Errorf("the system's certificate authorities cannot be read: %w", err)
	}
	if roots.AppendCertsFromPEM(cleanPEM(c.Authority)) {
		return roots, nil
	}
	// Windows exports certificates as DER unless told otherwise.
	authority, err := x509.ParseCertificate([]byte(c.Authority))
	if err != nil {
		return nil, errors.New("the CA file holds no certificate in PEM or DER form")
	}
	roots.AddCert(authority)
	return roots, nil
}

func (c Certificates) client() (tls.Certificate, error) {
	if c.Client == "" {
		return tls.Certificate{}, nil
	}
	key := c.ClientKey
	if key == "" {
		key = c.Client
	}
	switch {
	case !strings.Contains(c.Client, "BEGIN CERTIFICATE"):
		return tls.Certificate{}, errors.New("the client certificate is not in PEM form; convert a .p12 or .pfx file with `openssl pkcs12 -nodes`")
	case !strings.Contains(key, "PRIVATE KEY"):
		return tls.Certificate{}, errors.New("the client certificate has no private key; give the key's PEM file too")
	case strings.Contains(key, "BEGIN ENCRYPTED") || strings.Contains(key, "Proc-Type: 4,ENCRYPTED"):
		return tls.Certificate{}, errors.New("the client certificate's key has a password; save a copy without one with `openssl pkey`")
	}
	pair, err := tls.X509KeyPair(cleanPEM(c.Client), cleanPEM(key))
	if err != nil {
		return pair, fmt.Errorf("the client certificate cannot be used: %w", err)
	}
	return pair, nil
}

// cleanPEM undoes what editors do to a text file.
func cleanPEM(text string) []byte {
	return []byte(strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(text))
}

// certificateError returns a *SetupError if err is about a certificate, since waiting mends none. Otherwise it returns err.
func (p *pool) certificateError(err error) error {
	var explained error
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	invalid, isInvalid := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case unknownAuthority:
		explained = errors.New("its certificate is signed by an unknown authority; if that is your company's own, give the gateway its CA certificate")
	case isInvalid:
		explained = fmt.Errorf("its certificate is not valid: %w", invalid.Err)
	case !p.refusedClient(err):
		return err
	case p.hasClientCertificate:
		explained = fmt.Errorf("it refused the client certificate: %w", err)
	default:
		explained = errors.New("it asks for a client certificate; give the gateway one")
	}
	return &SetupError{Err: explained, Certificate: true}
}

func (p *pool) refusedClient(err error) bool {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	if isNetwork && failure.Op == "remote error" && strings.Contains(failure.Err.Error(), "certificate") {
		return true
	}
	if _, redirected := errors.AsType[*SetupError](err); redirected || isNetwork && failure.Op == "dial" {
		return false
	}
	// In TLS 1.3 the refusal follows the handshake, and is often lost when the connection is reset.
	return p.askedForCertificate.Load() && p.lastAnswer.Load() == nil
}
