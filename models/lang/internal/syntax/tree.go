// Package syntax parses the text of a model into a tree. It knows the grammar and
// nothing of what names mean.
package syntax

// Version is the latest of the language. A text that states none is version 1, whatever this becomes.
const Version = 2

// Limits on a model's text.
const (
	MaxBytes   = 256 << 10
	MaxNesting = 100
)

// Pos is a place in the text. Both numbers start at 1, and columns count characters.
type Pos struct{ Line, Column int }

// A Name is an identifier where it was written.
type Name struct {
	Pos  Pos
	Text string
}

// A File is a whole model. Start and Step are nil if it has none.
type File struct {
	Version             int
	Declarations        []*Declaration
	Position            []Name // the observed columns that are metres east and north, if any are
	Start               *Expr
	Init, Step, Observe *Section
}

// A Word says what is declared.
type Word string

// The words, as they are written.
const (
	Param     Word = "param"
	Input     Word = "input"
	Covariate Word = "covariate"
	Index     Word = "index"
	Data      Word = "data"
	Let       Word = "let"
	Function  Word = "fn"
	Report    Word = "report"
)

// A Declaration is "Word Name[Sizes] = Value in Support ~ Prior", or "fn Name(Arguments) = Value".
// The parts that it does not have are nil.
type Declaration struct {
	Word      Word
	Name      Name
	Sizes     []*Expr
	Arguments []Name
	Value     *Expr
	Support   *Interval
	Prior     *Expr
}

// An Interval is a parameter's support.
type Interval struct {
	Low, High             *Expr
	LowClosed, HighClosed bool
}

// A Section is the body of init, step or observe.
type Section struct {
	Pos  Pos
	Body []Statement
}

// A Verb says what a statement does.
type Verb string

// The verbs, as they are written.
const (
	Assign   Verb = "="
	Increase Verb = "+="
	Decrease Verb = "-="
	Draw     Verb = "~"
	Local    Verb = "let"
	Push     Verb = "push"
	Counter  Verb = "counter"
	Repeat   Verb = "repeat"
	Every    Verb = "every"
	For      Verb = "for"
	If       Verb = "if"
)

// A Statement is "Targets Verb Value", "Verb Targets = Value" or "Verb Value { Body } else { Else }".
// A target is a Variable or an Element.
type Statement struct {
	Pos        Pos
	Targets    []*Expr
	Verb       Verb
	Value      *Expr
	Body, Else []Statement
}

// A Form says what an expression is.
type Form uint8

// The forms of expression.
const (
	Number   Form = iota // Value
	Variable             // Name
	Call                 // Name(Args)
	Operator             // Name, such as "+", "not" or "if", on one to three Args
	Element              // Name[Args]
	List                 // [Args]
	Range                // Args[0]..Args[1]
	Binder               // Name in Args[0], which a sum follows with ": Args[1]"
)

// An Expr is a node of an expression. Pos is where it begins.
type Expr struct {
	Pos   Pos
	Form  Form
	Value float64
	Name  string
	Args  []*Expr
}
