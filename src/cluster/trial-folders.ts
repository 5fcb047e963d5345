// Tells the folders that hold samples and tests from those that are deployed.

const TRIAL_FOLDER =
  /^[._]*(?:(?:kyverno|chainsaw|kuttl|unit|e2e|integration|policy)[-_])?(?:tests?|test[-_]?(?:data|cases|resources)|fixtures?|e2e|examples?|samples?|docs?)_*$/i;
/** Below these, `test` is an environment. */
const ENVIRONMENTS = /^(?:clusters?|envs?|environments?|overlays?|stages?)$/i;

export function isTrialPath(path: string): boolean {
  const folders = path.split('/');
  const index = folders.findIndex((folder) => TRIAL_FOLDER.test(folder));
  return index >= 0 && !folders.slice(0, index).some((folder) => ENVIRONMENTS.test(folder));
}
