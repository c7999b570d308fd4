# shellcheck shell=bash disable=SC2034
# What ./dev installs, all from Debian 12 or 13.

# Debian 12's default Boost is too old, and it has promtool only inside Prometheus.
if grep -qsx VERSION_CODENAME=bookworm /etc/os-release; then
  boost_package=libboost1.81-dev promtool_package=prometheus
else
  boost_package=libboost-dev promtool_package=promtool
fi

server_packages=(
  g++ cmake ninja-build
  "$boost_package" libflatbuffers-dev flatbuffers-compiler flatbuffers-compiler-dev libssl-dev libspdlog-dev
  libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libcpp-jwt-dev prometheus-cpp-dev libqrencode-dev libxxhash-dev
)
# Node from elsewhere, such as nvm, is as good.
command -v npm >/dev/null || server_packages+=(nodejs npm ca-certificates)
# For the browser's library, which is the client's core as WebAssembly. A game's own server does not need them.
web_packages=(clang-19 lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32)
# With what the viewer, the tests, the benchmarks and the arena need.
build_packages=(
  "${server_packages[@]}" "${web_packages[@]}" ccache mold pkg-config python3 libsdl2-dev libimgui-dev libstb-dev libgl-dev
  libgtest-dev libgmock-dev librapidcheck-dev libbenchmark-dev esbuild libsqlite3-dev
)
packaging_packages=(dpkg-dev file)
test_packages=(
  "${packaging_packages[@]}" git make openssl chromium firefox-esr xvfb xdotool libgl1-mesa-dri iproute2
  python3-jwt python3-cryptography python3-yaml mono-mcs mono-runtime
)
port_packages=(wine wine64 qemu-user iproute2 clang-tidy-22)
arm_packages=(
  libstdc++-12-dev "$boost_package" libflatbuffers-dev flatbuffers-compiler-dev libssl-dev libspdlog-dev libcli11-dev libtomlplusplus-dev
  nlohmann-json3-dev libcpp-jwt-dev prometheus-cpp-dev libqrencode-dev libxxhash-dev libsqlite3-dev
)
sanitizer_packages=(clang-19 libclang-rt-19-dev llvm-19)
# From version 22, clang-tidy passes over the libraries' headers, which takes less than half of the time.
lint_packages=(git clang-format-19 clang-tidy-22 shellcheck black flake8 mypy python3-jwt)

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "dev: this needs root, and there is no sudo. As root, run: $*" >&2
    exit 1
  fi
}

install() {
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this is not Debian, so nothing is installed. It needs the likes of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "dev: installing ${missing[*]}" >&2
  as_root apt-get -qq update >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "${missing[@]}" >&2
}

# Installing these packages would start their services, so they are only unpacked.
PATH=$PATH:$PWD/build/tools/usr/bin:$PWD/build/tools/usr/sbin
unpack_servers() {
  local package missing=()
  command -v promtool >/dev/null || missing+=("$promtool_package")
  command -v nginx >/dev/null || missing+=(nginx)
  ((${#missing[@]} > 0)) || return 0
  mkdir -p build/tools
  as_root apt-get -qq update >&2
  for package in "${missing[@]}"; do
    (cd build/tools && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" &&
      dpkg-deb --extract "$package"_*.deb . && rm "$package"_*.deb) >&2
  done
}

# The ECS benchmark's peer. Debian has none, and the benchmark runs without it.
entt_folder=$PWD/build/entt
install_entt() {
  [[ ! -d $entt_folder/include/entt ]] || return 0
  if ! micromamba create --yes --quiet --prefix "$entt_folder" --channel conda-forge entt=3.16 >&2; then
    echo "dev: measuring without EnTT; install micromamba, or put EnTT 3.16 in $entt_folder" >&2
  fi
}
