hardening_sshd:
  PasswordAuthentication: "no"
  PermitRootLogin: prohibit-password
  MaxAuthTries: "{{ revised | ternary(4, 6) }}"
  X11Forwarding: "no"
hardening_login_defs: {PASS_MAX_DAYS: 90, UMASK: "027", ENCRYPT_METHOD: SHA512}
hardening_unused_filesystems: [cramfs, freevxfs, hfs, udf, vfat]
hardening_setuid_allowed: [/usr/bin/sudo, /usr/bin/passwd, /usr/bin/su]
hardening_rules: {banner: true, ctrl_alt_del: true, aide: false}
