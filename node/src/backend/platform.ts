/** The name of the npm package that holds the addon for this machine. */
export function addonPackage(): string {
  const name = `@hookstamp/${process.platform}-${process.arch}`;
  return process.platform === "linux" ? `${name}-${isMusl() ? "musl" : "gnu"}` : name;
}

/** Looks at this process, not the disk: a glibc system may have musl installed too. */
function isMusl(): boolean {
  try {
    const { readFileSync } = process.getBuiltinModule("node:fs");
    return readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    return false;
  }
}
