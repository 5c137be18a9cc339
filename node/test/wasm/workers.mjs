// Two small Workers, and the bundles that Wrangler's settings make of them.

import { build } from "esbuild";

export const VERIFYING_WORKER = `
  import { Webhook } from "hookstamp";
  export default {
    fetch: async (request, env) =>
      Response.json(new Webhook(env.SECRET).verify(await request.text(), request.headers)),
  };`;

export const RECEIVING_WORKER = `
  import { Webhook } from "hookstamp";
  import { webhook } from "hookstamp/fetch";
  export default { fetch: webhook((_request, env) => new Webhook(env.SECRET), console.log) };`;

/** The minified bundle's size and files, and the sources that have code in it. */
export async function bundleWorker(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    minify: true,
    format: "esm",
    conditions: ["workerd"],
    loader: { ".wasm": "copy" },
    assetNames: "[name]",
    outdir: "out",
    write: false,
    metafile: true,
  });
  const inputs = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.entries(inputs));
  return {
    bytes: outputFiles.reduce((sum, file) => sum + file.contents.length, 0),
    files: outputFiles.map((file) => file.path),
    sources: inputs.filter(([, input]) => input.bytesInOutput > 0).map(([source]) => source),
  };
}
