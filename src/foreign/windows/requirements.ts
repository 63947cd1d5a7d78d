// The lines by which a PowerShell module, or one of its utilities, says what it needs.
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { bytesToText } from '../../text/bytes.ts';

export type Language = 'psm1' | 'cs';

export interface Reference {
  readonly name: string;
  readonly language: Language;
  readonly isOptional?: boolean;
}

const UTILITY = String.raw`(?:Ansible\.|ansible_collections\.|\.)[\w.]+`;
const ANSIBLE_REQUIRES = new RegExp(
  String.raw`^[ \t]*(?:#|//)[ \t]*AnsibleRequires[ \t]+-(PowerShell|CSharpUtil)[ \t]+(${UTILITY})([ \t]+-Optional)?`,
  'gim',
);
const REQUIRES_MODULE = /^[ \t]*#[ \t]*Requires[ \t]+-Modules?[ \t]+(Ansible\.ModuleUtils\.[\w.]+)/gim;
const USING = /^[ \t]*using\s+((?:Ansible|ansible_collections)\.[\w.]+);/gm;
const OLD_MARKER = /^#\s*POWERSHELL_COMMON\b/m;

/** Windows editors save with a byte order mark, and Windows PowerShell's own `>` saves as UTF-16. */
export function textOfScript(bytes: Buffer): string {
  const text = bytes[0] === 0xff && bytes[1] === 0xfe ? bytes.toString('utf16le') : bytesToText(bytes);
  return text.replace(/^\ufeff/, '');
}

export function referencesIn(text: string, language: Language): Reference[] {
  const declared = Array.from(text.matchAll(ANSIBLE_REQUIRES), ([, kind = '', name = '', optional]): Reference => {
    return { name, language: /^p/i.test(kind) ? 'psm1' : 'cs', isOptional: optional !== undefined };
  });
  // A namespace need not be that of a file.
  const isOptional = language === 'cs';
  const names = Array.from(text.matchAll(isOptional ? USING : REQUIRES_MODULE), ([, name = '']) => name);
  if (OLD_MARKER.test(text)) names.push('Ansible.ModuleUtils.Legacy');
  return [...names.map((name) => ({ name, language, isOptional })), ...declared];
}

/** What a module asks of its host, and whether it must run as SYSTEM. */
export function conditionsIn(text: string, path: string) {
  const version = (pattern: RegExp) => pattern.exec(text)?.[1]?.replace(/^\d+$/, '$&.0');
  const [, unknown] = /^#\s*AnsibleRequires\s+-(?!PowerShell|CSharpUtil|OSVersion|Become)(\w+)/im.exec(text) ?? [];
  if (unknown) {
    const summary = `the module ${path} has "#AnsibleRequires -${unknown}", which fettle does not support`;
    throw new FettleError({ code: 'bad-plugin', summary });
  }
  return {
    powerShell: version(/^#\s*Requires\s+-Version\s+(\d+(?:\.\d+){0,3})/im),
    windows: version(/^#\s*AnsibleRequires\s+-OSVersion\s+(\d+(?:\.\d+){0,3})/im),
    becomes: /^#\s*AnsibleRequires\s+-Become\b/im.test(text),
  };
}
