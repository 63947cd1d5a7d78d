import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { renderDiagnostic } from '../../../diagnostics/render-diagnostic.ts';
import type { Display, PrintOptions, Styled } from '../../../plugin/callback.ts';
import type { Printer } from '../../../plugin/hosted-callback.ts';
import type { Feed } from './feed.ts';
import { message } from './messages.ts';

/**
 * Shows text through the `Display` of the Python that prints the run. That keeps it in order, and lets ansible-runner
 * make events of it. Once that Python is gone, the screen takes over.
 */
export class PythonPrinter implements Printer {
  constructor(
    private readonly feed: Feed,
    private readonly screen: Display,
  ) {}

  get columns(): number {
    return this.screen.columns;
  }

  print(shown: string | readonly Styled[], options: PrintOptions = {}): void {
    const { tone = null, stderr = false, only = null } = options;
    const text = typeof shown === 'string' ? shown : shown.map((piece) => piece.text).join('');
    if (this.feed.isOpen) this.feed.add(message('show', { text, tone, stderr, only }));
    else this.screen.print(shown, options);
  }

  banner(title: string): void {
    if (this.feed.isOpen) this.feed.add(message('banner', { title }));
    else this.screen.banner(title);
  }

  diagnostic(diagnostic: Diagnostic, options?: { readonly stderr?: boolean }): void {
    // A module's warning is also in its result, and Display drops a repeat only if the text is the same.
    const { severity, summary, code } = diagnostic;
    const text = code === 'task-warning' ? summary : renderDiagnostic(diagnostic);
    if (this.feed.isOpen) this.feed.add(message('problem', { severity, text }));
    else this.screen.diagnostic(diagnostic, options);
  }

  caughtUp(): Promise<void> {
    return this.feed.caughtUp();
  }
}
