// Decides which of an Application's objects Argo CD ever creates.

import { annotationOf, type Manifest } from '../../kube/manifest.ts';
import { hooksOf } from '../helm/hooks.ts';

const HOOK = 'argocd.argoproj.io/hook';
const SYNC_HOOKS = ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'Skip'];

/** Argo CD's own annotation beats Helm's, unless it names no hook of a sync. */
export function whyNeverSynced(object: Manifest): string | undefined {
  const written = annotationOf(object, HOOK)
    ?.split(',')
    .map((hook) => hook.trim());
  const helm = hooksOf(object.value);
  if ([...(written ?? []), ...helm].some((hook) => /^(?:P(?:re|ost)Delete|p(?:re|ost)-delete)$/.test(hook)))
    return undefined;
  const own = written?.filter((hook) => SYNC_HOOKS.includes(hook)) ?? [];
  if (own.length > 0) return own.every((hook) => hook === 'Skip') ? 'Argo CD never applies a Skip hook' : undefined;
  const isHook = written !== undefined || (helm.length > 0 && helm.join() !== 'crd-install');
  if (!isHook || helm.some((hook) => /^p(?:re|ost)-(?:install|upgrade)$/.test(hook))) return undefined;
  return helm.some((hook) => hook.startsWith('test'))
    ? 'Argo CD never creates a Helm test'
    : 'Argo CD runs no hook of this type';
}
