# `hookstamp serve`. See docs/running.md.

FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release -p hookstamp-cli

FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home hookstamp \
    && install -d -o hookstamp -m 700 /data
COPY --from=build /source/target/release/hookstamp /usr/local/bin/hookstamp
USER 10001
# A SQLite database and its master key are made here.
WORKDIR /data
VOLUME /data
ENV HOOKSTAMP_LISTEN=0.0.0.0:8710
EXPOSE 8710
ENTRYPOINT ["hookstamp"]
CMD ["serve"]
