import type { Pod } from './pod.ts';
import type { Fault } from './shape.ts';
import { hostFaults } from './validation/host.ts';
import { osFaults } from './validation/os.ts';
import { privilegeFaults } from './validation/privileges.ts';
import { profileFaults } from './validation/profiles.ts';
import { structureFaults } from './validation/structure.ts';

/** The security-related reasons for which API validation refuses a pod or a template, after defaulting and before PSA. */
export function validatePod(pod: Pod, minor: number): Fault[] {
  return [
    ...structureFaults(pod),
    ...privilegeFaults(pod, minor),
    ...hostFaults(pod, minor),
    ...osFaults(pod, minor),
    ...profileFaults(pod),
  ];
}
