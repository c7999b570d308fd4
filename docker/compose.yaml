# docker compose -f docker/compose.yaml up --build
# The game is then at http://localhost:7777 and Prometheus at http://localhost:9090.
name: tickflock

x-tickflock: &tickflock
  build:
    context: ..
    dockerfile: docker/Dockerfile
  read_only: true
  cap_drop: [ALL]

services:
  server:
    <<: *tickflock
    command: [--data-dir, /data]
    volumes:
      - data:/data
    ports:
      - 7777:7777
      - 7777:7777/udp
    restart: unless-stopped

  bots:
    <<: *tickflock
    entrypoint: [tickflock-bots]
    command: [--connect, "udp://server:7777", --bots, "20", --seconds, "86400"]
    healthcheck:
      disable: true
    depends_on:
      server:
        condition: service_healthy
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v2.53.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro

volumes:
  data:
