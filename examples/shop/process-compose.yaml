# A small shop. Start it with `porthole up` in this folder.
# `up` prints the address of its page. Each copy of the folder gets ports of its own.
#
# To break it, create one of these files. Remove the file to mend it.
#   data/break-worker   the worker crashes at each start, which makes a crash loop
#   data/break-api      the API fails its readiness probe
name: shop

environment:
  - WEB_PORT=${PORTHOLE_PORT_WEB}
  - API_PORT=${PORTHOLE_PORT_API}

processes:
  migrate:
    command: node migrate.mjs

  api:
    command: node api.mjs
    depends_on:
      migrate:
        condition: process_completed_successfully
    readiness_probe:
      http_get:
        host: 127.0.0.1
        port: ${PORTHOLE_PORT_API}
        path: /health
      initial_delay_seconds: 1
      period_seconds: 1
      failure_threshold: 10
    availability:
      restart: on_failure

  worker:
    command: node worker.mjs
    depends_on:
      api:
        condition: process_healthy
    ready_log_line: Waiting for orders
    availability:
      restart: on_failure

  web:
    command: node web.mjs
    depends_on:
      api:
        condition: process_healthy
    ready_log_line: The shop is open
    availability:
      restart: on_failure
