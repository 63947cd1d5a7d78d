import type { Catalog, TestPlugin } from 'fettle/internal';
import { fileOf } from '../shared/catalog-files.ts';
import jinja from './jinja/index.ts';

const builtin = fileOf<TestPlugin>();
const utils = fileOf<TestPlugin>('ansible.utils.');

export default {
  ...jinja,
  ...builtin(
    'abs is_abs directory is_dir file is_file link is_link mount is_mount same_file is_same_file exists link_exists vaulted_file',
    () => import('./builtin/files.ts'),
  ),
  ...builtin(
    'failed failure succeeded success successful skipped skip changed change unreachable reachable timedout started finished',
    () => import('./builtin/results.ts'),
  ),
  ...builtin(
    'match search regex truthy falsy any all contains subset issubset superset issuperset nan isnan uri url urn vault_encrypted',
    () => import('./builtin/values.ts'),
  ),
  ...builtin('version version_compare', () => import('./builtin/version.ts')),
  ...utils(
    `ip ipv4 ipv6 ip_address ipv4_address ipv6_address ipv4_netmask ipv4_hostmask mac
    ipv6_ipv4_mapped ipv6_sixtofour ipv6_teredo loopback multicast private public unspecified
    in_network in_any_network in_one_network subnet_of supernet_of`,
    () => import('./collections/network.ts'),
  ),
} satisfies Catalog<TestPlugin>;
