using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "main", worker = .worker)],
  sockets = [(name = "http", http = (), service = "main")],
);

# An early date, so no Node compatibility is switched on.
const worker :Workerd.Worker = (
  compatibilityDate = "2024-01-01",
  modules = [
    (name = "out.mjs", esModule = embed "out.mjs"),
    (name = "hookstamp.wasm", wasm = embed "hookstamp.wasm"),
    (name = "hookstamp-full.wasm", wasm = embed "hookstamp-full.wasm"),
  ],
);
