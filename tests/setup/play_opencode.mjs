// Plays events through the plugin as OpenCode would, and prints what the model gets for each.
// The events follow the shapes in OpenCode's published types.
import { readFileSync, writeFileSync } from "node:fs";

const { default: plugin } = await import(process.argv[2]);
const directory = process.cwd();
const servers = {};
// What the plugin itself has sent to a session.
const sent = [];

async function version1() {
  const session = {
    get: async () => ({ data: {} }),
    promptAsync: async ({ body }) => sent.push(body.parts[0].text),
  };
  const hooks = await plugin.server({ directory, worktree: directory, client: { session } });
  await hooks.config({ mcp: servers });
  return async ([sessionID, tool, args]) => {
    if (tool === "idle" || tool === "error") {
      await hooks.event({ event: { type: `session.${tool}`, properties: { sessionID } } });
      return sent.pop() ?? "";
    }
    if (tool === "compaction") {
      await hooks["experimental.session.compacting"]({ sessionID }, { context: [] });
      return "";
    }
    if (tool === "prompt") {
      const parts = [{ id: "prt_1", sessionID, messageID: "msg_1", type: "text", text: args }];
      await hooks["chat.message"]({ sessionID }, { message: { id: "msg_1" }, parts });
      return parts.map((part) => part.text).join("\n");
    }
    const output = { title: "", output: "done", metadata: {} };
    await hooks["tool.execute.after"]({ tool, sessionID, callID: "call_1", args }, output);
    return output.output;
  };
}

async function version2() {
  const hooks = {};
  const hook = async (name, callback) => (hooks[name] = callback);
  const editor = { get: (name) => servers[name], set: (name, server) => (servers[name] = server) };
  const mcp = { transform: async (edit) => edit(editor) };
  const session = { hook, synthetic: async ({ text }) => sent.push(text) };
  await plugin.setup({ location: { directory }, session, tool: { hook }, mcp });
  return async ([sessionID, tool, input]) => {
    if (tool === "idle") {
      await hooks["experimental.idle"]({ sessionID, background: [] });
      return sent.pop() ?? "";
    }
    if (tool === "compaction") {
      await hooks.compaction({ sessionID });
      return "";
    }
    if (tool === "prompt") {
      const event = { sessionID, prompt: { text: input } };
      await hooks.prompt(event);
      return event.prompt.text;
    }
    const result = { content: [{ type: "text", text: "done" }] };
    const event = { sessionID, tool, input, status: "completed", result };
    await hooks["execute.after"](event);
    return event.result.content.map((part) => part.text).join("\n");
  };
}

const play = await { 1: version1, 2: version2 }[process.argv[3]]();
const shown = [];
for (const event of JSON.parse(readFileSync(0, "utf8"))) {
  // A script writes a file, and no event tells of it.
  if (event[0] === "script") writeFileSync(event[1], event[2]);
  else shown.push(await play(event));
}
console.log(JSON.stringify({ servers, shown }));
