# The service on a GPU, with its review store in PostgreSQL. docs/service.md has the settings.
services:
  checkreader:
    build:
      context: .
      target: cuda
    command: [serve, --device, cuda]
    environment:
      CHECKREADER_API_KEY: ${CHECKREADER_API_KEY:?Set it to a long random secret}
      CHECKREADER_REVIEWERS: ${CHECKREADER_REVIEWERS:-}
      CHECKREADER_REVIEW_SHARE: ${CHECKREADER_REVIEW_SHARE:-}
      CHECKREADER_RETENTION_DAYS: ${CHECKREADER_RETENTION_DAYS:-}
      CHECKREADER_DATABASE: postgresql://checkreader@database/checkreader
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random secret}
    ports:
      - 127.0.0.1:8000:8000
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]
    depends_on:
      database:
        condition: service_healthy
    init: true
    restart: unless-stopped
    stop_grace_period: 10m

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: checkreader
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random secret}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens on a socket file alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, checkreader]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  database:
