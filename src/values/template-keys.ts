// A key that is written like a template is text. But Ansible renders it once it is the `key` of a loop's item.

import type { Template } from './deferred.ts';
import type { Dict, Value } from './value.ts';

/** For a dict, by its keys. For one of its entries, by the field that holds the key. */
const templates = new WeakMap<Dict, Map<Value, Template>>();

export function noteTemplateKey(dict: Dict, key: Value, template: Template): Dict {
  templates.set(dict, (templates.get(dict) ?? new Map()).set(key, template));
  return dict;
}

/** For a dict that was made from others. */
export function keepTemplateKeys(made: Dict, source: Dict): Dict {
  const known = made === source ? undefined : templates.get(source);
  if (known) for (const [key, template] of known) noteTemplateKey(made, key, template);
  return made;
}

/** Each entry as a dict with these two fields. */
export function entriesAsDicts(dict: Dict, keyField: Value = 'key', valueField: Value = 'value'): Dict[] {
  const known = templates.get(dict);
  return Array.from(dict, ([key, value]) => {
    const entry = new Map<Value, Value>().set(keyField, key).set(valueField, value);
    const template = known?.get(key);
    return template ? noteTemplateKey(entry, keyField, template) : entry;
  });
}

/** The entry with its key rendered, if that was written as a template. */
export function withRenderedKey(entry: Dict, render: (template: Template) => Value): Dict {
  const [[field, template] = []] = templates.get(entry) ?? [];
  if (!template || field === undefined || entry.get(field) !== template.source) return entry;
  return new Map(entry).set(field, render(template));
}
