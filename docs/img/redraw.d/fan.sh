#!/bin/sh
kept=$(mktemp -d)
head -n 6 data/flu.csv >"$kept/first-days.csv"
go run ./cmd/kish fit sir "$kept/first-days.csv" --forecast 9 --plot docs/img/fan.png
rm -r "$kept"
