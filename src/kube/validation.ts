// Decides whether the API refuses a pod outright.

import type { Pod } from './pod.ts';
import type { FieldError } from './shape.ts';
import { hostErrors } from './validation/host.ts';
import { osErrors } from './validation/os.ts';
import { privilegeErrors } from './validation/privileges.ts';
import { profileErrors } from './validation/profiles.ts';
import { structureErrors } from './validation/structure.ts';

/** The security-related reasons for which API validation refuses a pod or a template, after defaulting and before PSA. */
export function validatePod(pod: Pod, minor: number): FieldError[] {
  return [
    ...structureErrors(pod),
    ...privilegeErrors(pod, minor),
    ...hostErrors(pod, minor),
    ...osErrors(pod, minor),
    ...profileErrors(pod),
  ];
}
