//go:build !unix

package ui

func surviveClosedPipes() {}
