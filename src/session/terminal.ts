import { shellFile } from './library.ts';

/** The command that has `sh` run `code`. Node cannot make a terminal, but script(1) can, where the command runs. */
export const shellRunning = (code: string, { terminal }: { terminal: boolean }): string[] =>
  terminal ? ['/bin/sh', '-c', shellFile('terminal'), 'sh', code] : ['/bin/sh', '-c', code];
