// Finds a key of a helmfile that podgate does not apply. It could change what is deployed, so its releases are unchecked.

import type { InputError } from '../../base/errors.ts';
import { objectAt } from '../../base/json.ts';
import type { Sourced } from '../../yaml/source.ts';
import { holdsUnknown } from '../gitops/unknown-values.ts';
import { unsupported } from './files.ts';
import { itemsIn } from './layers.ts';

/** They steer how helm connects, waits, compares and rolls back, and change nothing that it renders. */
const OPERATIONAL = `atomic cascade cleanupOnFail createNamespace deleteTimeout deleteWait disableAutoDetectedKubeVersionForDiff
  disableOpenAPIValidation disableValidation enableDNS force forceConflicts helmStuckGrace historyMax insecureSkipTLSVerify
  keyring plainHttp postRendererArgs recreatePods reuseValues rollbackOnFailure serverSide skipDeps skipRefresh
  suppressOutputLineRegex syncReleaseLabels takeOwnership tillerNamespace tillerless timeout tls tlsCACert tlsCert tlsKey
  trackMode verify wait waitForJobs waitRetries`;

/** For each part of a helmfile: the keys that are applied, then those that cannot bear on a verdict. */
const KNOWN = {
  file: `apiVersions bases commonLabels defaultInherit environments helmDefaults helmfiles hooks kubeContext lockFilePath
    missingFileHandler namespace releases repositories templates values
    helmBinary kubeVersion kustomizeBinary missingFileHandlerConfig`,
  helmDefaults: `args devel kubeContext postRenderer skipSchemaValidation syncArgs
    diffArgs skipCRDs ${OPERATIONAL}`,
  environment: `kubeContext mergeStrategy missingFileHandler secrets values
    missingFileHandlerConfig`,
  repository: `name oci url
    caFile certFile keyFile keyring managed passCredentials password plainHttp registryConfig skipTLSVerify username verify`,
  inherit: 'except template',
  assignment: 'file name value values',
  dependency: 'alias chart version',
  listedFile: 'path selectors selectorsInherited values',
  release: `apiVersions chart condition dependencies devel env hooks inherit installed installedTemplate jsonPatches kubeContext
    labels missingFileHandler name namespace postRenderer secrets set setString setTemplate skipSchemaValidation
    strategicMergePatches transformers values valuesTemplate version
    adopt description disableValidationOnInstall kubeVersion kubedogBurst kubedogQPS missingFileHandlerConfig needs skipKinds
    suppressDiff trackFailOnError trackFailedLogs trackKinds trackLogs trackResources trackTimeout unitTests updateStrategy
    verifyTemplate waitTemplate ${OPERATIONAL}`,
};

export function unknownKey(part: keyof typeof KNOWN, layers: readonly Sourced[]): InputError | undefined {
  const known = KNOWN[part].split(/\s+/);
  // A key with a leading dot only holds YAML anchors. One that a template could not fill in is reported by its own rules.
  const isUnknown = (key: string): boolean => !known.includes(key) && !key.startsWith('.') && !holdsUnknown(key);
  for (const { value, origin } of layers) {
    const key = Object.keys(objectAt(value)).find(isUnknown);
    if (key)
      return unsupported(
        `podgate does not know the key ${key}, which may change what is deployed`,
        origin.locate([key]),
      );
  }
  return undefined;
}

export function unknownReleaseKey(layers: readonly Sourced[]): InputError | undefined {
  const assignments = ['set', 'setString', 'setTemplate', 'env'].flatMap((field) => itemsIn(layers, field));
  return (
    unknownKey('release', layers) ??
    unknownKey('inherit', itemsIn(layers, 'inherit')) ??
    unknownKey('assignment', assignments) ??
    unknownKey('dependency', itemsIn(layers, 'dependencies'))
  );
}
