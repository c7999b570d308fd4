# Put Tickflock's .deb for Debian 12 in this folder. Then: docker build -t starter .
ARG BASE=debian:12-slim

# All that builds the game. It is also the dev container.
FROM ${BASE} AS tools
COPY dev tickflock_*.deb /setup/
RUN bash /setup/dev setup \
 && { command -v tickflock-new || { echo "Put tickflock_*.deb beside the Dockerfile." >&2 && exit 1; }; }

FROM tools AS build
COPY . /game
RUN bash /game/dev build

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      libssl3 libspdlog1.10 libfmt9 libprometheus-cpp-core1.0 libqrencode4 libtomlplusplus3 \
 && rm -rf /var/lib/apt/lists/* \
 && install --directory --owner 10001 --group 10001 /data
COPY --from=build /game/build/starter-server /game/build/starter-bots /usr/local/bin/

# From outside the container only health and metrics answer on the admin port, unless there is an admin token.
ENV TICKFLOCK_ADMIN_BIND=0.0.0.0 TICKFLOCK_IN_IMAGE=1 TICKFLOCK_ADMIN_ADDRESS_FILE=/dev/shm/tickflock-admin
USER 10001:10001
EXPOSE 7777/tcp 7777/udp 7778/tcp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["starter-server", "health", "--live"]
ENTRYPOINT ["starter-server"]
