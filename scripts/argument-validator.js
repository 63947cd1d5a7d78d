// Bundles the code that ajv writes for the library's arguments, in place of the file that asks ajv for it.
import standaloneCode from 'ajv/dist/standalone/index.js';
import { createJiti } from 'jiti';

export const precompileArguments = {
  name: 'precompile-arguments',
  setup(bundler) {
    bundler.onLoad({ filter: /src[\\/]api[\\/]validator\.ts$/ }, async ({ path }) => {
      const { ajv, validate } = await createJiti(import.meta.url).import(path);
      return { contents: standaloneCode(ajv, validate) };
    });
  },
};
