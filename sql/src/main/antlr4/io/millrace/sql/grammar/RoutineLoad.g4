// The Millrace statements. Nearly every decision needs one token of lookahead, so errors point at the right token.
grammar RoutineLoad;

options { caseInsensitive = true; }

singleStatement : statement EOF ;

standaloneExpression : expression EOF ;

statement
    : CREATE (OR REPLACE)? (createJob | createDatasource)                              # create
    | ALTER routineLoad jobName RESET? body                                            # alter
    | PAUSE (ALL routineLoad | routineLoad jobName)                                    # pause
    | RESUME (ALL routineLoad | routineLoad jobName (SKIP_ ERROR | ASSUME NOT? LOADED)?)  # resume
    | STOP routineLoad jobName                                                         # stop
    | REPLAY routineLoad ERRORS jobName FORCE?                                         # replay
    | PURGE routineLoad ERRORS jobName                                                 # purge
    | DROP (DATASOURCE (IF EXISTS)? name | routineLoad (IF EXISTS)? jobName FORCE?)    # drop
    | SHOW (DATASOURCES | ALL? (CREATE routineLoad jobName | routineLoad showTarget))     # show
    ;

showTarget
    : TASK database? (WHERE name '=' text | jobName)?                   # tasks
    | ERRORS jobName (WHERE equality (AND equality)*)? (LIMIT NUMBER)?  # errors
    | TABLES jobName showFilter                                         # tables
    | PARTITIONS jobName showFilter                                     # splits
    | (FOR qualifiedName | LIKE text | database)? showFilter             # jobs
    ;

database : (FROM | IN) name ;
showFilter : (WHERE equality (AND equality)*)? (ORDER BY sortItem (',' sortItem)*)? (LIMIT NUMBER (OFFSET NUMBER)?)? ;
equality : name '=' text ;
sortItem : name (ASC | DESC)? ;

createJob : routineLoad ifNotExists? qualifiedName (ON (qualifiedName | name '.' '*'))? body ;
createDatasource : DATASOURCE ifNotExists? name PROPERTIES? settings ;

body : (clause | ',')* (FROM name settings)? (','? COMMENT '='? text)? ;

clause
    : PARALLEL '='? NUMBER                                              # parallel
    | COLUMNS '(' ('*' | field (',' field)* ','?) ')'                   # columns
    | ADD COLUMN field (PATH text)?                                     # addColumn
    | keyword=(COLUMNS | ROWS) TERMINATED BY text                          # terminator
    | TEMPORARY? (PARTITION | PARTITIONS) (names | name)                # partitions
    | (IGNORE | REPLACE)                                                # writeMode
    | WITH keyword=(APPEND | MERGE | DELETE)                               # mergeType
    | (WHERE | PRECEDING FILTER | DELETE ON) expression                 # condition
    | ROUTE BY expression                                               # route
    | INCLUDE METADATA '(' metadataItem (',' metadataItem)* ')'         # metadata
    | ORDER BY (name | '(' name ')')                                    # sequence
    | PROPERTIES settings                                               # properties
    ;

metadataItem : word (AS name)? ;
field : (name | reserved) ('=' expression)? ;

settings : '(' (setting | ',')* ')' ;

setting
    : FORMAT '='? settings                                             # format
    | ESCAPE_IS_BACKSLASH                                              # backslash
    | (STRING | word ('.' word)*) '=' (value | '(' values? ')')        # keyValue
    ;

values : value (',' value)* ','? ;
value : text | '-'? NUMBER | (word | TRUE | FALSE) ('-' (word | NUMBER))* ;

text : bytes | CONCAT '(' text (',' text)* ')' ;
bytes : STRING | HEX | CHAR '(' NUMBER (',' NUMBER)* ')' ;

expression : conjunction ((OR | '||') conjunction)* ;
conjunction : negation ((AND | '&&') negation)* ;
negation : NOT negation | sum predicate? ;

predicate
    : operator=('=' | '<=>' | '<>' | '!=' | '<' | '<=' | '>' | '>=') sum                          # comparison
    | IS NOT? keyword=(NULL | TRUE | FALSE)                                                          # is
    | NOT? REGEXP sum                                                                             # matches
    | NOT? (IN '(' sum (',' sum)* ')' | BETWEEN sum AND sum | LIKE sum (ESCAPE sum | ESCAPE_IS_BACKSLASH)?)  # range
    ;

sum : product (operators+=('+' | '-') product)* ;
product : factor (operators+=('*' | '/' | '%' | DIV | MOD) factor)* ;

factor
    : sign=('-' | '+' | '!') factor                                     # unary
    | '(' expression ')'                                                # group
    | NUMBER                                                            # number
    | bytes                                                             # literal
    | keyword=(NULL | TRUE | FALSE)                                        # constant
    | CASE operand=expression? whenClause+ (ELSE elseResult=expression)? END  # caseExpression
    | CAST '(' expression AS word+ ('(' NUMBER (',' NUMBER)? ')')? ')'  # cast
    | INTERVAL sum WORD                                                 # interval
    | function '(' (expression (',' expression)*)? ')'                  # call
    | column (STRING | '[' subscript=expression ']')?                   # reference
    ;

whenClause : WHEN expression THEN expression ;
function : callableWord | FORMAT | IF ;

routineLoad : ROUTINE LOAD ;
ifNotExists : IF NOT EXISTS ;
jobName : FOR? qualifiedName ;
qualifiedName : name ('.' name)? ;
names : '(' name (',' name)* ','? ')' ;

