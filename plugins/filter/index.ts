import { type Catalog, type FilterPlugin, sharingFile } from 'fettle/plugin';
import jinja from './jinja/index.ts';

const file = (names: string, load: () => Promise<{ default: Record<string, FilterPlugin> }>) =>
  sharingFile(names.split(' '), load);

export default {
  ...jinja,
  ...file('strftime to_datetime', () => import('./builtin/dates.ts')),
  ...file('combine dict2items items2dict extract subelements rekey_on_member', () => import('./builtin/dicts.ts')),
  ...file('hash md5 sha1 checksum to_uuid password_hash', () => import('./builtin/hashes.ts')),
  ...file('to_json to_nice_json from_json', () => import('./builtin/json.ts')),
  ...file('flatten unique zip zip_longest product permutations combinations', () => import('./builtin/lists.ts')),
  ...file('bool ternary mandatory type_debug', () => import('./builtin/logic.ts')),
  ...file('log pow root human_readable human_to_bytes', () => import('./builtin/math.ts')),
  ...file(
    'basename dirname splitext normpath realpath relpath path_join commonpath expanduser expandvars fileglob win_basename win_dirname win_splitdrive',
    () => import('./builtin/paths.ts'),
  ),
  ...file('random shuffle', () => import('./builtin/random.ts')),
  ...file('regex_replace regex_search regex_findall regex_escape', () => import('./builtin/regex.ts')),
  ...file('union intersect difference symmetric_difference', () => import('./builtin/sets.ts')),
  ...file('comment quote split b64encode b64decode', () => import('./builtin/text.ts')),
  ...file('urlsplit urldecode', () => import('./builtin/urls.ts')),
  ...file('vault unvault', () => import('./builtin/vault.ts')),
  ...file('to_yaml to_nice_yaml from_yaml from_yaml_all', () => import('./builtin/yaml.ts')),
} satisfies Catalog<FilterPlugin>;
