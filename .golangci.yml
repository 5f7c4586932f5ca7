version: "2"
formatters:
  enable: [gofmt]
linters:
  default: none
  enable: [govet, staticcheck, unused, ineffassign, errcheck, depguard, revive]
  exclusions:
    presets: [std-error-handling]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
    depguard:
      rules:
        pictures:
          files: ["!**/plots/**"]
          deny:
            - { pkg: gonum.org/v1/plot, desc: only plots links the fonts }
        formats:
          files: ["!**/table/xlsx/**", "!**/table/parquet/**", "!**/table/nmea/**"]
          deny:
            - { pkg: github.com/xuri/excelize, desc: only programs that read workbooks link it }
            - { pkg: github.com/parquet-go, desc: only programs that read Parquet link it }
            - { pkg: github.com/adrianmo/go-nmea, desc: only programs that read NMEA link it }
        flags:
          files: ["!**/cmd/**", "!$test"]
          deny:
            - { pkg: github.com/spf13/cobra, desc: only the command parses flags }
        # What each layer may import of the project. A name stands for all that starts with it.
        foundations:
          files: ["**/internal/{draw,gauss,kernel,memory,num,parallel,store,summary,usage,words}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: &upward imports point down the layers of docs/architecture.md }]
          allow:
            - github.com/kish-smc/kish/internal
        weights:
          files: ["**/ess/**", "**/resample/**", "**/smc/{random,vec,weighted}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/internal
            - github.com/kish-smc/kish/ess
            - github.com/kish-smc/kish/resample
            - github.com/kish-smc/kish/smc/random
            - github.com/kish-smc/kish/smc/vec
            - github.com/kish-smc/kish/smc/weighted
        tables:
          files: ["**/{table,series,gps}/**", "**/internal/output/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/internal
            - github.com/kish-smc/kish/table
            - github.com/kish-smc/kish/gps
        filter:
          files: ["**/smc/*.go", "**/smc/internal/{guide,state}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/internal
            - github.com/kish-smc/kish/ess
            - github.com/kish-smc/kish/resample
            - github.com/kish-smc/kish/smc/random
            - github.com/kish-smc/kish/smc/vec
            - github.com/kish-smc/kish/smc/weighted
            - github.com/kish-smc/kish/smc/internal/guide
            - github.com/kish-smc/kish/smc/internal/state
        algorithms:
          files: ["**/smc/{fit,kalman,smctest,smooth,temper}/**", "**/smc/internal/sampler/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/internal
            - github.com/kish-smc/kish/ess
            - github.com/kish-smc/kish/resample
            - github.com/kish-smc/kish/smc
        models:
          files: ["**/models/*.go", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/smc
        language:
          files: ["**/models/lang/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/internal
            - github.com/kish-smc/kish/smc
            - github.com/kish-smc/kish/models/lang
        runs:
          files: ["**/{catalog,plots,run,track}/**", "!$test"]
          list-mode: lax
          deny: [{ pkg: github.com/kish-smc/kish, desc: *upward }]
          allow:
            - github.com/kish-smc/kish/internal
            - github.com/kish-smc/kish/ess
            - github.com/kish-smc/kish/resample
            - github.com/kish-smc/kish/smc
            - github.com/kish-smc/kish/models
            - github.com/kish-smc/kish/table
            - github.com/kish-smc/kish/series
            - github.com/kish-smc/kish/gps
            - github.com/kish-smc/kish/catalog
            - github.com/kish-smc/kish/track
