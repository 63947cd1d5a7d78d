import type { SourceFile, Span } from '../diagnostics/diagnostic.ts';
import { type Deferred, Expression } from '../values/deferred.ts';
import { fileProgram, programOf } from './compile/program.ts';
import { asTemplate } from './condition.ts';
import type { RenderFileOptions } from './model/contracts.ts';
import type { PluginKind } from './runtime/call-site.ts';
import { spanOf } from './runtime/errors.ts';
import { fileSyntax } from './syntax/options.ts';

export interface NamedPlugin {
  readonly kind: PluginKind;
  readonly name: string;
  readonly span: Span;
}

/**
 * Compiles a template, an expression or a template file without running it, and lists the filters, tests and lookups
 * that it names. A syntax error is thrown, with the code `template-syntax`.
 */
export function checkSyntax(source: Deferred | SourceFile, options: RenderFileOptions = {}): NamedPlugin[] {
  const origin = source instanceof Expression ? (asTemplate(source) ?? source) : source;
  const { plugins } = 'path' in origin ? fileProgram(origin, fileSyntax(options)) : programOf(origin);
  return plugins.map(({ kind, name, ...extent }) => ({ kind, name, span: spanOf(origin, extent) }));
}
