import { ModuleFailure } from 'fettle/plugin';
import { isUrl } from '../../shared/downloads.ts';

export const isGlob = (name: string): boolean => /[*?[\]]/.test(name);

export const isRpmFile = (name: string): boolean => name.endsWith('.rpm') || isUrl(name);

/** Package names as people write them in a list: with stray spaces, and empty where a template had nothing to say. */
export function cleanNames(names: readonly string[] = []): string[] {
  const cleaned = names.map((name) => name.trim()).filter(Boolean);
  const option = cleaned.find((name) => name.startsWith('-'));
  if (option) throw new ModuleFailure(`"${option}" is not a package name`);
  return cleaned;
}

/** `[epoch:]version[-release]`, as both dpkg and rpm write it. */
export function partsOf(text: string) {
  const [, epoch = '0', version = '', release = ''] = /^(?:(\d+):)?(.*?)(?:-([^-]*))?$/s.exec(text) ?? [];
  return { epoch: Number(epoch), version, release };
}
