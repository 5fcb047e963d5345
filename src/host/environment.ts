// Decides which variables a child process gets.

const BASICS =
  /^(?:PATH|PATHEXT|HOME|USER|USERPROFILE|(?:LOCAL)?APPDATA|SYSTEMROOT|TE?MP|TMPDIR|LANG|(?:XDG|ASDF)_\w+)$/i;
const LOGINS =
  /^(?:(?:HTTPS?|NO|ALL)_PROXY|SSL_CERT_\w+|DOCKER_CONFIG|SSH_AUTH_SOCK|GIT_SSL_CAINFO|HELM_(?:\w+_HOME|RE\w+_CONFIG))$/i;
const WORKFLOW_SECRETS = /^(?:INPUT_|ACTIONS_|GH_\w*TOKEN$|GITHUB_TOKEN$)/i;

function pick(keep: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => keep(name)));
}

/** For programs that read repository text: enough to start, and no credential. */
export function renderEnvironment(): NodeJS.ProcessEnv {
  return pick((name) => BASICS.test(name));
}

/** For downloads: also the proxies, certificates and the files that hold the user's own logins. */
export function fetchEnvironment(): NodeJS.ProcessEnv {
  return pick((name) => BASICS.test(name) || LOGINS.test(name));
}

/** For the user's own commands: everything but the workflow's tokens. */
export function userEnvironment(): NodeJS.ProcessEnv {
  return pick((name) => !WORKFLOW_SECRETS.test(name));
}
