package main

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"strings"
)

// A source is the hand-written Go of package kernel.
type source struct {
	positions *token.FileSet
	info      types.Info
	ordered   []*ast.FuncDecl
	functions map[string]*ast.FuncDecl
	tables    map[string]*ast.CompositeLit
}

func readSource() *source {
	s := &source{positions: token.NewFileSet(), functions: map[string]*ast.FuncDecl{}, tables: map[string]*ast.CompositeLit{}}
	paths, _ := filepath.Glob("../*.go") // fails only for a malformed pattern
	var files []*ast.File
	for _, path := range paths {
		file, err := parser.ParseFile(s.positions, path, nil, parser.ParseComments)
		if err != nil {
			log.Fatal(err)
		}
		if !strings.HasSuffix(path, "_test.go") && !ast.IsGenerated(file) {
			files = append(files, file)
			ast.Inspect(file, s.note)
		}
	}
	s.info.Types = map[ast.Expr]types.TypeAndValue{}
	// Errors are expected, since what is about to be generated is missing.
	config := types.Config{Importer: importer.ForCompiler(s.positions, "source", nil), Error: func(error) {}}
	_, _ = config.Check("kernel", s.positions, files, &s.info)
	return s
}

func (s *source) note(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Recv == nil {
			s.ordered, s.functions[n.Name.Name] = append(s.ordered, n), n
		}
		return false
	case *ast.ValueSpec:
		if len(n.Values) == 1 {
			if table, ok := n.Values[0].(*ast.CompositeLit); ok {
				s.tables[n.Names[0].Name] = table
			}
		}
	}
	return true
}

// directive returns what follows //kish:name in a function's comment.
func directive(f *ast.FuncDecl, name string) (argument string, ok bool) {
	if f == nil || f.Doc == nil {
		return "", false
	}
	for _, comment := range f.Doc.List {
		if rest, ok := strings.CutPrefix(comment.Text, "//kish:"+name); ok {
			return strings.TrimSpace(rest), true
		}
	}
	return "", false
}

// A parameter has a value for each lane, unless it is shared.
type parameter struct {
	name   string
	shared bool
	either bool // a step has an opcode for each way
}

func parameters(list *ast.FieldList) (all []parameter) {
	for _, field := range list.List {
		for _, name := range field.Names {
			all = append(all, parameter{name.Name, types.ExprString(field.Type) == "shared", types.ExprString(field.Type) == "either"})
		}
	}
	return all
}

func (s *source) refuse(n ast.Node) {
	log.Fatalf("%v: a formula cannot do this; see package kernel's comment", s.positions.Position(n.Pos()))
}
