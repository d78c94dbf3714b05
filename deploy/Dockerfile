# A dedicated server with Agones support. From the repository's root:
#   docker build -f deploy/Dockerfile -t foreshock-server .
FROM rust:1.95-bookworm AS build
RUN apt-get update \
 && apt-get install -y --no-install-recommends protobuf-compiler libprotobuf-dev
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p foreshock-cli --features agones

FROM debian:bookworm-slim
COPY --from=build /src/target/release/foreshock /usr/local/bin/foreshock
# The image holds no key: mount one. To host your own game, add its pack and name its scenario.
USER 65532:65532
EXPOSE 7777/udp 9100/tcp
ENTRYPOINT ["foreshock"]
CMD ["serve", "--help"]
