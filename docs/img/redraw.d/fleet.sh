#!/bin/sh
go run ./examples/fleet -o docs/img/fleet.png
