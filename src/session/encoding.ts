import { FettleError } from '../diagnostics/diagnostic.ts';
import { quote } from './script.ts';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/** Shell code that exports the variables. They travel on the session's input, never in an argv. */
export function exportsOf(variables: Iterable<readonly [string, string]>): string {
  let code = '';
  for (const [name, value] of variables) {
    if (!VARIABLE_NAME.test(name)) {
      throw new FettleError({
        code: 'bad-environment-name',
        summary: `"${name}" cannot be the name of an environment variable`,
        hint: 'use letters, digits and underscores, and do not start with a digit',
      });
    }
    code += `export ${name}=${quote(value)};`;
  }
  return code;
}

/** Any bytes as one shell word that the session's `_f_print_bytes` turns back into them: octal escapes, and | for NUL. */
export function bytesWord(bytes: Uint8Array): string {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString('latin1');
  const spell = (byte: string) => (byte === '\0' ? '|' : `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return `'${text.replace(/[^\n -&(-[\]-{}~]/g, spell)}'`;
}

/** Shells drop NUL bytes without a word, which would turn one path into another. */
export function refuseNul(code: string): string {
  if (!code.includes('\0')) return code;
  throw new FettleError({ code: 'nul-byte', summary: 'a path, argument or variable contains a NUL byte' });
}
