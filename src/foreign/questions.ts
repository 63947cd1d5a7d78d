// What fettle_templar.py and fettle_loader.py ask of the controller, on behalf of any kind of plugin.

import { unlessRefused } from '../diagnostics/diagnostic.ts';
import { loadYaml } from '../formats/yaml/load.ts';
import type { RenderFileOptions, Templar } from '../template/model/contracts.ts';
import { textToBytes } from '../text/bytes.ts';
import { Expression, Template, Vaulted } from '../values/deferred.ts';
import { type PlainObject, toPlain } from '../values/plain.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';
import type { ForeignProject } from './project.ts';

export function decrypted({ files, secrets }: ForeignProject, vault: Value): Buffer {
  const text = files.decrypt(new Vaulted(str(vault)));
  // The plugin may take it for variables, and pass on any one of them.
  const data = unlessRefused(() => loadYaml({ path: 'a vault', text, secret: true }));
  if (isDict(data)) secrets.addVariables(data);
  return textToBytes(text);
}

/** It must run inside `templar.settle`. With `asWritten`, the caller's own variables are not rendered. */
export function aboutVariables(
  project: ForeignProject,
  templar: Templar,
  question: string,
  content: Value,
  { asWritten = false } = {},
): Value | undefined {
  const [first = null, second = null, third = null, fourth = null] = isList(content) ? content : [];
  const dictOf = (value: Value | undefined): Dict => (isDict(value) ? value : new Map());
  const hostvars = () => dictOf(templar.view().get('hostvars'));
  const variables = () => (first === null ? templar.view() : dictOf(hostvars().get(first)));
  switch (question) {
    case 'has':
      return variables().has(second);
    case 'names':
      return first === null ? [...templar.scope.names()] : [...variables().keys()];
    case 'variable': {
      const value = asWritten && first === null ? templar.scope.get(str(second)) : variables().get(second);
      return value === undefined ? [] : [value];
    }
    case 'hosts':
      return [...hostvars().keys()];
    case 'host':
      return hostvars().has(content);
    case 'expression':
      return templar.with(dictOf(second)).render(new Expression(str(first)));
    case 'template':
      // Text that came from a host or a file must not become code by passing through a plugin.
      if (!second) return first;
      return render(templar.with(dictOf(third)), str(first), fourth);
    default:
      return decrypted(project, content);
  }
}

function render(templar: Templar, text: string, fileOptions: Value): Value | undefined {
  if (!isDict(fileOptions)) return templar.render(new Template(text));
  // The text may have come from a vault, so no error quotes it.
  const file = { path: "a plugin's template", text, secret: true };
  return templar.evaluateFile(file, toPlain(fileOptions) as PlainObject as RenderFileOptions);
}
