# UNTESTED: this file has never been run. See docs/operating.md.
services:
  pausepoint:
    build: .
    init: true
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      DATABASE_URL: postgres://pausepoint:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env, to letters and digits}@postgres/pausepoint
      PAUSEPOINT_PUBLIC_URL: ${PAUSEPOINT_PUBLIC_URL:-http://127.0.0.1:3000}
      PAUSEPOINT_ADMIN_TOKEN: ${PAUSEPOINT_ADMIN_TOKEN:-}
    volumes: ["backups:/data"]
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: pausepoint
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "pausepoint"]
      interval: 2s
      retries: 30

volumes:
  backups:
  postgres:
