# On top of compose.yaml: PostgreSQL, and a second oracle on port 50052. The artifacts are in a volume that both share,
# unless the same file of variables sets TUNER_ARTIFACTS and the AWS_ ones. TUNER_DATABASE names a server of your own.
#
#     echo "PGPASSWORD=$(openssl rand -hex 16)" >secrets/storage.env
#     docker compose -f compose.yaml -f standby.yaml --env-file secrets/storage.env up --detach --build

x-oracle: &oracle
  env_file: [secrets/storage.env]
  environment:
    TUNER_DATABASE: ${TUNER_DATABASE:-postgres://tuner@postgres/tuner}
    TUNER_ARTIFACTS: ${TUNER_ARTIFACTS:-/srv/artifacts}
  depends_on:
    postgres: {condition: service_healthy}

x-worker: &worker
  environment:
    TUNER_ORACLE: oracle:50051,oracle-2:50051
  depends_on: [oracle-2]

services:
  postgres:
    image: docker.io/library/postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tuner
      POSTGRES_PASSWORD: ${PGPASSWORD:?pass --env-file secrets/storage.env}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tuner]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]

  oracle:
    <<: *oracle
    # Not the volume of compose.yaml, which may hold a database of its own.
    volumes: ["oracle-1:/var/lib/tuner", "artifacts:/srv/artifacts"]

  oracle-2:
    extends: {file: compose.yaml, service: oracle}
    <<: *oracle
    ports: !override ["127.0.0.1:50052:50051"]
    volumes: ["oracle-2:/var/lib/tuner", "artifacts:/srv/artifacts"]

  worker: *worker
  gpu-worker: *worker

volumes:
  artifacts:
  oracle-1:
  oracle-2:
  postgres:
