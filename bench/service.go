package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"
)

// number is the body of every input, request and answer.
type number struct {
	N int64 `json:"n"`
}

// service is the outside world that workflows call: it answers a number with the next one.
type service struct {
	url      string
	listener net.Listener
	client   *http.Client
}

func startService(ctx context.Context) (*service, error) {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return nil, fmt.Errorf("start the loopback service: %w", err)
	}
	// If serving stops early, the runs that call it fail and say so.
	go func() { _ = fasthttp.Serve(listener, serveIncrement) }()
	return &service{
		url:      "http://" + listener.Addr().String(),
		listener: listener,
		client:   &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: defaultClients}},
	}, nil
}

func listenOnLoopback(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

func serveIncrement(call *fasthttp.RequestCtx) {
	var body number
	if err := json.Unmarshal(call.PostBody(), &body); err != nil {
		call.Error(err.Error(), http.StatusBadRequest)
		return
	}
	call.SetContentType("application/json")
	if err := json.MarshalWrite(call, number{N: body.N + 1}); err != nil {
		call.Error(err.Error(), http.StatusInternalServerError)
	}
}

// increment calls the service from a DBOS step. It uses net/http, as Trellis's request node does.
func (s *service) increment(ctx context.Context, n int64) (int64, error) {
	body, err := json.Marshal(number{N: n})
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/increment", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	var answer number
	if err := json.UnmarshalRead(response.Body, &answer); err != nil {
		return 0, fmt.Errorf("read the service's %s answer: %w", response.Status, err)
	}
	return answer.N, nil
}

func (s *service) Close() error {
	s.client.CloseIdleConnections()
	return s.listener.Close()
}
