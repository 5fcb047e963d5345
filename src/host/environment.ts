// Decides which variables a child process gets.

const BASICS =
  /^(?:PATH|PATHEXT|HOME|USER|USERPROFILE|(?:LOCAL)?APPDATA|SYSTEMROOT|TE?MP|TMPDIR|LANG|(?:XDG|ASDF)_\w+)$/i;
/** The Action's own inputs, and the runner's tokens for its cache and artifacts. */
const RUNNER_SECRETS = /^(?:INPUT_|ACTIONS_)/i;
/** git sets these for a hook. They would turn a download's git on the user's own repository. */
const GIT_LOCATIONS =
  /^GIT_(?:DIR|COMMON_DIR|WORK_TREE|PREFIX|NAMESPACE|QUARANTINE_PATH|(?:INDEX|SHALLOW|GRAFT)_FILE|\w*OBJECT_DIRECTOR\w+)$/;
const WORKFLOW_SECRETS = /^(?:INPUT_|ACTIONS_|GH_\w*TOKEN$|GITHUB_TOKEN$)/i;

function pick(keep: (name: string) => boolean): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => keep(name)));
}

/** For programs that read repository text: enough to start, and no credential. */
export function renderEnvironment(): NodeJS.ProcessEnv {
  return pick((name) => BASICS.test(name));
}

/** For downloads: the user's whole environment, since a credential helper may read any of it. */
export function fetchEnvironment(): NodeJS.ProcessEnv {
  return pick((name) => !RUNNER_SECRETS.test(name) && !GIT_LOCATIONS.test(name));
}

/** For the user's own commands: everything but the workflow's tokens. */
export function userEnvironment(): NodeJS.ProcessEnv {
  return pick((name) => !WORKFLOW_SECRETS.test(name));
}
