import { type Json } from '../../base/json.js';
import { type Origin } from '../../base/origin.js';
import { KindRegistry } from '../../kube/kinds.js';
import { type Manifest } from '../../kube/manifest.js';
import type { Blob } from '../../tree/blob.js';
import { YamlError } from '../../yaml/parse.js';
import type { Dialect } from '../../yaml/scalars.js';
import { type TextHome } from '../../yaml/source.js';
import { type Chunk } from '../../yaml/split.js';
import type { Problem, SetAside } from '../problem.js';
/** A document that may matter, parsed or broken. */
export type Parsed = {
    chunk: Chunk;
    value: Json;
    error?: undefined;
} | {
    chunk: Chunk;
    error: YamlError;
};
export interface Contents {
    manifests: Manifest[];
    problems: Problem[];
    setAside: SetAside[];
}
/** Reads the objects of the kinds that matter from YAML or JSON streams, and parses nothing else. */
export declare class ManifestReader {
    readonly kinds: KindRegistry;
    private readonly shortcuts;
    private readonly keepsCustom;
    /** Elsewhere, kinds such as Template mean other things. */
    private readonly groups;
    private readonly deploys;
    private readonly mentions;
    private readonly declares;
    private readonly parsed;
    private wider;
    /**
     * @param shortcuts false parses every document, which must give the same result.
     * @param keepsCustom keeps every custom resource, as a patch may yet give it a security field.
     */
    constructor(kinds: KindRegistry, shortcuts?: boolean, keepsCustom?: boolean);
    /** A reader that also keeps ConfigMaps and Secrets, which Kustomize copies values from, and custom resources. */
    withConfig(): ManifestReader;
    /** Whether a stream names a workload or a release in so many words. */
    plainlyDeploys(text: string): boolean;
    private mayMatter;
    /** Broken YAML is the gate's business only if it seems to declare an object that matters. */
    private seemsToMatter;
    parse(chunk: Chunk, dialect?: Dialect): Parsed[];
    documents(blob: Blob, dialect?: Dialect): Parsed[];
    private hasPodShape;
    /** The objects in a document: itself, or the items of a List. */
    objects(value: Json, origin: Origin): Manifest[];
    /** Why no client would accept a document that plainly means to be an object. */
    private malformed;
    private collect;
    contents(home: TextHome, documents: Parsed[], dialect?: Dialect): Contents;
    read(home: TextHome, blob: Blob, dialect?: Dialect): Contents;
    /** The objects that a renderer printed. Their origins come from its tracer. */
    rendered(program: string, blob: Blob, originOf: (value: Json, chunk: Chunk) => Origin): Contents;
}
