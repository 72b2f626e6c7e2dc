package main

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"
)

// waitQuery makes the server hold its answer until the execution has finished.
const waitQuery = "?wait=30s"

// trellisClient calls one server over kept-alive connections. It shares the cores with what it
// measures, so it uses fasthttp, which allocates next to nothing, and decodes only what it checks.
type trellisClient struct {
	http          *fasthttp.HostClient
	baseURL       string
	authorization string
}

func newTrellisClient(address, token string) *trellisClient {
	return &trellisClient{
		// A repeated call would hide a dropped connection.
		http:          &fasthttp.HostClient{Addr: address, MaxIdemponentCallAttempts: 1},
		baseURL:       "http://" + address,
		authorization: "Bearer " + token,
	}
}

type execution struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Output int64  `json:"output"`
	Error  struct {
		Node    string `json:"node"`
		Message string `json:"message"`
	} `json:"error"`
	WaitingFor []struct {
		CallbackURL string `json:"callbackUrl"`
	} `json:"waitingFor"`
}

// result gives the output of an execution that has completed.
func (e *execution) result() (int64, error) {
	switch {
	case e.Status == "completed":
		return e.Output, nil
	case e.Error.Message != "":
		return 0, fmt.Errorf("execution %s is %s at node %q: %s", e.ID, e.Status, e.Error.Node, e.Error.Message)
	default:
		return 0, fmt.Errorf("execution %s is %s, want completed", e.ID, e.Status)
	}
}

// start posts the input n to the path of a workflow's executions.
func (c *trellisClient) start(path string, n int64) (*execution, error) {
	body := struct {
		Input number `json:"input"`
	}{number{N: n}}
	var started execution
	return &started, c.call(http.MethodPost, path, &body, &started)
}

// await gives an execution's output once it has finished.
func (c *trellisClient) await(id string) (int64, error) {
	var finished execution
	if err := c.call(http.MethodGet, "/v1/executions/"+id+waitQuery, nil, &finished); err != nil {
		return 0, err
	}
	return finished.result()
}

// yamlFile is a body that is sent as it is.
type yamlFile []byte

// call sends body to target, a path or one of the server's own URLs, and decodes a 2xx answer
// into reply, or copies it to a string. Either of the two may be nil.
func (c *trellisClient) call(method, target string, body, reply any) error {
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)

	request.Header.SetMethod(method)
	request.SetRequestURI(strings.TrimPrefix(target, c.baseURL))
	request.Header.SetHost(c.http.Addr)
	request.Header.Set("Authorization", c.authorization)
	switch body := body.(type) {
	case nil:
	case yamlFile:
		request.Header.SetContentType("application/yaml")
		request.SetBody(body)
	default:
		request.Header.SetContentType("application/json")
		if err := json.MarshalWrite(request.BodyWriter(), body); err != nil {
			return fmt.Errorf("%s %s: %w", method, target, err)
		}
	}

	if err := c.http.DoTimeout(request, response, runLimit); err != nil {
		return fmt.Errorf("%s %s: %w", method, target, err)
	}
	if status := response.StatusCode(); status/100 != 2 {
		return fmt.Errorf("%s %s: status %d: %s", method, target, status, response.Body())
	}
	switch reply := reply.(type) {
	case nil:
		return nil
	case *string:
		*reply = string(response.Body())
		return nil
	}
	if err := json.Unmarshal(response.Body(), reply); err != nil {
		return fmt.Errorf("%s %s: read %s: %w", method, target, response.Body(), err)
	}
	return nil
}
