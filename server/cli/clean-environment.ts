/** These say whose account this is and where its programs and files are. None of them holds a secret. */
const OF_THE_ACCOUNT = [
  /^(HOME|USER|LOGNAME|SHELL|ZDOTDIR|PATH|TMPDIR|TZ|LANG|LANGUAGE)$/,
  // Not every LC_*: people use those to carry anything through ssh.
  /^LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)$/,
  /^XDG_((CACHE|CONFIG|DATA|STATE)_HOME|(CONFIG|DATA)_DIRS|RUNTIME_DIR)$/,
  /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|SSL_CERT_DIR|LD_LIBRARY_PATH)$/,
  /^(PORTHOLE_HOME|PORTHOLE_CHROMIUM|PLAYWRIGHT_BROWSERS_PATH|VSCODE_EXTENSIONS|VSCODE_PORTABLE)$/,
];

/** For a server that outlives this shell, and whose environment everyone's runs inherit. */
export function cleanEnvironment(environment: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).filter(([name]) => OF_THE_ACCOUNT.some((pattern) => pattern.test(name))),
  );
}
