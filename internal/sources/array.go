package sources

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/trellis-workflow/trellis/variables"
)

// arrayText is an inner array that is already written.
type arrayText string

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayLiteral writes values as the text of a PostgreSQL array, to be bound.
// As text, it suits an array of any type.
func arrayLiteral(values []any) string {
	elements := make([]string, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case nil:
			elements[i] = "NULL"
		case arrayText:
			elements[i] = string(value)
		default:
			elements[i] = `"` + arrayEscaper.Replace(postgresText(value)) + `"`
		}
	}
	return "{" + strings.Join(elements, ",") + "}"
}

func postgresText(value any) string {
	if data, ok := value.([]byte); ok {
		return `\x` + hex.EncodeToString(data)
	}
	return variables.Text(value)
}

func (t columnType) decodeArray(text string) (any, error) {
	var array pgtype.Array[*string]
	if err := pgtype.NewMap().Scan(pgtype.TextArrayOID, pgtype.TextFormatCode, []byte(text), &array); err != nil {
		return nil, fmt.Errorf("reading an array: %w", err)
	}
	list := make([]any, len(array.Elements))
	for i, element := range array.Elements {
		if element == nil {
			continue
		}
		var err error
		if list[i], err = t.decodeElement(*element); err != nil {
			return nil, err
		}
	}
	for i := len(array.Dims) - 1; i > 0; i-- {
		var outer []any
		for size := int(array.Dims[i].Length); len(list) > 0; list = list[size:] {
			outer = append(outer, list[:size:size])
		}
		list = outer
	}
	return list, nil
}
