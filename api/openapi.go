package api

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/trellis-workflow/trellis/internal/access"
	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
)

// payload declares a request's body.
type payload struct {
	// like is a value of its type.
	like any
	// media is JSON by default.
	media    []string
	required bool
}

// reply declares a reply that is not a problem.
type reply struct {
	status int
	doc    string
	// like is a value of its body's type, or nil if it has none.
	like any
}

// htmlPage is the type of a body that is a page.
type htmlPage string

func ok(like any) []reply { return []reply{{http.StatusOK, "OK", like}} }

func (s *server) descriptionRoutes() []route {
	return []route{{
		id: "describeAPI", summary: "Read this description",
		method: http.MethodGet, path: "/openapi.json", public: true, replies: ok(map[string]any{}),
		handle: func(c *call) error {
			c.send(http.StatusOK, typeJSON, s.description)
			return nil
		},
	}}
}

const (
	securityScheme = "token"
	// roleKeyword gives the lowest role that may call an operation.
	roleKeyword  = "x-trellis-role"
	schemaPrefix = "#/components/schemas/"
)

// describe writes the OpenAPI description. It takes huma's model and schemas but
// not its handlers, which parse a body twice and shape errors through a global.
func describe(routes []route, version string) ([]byte, error) {
	types := schemas{huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer)}
	types.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	types.RegisterTypeAlias(reflect.TypeFor[jobs.Status](), reflect.TypeFor[jobStatus]())
	types.RegisterTypeAlias(reflect.TypeFor[jobs.ExecutionStatus](), reflect.TypeFor[executionStatus]())
	description := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Trellis", Version: version},
		Components: &huma.Components{
			Schemas:         types.Registry,
			SecuritySchemes: map[string]*huma.SecurityScheme{securityScheme: {Type: "http", Scheme: "bearer"}},
		},
	}
	for _, route := range routes {
		description.AddOperation(types.operation(route))
	}
	types.correct()
	return description.MarshalJSON()
}

// schemas gives Go types their JSON Schemas.
type schemas struct{ huma.Registry }

func (s schemas) of(like any) *huma.Schema {
	schema := s.Schema(reflect.TypeOf(like), true, "")
	schema.Nullable = false
	return schema
}

func (s schemas) content(like any, media ...string) map[string]*huma.MediaType {
	if like == nil {
		return nil
	}
	if _, isPage := like.(htmlPage); isPage {
		media = []string{mediaHTML}
	} else if _, isStream := like.(eventStream); isStream {
		media = []string{mediaEvents}
	} else if len(media) == 0 {
		media = []string{mediaJSON}
	}
	content := map[string]*huma.MediaType{}
	for _, name := range media {
		content[name] = &huma.MediaType{Schema: s.of(like)}
	}
	return content
}

func (s schemas) operation(route route) *huma.Operation {
	operation := &huma.Operation{
		OperationID: route.id, Summary: route.summary, Method: route.method, Path: route.path,
		Responses: map[string]*huma.Response{
			"default": {Description: "A problem.", Content: s.content(client.Problem{}, client.ProblemMediaType)},
		},
	}
	if !route.public {
		operation.Security = []map[string][]string{{securityScheme: {}}}
		operation.Extensions = map[string]any{roleKeyword: cmp.Or(route.role, access.Admin)}
	}
	for segment := range strings.SplitSeq(route.path, "/") {
		if name := strings.Trim(segment, "{}"); name != segment {
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "path", Required: true, Schema: s.of("")})
		}
	}
	for _, p := range route.query {
		operation.Parameters = append(operation.Parameters, &huma.Param{Name: p.name, In: "query", Description: p.doc, Schema: s.of(p.like)})
	}
	if body := route.body; body != nil {
		operation.RequestBody = &huma.RequestBody{Required: body.required, Content: s.content(body.like, body.media...)}
	}
	for _, reply := range route.replies {
		operation.Responses[strconv.Itoa(reply.status)] = &huma.Response{Description: reply.doc, Content: s.content(reply.like)}
	}
	return operation
}

// correct mends what huma assumes of our types: a list is never null, a pointer
// to an object may be, and a reply may gain fields.
func (s schemas) correct() {
	for name, schema := range s.Map() {
		if !strings.HasSuffix(name, "Request") {
			schema.AdditionalProperties = nil
		}
		for _, field := range reflect.VisibleFields(s.TypeFromRef(schemaPrefix + name)) {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch property := schema.Properties[key]; {
			case property == nil:
			case property.Type == huma.TypeArray || !slices.Contains(schema.Required, key):
				property.Nullable = false
			case property.Ref != "" && field.Type.Kind() == reflect.Pointer:
				property.Ref, property.AnyOf = "", []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}
			}
		}
	}
}

// These stand in for the statuses, to list their values.
type (
	jobStatus       string
	executionStatus string
)

func (jobStatus) Schema(huma.Registry) *huma.Schema       { return enum(jobs.Statuses()) }
func (executionStatus) Schema(huma.Registry) *huma.Schema { return enum(jobs.ExecutionStatuses()) }

func enum[T ~string](values []T) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}
