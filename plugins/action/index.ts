import type { ActionPlugin, Catalog } from 'fettle/internal';

const catalog: Catalog<ActionPlugin> = {
  add_host: () => import('./add-host.ts'),
  assert: () => import('./assert.ts'),
  async_status: () => import('./async-status.ts'),
  debug: () => import('./debug.ts'),
  fail: () => import('./fail.ts'),
  group_by: () => import('./group-by.ts'),
  include_vars: () => import('./include-vars.ts'),
  pause: () => import('./pause.ts'),
  set_fact: () => import('./set-fact.ts'),
  set_stats: () => import('./set-stats.ts'),
  validate_argument_spec: () => import('./validate-argument-spec.ts'),
};
export default catalog;
