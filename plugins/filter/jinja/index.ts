import type { Catalog, FilterPlugin } from 'fettle/internal';
import { fileOf } from '../../shared/catalog-files.ts';

const file = fileOf<FilterPlugin>();

/** Jinja2's own filters. `random` and `unique` are Ansible's, and are listed with its filters. */
export default {
  ...file('abs attr d default filesizeformat float int round', () => import('./scalars.ts')),
  ...file(
    'capitalize center format indent lower replace string title trim truncate upper wordcount',
    () => import('./text.ts'),
  ),
  ...file('batch count first items join last length list reverse slice sum', () => import('./sequences.ts')),
  ...file('map reject rejectattr select selectattr', () => import('./selection.ts')),
  ...file('dictsort groupby max min sort', () => import('./ordering.ts')),
  ...file('e escape forceescape safe tojson urlencode xmlattr', () => import('./html.ts')),
  pprint: () => import('./pprint.ts'),
  striptags: () => import('./striptags.ts'),
  urlize: () => import('./urlize.ts'),
  wordwrap: () => import('./wordwrap.ts'),
} satisfies Catalog<FilterPlugin>;
