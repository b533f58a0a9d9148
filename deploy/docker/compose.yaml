# An oracle on this host's loopback, and workers that serve all its studies. First make the token, which git ignores.
# The folder keeps it private, since the file itself must be readable by the containers' user:
#
#     mkdir -m 700 secrets && openssl rand -hex 32 >secrets/token && chmod 644 secrets/token
#     docker compose up --detach --build oracle worker        # or: oracle gpu-worker
name: tuner

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  secrets: [token]

x-worker: &worker
  <<: *hardened
  command: [tuner-worker]
  environment:
    TUNER_ORACLE: oracle:50051
    TUNER_TOKEN_FILE: /run/secrets/token
  # Workers may share a folder, and one that starts again delivers what the last one left there.
  volumes: ["workers:/var/lib/tuner"]
  # So that workers stop first, and can still hand their work back.
  depends_on: [oracle]
  stop_grace_period: 60s

services:
  oracle:
    <<: *hardened
    build: &cpu {context: ../.., dockerfile: deploy/docker/Dockerfile}
    environment:
      TUNER_TOKEN_FILE: /run/secrets/token
    ports: ["127.0.0.1:50051:50051"]
    volumes: ["oracle:/var/lib/tuner"]

  worker:
    <<: *worker
    build: *cpu

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build: {context: ../.., dockerfile: deploy/docker/Dockerfile.cuda}
    shm_size: 2gb
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

secrets:
  token: {file: secrets/token}

volumes:
  oracle:
  workers:
