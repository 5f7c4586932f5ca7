#!/bin/sh
go run ./examples/crossing -o docs/img/crossing.png
