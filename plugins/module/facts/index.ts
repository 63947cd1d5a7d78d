import { type Catalog, type ModulePlugin, withTraits } from 'fettle/internal';

export default {
  gather_facts: withTraits(() => import('./gather-facts.ts'), {
    serves: 'facts',
    aliasOf: 'setup',
    gathersEnvironment: true,
  }),
  mount_facts: () => import('./mount-facts.ts'),
  setup: withTraits(() => import('./setup.ts'), { gathersEnvironment: true }),
} satisfies Catalog<ModulePlugin>;
