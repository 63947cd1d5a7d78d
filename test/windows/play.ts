// One play for every way of reaching a Windows host. play.json holds ansible-core 2.20.3's results for it, from a first
// run and a second; test/tools/windows-reference.tools.ts checks that, and records it anew with `-u`.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { withSortedKeys } from './sorted-keys.ts';

const ROOT = '/tmp/site';

const TASKS = {
  raw: { raw: 'Write-Output "café $(1 + 1)"' },
  'failing raw': { raw: 'exit 1', ignore_errors: true },
  script: { script: 'greet.ps1 -Name "a b" 2', args: { chdir: '/tmp' }, environment: { GREETING: 'grüß' } },
  'skipped script': { script: 'greet.ps1 creates=/tmp' },
  ping: { win_ping: { data: 'é "x" $y' } },
  'bad option': { 'ansible.windows.win_ping': { dta: 1 }, ignore_errors: true },
  folder: { win_file: { path: ROOT, state: 'directory' } },
  'checked folder': { win_file: { path: `${ROOT}/never`, state: 'directory' }, check_mode: true },
  content: { win_copy: { content: { a: [1, 'é'] }, dest: `${ROOT}/data.json` } },
  file: { win_copy: { src: 'greet.ps1', dest: ROOT } },
  'kept file': { win_copy: { src: 'greet.ps1', dest: `${ROOT}/data.json`, force: false } },
  template: { win_template: { src: 'app.j2', dest: `${ROOT}/app.conf` } },
  slurp: { slurp: { src: `${ROOT}/app.conf` } },
  own: { note: { path: `${ROOT}/note`, text: 'hello', token: 'hunter22', sizes: [1, 2.5] }, diff: true },
  'own, checked': { note: { path: `${ROOT}/note`, text: 'other' }, check_mode: true, diff: true },
  legacy: { old_style: { name: 'x' }, environment: { GREETING: 'hi' } },
  'legacy failure': { old_style: {}, ignore_errors: true },
};

const names = Object.keys(TASKS);

export const PLAY_FILES = {
  'site.yml': JSON.stringify([
    {
      hosts: 'all',
      gather_facts: false,
      tasks: [
        ...names.map((name, index) => ({ name, ...TASKS[name], register: `r${index}` })),
        {
          copy: { content: `{{ [${names.map((_, index) => `r${index}`)}] | to_json }}`, dest: 'results.json' },
          delegate_to: 'localhost',
        },
      ],
    },
  ]),
  'greet.ps1': 'param($Name, $Count)\r\n"$env:GREETING, $Name"\r\nWrite-Host "$Count in $PWD"\r\n',
  'app.j2': '{% for port in [80, 443] %}\nlisten {{ port }}\n{% endfor %}\n',
  'module_utils/Ansible.ModuleUtils.Shout.psm1': 'function ConvertTo-Shout($text) { "$text!" }\n',
  'library/note.ps1': `#!powershell\r
#AnsibleRequires -CSharpUtil Ansible.Basic\r
#AnsibleRequires -PowerShell Ansible.ModuleUtils.Shout\r
$options = @{ path = @{ type = 'path' }; text = @{}; token = @{ no_log = $true }; sizes = @{ type = 'list' } }
$module = [Ansible.Basic.AnsibleModule]::Create($args, @{ options = $options; supports_check_mode = $true })
$path, $text = $module.Params.path, (ConvertTo-Shout $module.Params.text)
$module.Diff.before = if (Test-Path $path) { [IO.File]::ReadAllText($path) } else { '' }
$module.Diff.after = $text
$module.Result.changed = $module.Diff.before -ne $text
if (-not $module.CheckMode) { [IO.File]::WriteAllText($path, $text) }
$module.Result.said = "größe $($module.Params.sizes) $($module.Params.token)"
$module.ExitJson()`,
  'library/old_style.ps1': `#!powershell
#Requires -Module Ansible.ModuleUtils.Legacy
$name = Get-AnsibleParam (Parse-Args $args) name -failifempty $true
Exit-Json @{ greeting = "$env:GREETING $name"; stops = "$ErrorActionPreference" }`,
};

/** The text of results.json, without the names of the controller's temporary files. */
export function comparable(text) {
  const inOrder = JSON.parse(text, (_, value) => withSortedKeys(value));
  const results = Object.fromEntries(inOrder.map((result, index) => [names[index], result]));
  delete results.content.original_basename;
  delete results.template.src;
  return results;
}

export const RECORDING = fileURLToPath(new URL('play.json', import.meta.url));

/** The first run's results, and the second's. */
export const recorded = () => JSON.parse(readFileSync(RECORDING, 'utf8'));
