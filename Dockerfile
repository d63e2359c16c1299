# An image that serves the folder at /server. Copy yours in with a Dockerfile that starts from this one, or mount it
# and run as its owner with --user. docs/operating.md has the commands.
# It has the page, so `--web` or the setting `web` lets players join from a browser.
FROM rust:1.95-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends clang npm
WORKDIR /source
COPY . .
# This fails where the build alone would only warn, and leave the page out.
RUN scripts/build-web
RUN cargo build --release --locked --bin whipcord

FROM debian:bookworm-slim
RUN useradd --uid 10001 --create-home whipcord && install -d -o whipcord /server/data /server/resources
COPY --from=build /source/target/release/whipcord /usr/local/bin/
USER 10001
WORKDIR /server
EXPOSE 7777/udp 7777/tcp
ENTRYPOINT ["whipcord"]
CMD ["serve", "/server", "--bind", "0.0.0.0"]
