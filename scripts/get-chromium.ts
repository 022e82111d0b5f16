// Installs Chromium if the machine has neither it nor Chrome.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { findChromium } from './chromium.ts';

function isRootOnDebian(): boolean {
  const release = existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : '';
  return process.getuid?.() === 0 && /^ID=debian$/m.test(release);
}

if (findChromium() === undefined) {
  const command = isRootOnDebian()
    ? 'apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y chromium'
    : 'npx playwright install chromium';
  console.error(`No Chrome or Chromium found (CHROME_PATH can name one). Running: ${command}`);
  execSync(command, { stdio: 'inherit' });
}
