// Mesa's software Vulkan driver, which has f16 and subgroup matrices where SwiftShader has neither.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

/** Its manifest, for `VK_DRIVER_FILES`, if `LAVAPIPE_PREFIX` names an installation of Mesa 26 or later. */
export function findLavapipe(): string | undefined {
  const prefix = process.env.LAVAPIPE_PREFIX;
  const folder = prefix && join(prefix, 'share/vulkan/icd.d');
  const name = folder && existsSync(folder) && readdirSync(folder).find((file) => file.startsWith('lvp_icd'));
  return name ? join(folder, name) : undefined;
}
