# The three programs, for the CPU. From the repository's root:
#
#     docker build -f deploy/docker/Dockerfile -t tuner .

FROM docker.io/library/rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,id=tuner-cpu,target=/src/target,sharing=locked \
    cargo build --release --locked --package oracle-server --package tuner-worker --package tuner \
    && install -D --strip -t /out target/release/oracle-server target/release/tuner-worker target/release/tuner

FROM docker.io/library/debian:bookworm-slim
# For an oracle, a database or a bucket whose certificate comes from a public authority.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /usr/local/bin/
RUN useradd --uid 10001 --user-group --home-dir /var/lib/tuner --no-create-home tuner \
    && install -d -o tuner -g tuner /var/lib/tuner /srv/artifacts
USER 10001:10001
WORKDIR /var/lib/tuner
ENV TUNER_DIR=/var/lib/tuner TUNER_LISTEN=0.0.0.0:50051
EXPOSE 50051
CMD ["oracle-server"]
