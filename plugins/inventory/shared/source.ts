import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import type { Span } from 'fettle/internal';
import { type Controller, FettleError } from 'fettle/plugin';

export const isHostList = (source: string): boolean => source.includes(',') && !existsSync(source);

export const isToml = (source: string): boolean => /\.toml$/i.test(source) && !isHostList(source);

const FIRST_CONTENT = /^[ \t\ufeff]*([^\s#].*)/m;
const STARTS_AS_YAML = /^(?:[-{%!&?]|[^[;=][^=#]*:(?:\s|$))/;

/** An extension does not settle it: INI files are often named hosts, and sometimes hosts.yml. */
export function isYaml(source: string, extensions: readonly string[], { files }: Controller): boolean {
  if (isHostList(source) || !extensions.includes(extname(source).toLowerCase())) return false;
  return STARTS_AS_YAML.test(FIRST_CONTENT.exec(files.readSource(source).text)?.[1] ?? '');
}

export function malformed(summary: string, span?: Span, hint?: string): FettleError {
  return new FettleError({ code: 'inventory-syntax', summary, span, hint });
}
