import { parseInteger } from 'fettle/internal';
import { bytesToText, expectInt, str, type Value } from 'fettle/plugin';

/** Any value as text. Unlike `str`, it decodes bytes. */
export const textOf = (value: Value): string => (value instanceof Uint8Array ? bytesToText(value) : str(value));

/** An integer, which may be written as text. */
export const wholeNumber = (value: Value): number =>
  expectInt(typeof value === 'string' ? (parseInteger(value) ?? value) : value);
