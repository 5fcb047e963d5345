name: podgate
description: Fails a change whose pods Pod Security Admission, a PodSecurityPolicy or an OpenShift SCC would refuse.
branding:
  icon: shield
  color: blue

# Only `token` has a default here: the Action cannot tell a default from a choice, so one would override .podgate.yaml.
inputs:
  path:
    description: Files or folders to judge, one a line. Default is everything under `working-directory`.
  working-directory:
    description: Where the other paths start, such as a checkout in a subfolder. Default is the workspace.
  cluster:
    description: Target clusters, each `PROFILE@VERSION` or a configured name, separated by commas or lines.
  engines:
    description: Any of `psa`, `psp`, `scc`, `builtin`, `vap` and `kyverno`, separated by commas. Default is what the cluster runs.
  level:
    description: Pod Security level for namespaces with no enforce label, `privileged`, `baseline` or `restricted`.
  namespace:
    description: Namespace for objects that name none.
  values:
    description: Helm values files for the charts under `path`, one a line.
  set:
    description: Helm values as `KEY=VALUE`, one a line.
  base:
    description: Commit, branch or tag to compare with, or `none`. Default is the base of the pull request or merge group; for a push, the commit before it or where its branch left the default one.
  changed-only:
    description: "`true` judges only what the change can affect, with the same verdict. Without a base it does nothing."
  policy-from:
    description: Which commit the gate's settings are read from, `base` (the default) or `head`.
  config:
    description: Configuration file. Default is `.podgate.yaml`.
  fetch:
    description: "`true` allows downloads of remote charts and bases. Those that need no login are kept in GitHub's cache."
  images:
    description: "`true` allows reading images' configurations from their registries, to tell whether a pod will start."
  server:
    description: "`true` confirms each verdict with a dry run on the cluster, through kubectl. Never use it in a workflow that runs code from forks."
  fail-on:
    description: What fails the job, `error` (the default), `warning` or `never`.
  unchecked:
    description: "`warning` keeps input that could not be checked from failing the job. Default is `error`."
  exclude:
    description: Globs of paths to leave out, one a line.
  generator:
    description: Shell commands whose output is judged, as `NAME=COMMAND`, one a line.
  variants:
    description: "`false` judges a chart with its defaults only, with no variants and no search of switches."
  fixes:
    description: "`false` skips the search for verified fixes."
  cache-dir:
    description: Folder for cached renders and downloads, outside the checkout, or `none`. Default is `~/.cache/podgate`.
  timeout:
    description: Seconds that one render or download may take. Defaults are 60 and 120.
  format:
    description: Format of the report file, `json` (the default), `sarif`, `markdown` or `text`.
  output:
    description: Where to write the report file. Default is a new file in the runner's temporary folder.
  sarif-file:
    description: Where to write SARIF as well, for upload to code scanning.
  comment:
    description: "`auto` (the default) comments once a pull request has something to report; `always`; `never`."
  comment-key:
    description: Names this configuration's comment, check run and audit issue. Default is derived from the inputs.
  check-run:
    description: "`true` sends annotations through a check run, past the cap of ten. Needs `checks: write`."
  suggestions:
    description: "`true` posts verified fixes as review suggestions, where their lines are in the diff."
  audit:
    description: "`true` runs a full audit, with no base. Default is `true` on `schedule`, else `false`."
  issue:
    description: "`false` keeps an audit from maintaining its tracking issue, which needs `issues: write`."
  next:
    description: For an audit, the cluster's next version, as `PROFILE@VERSION` or `VERSION`.
  repository:
    description: The checkout's repository, as `OWNER/NAME`, if not the workflow's own. Links and the audit issue go there.
  api-timeout:
    description: Seconds to wait for one answer from GitHub's API. Default is 20.
  token:
    description: Token for GitHub's API and for fetching the base commit. Default is the workflow's own.
    default: ${{ github.token }}

outputs:
  result:
    description: "`passed`, `failed`, or `unchecked` when something could not be checked."
  errors:
    description: Number of new errors.
  warnings:
    description: Number of new warnings.
  unchecked:
    description: Number of inputs that could not be checked.
  report-file:
    description: Absolute path of the report file. Empty if the inputs or configuration were at fault.

runs:
  using: node24
  main: dist/action.js
