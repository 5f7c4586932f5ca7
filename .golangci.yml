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
          files: ["!**/table/xlsx/**", "!**/table/parquet/**"]
          deny:
            - { pkg: github.com/xuri/excelize, desc: only programs that read workbooks link it }
            - { pkg: github.com/parquet-go, desc: only programs that read Parquet link it }
        command:
          files: ["!**/cmd/**", "!**/internal/cli/**", "!$test"]
          deny:
            - { pkg: github.com/kish-smc/kish/internal/cli, desc: imports point away from the command }
            - { pkg: github.com/spf13/cobra, desc: only the command parses flags }
        algorithms:
          files: ["**/smc/**", "!$test"]
          deny:
            - { pkg: github.com/kish-smc/kish/models, desc: algorithms serve any model }
            - { pkg: github.com/kish-smc/kish/plots, desc: algorithms link no fonts }
        engine:
          files: ["**/smc/*.go", "**/smc/random/**", "**/smc/vec/**", "!$test"]
          deny:
            - { pkg: github.com/kish-smc/kish/smc/fit, desc: the engine does not know its clients }
            - { pkg: github.com/kish-smc/kish/smc/smooth, desc: the engine does not know its clients }
            - { pkg: github.com/kish-smc/kish/smc/temper, desc: the engine does not know its clients }
            - { pkg: github.com/kish-smc/kish/smc/kalman, desc: the engine does not know its clients }
            - { pkg: github.com/kish-smc/kish/smc/smctest, desc: the engine does not know its clients }
        weights:
          files: ["**/ess/**", "**/resample/**", "!$test"]
          deny:
            - { pkg: github.com/kish-smc/kish/smc, desc: ess and resample stand on their own }
            - { pkg: github.com/kish-smc/kish/plots, desc: ess and resample link no fonts }
        models:
          files: ["**/models/*.go", "!$test"]
          deny:
            - { pkg: github.com/kish-smc/kish/internal, desc: built-in models use the public API alone }
        foundations:
          files: ["**/internal/kernel/**", "**/internal/parallel/**", "!$test"]
          deny:
            - { pkg: github.com/kish-smc/kish, desc: these are the bottom layer }
