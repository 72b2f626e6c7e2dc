package sources

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trellis-workflow/trellis/variables"
)

// statement is one statement of a script.
type statement struct {
	tokens []token
	// code indexes the tokens that are not blank.
	code []int
}

// at gives the ith token that is not blank, or a blank one beyond either end.
func (s *statement) at(i int) token {
	if i < 0 || i >= len(s.code) {
		return token{}
	}
	return s.tokens[s.code[i]]
}

func (s *statement) verb() string {
	i := 0
	for s.at(i).is("(") {
		i++
	}
	return strings.ToUpper(s.at(i).text)
}

func (s *statement) has(words ...string) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return slices.ContainsFunc(words, t.is) })
}

// split cuts a script at its semicolons, but for those in the body of a trigger or a routine.
func split(tokens []token) (list []*statement) {
	current, depth, head, routine := &statement{}, 0, true, false
	for _, t := range append(tokens, token{symbol, ";"}) {
		last := current.at(len(current.code) - 1)
		switch {
		case t.is(";") && depth <= 0:
			if len(current.code) > 0 {
				list = append(list, current)
			}
			current, depth, head, routine = &statement{}, 0, true, false
			continue
		case t.is("TABLE") || t.is("AS") || t.is("ON"):
			head = false
		case head && current.at(0).is("CREATE") && slices.ContainsFunc([]string{"TRIGGER", "FUNCTION", "PROCEDURE", "EVENT"}, t.is):
			routine = true
		case !routine || last.is("."):
		case t.is("BEGIN") || t.is("CASE") && !last.is("END"):
			depth++
		case t.is("END"):
			depth--
		case last.is("END") && slices.ContainsFunc([]string{"IF", "LOOP", "WHILE", "REPEAT"}, t.is):
			depth++ // it did not end a block that was counted
		}
		if t.kind != blank {
			current.code = append(current.code, len(current.tokens))
		}
		current.tokens = append(current.tokens, t)
	}
	if len(current.code) > 0 {
		list = append(list, current) // for the database to say what is wrong with it
	}
	return list
}

var (
	readingVerbs  = []string{"SELECT", "WITH", "VALUES", "TABLE", "SHOW", "EXPLAIN", "DESCRIBE", "DESC"}
	changingVerbs = []string{"INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE"}

	transactionVerbs = []string{"BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE", "XA"}
	sessionVerbs     = []string{"SET", "RESET", "DISCARD", "USE", "PREPARE", "EXECUTE", "DEALLOCATE", "LISTEN", "PRAGMA", "UNLOCK", "HANDLER"}
	outsideVerbs     = []string{"ATTACH", "DETACH", "VACUUM", "COPY", "LOAD", "INSTALL", "IMPORT"}
	// outsideObjects follow CREATE, ALTER or DROP.
	outsideObjects = []string{"DATABASE", "SYSTEM", "SERVER", "FOREIGN", "SUBSCRIPTION", "TABLESPACE"}
	outsideNames   = []string{
		"dblink", "dblink_connect", "dblink_connect_u", "dblink_exec", "postgres_fdw", "file_fdw", "pg_read_file", "pg_read_binary_file",
		"lo_import", "lo_export", "load_file", "outfile", "dumpfile",
	}
)

// mayOnlyRead is a guess, which the database then confirms.
func (s *statement) mayOnlyRead() bool {
	return slices.Contains(readingVerbs, s.verb()) && (s.verb() != "WITH" || !s.has("INSERT", "UPDATE", "DELETE", "MERGE"))
}

func (s *statement) givesRows() bool {
	return !slices.Contains(changingVerbs, s.verb()) && s.verb() != "WITH" && !s.mayAlter() || s.mayOnlyRead() || s.has("RETURNING")
}

// mayAlter reports whether the statement may change the schema, which on MySQL commits.
func (s *statement) mayAlter() bool {
	return !slices.Contains(slices.Concat(readingVerbs, changingVerbs, []string{"CALL"}), s.verb())
}

// check refuses what would end the node's transaction, outlast it on a shared
// connection, or reach past the source.
func (s *statement) check(kind Kind) error {
	verb, second := s.verb(), strings.ToUpper(s.at(1).text)
	switch {
	case slices.Contains(transactionVerbs, verb):
		return fmt.Errorf("%s is not allowed: each sql node is one transaction, and a transaction node joins several", verb)
	case kind == Postgres && verb == "SET" && (second == "LOCAL" || second == "CONSTRAINTS"):
	case slices.Contains(sessionVerbs, verb) || verb == "LOCK" && kind == MySQL:
		return fmt.Errorf("%s is not allowed: it would change a connection that other workflows share", verb)
	case slices.Contains(outsideVerbs, verb):
		return reachesOutside(verb)
	case (verb == "CREATE" || verb == "ALTER" || verb == "DROP") && slices.Contains(outsideObjects, second):
		return reachesOutside(verb + " " + second)
	}
	for i := range s.code {
		t := s.at(i)
		name := strings.ToLower(strings.Trim(t.text, "\"`"))
		switch {
		case slices.Contains(outsideNames, name) && (s.at(i+1).is("(") || s.at(i-1).is("INTO") || s.has("EXTENSION")):
			return reachesOutside(name)
		case t.is("?") && kind != Postgres, t.kind == word && t.text[0] == '$' && verb != "CREATE":
			return fmt.Errorf("write a parameter as :name, not as %s", t.text)
		}
	}
	return nil
}

func reachesOutside(what string) error {
	return fmt.Errorf("%s is not allowed: a sql node may not reach other databases or the server's files", what)
}

// render puts a bound value in the place of each parameter.
func (s *statement) render(b *builder, params map[string]any) (string, error) {
	texts := make([]string, len(s.tokens))
	for i, t := range s.tokens {
		texts[i] = t.text
	}
	_, isPostgres := b.dialect.(postgres)
	for i, position := range s.code {
		if s.at(i).kind != parameter {
			continue
		}
		name := s.at(i).text[1:]
		value, given := params[name]
		list, isList := value.([]any)
		alone := s.at(i-1).is("(") && s.at(i+1).is(")")
		switch {
		case !given:
			return "", missingParameter(name)
		case isList && alone && s.at(i-2).is("IN"):
			if len(list) > maxRows || slices.ContainsFunc(list, isStructure) {
				return "", fmt.Errorf("params.%s: IN takes a list of at most %d plain values", name, maxRows)
			}
			first, negated := i-2, s.at(i-3).is("NOT")
			if negated {
				first--
			}
			clear(texts[s.code[first] : s.code[i+1]+1])
			texts[position] = " " + b.in(b, negated, list)
		case isList && isPostgres && s.wantsArray(i):
			texts[position] = b.value(arrayLiteral(list))
		case isStructure(value):
			texts[position] = b.value(variables.Text(value))
		case isPostgres && s.at(i+1).is("IS") && variables.Kind(value) == variables.Kind(""):
			texts[position] = b.value(value) + "::text" // nothing else would give it a type
		default:
			texts[position] = b.value(value)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "")), nil
}

// wantsArray reports whether a parameter stands in ANY (...) or ALL (...), or is cast to an array.
func (s *statement) wantsArray(i int) bool {
	if !s.at(i+1).is("::") && (!s.at(i+1).is("AS") || !s.at(i-2).is("CAST")) {
		return s.at(i-1).is("(") && (s.at(i-2).is("ANY") || s.at(i-2).is("ALL"))
	}
	return s.at(i+3).is("[") || s.at(i+4).is("[") && s.at(i+3).kind == word
}

func missingParameter(name string) error {
	return errors.New("the SQL uses :" + name + ", which params does not have")
}
