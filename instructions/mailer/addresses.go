package mailer

import (
	"errors"
	"fmt"
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/instructions"
	"github.com/trellis-workflow/trellis/internal/mail"
	"github.com/trellis-workflow/trellis/variables"
)

type addressField struct {
	name     string
	template instructions.Template
	set      func([]string) error
}

func (m *mailer) addressFields(l *letter) []addressField {
	into := func(list *[]string) func([]string) error {
		return func(addresses []string) error {
			*list = addresses
			return nil
		}
	}
	from := func(addresses []string) error {
		if l.From = strings.Join(addresses, ""); len(addresses) > 1 {
			return errors.New("a mail comes from one address")
		}
		return nil
	}
	return []addressField{
		{"from", m.From, from}, {"to", m.To, into(&l.To)}, {"cc", m.Cc, into(&l.Cc)}, {"bcc", m.Bcc, into(&l.Bcc)},
		{"replyTo", m.ReplyTo, into(&l.ReplyTo)},
	}
}

// addressesOf gives one text for each address. Only in what the author wrote do
// commas part addresses: a text from data is one recipient or an error.
func addressesOf(value any, authored bool) (addresses []string, _ error) {
	for _, item := range flatten(value) {
		text, err := addressText(item)
		if err != nil {
			return nil, err
		}
		if text == "" {
			continue
		}
		if _, err = mail.ParseAddress(text); err == nil {
			addresses = append(addresses, text)
			continue
		}
		several, listErr := netmail.ParseAddressList(text)
		if _, isText := item.(string); !authored || !isText || listErr != nil {
			return nil, err
		}
		for _, address := range several {
			addresses = append(addresses, address.String())
		}
	}
	return addresses, nil
}

func addressText(item any) (string, error) {
	if text, ok := item.(string); ok {
		return strings.TrimSpace(text), nil
	}
	object, _ := item.(map[string]any)
	text, ok := object["address"].(string)
	if !ok {
		return "", fmt.Errorf("want an address or {name, address}, got %s", variables.Kind(item))
	}
	address, err := mail.ParseAddress(strings.TrimSpace(text))
	if err != nil {
		return "", err
	}
	name, _ := object["name"].(string)
	address.Name = strings.Join(strings.Fields(name), " ")
	return address.String(), nil
}

// leaveOutRepeats keeps each recipient in the first place where they stand.
func (l *letter) leaveOutRepeats() {
	seen := map[string]bool{}
	for _, list := range []*[]string{&l.To, &l.Cc, &l.Bcc} {
		*list = slices.DeleteFunc(*list, func(text string) bool {
			address, err := mail.ParseAddress(text)
			if err != nil {
				return false
			}
			repeated := seen[address.Address]
			seen[address.Address] = true
			return repeated
		})
	}
}
