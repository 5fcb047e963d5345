export interface ImageReference {
    /** With its port, if it has one. */
    host: string;
    /** Host and path, such as `docker.io/library/redis`. */
    name: string;
    tag?: string;
    digest?: string;
}
export declare const DOCKER_HUB = "docker.io";
/** Undefined for text that names no image. `*` stands for a part that is not known. */
export declare function parseImage(text: string): ImageReference | undefined;
