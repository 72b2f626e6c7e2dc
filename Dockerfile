FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build && mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/trellis /usr/local/bin/
COPY --from=build --chown=65532:65532 /data /data
# Plugins' sockets and SQLite's large sorts need it.
COPY --from=build --chown=65532:65532 /data /tmp
USER 65532:65532
ENV TRELLIS_DATA=/data TRELLIS_LISTEN=:7420
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["/usr/local/bin/trellis"]
# Set TRELLIS_URL to the address at which callers reach it.
CMD ["serve"]
