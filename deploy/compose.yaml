# From the project's folder, with the token in .env:
#   docker compose -f deploy/compose.yaml up -d --build
# docs/hosts/hosting.md shows how to add PostgreSQL.
name: rps-bot

services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Raw, or Compose would take a $ in a password for a variable. It needs Compose 2.30.
    env_file: &settings
      - path: ../.env
        format: raw
    environment:
      RPS_DATA_DIR: /data
      KEEP_RUNNING_IDLE: "1"
    volumes:
      - data:/data
      - ../backups:/backups
    # So that `rps-bot backup` writes outside the volume that it is meant to outlive.
    working_dir: /backups
    # This brings it back after a reboot. After a crash, keep-running does, with back-off.
    restart: unless-stopped
    stop_grace_period: 30s
    logging:
      driver: local

  postgres:
    profiles: [postgres]
    image: postgres:17
    env_file: *settings # for POSTGRES_PASSWORD
    environment:
      POSTGRES_USER: rps
      DISCORD_TOKEN: ""
    volumes:
      - postgres:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  data:
  postgres:
