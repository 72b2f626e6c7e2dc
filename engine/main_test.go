package engine_test

import (
	"os"
	"testing"

	"github.com/trellis-workflow/trellis/internal/dbtest"
	"github.com/trellis-workflow/trellis/internal/enginetest"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }

// onEach runs a test on both databases, with a service that workflows know as env.SERVICE.
func onEach(t *testing.T, test func(t *testing.T, h *enginetest.Harness, service *enginetest.Service)) {
	t.Parallel()
	dbtest.Each(t, func(t *testing.T, url string) {
		service := enginetest.NewService(t)
		h := enginetest.On(t, url)
		if _, err := h.SetEnv(t.Context(), "SERVICE", service.URL, false); err != nil {
			t.Fatal(err)
		}
		test(t, h, service)
	})
}
