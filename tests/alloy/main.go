// Reads an Alloy configuration with Alloy's own parser, checks that it refers only to components that it
// declares, and prints the path of each attribute. Alloy itself takes too long to build for a test.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/grafana/alloy/syntax/ast"
	"github.com/grafana/alloy/syntax/parser"
)

func main() {
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	file, err := parser.ParseFile(os.Args[1], text)
	if err != nil {
		log.Fatal(err)
	}
	known := references{"sys": true}
	for _, statement := range file.Body {
		known[name(statement.(*ast.BlockStmt))] = true
	}
	ast.Walk(known, file)
	outline("", file.Body)
}

func name(block *ast.BlockStmt) string {
	return strings.TrimSuffix(block.GetBlockName()+"."+block.Label, ".")
}

func outline(path string, body ast.Body) {
	for _, statement := range body {
		switch statement := statement.(type) {
		case *ast.BlockStmt:
			outline(path+name(statement)+"/", statement.Body)
		case *ast.AttributeStmt:
			fmt.Println(path + statement.Name.Name)
		}
	}
}

// The names whose fields an expression may read.
type references map[string]bool

func (known references) Visit(node ast.Node) ast.Visitor {
	access, isAccess := node.(*ast.AccessExpr)
	if !isAccess {
		return known
	}
	if !known[dotted(access.Value)] {
		log.Fatalf("%s: nothing is named %s", ast.StartPos(access).Position(), dotted(access.Value))
	}
	return nil
}

func dotted(expression ast.Expr) string {
	if access, isAccess := expression.(*ast.AccessExpr); isAccess {
		return dotted(access.Value) + "." + access.Name.Name
	}
	return expression.(*ast.IdentifierExpr).Ident.Name
}
