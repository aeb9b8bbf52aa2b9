// Fal, after preprocessing. Nearly every choice takes one token of lookahead, because ANTLR's adaptive
// prediction is slow until it has warmed up, and a compilation is over before then.
grammar Fal;

// Told from Name and '(' by their neighbours, in compiler/syntax/lexer.cpp.
tokens { TypeName, Dense, Subgraph, FilterOpen }

program : item* EOF;
condition : expression EOF;  // of an #if

// Declarations

item
  : ';'
  | Name function
  | Typedef? type (declarator (function | variables) | ';')
  ;
declaration : Typedef? type (declarator variables | ';');
variables : ('=' initializer | shape)? (',' variable)* ';';
variable : declarator ('=' initializer | shape)?;
shape : '(' assignment (',' assignment)* ')';
initializer : braces | assignment;
braces : '{' (initializer (',' initializer)* ','?)? '}';
function : '(' (parameter (',' parameter)*)? ')' (block | ';');
parameter : type (declarator ('=' assignment)?)?;
declarator : graphTag? Star* Name dimension*;
graphTag : '(' Name ')';
dimension : '[' argument? ']';

type : (Const | Static | 'inline')* baseType Const?;
baseType
  : TypeWord+
  | Struct (Name fields? | fields)
  | TypeName ('.' GetType '(' ')')?
  | Graph ('<' type '>')?
  | Dense '<' type '>'
  | Point
  | Edge
  | Set
  | Collection
  ;
fields : '{' declaration* '}';
typeName : type graphTag? Star*;

// Statements

block : '{' statement* '}';
statement
  : block
  | declaration
  | expressionStatement
  | If '(' expression ')' statement (Else statement)?
  | Single '(' expression ')' statement (Else statement)?
  | While '(' expression ')' statement
  | Do statement While '(' expression ')' ';'
  | For '(' (iteration | counting) statement
  | Foreach '(' iteration statement
  | Switch '(' expression ')' block
  | Case assignment ':'
  | Default ':'
  | Parallel 'sections' '{' ('section' block)* '}'
  | Break ';'
  | Continue ';'
  | Return expression? ';'
  ;
expressionStatement : expression? ';';
counting : (declaration | expressionStatement) test=expression? ';' step=expression? ')';
iteration : Name ('(' Plus skipped=assignment ')')? In things=assignment ')' (FilterOpen expression ')')?;

// Expressions

expression : assignment (',' assignment)*;
assignment
  : binary ('?' expression ':' assignment | op=('=' | CompoundAssign | Redux) assignment)?
  | Subgraph '(' iteration
  ;
// C's precedences are applied in compiler/syntax/ast_builder.cpp.
binary : unary (ops+=(Plus | Minus | Star | Ampersand | '<' | '>' | BinaryOperator) unary)*;
unary
  : op=(Plus | Minus | Star | Ampersand | '!' | '~' | Step) unary
  | Sizeof '(' argument ')'
  | '(' (typeName ')' unary | expression ')' suffix*)
  | (atom=(Name | Number | Character | Truth) | String+) suffix*
  ;
suffix
  : '.' Name
  | '[' expression ']'
  | call='(' (argument (',' argument)*)? ')'
  | Step
  ;
argument : typeName | initializer;

// Tokens

Break : 'break';
Case : 'case';
Collection : 'Collection';
Const : 'const';
Continue : 'continue';
Default : 'default';
Do : 'do';
Edge : 'Edge';
Else : 'else';
For : 'for';
Foreach : 'foreach';
GetType : 'getType';
Graph : 'Graph';
If : 'if';
In : 'In';
Parallel : 'parallel';
Point : 'Point';
Return : 'return';
Set : 'Set';
Single : 'single';
Sizeof : 'sizeof';
Static : 'static';
Struct : 'struct';
Switch : 'switch';
Typedef : 'typedef';
While : 'while';
Truth : 'true' | 'false';
TypeWord : 'void' | 'bool' | 'char' | 'int' | 'long' | 'float' | 'double' | 'signed' | 'unsigned';
// C and Falcon have these, and Fal has not.
Foreign : 'enum' | 'union' | 'goto' | 'short' | 'extern' | 'volatile' | 'struct_rec' | '->';

Redux : 'ReduxSum=' | 'ReduxMul=';
Name : [a-zA-Z_] [a-zA-Z_0-9]*;
// As in C, a number takes in all that might belong to it, and is checked later.
Number : '.'? [0-9] ([a-zA-Z_0-9.] | [eEpP] [+\-])*;
String : '"' (~["\\\n] | '\\' .)* '"';
Character : '\'' (~['\\\n] | '\\' .)* '\'';

Plus : '+';
Minus : '-';
Star : '*';
Ampersand : '&';
Step : '++' | '--';
BinaryOperator : [/%|^] | '<<' | '>>' | [<>=!] '=' | '&&' | '||';
CompoundAssign : ([+\-*/%&|^] | '<<' | '>>') '=';
Hash : '#' | '##';

Newline : '\n';
Blank : ([ \t\r\f\u000B]+ | '\\' '\r'? '\n') -> skip;
LineComment : '//' ~'\n'* -> skip;
BlockComment : '/*' (~'*' | '*'+ ~[*/])* '*'+ '/' -> skip;
OpenComment : '/*' (~'*' | '*'+ ~[*/])* '*'*;
OpenQuote : '"' (~["\\\n] | '\\' .)* | '\'' (~['\\\n] | '\\' .)*;
Stray : '\u007F'+ | .;