// Outside expressions, a name can also be in single or double quotes, as in PostgreSQL and Oracle.
name : column | STRING ;
column : word | FORMAT | BACKTICKED ;

word : callableWord | CAST | INTERVAL ;

// Before a parenthesis, CAST and INTERVAL have their own syntax.
callableWord
    : WORD | ADD | ALL | ALTER | APPEND | AS | ASC | ASSUME | BY | CHAR | COLUMN | COLUMNS | COMMENT | CONCAT | CREATE
    | DATASOURCE | DATASOURCES | DELETE | DESC | DROP | ELSE | END | ERROR | ERRORS | ESCAPE | EXISTS | FILTER | FORCE
    | IGNORE | INCLUDE | LIMIT | LOAD | LOADED | MERGE | METADATA | MOD | OFFSET | ORDER | PARALLEL | PARTITION
    | PARTITIONS | PATH | PAUSE | PRECEDING | PROPERTIES | PURGE | REGEXP | REPLACE | REPLAY | RESET | RESUME
    | ROUTE | ROUTINE | ROWS | SHOW | SKIP_ | STOP | TABLES | TASK | TEMPORARY | TERMINATED | THEN | WITH
    ;

// Reserved words that are valid as names in COLUMNS.
reserved : AND | BETWEEN | CASE | DIV | FOR | FROM | IF | IN | IS | LIKE | NOT | ON | OR | WHEN | WHERE ;

ADD : 'ADD' ;
ALL : 'ALL' ;
ALTER : 'ALTER' ;
AND : 'AND' ;
APPEND : 'APPEND' ;
AS : 'AS' ;
ASC : 'ASC' ;
ASSUME : 'ASSUME' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
CHAR : 'CHAR' | 'CHR' ;
COLUMN : 'COLUMN' ;
COLUMNS : 'COLUMNS' ;
COMMENT : 'COMMENT' ;
CONCAT : 'CONCAT' ;
CREATE : 'CREATE' ;
DATASOURCE : 'DATASOURCE' ;
DATASOURCES : 'DATASOURCES' ;
DELETE : 'DELETE' ;
DESC : 'DESC' ;
DIV : 'DIV' ;
DROP : 'DROP' ;
ELSE : 'ELSE' ;
END : 'END' ;
ERROR : 'ERROR' ;
ERRORS : 'ERRORS' ;
ESCAPE : 'ESCAPE' ;
EXISTS : 'EXISTS' ;
FALSE : 'FALSE' ;
FILTER : 'FILTER' ;
FOR : 'FOR' ;
FORCE : 'FORCE' ;
FORMAT : 'FORMAT' ;
FROM : 'FROM' ;
IF : 'IF' ;
IGNORE : 'IGNORE' ;
IN : 'IN' ;
INCLUDE : 'INCLUDE' ;
INTERVAL : 'INTERVAL' ;
IS : 'IS' ;
LIKE : 'LIKE' ;
LIMIT : 'LIMIT' ;
LOAD : 'LOAD' ;
LOADED : 'LOADED' ;
MERGE : 'MERGE' ;
METADATA : 'METADATA' ;
MOD : 'MOD' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
OFFSET : 'OFFSET' ;
ON : 'ON' ;
OR : 'OR' ;
ORDER : 'ORDER' ;
PARALLEL : 'PARALLEL' ;
PARTITION : 'PARTITION' ;
PARTITIONS : 'PARTITIONS' ;
PATH : 'PATH' ;
PAUSE : 'PAUSE' ;
PRECEDING : 'PRECEDING' ;
PROPERTIES : 'PROPERTIES' ;
PURGE : 'PURGE' ;
REGEXP : 'REGEXP' | 'RLIKE' ;
REPLACE : 'REPLACE' ;
REPLAY : 'REPLAY' ;
RESET : 'RESET' ;
RESUME : 'RESUME' ;
ROUTE : 'ROUTE' ;
ROUTINE : 'ROUTINE' ;
ROWS : 'ROWS' ;
SHOW : 'SHOW' ;
SKIP_ : 'SKIP' ;
STOP : 'STOP' ;
TABLES : 'TABLES' ;
TASK : 'TASK' ;
TEMPORARY : 'TEMPORARY' ;
TERMINATED : 'TERMINATED' ;
THEN : 'THEN' ;
TRUE : 'TRUE' ;
WHEN : 'WHEN' ;
WHERE : 'WHERE' ;
WITH : 'WITH' ;

// OceanBase documents the default as ESCAPE = '\', which would otherwise be an unterminated string.
ESCAPE_IS_BACKSLASH : 'ESCAPE' WHITESPACE* '='? WHITESPACE* '\'\\\'' {_input.LA(1) != '\''}? ;

STRING : '\'' ('\\' . | '\'\'' | ~['\\])* '\'' | '"' ('\\' . | '""' | ~["\\])* '"' ;
HEX : 'X\'' ~['\n]* '\'' | '0X' [0-9A-F]+ ;
NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('E' [+-]? [0-9]+)? ;
WORD options { caseInsensitive = false; } : [\p{L}\p{N}_$] [\p{L}\p{M}\p{N}_$]* ;
BACKTICKED : '`' ('``' | ~'`')+ '`' ;

SPACE : WHITESPACE+ -> skip ;
LINE_COMMENT : ('--' | '#') ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
UNRECOGNIZED : . ;

fragment WHITESPACE options { caseInsensitive = false; } : [\p{White_Space}\uFEFF\u200B] ;
