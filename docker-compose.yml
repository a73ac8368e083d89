# See docs/deployment.md. The two secrets have no default: put them in a file named .env.
name: phonoscope

x-phonoscope: &phonoscope
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  environment:
    PHONOSCOPE_DATABASE_URL: postgresql://phonoscope:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/phonoscope
    PHONOSCOPE_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
    PHONOSCOPE_PUBLIC_URL: ${PHONOSCOPE_PUBLIC_URL:-http://localhost:8000}
    # Docker's gateway stands in for the proxy, and the port is open to this machine alone.
    PHONOSCOPE_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    PHONOSCOPE_LOG_LEVEL: info
  volumes:
    - data:/data
    - cache:/cache
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  logging:
    driver: local

x-worker-health: &worker-health
  test: [CMD, phonoscope, doctor, --worker]
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  web:
    <<: *phonoscope
    command: [phonoscope, serve, --host, 0.0.0.0, --port, "8000", --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/health')"]
      interval: 15s
      timeout: 15s
      start_period: 60s

  worker:
    <<: *phonoscope
    command: [phonoscope, worker]
    # Containers share the processor by this weight (1024 by default), whatever their niceness.
    cpu_shares: 128
    healthcheck: *worker-health

  short-worker:
    <<: *phonoscope
    command: [phonoscope, worker, --short]
    healthcheck: *worker-health

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: phonoscope
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it makes the database, the server answers on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, phonoscope]
      interval: 5s
      start_period: 60s

  # It only tells workers to look at the database, so it keeps nothing on disk.
  redis:
    image: redis:7.2-bookworm
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  data:
  cache:
  database:
