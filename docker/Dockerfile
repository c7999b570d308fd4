# Build from the repository's root: docker build -f docker/Dockerfile -t tickflock .
# BASE is any image of Debian 12.
ARG BASE=debian:12-slim

FROM ${BASE} AS build
WORKDIR /source
COPY .ci/packages.sh .ci/
RUN bash -c 'source .ci/packages.sh && install "${server_packages[@]}" "${web_packages[@]}"'
COPY . .
# Debian's Node.js would not otherwise trust an authority that the base image adds.
RUN export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt \
 && cmake -B /build -G Ninja -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_EXE_LINKER_FLAGS=-s \
 && cmake --build /build --parallel "$(nproc)" --target tickflock-server tickflock-bots

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      libssl3 libspdlog1.10 libfmt9 libprometheus-cpp-core1.0 libqrencode4 libtomlplusplus3 \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /var/log/apt /var/log/dpkg.log \
 && install --directory --owner 10001 --group 10001 /data
COPY --from=build /build/bin/tickflock-server /build/bin/tickflock-bots /usr/local/bin/

# From outside the container only health and metrics answer on the admin port, unless there is an admin token.
ENV TICKFLOCK_ADMIN_BIND=0.0.0.0 TICKFLOCK_IN_IMAGE=1
# The health check does not get the server's arguments, so it finds the admin port in this file.
ENV TICKFLOCK_ADMIN_ADDRESS_FILE=/dev/shm/tickflock-admin
USER 10001:10001
EXPOSE 7777/tcp 7777/udp 7778/tcp
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["tickflock-server", "health", "--live"]
ENTRYPOINT ["tickflock-server"]
