# shellcheck shell=bash disable=SC2154
# The builds for other systems, for ./dev windows and ./dev ports. Each needs the usual build's generator.

windows_kit=$PWD/build/windows
arm_root=$PWD/build/ports/arm64-root

# from_conda FOLDER PLATFORM PACKAGE [FLAGS...]
from_conda() {
  [[ ! -f $1/.complete ]] || return 0
  command -v micromamba >/dev/null || { echo "dev: $3 for $2 comes from conda-forge; install micromamba" >&2 && exit 1; }
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge --platform "$2" "${@:3}" >&2
  touch "$1/.complete"
}

# cross_build SOURCE FOLDER [CMAKE FLAGS...]
cross_build() {
  cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "${@:3}" >/dev/null
  cmake --build "$2" --parallel "$(nproc)" >&2
}

# cross_install FOLDER PREFIX [CMAKE FLAGS...] builds the engine, and installs it.
cross_install() {
  cross_build . "$1" "-DTICKFLOCK_GENERATOR=$PWD/build/bin/tickflock-generate" "${@:3}"
  cmake --install "$1" --prefix "$2" --strip >/dev/null
}

# The kit is an installation for Windows, with the toolchain file that builds a game against it.
build_windows_kit() {
  install g++-mingw-w64-x86-64-posix
  from_conda "$windows_kit/openssl" win-64 openssl=3.5 --no-deps
  cp --preserve=timestamps cmake/windows/*.cmake "$windows_kit"
  cross_install build/ports/windows "$windows_kit" --toolchain "$windows_kit/toolchain.cmake" \
    -DTICKFLOCK_SERVER=OFF -DTICKFLOCK_BOTS=ON -DTICKFLOCK_WARNINGS_AS_ERRORS=ON
  cmake --install build --prefix "$windows_kit" --component unity --strip >/dev/null
}

# Debian's libraries for arm64 are only unpacked, with lists of their own, so that this machine's packages stay as they are.
unpack_arm_libraries() {
  [[ ! -f $arm_root/.complete ]] || return 0
  local apt=$PWD/build/ports/arm64-apt package
  mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$arm_root"
  touch "$apt/status"
  local options=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true
    -o "Dir::State=$apt" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt")
  apt-get "${options[@]}" update >&2
  apt-get "${options[@]}" install --yes --download-only --no-install-recommends "${arm_packages[@]}" >&2
  for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$arm_root"; done
  # A link to an absolute path would lead out of the folder.
  find "$arm_root" -type l -lname '/*' -printf '%l\0%p\0' | while read -r -d '' target && read -r -d '' link; do
    ln --symbolic --force --no-dereference "$arm_root$target" "$link"
  done
  touch "$arm_root/.complete"
}

build_for_arm() {
  install g++-aarch64-linux-gnu
  unpack_arm_libraries
  local flags=(--toolchain "$PWD/cmake/aarch64.cmake" "-DCMAKE_SYSROOT=$arm_root")
  cross_install build/ports/aarch64 "$arm_root/usr" "${flags[@]}"
  cross_build examples/arena build/ports/aarch64-arena "${flags[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
}

# The arena is built from each installation, as a user's game would be.
build_ports() {
  build_windows_kit
  cross_build examples/arena build/ports/windows-arena --toolchain "$windows_kit/toolchain.cmake"
  build_for_arm
  from_conda "$PWD/build/ports/dotnet" linux-64 dotnet-sdk=8
  # Under Debian 12's Wine, version 8 crashes when it handles exceptions.
  from_conda "$PWD/build/ports/dotnet-windows" win-64 dotnet-runtime=10 --no-deps
}
