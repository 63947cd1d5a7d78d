import type { SshConfig } from './config.ts';
import { NeedsOpenSsh } from './errors.ts';

const names = (text: string) => text.toLowerCase().trim().split(/\s+/);

const HONOURED = names(`
  AddressFamily BatchMode BindAddress Ciphers ConnectionAttempts ConnectTimeout ForwardAgent GlobalKnownHostsFile
  HashKnownHosts HostKeyAlgorithms HostKeyAlias HostName IdentitiesOnly IdentityAgent IdentityFile IgnoreUnknown
  KbdInteractiveAuthentication KexAlgorithms MACs NoHostAuthenticationForLocalhost PasswordAuthentication Port
  PreferredAuthentications ProxyCommand ProxyJump PubkeyAcceptedAlgorithms PubkeyAuthentication RequiredRSASize SendEnv
  ServerAliveCountMax ServerAliveInterval SetEnv StrictHostKeyChecking User UserKnownHostsFile`);

/** Comforts of an interactive ssh, and settings of features that are off unless an option that is not listed is set. */
const NO_BEARING = names(`
  AddKeysToAgent CanonicalDomains CanonicalizeFallbackLocal CanonicalizeMaxDots CASignatureAlgorithms
  ClearAllForwardings Compression ControlMaster ControlPath ControlPersist EnableEscapeCommandline EscapeChar
  ExitOnForwardFailure FingerprintHash ForwardX11 ForwardX11Timeout ForwardX11Trusted GSSAPIAuthentication
  GSSAPIDelegateCredentials GSSAPIKexAlgorithms GSSAPITrustDns HostbasedAcceptedAlgorithms IPQoS LogLevel LogVerbose
  NumberOfPasswordPrompts ObscureKeystrokeTiming Protocol RequestTTY SecurityKeyProvider StreamLocalBindUnlink
  SyslogFacility TCPKeepAlive UpdateHostKeys UseKeychain UseRoaming VisualHostKey WarnWeakCrypto XAuthLocation`);

const KNOWN = new Set([...HONOURED, ...NO_BEARING]);

/** Features that only ssh has, and that are off by default. */
const FINE_WHEN_OFF = new Set(
  names(`
  CanonicalizeHostname CertificateFile CheckHostIP GatewayPorts GSSAPIKeyExchange HostbasedAuthentication
  KnownHostsCommand PermitLocalCommand PKCS11Provider ProxyUseFdpass RemoteCommand RevokedHostKeys Tunnel
  VerifyHostKeyDNS`),
);

/** No option is dropped: one that is not implemented here, or not even known, sends the host to the ssh program. */
export function requireSupported(config: SshConfig): void {
  for (const [name, { text }] of config.values) {
    if (KNOWN.has(name)) continue;
    const isOff = FINE_WHEN_OFF.has(name) && /^"?(no|false|none)"?$/i.test(text);
    if (!isOff) throw new NeedsOpenSsh(`its configuration sets ${name}`);
  }
}
