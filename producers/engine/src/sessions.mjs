// In the page: the engine's renderers, by number.

import { webglAdapter, webgpuAdapter } from "../../host/src/page.mjs";

/**
 * As crates/forge-player-web exports it.
 * @typedef {{reply(request: string): Promise<string>, free(): void}} Session
 */

/**
 * @param {string} url
 * @param {string} backend
 */
export async function load(url, backend) {
  const engine = await import(url);
  await engine.default();
  /** @type {Map<number, {canvas: HTMLCanvasElement, session: Session}>} */
  const open = new Map();

  // A panic in a future never settles its promise. The module prints it, and then traps.
  let printed = "";
  const print = console.error;
  console.error = (...words) => {
    printed = String(words[0]).split("\n\nStack:")[0];
    print(...words);
  };
  /** @type {(error: Error) => void} */
  let fail = () => {};
  for (const event of ["error", "unhandledrejection"]) addEventListener(event, () => fail(new Error(printed)));

  /** @param {string} line */
  async function answer(line) {
    const { session: number, opening, request, close } = JSON.parse(line);
    if (close !== undefined) {
      const closed = open.get(close);
      open.delete(close);
      closed?.session.free();
      // A context would otherwise count against the page's few until it is collected.
      if (backend === "webgl") closed?.canvas.getContext("webgl2")?.getExtension("WEBGL_lose_context")?.loseContext();
      return "null";
    }
    let own = open.get(number);
    if (!own) {
      const canvas = document.createElement("canvas");
      own = { canvas, session: await engine.Session.open(canvas, backend, opening) };
      open.set(number, own);
    }
    return own.session.reply(request);
  }

  return {
    greet: async () => ({
      build: String(engine.build()),
      adapter: backend === "webgpu" ? await webgpuAdapter() : webglAdapter(),
    }),
    /** @type {(line: string) => Promise<string>} */
    answer: (line) =>
      new Promise((resolve, reject) => {
        fail = reject;
        answer(line).then(resolve, reject);
      }),
  };
}
