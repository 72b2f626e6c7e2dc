package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trellis-workflow/trellis/nodes"
)

const variableAnnotation = "environment"

// FromEnvironment lets TRELLIS_<FLAG> stand in for a flag that is not given.
func FromEnvironment(flag *pflag.Flag) {
	variable := "TRELLIS_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
	flag.Annotations = map[string][]string{variableAnnotation: {variable}}
	flag.Usage += " [" + variable + "]"
}

// readEnvironment runs after parsing: as a default, a value would show in the help.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[variableAnnotation] {
			if value := os.Getenv(variable); value != "" && !flag.Changed {
				if wrong := flag.Value.Set(value); wrong != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", variable, wrong))
				}
			}
		}
	})
	return err
}

// AllowHostsFlag adds --allow-hosts.
func AllowHostsFlag(flags *pflag.FlagSet, hosts *[]string) {
	flags.StringSliceVar(hosts, "allow-hosts", nil,
		"private `addresses` and ranges, or \"private\", that a request may reach when its host comes from data")
}

// MailFlags adds --smtp and --mail-from.
func MailFlags(flags *pflag.FlagSet, smtp, from *string) {
	flags.StringVar(smtp, "smtp", "", "the mail server's `URL`, as smtp://user:password@host:587 or smtps://...")
	flags.StringVar(from, "mail-from", "", "the `address` that mail comes from")
}

// IDFlag adds --id. An empty one, as from a shell variable that is not set, is
// refused: it would start a new execution each time.
func IDFlag(flags *pflag.FlagSet, id *string) {
	flags.Func("id", "the execution's `id`; the same one again gives the stored execution", func(text string) error {
		if *id = text; text == "" {
			return errors.New("it is empty")
		}
		return nil
	})
}

// PairsFlag adds a flag that takes NAME=VALUE, any number of times. Unlike
// pflag's own, it leaves the commas and quotes in a value alone.
func PairsFlag(flags *pflag.FlagSet, pairs *map[string]string, name, usage string) {
	*pairs = map[string]string{}
	flags.Func(name, usage+"; may be repeated", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return errors.New("write it as NAME=VALUE")
		}
		if _, repeated := (*pairs)[name]; repeated {
			return fmt.Errorf("%s is given twice", name)
		}
		(*pairs)[name] = value
		return nil
	})
}

// TimeFlag adds a flag that takes a moment, or how long before now it was.
func TimeFlag(flags *pflag.FlagSet, moment *time.Time, name, usage string) {
	flags.Func(name, usage, func(text string) (err error) {
		*moment, err = parseMoment(text, time.Now())
		return err
	})
}

func parseMoment(text string, now time.Time) (time.Time, error) {
	if ago, err := nodes.ParseDuration(text); err == nil {
		return now.Add(-ago), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errors.New("write how long ago (2h, 7d), a date (2030-01-31) or a time (2030-01-31T09:00:00Z)")
}
