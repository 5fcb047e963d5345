import type { JsonObject } from '../../base/json.js';
export interface ChartReference {
    /** An https:// or oci:// repository, or `@name` for one of the user's `helm repo` entries. */
    repository: string;
    name: string;
    /** A version, a range, or an OCI digest. Absent means the newest. */
    version?: string;
    /** Helm's own code picks the version, and in a registry it passes over tags that start with `v`. */
    byHelm?: boolean;
}
/** A branch, tag or commit, or the newest tag in a version range, which is tried first. Neither means the default branch. */
export interface GitReference {
    url: string;
    ref?: string;
    range?: string;
    /** False where the deployer leaves submodules empty. */
    submodules?: boolean;
}
export interface Download {
    content: Buffer;
    /** It was had without a login, so it may be kept where others can read it. */
    isPublic: boolean;
}
/** What the downloads of one scan may do. */
export interface Access {
    seconds: number | undefined;
    /**
     * Throws `InputError` for a URL that the policy forbids.
     * @param how what led there, if the repository does not name it, such as `it redirects`.
     */
    check(url: string, how?: string): {
        listed: boolean;
    };
}
/** One layer of an OCI artifact: at a tag or digest, or at the newest tag in a version range. */
export interface ArtifactReference {
    /** `oci://HOST/PATH`. */
    url: string;
    ref?: string;
    range?: string;
    /** A regular expression that tags must match before the range picks one. */
    filter?: string;
    mediaType?: string;
}
/** An instance of a Timoni module in a registry. */
export interface ModuleReference {
    url: string;
    version: string;
    digest?: string;
    name: string;
    namespace: string;
    values: JsonObject;
    kubeVersion: string;
}
