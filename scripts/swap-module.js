import { resolve } from 'node:path';

/**
 * An esbuild plugin that gives every importer of the file at `path` the module `contents` instead. That module may
 * import the real file by its absolute path. The build fails if nothing imports the file, as after a move.
 */
export function swapModule(path, contents) {
  const real = resolve(path);
  return {
    name: `swap ${path}`,
    setup(bundler) {
      let isUsed = false;
      bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path: imported, resolveDir }) => {
        if (resolve(resolveDir, imported) !== real) return undefined;
        isUsed = true;
        return { path, namespace: 'swapped' };
      });
      bundler.onLoad({ filter: /./, namespace: 'swapped' }, (asked) =>
        asked.path === path ? { contents, resolveDir: '.' } : undefined,
      );
      bundler.onEnd(() => ({ errors: isUsed ? [] : [{ text: `Nothing imports ${path}` }] }));
    },
  };
}
