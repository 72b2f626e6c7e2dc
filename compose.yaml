# Trellis on PostgreSQL. Make the three secrets once, and keep the file:
#
#   umask 077
#   for name in POSTGRES_PASSWORD TRELLIS_KEY TRELLIS_TOKEN; do echo "$name=$(openssl rand -hex 32)"; done > .env
#   docker compose up --build
services:
  trellis:
    build: .
    restart: unless-stopped
    # Longer than the server's own 20 seconds.
    stop_grace_period: 30s
    ports: ["127.0.0.1:7420:7420"]
    environment:
      TRELLIS_DB: postgres://trellis:${POSTGRES_PASSWORD:?}@postgres/trellis?sslmode=disable
      TRELLIS_KEY: ${TRELLIS_KEY:?}
      TRELLIS_TOKEN: ${TRELLIS_TOKEN:?}
      TRELLIS_URL: ${TRELLIS_URL:-http://127.0.0.1:7420}
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: trellis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, trellis]
      interval: 2s
      retries: 30

volumes:
  postgres:
