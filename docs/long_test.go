//go:build long

package docs_test

func init() { long = true }
