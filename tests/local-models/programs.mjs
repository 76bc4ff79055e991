// Ollama and llama.cpp, serving a small model that calls tools. All of it is installed on first use.
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fromCondaForge, fromPypi, pinned, runProgram, succeeds } from "../apps/install.mjs";
import { freePort, startServer } from "../apps/server.mjs";
import { scratch } from "../support/scratch.mjs";

const FILES = "https://huggingface.co/ibm-granite/granite-4.0-350m/resolve/main";
const converter = fromPypi("gguf", "0.19.0");

export const model = pinned("granite", "4.0-350m", {
  needs: "curl, access to huggingface.co, and Python with venv",
  available: () => !converter.missing() && succeeds("curl", "-sfIL", "--max-time", "20", `${FILES}/config.json`),
  async installInto(folder) {
    mkdirSync(folder);
    for (const name of ["config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors"]) {
      await runProgram("curl", ["-sSfL", "-o", join(folder, name), `${FILES}/${name}`]);
    }
    await runProgram(join(await converter.install(), "bin/python"), [join(import.meta.dirname, "to_gguf.py"), folder]);
    rmSync(join(folder, "model.safetensors"));
  },
});

/** Each `start()` gives what `connect` takes. */
export const ollama = {
  source: fromCondaForge("ollama", "0.24.0"),
  async start() {
    const [program, home, host] = [join(await this.source.install(), "bin/ollama"), scratch(), `127.0.0.1:${await freePort()}`];
    symlinkSync(join(await model.install(), "model.gguf"), join(home, "model.gguf"));
    copyFileSync(join(import.meta.dirname, "Modelfile"), join(home, "Modelfile"));
    // Only the port is not its default.
    const env = { OLLAMA_HOST: host };
    await startServer(program, ["serve"], { home, env, ready: /Listening on/ });
    await runProgram(program, ["create", "granite"], { cwd: home, env: { ...env, HOME: home } });
    return { api: "ollama", address: `http://${host}` };
  },
};

export const llamaCpp = {
  source: fromCondaForge("llama.cpp", "9222"),
  async start() {
    const [program, port] = [join(await this.source.install(), "bin/llama-server"), await freePort()];
    const flags = ["-m", join(await model.install(), "model.gguf"), "--port", `${port}`, "--temp", "0", "--predict", "200"];
    // This build has no AVX. Without flash attention, MKL does that work, and it has.
    flags.push("--flash-attn", "off");
    await startServer(program, flags, { home: scratch(), env: { MKL_NUM_THREADS: "1" }, ready: /server is listening/ });
    return { api: "llamacpp", address: `http://127.0.0.1:${port}` };
  },
};
