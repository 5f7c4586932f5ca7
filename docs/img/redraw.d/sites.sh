#!/bin/sh
go run ./cmd/kish smooth local-level docs/testdata/files/sites.csv --by site --forecast 4 --plot docs/img/sites.png
