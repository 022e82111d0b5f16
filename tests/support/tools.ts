/** Says that a suite is skipped for want of a tool. `.ci/run` installs them all, so there that is a failure. */
export function reportMissing(suite, tool) {
  const message = `"${suite}" needs ${tool}`;
  if (process.env.NERV_REQUIRE_TOOLS) throw new Error(message);
  process.stderr.write(`SKIPPED: ${message}\n`);
}
