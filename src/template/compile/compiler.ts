import type { PluginKind } from '../runtime/call-site.ts';
import type { Extent } from '../runtime/errors.ts';
import { type BlockDefinition, Layout } from '../runtime/frame.ts';

export interface PluginUse extends Extent {
  readonly kind: PluginKind;
  readonly name: string;
}

/** What compiling a template finds out about the whole of it. */
export interface Findings {
  /** It, or a template that it brings in, may change a list or dict. */
  changesValues: boolean;
  /** The tags that are known only when the `jinja2_extensions` setting names their extension. */
  readonly extensions: (Extent & { extension: 'do' | 'loopcontrols' })[];
  readonly plugins: PluginUse[];
  readonly blocks: Map<string, BlockDefinition>;
}

/** Where in a template the compiler is. */
export interface Compiler {
  readonly layout: Layout;
  readonly findings: Findings;
}

export const nested = ({ layout, findings }: Compiler): Compiler => ({ layout: new Layout(layout), findings });
