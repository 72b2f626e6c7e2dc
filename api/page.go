package api

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page and its style
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/trellis-workflow/trellis/jobs"
	"github.com/trellis-workflow/trellis/sdk/client"
	"github.com/trellis-workflow/trellis/variables"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle string

	pageTemplate = template.Must(template.New("page").
			Funcs(template.FuncMap{"style": func() template.CSS { return template.CSS(pageStyle) }}).Parse(pageSource))
	styleHash  = sha256.Sum256([]byte(pageStyle))
	pagePolicy = "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(styleHash[:]) +
		"'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

// How much of an answer a page shows.
const (
	maxShownFields = 100
	maxShownRunes  = 2000
)

// plainPage is what a person sees at a link, without signing in.
type plainPage struct {
	Heading, Text string
	// Fields are the answer: the one that was given, or the one that the button sends.
	Fields []pageField
	Button bool
	// Form is that of an open task, whose data the Fields then are.
	Form              *pageForm
	AnsweredAt, DueAt time.Time
	Problems          []string
}

type pageField struct{ Name, Value string }

func openPage(fields url.Values) plainPage {
	page := plainPage{Heading: "Confirm your answer", Text: "Nothing is recorded until you confirm.", Button: true}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		for _, value := range fields[name] {
			page.Fields = append(page.Fields, pageField{name, value})
		}
	}
	return page
}

func answeredPage() plainPage {
	return plainPage{Heading: "Already answered", Text: "This has been answered, and the answer cannot be changed."}
}

func withdrawnPage() plainPage {
	return plainPage{Heading: "No longer waiting", Text: "The wait ended without an answer, and this link can no longer give one."}
}

func problemPage(problem *client.Problem) plainPage {
	if problem.Status == http.StatusNotFound {
		return plainPage{Heading: "This link is not valid", Text: "Check that all of it was copied."}
	}
	return plainPage{Heading: "That did not work", Problems: strings.Split(problem.Error(), "\n")}
}

func (p *plainPage) addAnswer(job jobs.Job) {
	p.AnsweredAt = job.FinishedAt.UTC()
	fields, isObject := job.Result.(map[string]any)
	if !isObject && job.Result != nil {
		fields = map[string]any{"answer": job.Result}
	}
	for _, name := range slices.Sorted(maps.Keys(fields))[:min(len(fields), maxShownFields)] {
		p.Fields = append(p.Fields, pageField{shorten(name), shorten(variables.Text(fields[name]))})
	}
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", maxShownRunes, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func (c *call) sendHTML(status int, page plainPage) error {
	var body bytes.Buffer
	if err := pageTemplate.Execute(&body, page); err != nil {
		return fmt.Errorf("writing the page: %w", err)
	}
	header := c.w.Header()
	header.Set("Content-Security-Policy", pagePolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Robots-Tag", "noindex")
	c.send(status, []string{mediaHTML + "; charset=utf-8"}, body.Bytes())
	return nil
}
