# An image that serves the folder at /server. Copy yours in with a Dockerfile that starts from this one, or mount it
# and run as its owner with --user. docs/operating.md has the commands.
# It is built without npm, and so without the 3D view.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin whipcord

FROM debian:bookworm-slim
RUN useradd --uid 10001 --create-home whipcord && install -d -o whipcord /server/data /server/resources
COPY --from=build /source/target/release/whipcord /usr/local/bin/
USER 10001
WORKDIR /server
EXPOSE 7777/udp
ENTRYPOINT ["whipcord"]
CMD ["serve", "/server", "--bind", "0.0.0.0"]
