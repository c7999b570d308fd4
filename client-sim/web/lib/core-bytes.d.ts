// build.mjs resolves this name to the WebAssembly module that CMake has built.
declare module "tickflock-core" {
  const bytes: Uint8Array;
  export default bytes;
}
