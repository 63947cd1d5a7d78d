import type { ActionPlugin, Catalog } from 'fettle/internal';
import { withTraits } from 'fettle/internal';

const catalog: Catalog<ActionPlugin> = {
  add_host: withTraits(() => import('./add-host.ts'), { gives: 'inventory' }),
  assert: () => import('./assert.ts'),
  async_status: () => import('./async-status.ts'),
  debug: withTraits(() => import('./debug.ts'), { gives: 'message' }),
  fail: () => import('./fail.ts'),
  group_by: withTraits(() => import('./group-by.ts'), { gives: 'inventory' }),
  include_vars: withTraits(() => import('./include-vars.ts'), { gives: 'variables', freeForm: 'word' }),
  pause: () => import('./pause.ts'),
  set_fact: withTraits(() => import('./set-fact.ts'), { gives: 'variables' }),
  set_stats: () => import('./set-stats.ts'),
  validate_argument_spec: withTraits(() => import('./validate-argument-spec.ts'), { serves: 'argument-specs' }),
};
export default catalog;
