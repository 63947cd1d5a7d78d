import type { Catalog, FilterPlugin } from 'fettle/internal';
import { fileOf } from '../shared/catalog-files.ts';
import jinja from './jinja/index.ts';

const builtin = fileOf<FilterPlugin>();
const general = fileOf<FilterPlugin>('community.general.');

const networkFilters = (file: typeof builtin) => ({
  ...file(
    `ipaddr ipv4 ipv6 ipwrap ipmath ipsubnet nthhost next_nth_usable previous_nth_usable
    network_in_network network_in_usable reduce_on_network cidr_merge usable_range ip4_hex ipv6form`,
    () => import('./collections/ipaddr.ts'),
  ),
  ...file('hwaddr macaddr slaac', () => import('./collections/hwaddr.ts')),
});

export default {
  ...jinja,
  ...builtin('strftime to_datetime', () => import('./builtin/dates.ts')),
  ...builtin('combine dict2items items2dict extract subelements rekey_on_member', () => import('./builtin/dicts.ts')),
  ...builtin('hash md5 sha1 checksum to_uuid password_hash', () => import('./builtin/hashes.ts')),
  ...builtin('to_json to_nice_json from_json', () => import('./builtin/json.ts')),
  ...builtin('flatten unique zip zip_longest product permutations combinations', () => import('./builtin/lists.ts')),
  ...builtin('bool ternary mandatory type_debug', () => import('./builtin/logic.ts')),
  ...builtin('log pow root human_readable human_to_bytes', () => import('./builtin/math.ts')),
  ...builtin(
    'basename dirname splitext normpath realpath relpath path_join commonpath expanduser expandvars fileglob win_basename win_dirname win_splitdrive',
    () => import('./builtin/paths.ts'),
  ),
  ...builtin('random shuffle', () => import('./builtin/random.ts')),
  ...builtin('regex_replace regex_search regex_findall regex_escape', () => import('./builtin/regex.ts')),
  ...builtin('union intersect difference symmetric_difference', () => import('./builtin/sets.ts')),
  ...builtin('comment quote split b64encode b64decode', () => import('./builtin/text.ts')),
  ...builtin('urlsplit urldecode', () => import('./builtin/urls.ts')),
  ...builtin('vault unvault', () => import('./builtin/vault.ts')),
  ...builtin('to_yaml to_nice_yaml from_yaml from_yaml_all', () => import('./builtin/yaml.ts')),
  ...networkFilters(fileOf<FilterPlugin>('ansible.utils.')),
  // Where these lived before, and where older roles still look.
  ...networkFilters(fileOf<FilterPlugin>('ansible.netcommon.')),
  ...general('random_mac', () => import('./collections/hwaddr.ts')),
  ...general(
    `dict dict_kv groupby_as_dict counter accumulate version_sort keep_keys remove_keys replace_keys
    lists_mergeby lists_union lists_intersect lists_difference lists_symmetric_difference`,
    () => import('./collections/data.ts'),
  ),
  ...general(
    'to_time_unit to_milliseconds to_seconds to_minutes to_hours to_days to_weeks to_months to_years',
    () => import('./collections/durations.ts'),
  ),
  ...general('from_csv from_ini to_ini unicode_normalize', () => import('./collections/formats.ts')),
  'community.general.json_query': () => import('./collections/json-query/index.ts'),
} satisfies Catalog<FilterPlugin>;
