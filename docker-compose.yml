name: likewise

x-likewise: &likewise
  build: .
  env_file:
    - { path: .env, required: false }
  environment:
    LIKEWISE_DATABASE_URL: postgresql://likewise:${POSTGRES_PASSWORD:?copy .env.example to .env and fill it in}@postgres/likewise
    LIKEWISE_BROKER_URL: redis://:${REDIS_PASSWORD:?copy .env.example to .env and fill it in}@redis/0
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 60s

services:
  api:
    <<: *likewise
    ports: ["${API_ADDRESS:-127.0.0.1:8000}:8000"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]

  worker:
    <<: *likewise
    command: [likewise, worker]
    volumes: ["models:/cache"]
    # Time to hand back the job in hand.
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - |
          import os, socket, psycopg
          query = "SELECT 1 FROM workers WHERE name LIKE %s AND seen_at > now() - interval '20 seconds'"
          with psycopg.connect(os.environ["LIKEWISE_DATABASE_URL"]) as database:
              assert database.execute(query, ["%@" + socket.gethostname()]).fetchone(), "not checking in"

  migrate:
    <<: *likewise
    command: [likewise, migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    user: postgres
    # The details of an error quote the statement and the row, which may be confidential.
    command: [postgres, --max_connections=200, --log_error_verbosity=terse, --log_min_error_statement=panic]
    environment:
      POSTGRES_USER: likewise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256mb
    restart: unless-stopped
    healthcheck:
      <<: *health
      # Over TCP, because the image's first-start script runs a passing server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=likewise]

  redis:
    image: redis:8
    user: redis
    command: [redis-server, /etc/likewise-redis.conf]
    configs:
      # Some versions of Compose leave the file unreadable unless its mode is given.
      - { source: redis, target: /etc/likewise-redis.conf, mode: 0444 }
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    restart: unless-stopped
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

configs:
  redis:
    content: |
      requirepass ${REDIS_PASSWORD}
      save ""

volumes:
  models:
  postgres:
