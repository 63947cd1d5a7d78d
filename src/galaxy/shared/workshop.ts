import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Settings } from '../../config/settings.ts';
import { FettleError, type Report } from '../../diagnostics/diagnostic.ts';
import type { Secrets } from '../../secrets/secrets.ts';

/** What all of fettle-galaxy's work needs. */
export interface Workshop {
  readonly settings: Settings;
  readonly secrets: Secrets;
  readonly report: Report;
  readonly signal: AbortSignal;
  /** Tells the user what is happening. */
  say(message: string): void;
  /** A new empty folder, which lasts until the work ends. */
  scratch(): string;
}

export async function inWorkshop<T>(
  parts: Omit<Workshop, 'scratch'>,
  work: (workshop: Workshop) => Promise<T>,
): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'fettle-galaxy-'));
  try {
    return await work({ ...parts, scratch: () => mkdtempSync(join(root, 'work-')) });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

export const galaxyError = (code: string, summary: string, hint?: string) => new FettleError({ code, summary, hint });

/** Keeps the user and password of a URL out of all output. */
export function hideCredentials(url: string, { secrets }: Workshop): void {
  secrets.add(/:\/\/([^/]+)@/.exec(url)?.[1] ?? '');
}
