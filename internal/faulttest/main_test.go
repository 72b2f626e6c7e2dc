package faulttest_test

import (
	"os"
	"testing"

	"github.com/trellis-workflow/trellis/internal/dbtest"
)

func TestMain(m *testing.M) { os.Exit(dbtest.Main(m)) }
