FROM rust:1.95-trixie AS build
WORKDIR /src
COPY . .
# jemalloc would take the build host's page size, and abort on a node with larger pages. On arm64 those go up to 64 kB.
# Without default features the image leaves out the local Slack and `tilbot demo`.
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    JEMALLOC_SYS_WITH_LG_PAGE="$(if [ "$(uname -m)" = x86_64 ]; then echo 12; else echo 16; fi)" \
    cargo build --release --locked --no-default-features --bin tilbot \
    && cp target/release/tilbot /tilbot \
    && mkdir -p /volumes/index /volumes/model

# The C library and the system's CA certificates, with no shell or package manager.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /tilbot /usr/local/bin/tilbot
# Docker gives a new volume the owner of the folder that it is mounted on.
COPY --from=build --chown=65532:65532 /volumes /var/lib/tilbot
# A number, because Kubernetes cannot tell from a name that the user is not root.
USER 65532:65532
ENV TILBOT_LISTEN=0.0.0.0:3000 \
    TILBOT_OPS_LISTEN=0.0.0.0:9090
EXPOSE 3000 9090
ENTRYPOINT ["/usr/local/bin/tilbot"]
CMD ["serve"]
