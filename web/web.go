// Package web serves the admin UI. Its built files, in dist, are committed so
// that building Trellis needs no Node; `make web` makes them again.
package web

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

var (
	//go:embed dist/index.html
	index []byte
	//go:embed dist/assets
	dist embed.FS
)

// nonceMark stands for the nonce with which the code editor adds its styles.
const nonceMark = "STYLE_NONCE"

const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + nonceMark + "'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// Page serves the one document, whose script draws whichever page the path names.
func Page(w http.ResponseWriter, _ *http.Request) {
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", strings.Replace(policy, nonceMark, nonce, 1))
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(bytes.Replace(index, []byte(nonceMark), []byte(nonce), 1)) // fails only when the caller has gone
}

// Assets serves the files under /assets/. Their names change with their content,
// so a browser may keep them for good.
func Assets() http.Handler {
	return gzhttp.GzipHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := "dist" + r.URL.Path
		if info, err := fs.Stat(dist, name); err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		http.ServeFileFS(w, r, dist, name)
	}))
}
