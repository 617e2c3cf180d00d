# `docker compose up` serves http://localhost:8050. Settings go in a file named .env; see docs/hosting.md.
x-dimlens: &dimlens
  build: .
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
    - /tmp # on disk, since archives are unpacked there
  read_only: true
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *dimlens
    environment:
      DIMLENS_PUBLISHED: "${PUBLISH:-127.0.0.1:8050}" # inside the container, Dimlens cannot see this for itself
    ports:
      - "${PUBLISH:-127.0.0.1:8050}:8050"

  # `docker compose --profile workers up`, with these in .env:
  #   DIMLENS_REDIS_URL=redis://redis:6379
  #   DIMLENS_WORKERS=0
  worker:
    <<: *dimlens
    profiles: [workers]
    command: [dimlens, worker]
    environment:
      DIMLENS_REDIS_URL: redis://redis:6379
      DIMLENS_WORKERS: "2"
    healthcheck:
      disable: true
    deploy:
      replicas: 2
    depends_on: [redis]

  redis:
    image: redis:7-alpine
    profiles: [workers]
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  data:
