#!/bin/sh
kept=$(mktemp -d)
go test -tags long ./docs -run Commands/tutorial -count 1 -keep "$kept"
for name in smooth jumps; do
  cp "$kept"/tutorial.md/*/files/$name.png docs/img/tutorial-$name.png
done
rm -r "$kept"
