package display

import (
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Plugins writes a table of plugins. What is wrong with one is given in full.
func Plugins(w io.Writer, plugins []client.Plugin) error {
	t := table{{"NAME", "STATUS", "SINCE", "CRASHES", "TYPES", "ERROR"}}
	for _, plugin := range plugins {
		trouble := plugin.Error
		if trouble == "" && plugin.LastCrash != "" {
			trouble = "earlier, " + plugin.LastCrash
		}
		t.add(plugin.Name, plugin.Status, moment(plugin.Since), strconv.Itoa(plugin.Crashes), cmp.Or(strings.Join(plugin.Types, ","), "-"), trouble)
	}
	return t.write(w)
}
