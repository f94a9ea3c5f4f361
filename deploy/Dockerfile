# From the repository's root: docker build --file deploy/Dockerfile --tag courtyard-server .
FROM docker.io/library/rust:1.95-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN CARGO_PROFILE_DIST_STRIP=symbols cargo build --profile dist --locked -p courtyard-server

# Not distroless, because `kubectl cp` needs tar to take a backup out.
FROM docker.io/library/debian:bookworm-slim
# A new Docker volume takes its owner from this folder.
RUN groupadd --gid 10001 courtyard \
    && useradd --uid 10001 --gid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin courtyard \
    && install --directory --owner 10001 --group 10001 --mode 0700 /data
COPY --from=build /source/target/dist/courtyard-server /usr/local/bin/
ENV COURTYARD_DATA=/data COURTYARD_LISTEN=0.0.0.0:7878
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 7878
ENTRYPOINT ["courtyard-server"]
