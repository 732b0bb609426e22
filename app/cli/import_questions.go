package cli

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"patchbay/app/transfer"
	"patchbay/proxy/gateway"
)

// completeOffers gets the consent and the secrets that offers lack. Without a
// terminal nothing is asked, so nothing is agreed to.
func completeOffers(cmd *cobra.Command, offers []transfer.Offer, foreign, keyStdin bool) error {
	fd, interactive := terminal(cmd)
	if interactive && foreign {
		if err := askConsent(cmd, offers); err != nil {
			return err
		}
	}
	missing := transfer.MissingSecrets(offers)
	switch {
	case interactive:
		for _, secret := range missing {
			value, err := prompt(cmd, fd, "Paste the "+secret.Label()+" (not shown), or press Enter for none")
			if err != nil {
				return err
			}
			secret.Give(value)
		}
	case keyStdin:
		var labels []string
		for _, secret := range missing {
			labels = append(labels, secret.Label())
		}
		values, err := readSecrets(cmd, labels...)
		for i, value := range values {
			missing[i].Give(value)
		}
		return err
	}
	return nil
}

func askConsent(cmd *cobra.Command, offers []transfer.Offer) error {
	lines := bufio.NewReader(cmd.InOrStdin())
	agrees := func(question string) (bool, error) {
		fmt.Fprint(cmd.ErrOrStderr(), plain(question)+" [y/N] ")
		answer, _ := readUntilInterrupt(cmd.Context(), func() ([]byte, error) { return lines.ReadBytes('\n') }) // The end of input counts as no.
		answer = strings.ToLower(strings.TrimSpace(answer))
		return answer == "y" || answer == "yes", cmd.Context().Err()
	}
	yes, err := agrees("Add these gateways?")
	if err == nil && !yes {
		return errors.New("nothing was imported")
	}
	for i := range offers {
		if o := &offers[i]; err == nil && o.IsNew() && !o.Local.IsZero() {
			o.Allowed, err = agrees(fmt.Sprintf("Send %s to %s?", o.Local, gateway.Origin(o.Gateway.URL)))
		}
	}
	return err
}
