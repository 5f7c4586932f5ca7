#!/bin/sh
kept=$(mktemp -d)
go test -tags long ./docs -run Commands/measles -count 1 -keep "$kept"
for name in filter search check forecast; do
  cp "$kept"/measles.md/*/files/$name.png docs/img/measles-$name.png
done
rm -r "$kept"
