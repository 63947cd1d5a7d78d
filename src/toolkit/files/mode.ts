import { ModuleFailure } from '../../plugin/module.ts';
import { str } from '../../values/repr.ts';
import type { Value } from '../../values/value.ts';

export const PERMISSION_BITS = 0o7777;

/** What a symbolic mode is relative to. */
export interface ModeBase {
  readonly mode: number;
  readonly isDirectory: boolean;
  readonly umask: number;
}

/** It may start with the bits for a regular file or a directory, as git's modes do. */
const OCTAL = /^\s*(?:0o)?(?:0?(?:10|04|4)(?=[0-7]{4}\s*$))?([0-7]+)\s*$/i;
const CLAUSE = /^([ugoa]*)((?:[-+=][rwxXstugo]*)*)$/;
const CLASS_BITS: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: PERMISSION_BITS };
const FIXED_BITS: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 };
const CLASS_SHIFT: Record<string, number> = { u: 6, g: 3, o: 0 };

/** The permission bits that a `mode` option asks for. As in Ansible, an integer is taken as it is: 644 is 01204. */
export function resolveMode(wanted: Value | undefined, base: ModeBase): number {
  if (wanted === undefined || wanted === null) return base.mode;
  const text = str(wanted);
  const digits = OCTAL.exec(text)?.[1];
  const exact = typeof wanted === 'number' ? wanted : digits === undefined ? undefined : Number.parseInt(digits, 8);
  if (exact === undefined)
    return text.split(',').reduce((mode, clause) => applyClause(clause, { ...base, mode }), base.mode);
  if (exact >= 0 && exact <= PERMISSION_BITS) return exact;
  throw new ModuleFailure(`mode ${text} holds more than permissions`, {}, 'write it in quotes, such as "0644"');
}

function applyClause(clause: string, { mode, isDirectory, umask }: ModeBase): number {
  const [, classes, actions] = CLAUSE.exec(clause) ?? [];
  if (classes === undefined || actions === undefined) {
    const details = `bad symbolic permission for mode: ${clause}`;
    throw new ModuleFailure('mode must be in octal or symbolic form', { details }, 'such as "0644" or "u=rw,go=r"');
  }
  const affected = union(classes || 'a', (letter) => CLASS_BITS[letter] ?? 0);
  let result = mode;
  for (const [, operator, letters = ''] of actions.matchAll(/([-+=])(\w*)/g)) {
    const bits = union(letters, (letter) => bitsOf(letter, result, isDirectory)) & affected & ~(classes ? 0 : umask);
    if (operator === '-') result &= ~bits;
    else result = (operator === '=' ? result & ~affected : result) | bits;
  }
  return result;
}

function bitsOf(letter: string, mode: number, isDirectory: boolean): number {
  if (letter === 'X') return isDirectory || mode & 0o111 ? 0o111 : 0;
  return FIXED_BITS[letter] ?? ((mode >> (CLASS_SHIFT[letter] ?? 0)) & 7) * 0o111;
}

function union(letters: string, bits: (letter: string) => number): number {
  return [...letters].reduce((all, letter) => all | bits(letter), 0);
}

/** As results show it: "0644", and "04755". */
export const formatMode = (mode: number): string => `0${mode.toString(8).padStart(3, '0')}`;

/** With fewer than five digits, GNU chmod would leave a directory's setgid bit on. */
export const chmodOperand = (mode: number): string => mode.toString(8).padStart(5, '0');
