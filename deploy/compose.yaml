# From the project's folder, with the token in .env:
#   docker compose -f deploy/compose.yaml up -d --build
# docs/hosting.md shows how to add PostgreSQL.
name: rps-bot

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    env_file: ../.env
    environment:
      RPS_DATA_DIR: /data
    volumes:
      - data:/data
    # This brings it back after a reboot. After a crash, keep-running does, with back-off.
    restart: unless-stopped
    stop_grace_period: 30s
    logging:
      driver: local

  postgres:
    profiles: [postgres]
    image: postgres:17
    environment:
      POSTGRES_USER: rps
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  data:
  postgres:
