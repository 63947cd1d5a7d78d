import type { LookupContext } from 'fettle/plugin';

/** A file of the project, looked for as a task's `src` is. A vault is decrypted. */
export function readFile(name: string, context: LookupContext): Buffer {
  return context.controller.files.readBytes(context.findFile('files', name));
}
