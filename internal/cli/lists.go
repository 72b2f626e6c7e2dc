package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/trellis-workflow/trellis/sdk/client"
)

// Collect reads pages until the list has as many items as first asks for. A
// limit of 0 means all.
func Collect[T any](first client.Page, read func(client.Page) (client.List[T], error)) (client.List[T], error) {
	list := client.List[T]{Next: first.Cursor}
	for {
		limit := client.MaxLimit
		if first.Limit > 0 {
			limit = min(limit, first.Limit-len(list.Items))
		}
		page, err := read(client.Page{Limit: limit, Cursor: list.Next})
		list.Items, list.Next = append(list.Items, page.Items...), page.Next
		if err != nil || list.Next == "" || first.Limit > 0 && len(list.Items) >= first.Limit {
			return list, err
		}
	}
}

// PrintList writes a list as the API gives it under --json, and else as a table.
func PrintList[T any](cmd *cobra.Command, list client.List[T], table func(io.Writer, []T) error) error {
	return Print(cmd, list, func(w io.Writer, list client.List[T]) error {
		err := table(w, list.Items)
		if list.Next != "" {
			cmd.PrintErrln("There are more; raise --limit to see them.")
		}
		return err
	})
}
