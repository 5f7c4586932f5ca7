package syntax

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The grammar is LL(1), so parsing takes linear time and stops at the very token at fault.
var (
	fileParser = sync.OnceValue(build[fileRule])
	exprParser = sync.OnceValue(build[lineRule])
)

func build[Rule any]() *participle.Parser[Rule] {
	return participle.MustBuild[Rule](participle.Lexer(lexicon), participle.UseLookahead(0))
}

type fileRule struct {
	Items []*itemRule `parser:"('version' Number End)? (@@ End)*"`
}

type lineRule struct {
	Value *exprRule `parser:"@@ End"`
}

type itemRule struct {
	Pos     lexer.Position
	Param   *paramRule  `parser:"  'param' @@"`
	Inputs  []*nameRule `parser:"| 'input' @@ (',' @@)*"`
	Start   *exprRule   `parser:"| 'start' @@"`
	Section string      `parser:"| @('init' | 'step' | 'observe')"`
	Body    *bodyRule   `parser:"  @@"`
}

type nameRule struct {
	Pos  lexer.Position
	Text string `parser:"@Name"`
}

type paramRule struct {
	Name    *nameRule     `parser:"@@"`
	Default *exprRule     `parser:"'=' @@"`
	Support *intervalRule `parser:"('in' @@)?"`
	Prior   *exprRule     `parser:"('~' @@)?"`
}

type intervalRule struct {
	Open  string    `parser:"@('(' | '[')"`
	Low   *exprRule `parser:"@@"`
	High  *exprRule `parser:"',' @@"`
	Close string    `parser:"@(')' | ']')"`
}

type bodyRule struct {
	Statements []*statementRule `parser:"'{' (@@ End)* '}'"`
}

type statementRule struct {
	Pos    lexer.Position
	Count  *exprRule `parser:"  'repeat' @@"`
	Body   *bodyRule `parser:"  @@"`
	Target string    `parser:"| @Name"`
	Verb   string    `parser:"  @('=' | '~' | '+=' | '-=')"`
	Value  *exprRule `parser:"  @@"`
}

// An exprRule is flat; precedence.go gives it its shape.
type exprRule struct {
	First *operandRule `parser:"@@"`
	Rest  []*infixRule `parser:"@@*"`
}

type infixRule struct {
	Pos      lexer.Position
	Operator string       `parser:"@('+' | '-' | '*' | '/' | '^' | '<' | '<=' | '>' | '>=' | '==' | '!=' | 'and' | 'or')"`
	Operand  *operandRule `parser:"@@"`
}

type operandRule struct {
	Prefix *prefixRule `parser:"  @@"`
	Atom   *atomRule   `parser:"| @@"`
}

type prefixRule struct {
	Pos       lexer.Position
	Operators []string  `parser:"@('-' | '+' | 'not') @('-' | '+' | 'not')*"`
	Atom      *atomRule `parser:"@@"`
}

type atomRule struct {
	Pos    lexer.Position
	Number string      `parser:"  @Number"`
	Name   string      `parser:"| @Name"`
	Call   bool        `parser:"  (@'('"`
	Args   []*exprRule `parser:"    (@@ (',' @@)*)? ')')?"`
	Group  *exprRule   `parser:"| '(' @@ ')'"`
	Arms   []*exprRule `parser:"| 'if' @@ 'then' @@ 'else' @@"`
}
