import { basicAuthorization } from './client.ts';
import type { Credentials, RequestLine } from './digest.ts';

const QUOTED = /"(?:\\.|[^"\\])*"/;
/** A scheme's name, or a parameter of the scheme before it. */
const CHALLENGE_PART = new RegExp(`([\\w-]+)(?:\\s*=\\s*(${QUOTED.source}|[^\\s,]*))?`, 'g');

interface Challenge {
  readonly scheme: string;
  readonly parameters: Map<string, string>;
}

function challengesIn(offers: string): Challenge[] {
  const challenges: Challenge[] = [];
  for (const [, name = '', value] of offers.matchAll(CHALLENGE_PART)) {
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), parameters: new Map() });
    else challenges.at(-1)?.parameters.set(name.toLowerCase(), unquotedParameter(value));
  }
  return challenges;
}

export const unquotedParameter = (value: string): string =>
  value.startsWith('"') ? value.replace(/^"|"$/g, '').replace(/\\(["\\])/g, '$1') : value;

/** The Authorization for the first offer of WWW-Authenticate that is Basic or Digest. curl would prefer NTLM. */
export async function authorizationFor(
  offers: string,
  credentials: Credentials,
  request: RequestLine,
): Promise<string | undefined> {
  for (const { scheme, parameters } of challengesIn(offers)) {
    if (scheme === 'basic') return basicAuthorization(credentials.user, credentials.password);
    const digest =
      scheme === 'digest' && (await import('./digest.ts')).digestAuthorization(parameters, credentials, request);
    if (digest) return digest;
  }
  return undefined;
}
