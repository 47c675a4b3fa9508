# Each role in a container of its own. Put POSTGRES_PASSWORD (letters and digits) and PUBLIC_URL
# in a file named .env; docs/deployment.md has the rest.
x-lendwright: &lendwright
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  environment:
    DATABASE_URL: postgresql://lendwright:${POSTGRES_PASSWORD:?}@postgres/lendwright
    CELERY_BROKER_URL: redis://redis/0
    LENDWRIGHT_PUBLIC_URL: ${PUBLIC_URL:-http://localhost:8000}
  volumes:
    - data:/data
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [-c, max_connections=200]
    environment:
      POSTGRES_USER: lendwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lendwright]
      interval: 2s
      retries: 30

  # Its messages only hurry work along, so it keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [--save, ""]

  migrate:
    <<: *lendwright
    command: migrate
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  web:
    <<: *lendwright
    command: web
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *lendwright
    command: worker
    deploy: { replicas: 2 }

  beat:
    <<: *lendwright
    command: beat

  backup:
    <<: *lendwright
    entrypoint: [sh, -c, "while true; do lendwright backup; sleep 86400; done"]

volumes:
  data:
  postgres:
