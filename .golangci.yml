version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
  exclusions:
    presets:
      - std-error-handling
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allow-types-before: "*testing.T,*testing.B,testing.TB"
        - name: context-keys-type
        - name: dot-imports
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: var-naming

    # Imports point down the layers. The lower layers list what they may import from
    # this module, and the upper ones what they may not. Tests may import anything.
    depguard:
      rules:
        graph:
          files: ["${config-path}/nodes/**", "${config-path}/jobs/**", "!$test"]
          list-mode: lax
          deny: &upward
            - pkg: github.com/trellis-workflow/trellis/
              desc: imports point down the layers
        variables:
          files: ["${config-path}/variables/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/trellis-workflow/trellis/jobs
            - github.com/trellis-workflow/trellis/nodes
            - github.com/trellis-workflow/trellis/variables
        contract:
          files: ["${config-path}/instructions/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/trellis-workflow/trellis/jobs
            - github.com/trellis-workflow/trellis/nodes
            - github.com/trellis-workflow/trellis/variables
        built-ins:
          files: ["${config-path}/instructions/*/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/trellis-workflow/trellis/instructions
            - github.com/trellis-workflow/trellis/internal/egress
            - github.com/trellis-workflow/trellis/internal/sources
            - github.com/trellis-workflow/trellis/internal/mail
            - github.com/trellis-workflow/trellis/jobs
            - github.com/trellis-workflow/trellis/nodes
            - github.com/trellis-workflow/trellis/variables
        pass:
          files: ["${config-path}/branches/**", "${config-path}/processor/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - github.com/trellis-workflow/trellis/instructions$
            - github.com/trellis-workflow/trellis/jobs
            - github.com/trellis-workflow/trellis/nodes
            - github.com/trellis-workflow/trellis/variables
        sdk:
          # The test kits run a server, or a processor, inside the test.
          files:
            - "${config-path}/sdk/**"
            - "${config-path}/plugins/sdk/**"
            - "!${config-path}/sdk/workertest/**"
            - "!${config-path}/plugins/sdk/plugintest/**"
            - "!$test"
          list-mode: lax
          deny: *upward
          allow:
            - github.com/trellis-workflow/trellis/instructions$
            - github.com/trellis-workflow/trellis/internal/batch
            - github.com/trellis-workflow/trellis/jobs
            - github.com/trellis-workflow/trellis/nodes
            - github.com/trellis-workflow/trellis/plugins/internal
            - github.com/trellis-workflow/trellis/plugins/protocol
            - github.com/trellis-workflow/trellis/plugins/sdk
            - github.com/trellis-workflow/trellis/sdk
            - github.com/trellis-workflow/trellis/variables
        storage:
          files: ["${config-path}/store/**", "${config-path}/migrations/**", "!$test"]
          deny:
            - pkg: github.com/trellis-workflow/trellis/api
            - pkg: github.com/trellis-workflow/trellis/engine
            - pkg: github.com/trellis-workflow/trellis/internal/cli
            - pkg: github.com/trellis-workflow/trellis/plugins
            - pkg: github.com/trellis-workflow/trellis/sdk
            - pkg: github.com/trellis-workflow/trellis/triggers
        extensions:
          files: ["${config-path}/triggers/**", "${config-path}/plugins/**", "!$test"]
          deny:
            - pkg: github.com/trellis-workflow/trellis/api
            - pkg: github.com/trellis-workflow/trellis/engine
            - pkg: github.com/trellis-workflow/trellis/internal/cli
        engine:
          files: ["${config-path}/engine/**", "!$test"]
          deny:
            - pkg: github.com/trellis-workflow/trellis/api
            - pkg: github.com/trellis-workflow/trellis/internal/cli
            - pkg: github.com/trellis-workflow/trellis/web
        engine-parts:
          files: ["${config-path}/engine/*/**", "!$test"]
          deny:
            - pkg: github.com/trellis-workflow/trellis/engine$
              desc: the engine assembles its parts, and gives each what it needs
        api:
          files: ["${config-path}/api/**", "!$test"]
          deny:
            - pkg: github.com/trellis-workflow/trellis/store
              desc: go through the engine
            - pkg: github.com/trellis-workflow/trellis/internal/cli
        no-sql:
          files:
            - "${config-path}/nodes/**"
            - "${config-path}/jobs/**"
            - "${config-path}/variables/**"
            - "${config-path}/instructions/*.go"
            - "${config-path}/branches/**"
            - "${config-path}/processor/**"
            - "${config-path}/sdk/**"
            - "${config-path}/plugins/sdk/**"
            - "!$test"
          deny:
            - pkg: database/sql
            - pkg: github.com/go-sql-driver
            - pkg: github.com/jackc
            - pkg: github.com/uptrace/bun
            - pkg: modernc.org/sqlite
        no-http:
          files:
            - "${config-path}/nodes/**"
            - "${config-path}/jobs/**"
            - "${config-path}/variables/**"
            - "${config-path}/branches/**"
            - "${config-path}/processor/**"
            - "!$test"
          deny:
            - pkg: github.com/danielgtaylor/huma
            - pkg: github.com/go-chi
            - pkg: net/http

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/trellis-workflow/trellis

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
