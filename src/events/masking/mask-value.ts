// Masks data and leaves its structure. What holds no secret is returned itself, so that most results are never copied.
import { isPasswordName, isPlainWords } from '../../secrets/password-names.ts';
import { bytesToText, textToBytes } from '../../text/bytes.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList, type List, Tuple, tuple, type Value } from '../../values/value.ts';
import { MASK, type Masker } from './masker.ts';
import { withoutOldSecrets } from './old-secrets.ts';
import { replaceRanges } from './ranges.ts';

/**
 * Who chose the keys of a dict. A module's are the names of its fields, even where a vault holds the same word.
 * A playbook's data may have secrets for keys, and `variables` have names for keys and such data for values.
 */
export type Keys = 'fields' | 'data' | 'variables';

/** Their values are fixed words or the names of other fields. */
const STRUCTURE: ReadonlySet<Value> = new Set(['ansible_loop_var', 'ansible_index_var', 'censored', 'skip_reason']);

export function maskValue(value: Value, masker: Masker, keys: Keys): Value {
  if (typeof value === 'string') return masker.text(value);
  if (value === null || typeof value === 'boolean') return value;
  // Each result of an extended loop holds the same list of all its items.
  if (isList(value) && keys === 'data' && value.length > 100)
    return masker.once(value, (list) => maskList(list, masker, keys));
  if (isList(value)) return maskList(value, masker, keys);
  if (isDict(value)) return isResult(value) ? maskResult(value, masker) : maskDict(value, masker, keys);
  const text = value instanceof Uint8Array ? bytesToText(value) : str(value);
  const masked = masker.text(text);
  if (masked === text) return value;
  if (value instanceof Uint8Array) return textToBytes(masked);
  // A size or a time whose digits happen to hold a secret stays a number.
  return masked === MASK || !/^-?[\d.]+$/.test(text) ? masked : value;
}

/** A loop's results, and registered ones that a later task loops over. */
const isResult = (dict: Dict) =>
  typeof dict.get('changed') === 'boolean' && (dict.has('failed') || dict.has('skipped'));

/** `facts` says what its `ansible_facts` are: a host's facts, or variables that the playbook set. */
export function maskResult(result: Dict, masker: Masker, facts: Keys = 'variables'): Dict {
  // A host may print a secret that no task has used yet.
  if (result.has('stdout') || result.has('content')) masker.secrets.openAll();
  const item = result.get('ansible_loop_var');
  return mapDict(
    result,
    (key) => (/^\w+$/.test(str(key)) ? key : maskKey(key, masker, 'fields')),
    (value, key) => {
      if (STRUCTURE.has(key)) return value;
      if (key === 'results' && isList(value) && value.every(isDict))
        return mapList(value, (entry) => maskResult(entry as Dict, masker, facts));
      if (key === 'ansible_facts') return maskValue(value, masker, facts);
      return maskEntry(
        result,
        key,
        masker,
        key === item || key === 'msg' || key === 'ansible_loop' ? 'data' : 'fields',
      );
    },
  );
}

export function maskDict(dict: Dict, masker: Masker, keys: Keys): Dict {
  return mapDict(
    dict,
    (key) => maskKey(key, masker, keys),
    (_, key) => maskEntry(dict, key, masker, keys === 'variables' ? 'data' : keys),
  );
}

/** The old side of a diff, masked also where the new side has a secret: an earlier one is likely to be there. */
export function maskReplaced<Side extends Value>(before: Side, after: Value, masker: Masker): Side {
  const hasSecret = maskValue(after, masker, 'fields') !== after;
  const hidden = hasSecret ? withoutOldSecrets(before, after, (text) => masker.find(text)) : before;
  return maskValue(hidden, masker, 'fields') as Side;
}

function maskEntry(dict: Dict, key: Value, masker: Masker, keys: Keys): Value {
  const value = dict.get(key) ?? null;
  // A result repeats its diff as a dict.
  const after = key === 'before' && dict.get('after');
  if (value && after) return maskReplaced(value, after, masker);
  const { short } = masker.secrets;
  const isShortPassword = short.size > 0 && typeof value !== 'object' && short.has(str(value)) && isPasswordName(key);
  return isShortPassword ? MASK : maskValue(value, masker, keys);
}

/** A secret that is a plain word, such as "ansible" or "changed", is in a name by chance. */
function maskKey(key: Value, masker: Masker, keys: Keys): Value {
  const masked = maskValue(key, masker, keys);
  if (masked === key || typeof key !== 'string' || !/^[\w.[\]'"-]+$/.test(key)) return masked;
  if (masked === MASK && keys === 'data') return masked;
  return masker.text(key, (secret) => (isPlainWords(secret) ? secret : MASK));
}

/** A list of strings is read as one text, since lines and arguments may each hold part of a secret. */
function maskList(list: List, masker: Masker, keys: Keys): List {
  if (!list.every((item) => typeof item === 'string')) return mapList(list, (item) => maskValue(item, masker, keys));
  const ranges = masker.find(list.join('\n'));
  if (ranges.length === 0) return list;
  let [start, next] = [0, 0];
  return mapList(list, (item) => {
    const text = item as string;
    const own: [number, number][] = [];
    const end = start + text.length;
    for (let range = ranges[next]; range && range[0] < end; range = ranges[++next]) {
      if (range[1] > start && text !== '') own.push([Math.max(0, range[0] - start), range[1] - start]);
      if (range[1] > end) break;
    }
    start = end + 1;
    return replaceRanges(text, own, () => MASK);
  });
}

function mapList(list: List, mask: (item: Value) => Value): List {
  const items = list.map((item) => mask(item));
  if (items.every((item, i) => item === list[i])) return list;
  return list instanceof Tuple ? tuple(items) : items;
}

function mapDict(dict: Dict, maskName: (key: Value) => Value, maskItem: (item: Value, key: Value) => Value): Dict {
  let masked: Dict | undefined;
  let count = 0;
  for (const [key, item] of dict) {
    const [name, shown] = [maskName(key), maskItem(item, key)];
    if (name !== key || shown !== item) masked ??= new Map([...dict].slice(0, count));
    // Two secret keys must not become one entry.
    masked?.set(masked.has(name) ? `${name}${count}` : name, shown);
    count++;
  }
  return masked ?? dict;
}
