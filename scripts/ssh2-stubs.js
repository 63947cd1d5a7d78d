// ssh2 compiles WebAssembly for ChaCha20 and probes the CPU as it loads, which delays every run. fettle never offers
// that cipher and orders the others itself, so the build leaves both out.
const STUBS = {
  './crypto/poly1305.js': 'module.exports = async () => ({ _malloc() {}, cwrap() {} });',
  'cpu-features': 'module.exports = () => undefined;',
};

export const esbuildSsh2Stubs = {
  name: 'ssh2-stubs',
  setup(build) {
    build.onResolve({ filter: /^(\.\/crypto\/poly1305\.js|cpu-features)$/ }, ({ path }) => ({
      path,
      namespace: 'stub',
    }));
    build.onLoad({ filter: /./, namespace: 'stub' }, ({ path }) => ({ contents: STUBS[path] }));
  },
};
