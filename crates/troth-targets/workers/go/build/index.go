package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
)

// index writes a file that tells the worker what a package declares, which reflection cannot find out.
func index(name, worker string, references, files []string) string {
	var entries strings.Builder
	add := func(role, name, expression string) {
		if name != "_" && name != "init" && !strings.HasSuffix(name, "._") {
			fmt.Fprintf(&entries, "{Role: %q, Name: %q, Value: %s},\n", role, name, expression)
		}
	}
	for _, path := range files {
		for _, declaration := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)).Decls {
			switch declaration := declaration.(type) {
			case *ast.FuncDecl:
				addFunction(declaration, add)
			case *ast.GenDecl:
				addGroup(declaration, add)
			}
		}
	}
	const file = "package %s\nimport trothworker %q\nfunc init() { trothworker.Register(%#v, []trothworker.Entry{\n%s}) }\n"
	return fmt.Sprintf(file, name, worker, references, entries.String())
}

func addFunction(function *ast.FuncDecl, add func(role, name, expression string)) {
	name := function.Name.Name
	if function.Recv == nil {
		if function.Type.TypeParams == nil {
			add("function", name, name)
		}
		return
	}
	receiver := function.Recv.List[0].Type
	if pointer, ok := receiver.(*ast.StarExpr); ok {
		receiver = pointer.X
	}
	if owner, ok := receiver.(*ast.Ident); ok {
		add("function", owner.Name+"."+name, "(*"+owner.Name+")."+name)
	}
}

func addGroup(group *ast.GenDecl, add func(role, name, expression string)) {
	isTyped := false
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if _, isInterface := spec.Type.(*ast.InterfaceType); !isInterface && spec.TypeParams == nil {
				add("type", spec.Name.Name, "(*"+spec.Name.Name+")(nil)")
			}
		case *ast.ValueSpec:
			// A constant with no value repeats the one before it. An untyped one may fit no variable.
			if len(spec.Values) > 0 {
				_, isConversion := spec.Values[0].(*ast.CallExpr)
				isTyped = spec.Type != nil || isConversion
			}
			for _, name := range spec.Names {
				if group.Tok == token.CONST && isTyped {
					add("constant", name.Name, name.Name)
				} else if group.Tok == token.VAR && strings.HasPrefix(strings.ToLower(name.Name), "err") {
					add("error", name.Name, name.Name)
				}
			}
		}
	}
}
