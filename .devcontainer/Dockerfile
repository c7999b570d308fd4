# All that ./dev run, new and package need. ./dev installs the rest when it is first used.
ARG BASE=debian:12-slim
FROM ${BASE}
COPY .ci/packages.sh /setup/
RUN bash -c 'source /setup/packages.sh && install "${build_packages[@]}" "${packaging_packages[@]}" git'
# Debian's Node.js would not otherwise trust an authority that the base image adds.
ENV NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt
