//go:build !windows

package store

// Elsewhere an open file is in nobody's way.

func isUnshared(error) bool { return false }
func isDenied(error) bool   { return false }
